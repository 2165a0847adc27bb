"""Leading principal axes, by NumPy calls that leave the interpreter's lock free."""

import numpy as np

from grmd_gui.common.arrays import Array, Matrix


def principal_axes(centred: Array, count: int) -> Array:
    """(p, at most `count`) orthonormal axes by falling variance, less null directions.

    Exact where that is cheap, and otherwise by randomised subspace iteration.
    """
    span = None
    if centred.shape[1] > 2 * count + 64:
        rough = (centred / (max(centred.max(), -centred.min()) or 1)).astype(np.float32, copy=False)
        rng = np.random.default_rng(0)
        span = rough.T @ rng.standard_normal((len(rough), count + 32), dtype=np.float32)
        for _ in range(2):
            span = orthonormal(rough.T @ orthonormal(rough @ span).astype(np.float32))
            span = span.astype(np.float32)
        span = orthonormal(span)
        centred = centred @ span.astype(centred.dtype, copy=False)
    axes = _spectrum(centred)[1][:, :count]
    return axes if span is None else span @ axes


def sparse_principal_axes(rows: Matrix, count: int) -> Array:
    """The same in float32, for sparse rows that are too wide to centre.

    It iterates on the items' side: a combination of rows whose weights sum to 0 is centred already.
    """
    rows = rows.astype(np.float32, copy=False)

    def combined(weights: Array) -> Array:
        return rows.T @ (weights - weights.mean(axis=0)).astype(np.float32)

    weights = np.random.default_rng(0).standard_normal((rows.shape[0], count + 32))
    for _ in range(2):
        weights = rows @ combined(weights)
        weights = orthonormal(weights - weights.mean(axis=0))
    variances, turn = np.linalg.eigh(weights.T @ (rows @ combined(weights)))
    leading = np.flatnonzero(variances > 1e-6 * variances[-1])[::-1][:count]
    return combined(weights @ (turn[:, leading] / np.sqrt(variances[leading])))


def orthonormal(columns: Array) -> Array:
    """float64 columns with the same span, less null directions."""
    columns = columns / np.linalg.norm(columns, axis=0).clip(min=1e-30).astype(np.float64)
    variances, axes = _spectrum(columns)
    return columns @ (axes / np.sqrt(variances))


def _spectrum(rows: Array) -> tuple[Array, Array]:
    rows = rows.astype(np.float64, copy=False)
    variances, axes = np.linalg.eigh(rows.T @ rows)
    rank = max(1, int((variances > 1e-10 * variances[-1]).sum()))
    return variances[::-1][:rank].clip(min=1e-30), axes[:, ::-1][:, :rank]
