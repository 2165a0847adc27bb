"""Reads a picture file upright, at 8 bits, mending what Pillow gets wrong.

`Image.open` is not used. Its size limit is lower than ours and belongs to the whole process, as
does its list of formats, and a host program's settings are not ours to change. Given a name, it
also maps uncompressed TIFFs into memory, which scrambles those that must be turned.
"""

import io
import os
import re
import sys
import warnings
from contextlib import suppress
from importlib import import_module
from typing import IO, Any

import numpy as np
from PIL import Image, ImageFile, ImageOps, UnidentifiedImageError
from PIL.ExifTags import Base as Tag

from grmd_gui.common.arrays import Array
from grmd_gui.common.limits import MAX_PIXELS
from grmd_gui.common.processes import end_with_parent, loky
from grmd_gui.data.formats import READERS, START
from grmd_gui.data.tones import eight_bit

_DEEP_COLOUR = re.compile("[RGBAX]+;16[BLN]")
_UNSIGNED, _SIGNED = 1, 2  # TIFF's sample formats
_WHITE_IS_ZERO = 0


class TooLarge(Exception):
    """The picture has more than `MAX_PIXELS`."""


def decode(file: IO[bytes], side: int) -> Image.Image:
    """The first frame, in its own mode. A large JPEG comes smaller, but not below `side`."""
    try:
        return _decode(file, side)
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        # The WebP and GIF readers consult Pillow's limit themselves.
        file.seek(0)
        pool = loky().ProcessPoolExecutor
        with pool(1, initializer=end_with_parent, initargs=(os.getpid(),)) as child:
            return child.submit(_decode_apart, file.read(), side).result()


def _decode_apart(data: bytes, side: int) -> Image.Image:
    """Runs in a process of its own, whose settings may be changed."""
    Image.MAX_IMAGE_PIXELS = MAX_PIXELS // 2  # Pillow refuses twice this
    warnings.simplefilter("ignore", Image.DecompressionBombWarning)
    try:
        return _decode(io.BytesIO(data), side).copy()
    except Image.DecompressionBombError as error:
        raise TooLarge from error


def _decode(file: IO[bytes], side: int) -> Image.Image:
    picture = _opened(file)
    picture.draft("RGB", (side, side))
    is_deep_colour = any(_DEEP_COLOUR.fullmatch(_layout(tile)) for tile in picture.tile)
    ImageOps.exif_transpose(picture, in_place=True)
    if is_deep_colour:
        return _deep_colour(picture, file)
    return _grey_tiff(picture) if picture.format == "TIFF" else picture


def _opened(file: IO[bytes]) -> ImageFile.ImageFile:
    picture = _identified(file)
    if picture.width * picture.height > MAX_PIXELS:
        raise TooLarge
    if picture.format == "TIFF":
        _prepare_tiff(picture)
    return picture


def _identified(file: IO[bytes]) -> ImageFile.ImageFile:
    file.seek(0)
    start = file.read(START)
    for signature, module, reader in READERS:
        if re.match(signature, start, re.DOTALL):
            file.seek(0)
            with suppress(SyntaxError):  # how a reader says that the file is not of its format
                return getattr(import_module(module), reader)(file)
    raise UnidentifiedImageError


def _prepare_tiff(picture: Any) -> None:
    # Pillow applies its own limit when it allocates a TIFF's pixels.
    stored_size = picture.tag_v2[Tag.ImageWidth], picture.tag_v2[Tag.ImageLength]
    picture.im = Image.new(picture.mode, stored_size, None).im
    picture.tile = [_with_layout(tile, _true_layout(tile, picture.tag_v2)) for tile in picture.tile]


def _true_layout(tile: Any, tags: Any) -> str:
    layout = _layout(tile)
    if tile.codec_name == "libtiff":  # which returns this machine's byte order
        return {"I;16BS": "I;16NS", "I;32BS": "I;32NS", "F;32BF": "F;32NF"}.get(layout, layout)
    is_one_plane = layout in ("R", "G", "B", "A")
    if is_one_plane and tags[Tag.BitsPerSample][0] == 16:
        return layout + (";16B" if tags.prefix == b"MM" else ";16L")
    return layout


def _grey_tiff(picture: Any) -> Image.Image:
    """Applies the tags that Pillow ignores: the samples' sign, their depth, and which is white."""
    tags = picture.tag_v2
    bits = tags.get(Tag.BitsPerSample, (1,))[0]
    kind = tags.get(Tag.SampleFormat, (_UNSIGNED,))[0]
    is_signed_byte = picture.mode == "L" and kind == _SIGNED
    if not (is_signed_byte or picture.mode.startswith(("I", "F"))):
        return picture
    values = np.asarray(picture)
    if is_signed_byte:
        values = values.view(np.int8)
    elif (bits, kind) == (32, _UNSIGNED):
        values = values.view(np.uint32)
    grey = eight_bit(values, white=4095 if bits == 12 else None)
    if tags.get(Tag.PhotometricInterpretation) == _WHITE_IS_ZERO:
        grey = 255 - grey
    return _like(picture, grey)


def _deep_colour(high: Image.Image, file: IO[bytes]) -> Image.Image:
    """Pillow keeps the high byte of 16-bit colour, which leaves a 12-bit picture black. Reading
    it again in the opposite byte order gives the low bytes."""
    brightest = max(band[1] for band in high.getextrema()[:3])  # type: ignore[index]
    if brightest >= 64:  # more than 14 bits are in use
        return high
    opposite = {"B": "L", "L": "B", "N": "B" if sys.byteorder == "little" else "L"}
    low = _opened(file)
    low.tile = [
        _with_layout(tile, _layout(tile)[:-1] + opposite[_layout(tile)[-1]]) for tile in low.tile
    ]
    ImageOps.exif_transpose(low, in_place=True)
    values = np.asarray(high).astype(np.uint16) << 8 | np.asarray(low)
    bands = [values[..., :3]] if high.mode == "RGB" else [values[..., :3], values[..., 3:]]
    return _like(high, np.concatenate([eight_bit(band) for band in bands], axis=-1))


def _like(picture: Image.Image, values: Array) -> Image.Image:
    result = Image.fromarray(values)
    result.info["icc_profile"] = picture.info.get("icc_profile")
    return result


def _layout(tile: Any) -> str:
    """Pillow's name for how a tile's bytes are laid out, such as "RGB;16B"."""
    return str(tile.args[0] if isinstance(tile.args, tuple) else tile.args)


def _with_layout(tile: Any, layout: str) -> Any:
    return tile._replace(args=(layout, *tile.args[1:]) if isinstance(tile.args, tuple) else layout)
