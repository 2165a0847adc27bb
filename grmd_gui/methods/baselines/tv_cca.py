"""Three-view canonical correlation analysis."""

from dataclasses import dataclass

import numpy as np

from grmd_gui.common.arrays import Array, Direction
from grmd_gui.methods.core.parameters import number
from grmd_gui.methods.core.solvers import leading, ridged
from grmd_gui.methods.core.standard import Data, Projection, dimensions, ridge


@dataclass(frozen=True)
class TvCca(Projection):
    """CCA with the labels as a third view, each direction weighted by a power of its eigenvalue.

    Maximises tr(WᵀΣW) with WᵀBW = I. Σ is the covariance of [X, Y, S] plus the ridge, and B holds
    its three diagonal blocks. That minimises the squared distances between the three projections.
    """

    name, title, source, fidelity = "tv-cca", "T-V CCA", "Gong et al., 2014", "checked"
    directed = False

    ridge: float = ridge(1e-4)
    power: float = number(
        4.0, 0, 8, "Power", "Higher leans on the most correlated directions.", "linear"
    )
    dimensions: int = dimensions()

    def project(self, data: Data, direction: Direction) -> tuple[Array, Array]:
        X, Y, S = data.matrices
        views = np.hstack([X, Y, S - S.mean(axis=0)])
        owner = np.repeat(range(3), [X.shape[1], Y.shape[1], S.shape[1]])
        covariance = ridged(views.T @ views / len(X), self.ridge)
        within = np.where(owner[:, None] == owner, covariance, 0)
        values, W = leading(covariance, within, data.dimension(self.dimensions))
        W = W * values.clip(min=0) ** self.power
        return W[owner == 0], W[owner == 1]
