"""Finding equal rows of features."""

from typing import TypeAlias

import numpy as np

from grmd_gui.common.arrays import Array, Matrix, blocks

Copies: TypeAlias = tuple[Array, Array]  # positions that repeat an earlier row, and that row's


def row_hashes(features: Matrix, rows: Array | None = None) -> Array:
    """A random linear hash of each row's float32 bits. Zeros add nothing: sparse equals dense."""
    weights = np.random.PCG64(0).random_raw(features.shape[1]) | np.uint64(1)
    hashes = np.empty(features.shape[0] if rows is None else len(rows), dtype=np.uint64)
    is_dense = isinstance(features, np.ndarray)
    for part in blocks(len(hashes), features.shape[1] if is_dense else 256, 1 << 18):
        block = features[part if rows is None else rows[part]]
        values = np.add(block if is_dense else block.data, 0, dtype=np.float32)  # −0 becomes 0
        words = values.view(np.uint32).astype(np.uint64)
        if not is_dense:
            words = type(block)((words, block.indices, block.indptr), block.shape)
        hashes[part] = words @ weights
    return hashes


def copies_in(features: Matrix, rows: Array | None = None) -> Copies:
    """Equal items must tie exactly, but BLAS rounds a row differently by its position; so their
    scores are copied instead."""
    _, first, kinds = np.unique(row_hashes(features, rows), return_index=True, return_inverse=True)
    later = np.flatnonzero(first[kinds] != np.arange(len(kinds)))
    earlier = first[kinds[later]]
    if features.dtype != np.float32:  # the hash did not see every digit
        chosen = features if rows is None else features[rows]
        same = (chosen[later] != chosen[earlier]).sum(axis=1) == 0
        later, earlier = later[same], earlier[same]
    return later, earlier
