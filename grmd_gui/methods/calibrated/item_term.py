"""The ridge-CCA space, whose cosine tells one item from another."""

import numpy as np

from grmd_gui.common.arrays import Array, Matrix, dense
from grmd_gui.methods.core.components import principal_axes
from grmd_gui.methods.core.solvers import canonical
from grmd_gui.methods.core.steps import Linear

_COMPONENTS, _RIDGE = 256, 0.003


def reduction(rows: Matrix) -> Linear:
    """Onto the leading principal axes, centred and at a total variance of 1."""
    mean = rows.mean(axis=0, dtype=float)
    centred = dense(rows) - mean
    axes = principal_axes(centred, _COMPONENTS)
    axes = axes / (np.sqrt((centred @ axes).var(axis=0).sum()) or 1)
    return Linear(axes, -mean @ axes)


def item_maps(X: Array, Y: Array, count: int) -> tuple[Linear, Linear]:
    """From reduced rows onto at most `count` canonical directions, each weighted by its squared
    correlation."""
    mean_x, mean_y = X.mean(axis=0), Y.mean(axis=0)
    U, correlations, V = canonical(X - mean_x, Y - mean_y, _RIDGE, count)
    U, V = U * correlations**2, V * correlations**2
    return Linear(U, -mean_x @ U), Linear(V, -mean_y @ V)
