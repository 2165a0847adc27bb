"""Which pictures are resized or recompressed copies of each other, by their pixels.

An encoder would not do: it is made to put two drawings of one thing together, and its features
move when a picture is blurred. Tiny *sketches* propose pairs, and a closer look settles each.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter

from grmd_gui.common import cache
from grmd_gui.common.arrays import Array, blocks
from grmd_gui.common.errors import InputError
from grmd_gui.common.limits import THREADS
from grmd_gui.common.progress import track
from grmd_gui.data.pictures import open_picture
from grmd_gui.methods.core.neighbours import neighbours

SKETCH = 12  # pixels a side
DETAIL = 32  # at most
# Differences are in levels of 255.
SKETCH_LIMIT = 12.0  # root mean square
DETAIL_LIMIT = 20  # at the worst place, in brightness or in colour
_COARSENESS = 4  # pixels of the smaller picture to one of the closer look; JPEG spoils finer ones
_FEWEST_CELLS = 6
_SHAPE_LIMIT = 0.04  # between the logarithms of width over height
_NEIGHBOURS = 4  # more copies than this are joined through each other
_SHELF = f"sketches/1/{SKETCH}"
_BATCH = 256


def alike_pictures(paths: Sequence[Path], keys: Sequence[int]) -> Array:
    """(m, 2) positions of pairs that look the same. `keys` hash the pictures, and are distinct."""
    if len(paths) < 2:
        return np.empty((0, 2), np.intp)
    found, distances = neighbours(_sketches(paths, keys), _NEIGHBOURS)
    near, place = np.nonzero(distances < SKETCH_LIMIT * np.sqrt(3 * SKETCH**2))
    proposed = np.unique(np.sort(np.column_stack([near, found[near, place]]), axis=1), axis=0)
    opened = lru_cache(256)(_opened)
    pairs = track(proposed.tolist(), "Comparing pictures")
    verdicts = [_are_alike(opened(paths[one]), opened(paths[other])) for one, other in pairs]
    return proposed[np.array(verdicts, dtype=bool)]


def _sketches(paths: Sequence[Path], keys: Sequence[int]) -> Array:
    """(n, 3·SKETCH²) float32, through the cache."""
    names = list(map(str, keys))
    known = cache.fetch(_SHELF, names)
    new = [(name, path) for name, path in zip(names, paths, strict=True) if name not in known]
    with ThreadPoolExecutor(THREADS) as pool:
        for part in track(blocks(len(new), 1, _BATCH), "Looking for duplicates"):
            batch = dict(new[part])
            made = dict(zip(batch, pool.map(_sketch, batch.values()), strict=True))
            cache.store(_SHELF, {name: sketch for name, sketch in made.items() if sketch})
            known |= made
    blank = bytes(3 * SKETCH**2)
    pixels = np.frombuffer(b"".join(known[name] or blank for name in names), np.uint8)
    return pixels.reshape(len(names), -1).astype(np.float32)


def _sketch(path: Path) -> bytes:
    """Empty if the file can no longer be read."""
    try:
        return open_picture(path).resize((SKETCH, SKETCH), Image.Resampling.BILINEAR).tobytes()
    except InputError:
        return b""


def _opened(path: Path) -> Image.Image | None:
    try:
        return open_picture(path)
    except InputError:
        return None


def _are_alike(one: Image.Image | None, other: Image.Image | None) -> bool:
    """Compression spreads small errors everywhere. Another picture differs much in some place."""
    if one is None or other is None:
        return False
    sides = np.minimum(one.size, other.size)
    stretch = abs(np.log(one.width * other.height / (one.height * other.width)))
    if stretch > _SHAPE_LIMIT + 1 / sides.min():  # a side is rounded to whole pixels
        return False
    width, height = (sides // _COARSENESS).clip(_FEWEST_CELLS, DETAIL).tolist()
    difference = _detail(one, (width, height)) - _detail(other, (width, height))
    return bool(abs(difference).max() <= DETAIL_LIMIT)


def _detail(picture: Image.Image, size: tuple[int, int]) -> Array:
    small = picture.resize(size, Image.Resampling.BILINEAR).filter(ImageFilter.GaussianBlur(0.8))
    return np.asarray(small.convert("YCbCr"), dtype=np.int16)
