"""Putting scores in order, quickly and without letting the gallery's row order settle a tie."""

from functools import lru_cache

import numpy as np

from grmd_gui.common.arrays import Array
from grmd_gui.common.errors import InputError


def sort_keys(scores: Array) -> Array:
    """Even integers that rise as the scores fall, and are equal exactly where they are.

    Sorting plain integers is several times faster than `argsort`, and the spare lowest bit
    carries a flag through the sort. A float below 2 has a zero top exponent bit to make that room.
    """
    peak = float(max(scores.max(initial=0), -scores.min(initial=0)))
    if np.isnan(peak):
        raise InputError("The scores hold NaN.")
    if peak >= 2**40:  # scaling these down would flush small scores to zero
        return -2 * np.unique(scores, return_inverse=True)[1].reshape(scores.shape)
    if peak >= 2:
        scores = scores * scores.dtype.type(0.5 ** int(np.log2(peak) + 1))
    bits = scores.view(f"i{scores.itemsize}")
    sign = bits >> (8 * scores.itemsize - 1)
    keys = bits << 1
    keys ^= sign
    return np.subtract(sign, keys, out=keys)


@lru_cache(maxsize=4)
def tie_breaks(size: int) -> Array:
    """The fixed, seeded permutation of a gallery that orders equal scores in lists."""
    return np.random.default_rng(0).permutation(size)


@lru_cache(maxsize=4)
def tie_places(size: int) -> Array:
    """Each gallery position's place in `tie_breaks`."""
    return np.argsort(tie_breaks(size))


def ranked(scores: Array, top: int | None = None) -> Array:
    """Gallery positions, best first, along the last axis; only the first `top` if given."""
    size = scores.shape[-1]
    shuffle = tie_breaks(size)
    keys = sort_keys(np.take(scores, shuffle, axis=-1))
    if keys.itemsize > 4:
        return shuffle[np.argsort(keys, kind="stable")[..., :top]]
    keys = keys.astype(np.int64) << 32 | np.arange(size)
    if top is not None and top < size:
        keys = np.partition(keys, top)[..., :top]
    return shuffle[np.sort(keys) & 0xFFFFFFFF]
