"""Array types and the few helpers that treat dense and sparse matrices alike."""

from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Matrix: TypeAlias = Any  # items in rows: a NumPy array or a SciPy CSR array
Modality: TypeAlias = Literal["image", "text"]
Direction: TypeAlias = Literal["i2t", "t2i"]

MODALITIES: tuple[Modality, Modality] = ("image", "text")
DIRECTIONS: tuple[Direction, Direction] = ("i2t", "t2i")


def sides(direction: Direction) -> tuple[Modality, Modality]:
    """The modality of the queries, then that of the gallery."""
    return ("image", "text") if direction == "i2t" else ("text", "image")


def opposite(direction: Direction) -> Direction:
    return "t2i" if direction == "i2t" else "i2t"


def dense(matrix: Matrix) -> Array:
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()


def stacked(parts: list[Matrix]) -> Matrix:
    """The rows of all `parts`, in order. Sparse if any part is."""
    if all(isinstance(part, np.ndarray) for part in parts):
        return np.concatenate(parts)
    from scipy import sparse

    return sparse.vstack([sparse.csr_array(part) for part in parts], format="csr")


def blocks(count: int, width: int, cells: int = 1 << 22) -> list[slice]:
    """Slices that cover `count` rows, each holding about `cells` values of `width` a row."""
    step = max(1, cells // max(1, width))
    return [slice(start, min(start + step, count)) for start in range(0, count, step)]


def distinct(values: Array) -> Array:
    """Sorted. Unless asked for counts too, `np.unique` hashes, which is ten times as slow."""
    return np.unique(values, return_counts=True)[0]


def squared_lengths(matrix: Matrix) -> Array:
    """(n,) squared Euclidean length of each row."""
    if isinstance(matrix, np.ndarray):
        return np.einsum("ij,ij->i", matrix, matrix)
    return np.asarray(matrix.multiply(matrix).sum(axis=1)).ravel()


def row_peaks(matrix: Matrix) -> Array:
    """(n,) largest magnitude in each row."""
    return dense(abs(matrix).max(axis=1)).ravel()


def unit_rows(matrix: Matrix) -> Matrix:
    """Rows of any size scaled to unit length. Zero rows stay zero, and sparse stays sparse."""
    with np.errstate(over="ignore"):
        squares = squared_lengths(matrix)
    doubtful = np.flatnonzero((squares < 1e-30) | np.isinf(squares))
    if len(doubtful) and matrix.shape[1]:  # zero, or their squares left the type's range
        exponents = np.zeros(len(squares), dtype=np.int32)
        exponents[doubtful] = np.frexp(row_peaks(matrix[doubtful]))[1]
        if exponents.any():
            matrix = _shifted_rows(matrix, -exponents)
            squares = squared_lengths(matrix)
    lengths = np.sqrt(squares)
    lengths[lengths == 0] = 1
    if isinstance(matrix, np.ndarray):
        return matrix / lengths[:, None]
    return matrix.multiply(1 / lengths[:, None]).tocsr()


def _shifted_rows(matrix: Matrix, exponents: Array) -> Matrix:
    """Each row times its power of two, which is exact."""
    if isinstance(matrix, np.ndarray):
        return np.ldexp(matrix, exponents[:, None])
    shifted = matrix.tocsr(copy=True)
    shifted.data = np.ldexp(shifted.data, np.repeat(exponents, np.diff(shifted.indptr)))
    return shifted


def softmax(values: Array) -> Array:
    """Along the last axis. SciPy's is not used because `scipy.special` is slow to import."""
    weights = np.exp(values - values.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)
