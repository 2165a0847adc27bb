"""The ridge-CCA space, whose cosine tells one item from another."""

import numpy as np

from grmd_gui.common.arrays import Array, Matrix, dense
from grmd_gui.methods.core.components import principal_axes
from grmd_gui.methods.core.solvers import canonical
from grmd_gui.methods.core.steps import Linear

_COMPONENTS, _RIDGE = 256, 0.003


def item_maps(images: Matrix, texts: Matrix, count: int) -> tuple[Linear, Linear]:
    """Onto at most `count` canonical directions, each weighted by its squared correlation."""
    (mean_x, axes_x, X), (mean_y, axes_y, Y) = _reduced(images), _reduced(texts)
    U, correlations, V = canonical(X, Y, _RIDGE, count)
    U, V = axes_x @ (U * correlations**2), axes_y @ (V * correlations**2)
    return Linear(U, -mean_x @ U), Linear(V, -mean_y @ V)


def _reduced(rows: Matrix) -> tuple[Array, Array, Array]:
    """The mean, the leading principal axes, and the rows on them, at a total variance of 1."""
    mean = rows.mean(axis=0, dtype=float)
    centred = dense(rows) - mean
    axes = principal_axes(centred, _COMPONENTS)
    components = centred @ axes
    scale = np.sqrt(components.var(axis=0).sum()) or 1
    return mean, axes / scale, components / scale
