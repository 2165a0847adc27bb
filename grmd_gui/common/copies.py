"""Finding equal rows of features."""

from typing import TypeAlias

import numpy as np

from grmd_gui.common.arrays import Array, Matrix, blocks

Copies: TypeAlias = tuple[Array, Array]  # positions that repeat an earlier row, and that row's


def row_hashes(features: Matrix, rows: Array | None = None) -> Array:
    """A random linear hash of each row's bits. Zeros add nothing: sparse equals dense."""
    weights = np.random.PCG64(0).random_raw(features.shape[1]) | np.uint64(1)
    hashes = np.empty(features.shape[0] if rows is None else len(rows), dtype=np.uint64)
    is_dense = isinstance(features, np.ndarray)
    for part in blocks(len(hashes), features.shape[1] if is_dense else 256, 1 << 18):
        block = features[part if rows is None else rows[part]]
        words = _words(block if is_dense else block.data)
        if not is_dense:
            words = type(block)((words, block.indices, block.indptr), block.shape)
        hashes[part] = words @ weights
    return hashes


def _words(values: Array) -> Array:
    """One uint64 for each value, and 0 for zero. Adding 0 turns −0 into 0."""
    if np.can_cast(values.dtype, np.float32):
        return np.add(values, 0, dtype=np.float32).view(np.uint32).astype(np.uint64)
    words = np.add(values, 0, dtype=np.float64).view(np.uint64)
    # A product modulo 2⁶⁴ loses high bits, where sign and exponent are; so stir them downwards.
    words ^= words >> np.uint64(32)
    words *= np.uint64(0x9E3779B97F4A7C15)
    words ^= words >> np.uint64(32)
    return words


def copies_in(features: Matrix, rows: Array | None = None) -> Copies:
    """Equal items must tie exactly, but BLAS rounds a row differently by its position; so their
    scores are copied instead."""
    _, first, kinds = np.unique(row_hashes(features, rows), return_index=True, return_inverse=True)
    later = np.flatnonzero(first[kinds] != np.arange(len(kinds)))
    return later, first[kinds[later]]
