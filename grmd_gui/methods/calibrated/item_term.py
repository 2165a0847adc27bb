"""The space whose cosine tells one item from another: ridge CCA's, or the encoders' own."""

import numpy as np

from grmd_gui.common.arrays import Array, Matrix, dense, unit_rows
from grmd_gui.methods.core.components import principal_axes, sparse_principal_axes
from grmd_gui.methods.core.solvers import canonical
from grmd_gui.methods.core.steps import Linear

_COMPONENTS, _RIDGE = 256, 0.003
_DENSE_CELLS = 1 << 23  # the most that sparse rows are made dense for
_DAMPING = 200  # halves a direction that holds 1.5% of the variance in partners' differences
_PRIOR_PAIRS = 30  # statistics of fewer pairs than this count for under half


def reduction(rows: Matrix) -> Linear:
    """Onto the leading principal axes, centred and at a total variance of 1."""
    mean = rows.mean(axis=0, dtype=float)
    if isinstance(rows, np.ndarray) or rows.shape[0] * rows.shape[1] <= _DENSE_CELLS:
        rows = dense(rows)
        axes = principal_axes(rows - mean.astype(rows.dtype), _COMPONENTS)
    else:
        axes = sparse_principal_axes(rows, _COMPONENTS)
    axes /= (
        np.sqrt((rows @ axes.astype(rows.dtype, copy=False)).var(axis=0, dtype=float).sum()) or 1
    )
    return Linear(axes, -mean.astype(axes.dtype) @ axes)


def item_maps(X: Array, Y: Array, count: int) -> tuple[Linear, Linear]:
    """From reduced rows onto at most `count` canonical directions, each weighted by its squared
    correlation."""
    mean_x, mean_y = X.mean(axis=0), Y.mean(axis=0)
    U, correlations, V = canonical(X - mean_x, Y - mean_y, _RIDGE, count)
    U, V = U * correlations**2, V * correlations**2
    return Linear(U, -mean_x @ U), Linear(V, -mean_y @ V)


def shared_maps(X: Array, Y: Array) -> tuple[Linear, Linear]:
    """For features in one space: each modality centred, and the directions along which partners
    differ most damped, by (I + k·DᵀD/2n)^(−½) for the differences D of the centred unit rows."""
    trust = len(X) / (len(X) + _PRIOR_PAIRS)
    mean_x, mean_y = trust * X.mean(axis=0), trust * Y.mean(axis=0)
    D = unit_rows(X - mean_x) - unit_rows(Y - mean_y)
    variances, axes = np.linalg.eigh(D.T @ D / (2 * len(D)))
    W = axes / np.sqrt(1 + trust * _DAMPING * variances.clip(min=0)) @ axes.T
    return Linear(W, -mean_x @ W), Linear(W, -mean_y @ W)
