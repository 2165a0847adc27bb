"""Partial least squares."""

from dataclasses import dataclass

from grmd_gui.common.arrays import Array, Direction
from grmd_gui.methods.core.solvers import singular
from grmd_gui.methods.core.standard import Data, Projection, dimensions


@dataclass(frozen=True)
class Pls(Projection):
    """The orthonormal directions along which paired items covary most. Uses no labels.

    Maximises tr(UᵀXᵀYV): the leading singular vectors of XᵀY.
    """

    name, title, source, fidelity = "pls", "PLS", "Rosipal and Krämer, 2005", "textbook"
    reduces = False  # nothing is inverted, so width does no harm

    dimensions: int = dimensions()

    def project(self, data: Data, direction: Direction) -> tuple[Array, Array]:
        X, Y, _ = data.matrices
        U, _, V = singular(X.T @ Y, data.dimension(self.dimensions))
        return U, V
