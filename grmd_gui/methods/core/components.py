"""Leading principal axes, by NumPy calls that leave the interpreter's lock free."""

import numpy as np

from grmd_gui.common.arrays import Array


def principal_axes(centred: Array, count: int) -> Array:
    """(p, at most `count`) orthonormal axes by falling variance, less null directions.

    Exact where that is cheap, and otherwise by randomised subspace iteration.
    """
    span = None
    if centred.shape[1] > 2 * count + 64:
        rough = (centred / (abs(centred).max() or 1)).astype(np.float32)
        rng = np.random.default_rng(0)
        span = rough.T @ rng.standard_normal((len(rough), count + 32), dtype=np.float32)
        for _ in range(2):
            span = _orthonormal(rough.T @ _orthonormal(rough @ span).astype(np.float32))
            span = span.astype(np.float32)
        span = _orthonormal(span)
        centred = centred @ span
    axes = _spectrum(centred)[1][:, :count]
    return axes if span is None else span @ axes


def _orthonormal(columns: Array) -> Array:
    columns = columns / np.linalg.norm(columns, axis=0).clip(min=1e-30).astype(np.float64)
    variances, axes = _spectrum(columns)
    return columns @ (axes / np.sqrt(variances))


def _spectrum(rows: Array) -> tuple[Array, Array]:
    rows = rows.astype(np.float64, copy=False)
    variances, axes = np.linalg.eigh(rows.T @ rows)
    rank = max(1, int((variances > 1e-10 * variances[-1]).sum()))
    return variances[::-1][:rank].clip(min=1e-30), axes[:, ::-1][:, :rank]
