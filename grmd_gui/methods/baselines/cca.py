"""Canonical correlation analysis."""

from dataclasses import dataclass

from grmd_gui.common.arrays import Array, Direction
from grmd_gui.methods.core.solvers import canonical
from grmd_gui.methods.core.standard import Data, Projection, dimensions, ridge


@dataclass(frozen=True)
class Cca(Projection):
    """The directions along which paired items correlate most. Uses no labels.

    Maximises tr(UᵀCₓᵧV) with Uᵀ(Cₓₓ + rI)U = Vᵀ(Cᵧᵧ + rI)V = I.
    """

    name, title, source, fidelity = "cca", "CCA", "Rasiwasia et al., 2010", "textbook"
    needs = ("training pairs",)
    directed = False

    ridge: float = ridge(0.01)
    dimensions: int = dimensions()

    def project(self, data: Data, direction: Direction) -> tuple[Array, Array]:
        X, Y, _ = data.matrices
        U, _, V = canonical(X, Y, self.ridge, data.dimension(self.dimensions))
        return U, V
