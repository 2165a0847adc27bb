"""Checking matrices of features, and choosing the precision to hold them in."""

from collections.abc import Iterator, Sequence

import numpy as np

from grmd_gui.common.arrays import Array, Matrix, blocks, dense, row_peaks
from grmd_gui.common.errors import InputError
from grmd_gui.common.limits import require_memory

# float32 keeps about three digits of a feature whose range is this share of its size,
_SINGLE_SPREAD = 2.0**-14
# and as many of a number this small.
_SINGLE_SMALLEST = 2.0**-135
_SINGLE_LARGEST = float(np.finfo(np.float32).max)
# A range below this share of a feature's size cannot be told from float64's own rounding.
_ROUNDING = 1e-11
_LARGEST = 1e300  # leaves room for sums


def as_matrix(values: Matrix, what: str) -> Matrix:
    """(n, p) finite numbers, as a NumPy or CSR array."""
    is_sparse = hasattr(values, "toarray")
    if not is_sparse:
        values = np.asarray(values)
    if values.ndim != 2 or values.dtype.kind not in "biuf" or not values.shape[1]:
        raise InputError(f"{what} should be a matrix of numbers, one row for each item.")
    if is_sparse:
        from scipy.sparse import csr_array

        require_memory(8 * sum(values.shape), what)
        values = csr_array(values)
    require_finite(values, what)
    return values


def require_finite(values: Matrix, what: str) -> None:
    """Refuse NaN and infinity, naming the first row that has one."""
    if values.dtype.kind != "f":
        return
    with np.errstate(invalid="ignore", over="ignore"):
        sums = values.sum(axis=1, dtype=np.float64) if values.ndim == 2 else values
    for row in np.flatnonzero(~np.isfinite(sums)):
        if not np.isfinite(dense(values[[row]])).all():  # else only the sum overflowed
            raise InputError(f"{what} holds NaN or infinity, first in row {row + 1} (from 1).")


def as_features(pieces: Sequence[Matrix], what: str) -> list[Matrix]:
    """Matrices of one width as float32, or all as float64 if float32 would lose the data.

    The choice rests on the values alone, so every way of storing them gives one result.
    """
    dtype = np.dtype(_precision_for(pieces, what))
    converted: list[Matrix] = []
    for piece in pieces:
        if isinstance(piece, np.ndarray):
            require_memory(dtype.itemsize * piece.size, what)
            converted.append(np.ascontiguousarray(piece, dtype=dtype))
        else:
            converted.append(piece.astype(dtype, copy=False))
            converted[-1].sum_duplicates()
    return converted


def require_computable(values: Matrix, what: str) -> None:
    """Refuse features that even float64 would lose."""
    _precision_for([values], what)


def _precision_for(pieces: Sequence[Matrix], what: str) -> type[np.floating]:
    """The smaller type that keeps every row and feature. Refuses what float64 would lose too."""
    if all(np.can_cast(piece.dtype, np.float32) for piece in pieces):
        return np.float32
    low, high, faintest_row = _extent(pieces)
    if (low > high).any():  # nothing but zeros
        return np.float32
    size = np.maximum(high, -low)
    if size.max() > _LARGEST:
        raise InputError(f"{what} holds values past {_LARGEST:.0e}. Divide it by a constant.")
    spread = high - low
    varies = spread > _ROUNDING * size
    if not varies.any() and any(map(_has_unlike_rows, pieces)):
        raise InputError(
            f"{what} has values near {size.max():.3g} that differ only past their 11th digit, too "
            "little to compute with. Subtract each feature's mean."
        )
    out_of_range = size.max() > _SINGLE_LARGEST or faintest_row < _SINGLE_SMALLEST
    blurred = varies & (spread < np.maximum(_SINGLE_SPREAD * size, _SINGLE_SMALLEST))
    if (out_of_range or blurred.any()) and not all(map(_is_exactly_single, pieces)):
        return np.float64
    return np.float32


def _extent(pieces: Sequence[Matrix]) -> tuple[Array, Array, float]:
    """Each column's least and greatest value, and the least peak of a row. Zero rows are blanks,
    and do not count."""
    width = pieces[0].shape[1]
    low, high, faintest = np.full(width, np.inf), np.full(width, -np.inf), np.inf
    for piece in pieces:
        for block in _row_blocks(piece):
            block = block.astype(np.float64, copy=False)
            peaks = row_peaks(block)
            if not peaks.any():
                continue
            filled = block if peaks.all() else block[peaks > 0]
            low = np.minimum(low, dense(filled.min(axis=0)).ravel())
            high = np.maximum(high, dense(filled.max(axis=0)).ravel())
            faintest = min(faintest, peaks[peaks > 0].min())
    return low, high, faintest


def _has_unlike_rows(matrix: Matrix) -> bool:
    """Whether its rows, other than blanks, differ at all in their own type."""
    first = None
    for part in blocks(*matrix.shape):
        rows = dense(matrix[part])
        rows = rows[rows.any(axis=1)]
        if first is None and len(rows):
            first = rows[0]
        if len(rows) and (rows != first).any():
            return True
    return False


def _is_exactly_single(matrix: Matrix) -> bool:
    with np.errstate(over="ignore"):
        return not any((rows.astype(np.float32) != rows).sum() for rows in _row_blocks(matrix))


def _row_blocks(matrix: Matrix) -> Iterator[Matrix]:
    """Small enough to stay in the processor's cache."""
    count, width = matrix.shape
    for part in blocks(count, width if isinstance(matrix, np.ndarray) else 16, 1 << 17):
        yield matrix[part]
