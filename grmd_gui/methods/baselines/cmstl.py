"""Cross-modal self-taught learning."""

from dataclasses import dataclass

import numpy as np

from grmd_gui.common.arrays import Array, Direction, softmax
from grmd_gui.common.learners import learning
from grmd_gui.methods.core.clusters import cluster
from grmd_gui.methods.core.neighbours import squared_distances
from grmd_gui.methods.core.parameters import AUTO, number
from grmd_gui.methods.core.problem import Problem, prepared
from grmd_gui.methods.core.solvers import canonical, joint, regression
from grmd_gui.methods.core.space import Space
from grmd_gui.methods.core.standard import Data, Projection, ridge, wanted_dimension, with_choices

MOST_TOPICS = 100


@dataclass(frozen=True)
class Cmstl(Projection):
    """Finds topics shared by clusters of both modalities, and regresses onto them. Uses no
    labels.

    T and B minimise ‖[Mₓ, Mᵧ] − TB‖² without negative values, M being soft memberships of clusters
    in a CCA space. With T's rows scaled to sum 1 and centred, U and V minimise
    ‖XU − T‖² + ‖YV − T‖² + rn(‖U‖² + ‖V‖²).
    """

    name, title, source, fidelity = "cmstl", "CMSTL", "Xie et al., 2015", "reconstructed"
    needs = ("training pairs",)
    directed = False
    late_imports = ("sklearn.cluster", "sklearn.decomposition")

    topics: int | str = number(
        AUTO, 2, MOST_TOPICS, "Topics", "More give finer and noisier topics. Auto takes two for "
        "each class, but at least 20.", typical=30,
    )  # fmt: skip
    ridge: float = ridge(1.0)

    def fit(self, problem: Problem, direction: Direction) -> Space:
        return with_choices(super().fit(problem, direction), self, topics=self._count(problem))

    def project(self, data: Data, direction: Direction) -> tuple[Array, Array]:
        X, Y, _ = data.matrices
        T = _topics(data.problem, self._count(data.problem))
        return regression(joint(X.T @ X, Y.T @ Y), X.T @ T, Y.T @ T, self.ridge * len(X))

    def _count(self, problem: Problem) -> int:
        """Topics do not follow the classes exactly, so with one for each, some classes merge."""
        if not isinstance(self.topics, str):
            return self.topics
        return min(2 * wanted_dimension(problem), MOST_TOPICS) if problem.by_class else 20


@prepared
def _topics(problem: Problem, count: int) -> Array:
    data = Data.of(problem)
    X, Y, _ = data.matrices
    # Clusters need few dimensions, so by pair these are the ten that no labels give.
    U, _, V = canonical(X, Y, 0.01, data.dimension(0 if problem.by_class else 10))
    memberships = []
    for Z in (X @ U, Y @ V):
        distances = squared_distances(Z, cluster(Z, 50, problem.seed))
        memberships.append(softmax(-distances / max(distances.min(axis=1).mean(), 1e-9)))
    M = np.hstack(memberships)
    with learning():
        from sklearn.decomposition import NMF

        T = NMF(min(count, *M.shape), init="nndsvda", random_state=problem.seed).fit_transform(M)
    T /= T.sum(axis=1, keepdims=True).clip(min=1e-30)
    return T - T.mean(axis=0)
