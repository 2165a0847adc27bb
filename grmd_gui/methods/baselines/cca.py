"""Canonical correlation analysis."""

from dataclasses import dataclass

from grmd_gui.common.arrays import Array, Direction
from grmd_gui.methods.core.partners import partner_ridge, weighted_canonical
from grmd_gui.methods.core.problem import Problem, prepared
from grmd_gui.methods.core.solvers import Covariances
from grmd_gui.methods.core.space import Space
from grmd_gui.methods.core.standard import (
    Data,
    Projection,
    rounded,
    task_dimension,
    task_dimensions,
    task_ridge,
    with_choices,
)
from grmd_gui.methods.core.steps import Linear


@dataclass(frozen=True)
class Cca(Projection):
    """The directions along which paired items correlate most. Uses no labels.

    Maximises tr(UᵀCₓᵧV) with Uᵀ(Cₓₓ + rI)U = Vᵀ(Cᵧᵧ + rI)V = I. To find partners, each direction
    is then weighted by its correlation.
    """

    name, title, source, fidelity = "cca", "CCA", "Rasiwasia et al., 2010", "textbook"
    needs = ("training pairs",)
    directed = False
    quick = True

    ridge: float | str = task_ridge("3 × the total variance / pairs, up to 1,", typical=1.0)
    dimensions: int | str = task_dimensions()

    def fit(self, problem: Problem, direction: Direction) -> Space:
        data = Data.for_task(problem)
        U, V = self.project(data, direction)
        space = data.space((Linear(U),), (Linear(V),), self.ranking, self.class_axes)
        return with_choices(space, self, ridge=self._ridge(problem), dimensions=U.shape[1])

    def project(self, data: Data, direction: Direction) -> tuple[Array, Array]:
        covariances = _covariances(data.problem)
        return task_canonical(data, covariances, self._ridge(data.problem), self.dimensions)

    def _ridge(self, problem: Problem) -> float:
        if not isinstance(self.ridge, str):
            return self.ridge
        if not problem.by_class:
            return _partner_ridge(problem)
        # Sampling error in a covariance's eigenvalues grows with its trace over n. Directions
        # weaker than that would be whitened up, and then correlate by chance. A ridge above
        # 1 gains little, and with few items it lets a caption's words show in the weights.
        covariances = _covariances(problem)
        variance = (covariances.xx.trace() + covariances.yy.trace()) / 2
        return rounded(min(3 * variance / len(problem.labels), 1.0), self, "ridge")


def task_canonical(
    data: Data, covariances: Covariances, ridge: float, dimensions: int | str
) -> tuple[Array, Array]:
    """CCA's U and V from the covariances of the data's features, or of a map of them."""
    d = data.dimension(task_dimension(data.problem, dimensions))
    if not data.problem.by_class:
        return weighted_canonical(covariances, ridge, d)
    U, _, V = covariances.canonical(ridge, d)
    return U, V


@prepared
def _covariances(problem: Problem) -> Covariances:
    X, Y, _ = Data.for_task(problem).matrices
    return Covariances.of(X, Y)


@prepared
def _partner_ridge(problem: Problem) -> float:
    X, Y, _ = Data.for_task(problem).matrices
    return partner_ridge(problem, X, Y)
