"""Decoding and identifying picture files."""

import os
import time
import warnings
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import numpy as np
import xxhash
from PIL import Image, ImageOps, UnidentifiedImageError

from grmd_gui.common import cache as disk
from grmd_gui.common.errors import InputError, reading
from grmd_gui.common.limits import MAX_PIXELS
from grmd_gui.common.progress import track

SUFFIXES = {".jpg", ".jpeg", ".png", ".webp", ".tif", ".tiff", ".bmp", ".gif", ".heic", ".heif"}
_FORMATS = ["JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "HEIF"]
_TOO_LARGE = f"is over the limit of {MAX_PIXELS // 10**6} megapixels"


@cache
def _prepare_pillow() -> None:
    import pillow_heif

    pillow_heif.register_heif_opener()
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS or 0, MAX_PIXELS)
    # `open_picture` refuses these itself.
    warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


def open_picture(path: Path, side: int = 256) -> Image.Image:
    """The picture upright, in 8-bit RGB on white. A large one shrinks, not below `side` pixels."""
    _prepare_pillow()
    with reading(path, "a picture"):
        try:
            with Image.open(path, formats=_FORMATS) as file:
                if file.width * file.height > MAX_PIXELS:
                    raise InputError(f"{path} {_TOO_LARGE}.")
                file.draft("RGB", (side, side))
                picture = as_rgb(ImageOps.exif_transpose(file))
        except Image.DecompressionBombError as error:
            raise InputError(f"{path} {_TOO_LARGE}.") from error
        except UnidentifiedImageError as error:
            raise InputError(f"{path} is not a picture in a known format.") from error
    return shrunk(picture, side)


def shrunk(picture: Image.Image, side: int = 256) -> Image.Image:
    return picture.reduce(max(1, min(picture.size) // side))


def as_rgb(picture: Image.Image) -> Image.Image:
    if picture.mode.startswith(("I", "F")):  # `convert` would clip these to white
        values = np.asarray(picture, dtype=np.float32)
        white = 65535 if picture.mode != "F" else max(1.0, float(values.max()))
        picture = Image.fromarray((values * (255 / white)).round().clip(0, 255).astype(np.uint8))
    if picture.has_transparency_data:
        picture = Image.alpha_composite(
            Image.new("RGBA", picture.size, "white"), picture.convert("RGBA")
        )
    return picture.convert("RGB")


def identify(paths: Sequence[Path]) -> dict[Path, int | str]:
    """For each file, a hash of its pixels, or else the reason that it cannot be read."""
    stamps = {path: _stamp(path) for path in paths}
    known = disk.fetch("pixels/1", filter(None, stamps.values()))
    found: dict[Path, int | str] = {p: int(known[s]) for p, s in stamps.items() if s in known}
    new = [path for path in stamps if path not in found]
    pool = ThreadPoolExecutor(min(8, os.cpu_count() or 1))
    try:
        results = zip(new, pool.map(_pixel_hash, new), strict=True)
        found.update(track(results, "Checking pictures", len(new)) if new else ())
    finally:
        pool.shutdown(cancel_futures=True)
        readable = [path for path in new if stamps[path] and isinstance(found.get(path), int)]
        disk.store("pixels/1", {stamps[path]: str(found[path]).encode() for path in readable})
    return found


def _stamp(path: Path) -> str:
    """Stands for the file's content; empty if it changed too recently for its times to tell."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return ""
    if 0 <= time.time() - status.st_mtime < 2:
        return ""
    return f"{str(path)!a} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _pixel_hash(path: Path) -> int | str:
    if not os.path.isfile(path):  # noqa: PTH113  (unlike Path.is_file, never raises)
        return "the file is missing"
    try:
        picture = open_picture(path)
    except InputError as error:
        return str(error).replace(str(path), "the file", 1).rstrip(".")
    return xxhash.xxh3_64_intdigest(picture.tobytes(), seed=picture.width)
