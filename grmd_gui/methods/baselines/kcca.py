"""Kernel canonical correlation analysis."""

from dataclasses import dataclass

import numpy as np

from grmd_gui.common.arrays import MODALITIES, Array, Direction, Modality
from grmd_gui.methods.core.method import Method
from grmd_gui.methods.core.neighbours import squared_distances
from grmd_gui.methods.core.parameters import number
from grmd_gui.methods.core.problem import Problem, prepared
from grmd_gui.methods.core.solvers import canonical
from grmd_gui.methods.core.space import Space
from grmd_gui.methods.core.standard import DENSE_PAIRS, Data, dimensions, ranking, ridge, view
from grmd_gui.methods.core.steps import Kernel, Linear

LANDMARKS = 1000


@dataclass(frozen=True)
class Kcca(Method):
    """CCA in a Gaussian kernel's feature space, through up to 1,000 landmarks."""

    name, title, source, fidelity = "kcca", "KCCA", "Hwang and Grauman, 2010", "textbook"
    directed = False
    max_pairs = DENSE_PAIRS

    ridge: float = ridge(0.001)
    width: float = number(
        1.0, 0.05, 20, "Width", "The kernel's reach, in median squared distances: wider is closer "
        "to linear CCA, narrower more local.",
    )  # fmt: skip
    dimensions: int = dimensions()
    ranking: str = ranking("cosine")

    def fit(self, problem: Problem, direction: Direction) -> Space:
        data = Data.of(problem, reduce=False)
        (image, X), (text, Y) = (_mapped(problem, side, self.width) for side in MODALITIES)
        x, y = X.mean(axis=0), Y.mean(axis=0)
        U, _, V = canonical(X - x, Y - y, self.ridge, data.dimension(self.dimensions))
        return data.space((image, Linear(U, -x @ U)), (text, Linear(V, -y @ V)), self.ranking)


@prepared
def _mapped(problem: Problem, modality: Modality, width: float) -> tuple[Kernel, Array]:
    """x ↦ κ(x, landmarks)·QΛ^(−½), and the training items under it."""
    X = view(problem, modality, False).fitted
    chosen = problem.rng().permutation(len(X))[:LANDMARKS]
    distances = squared_distances(X, X[chosen])
    among = distances[chosen]
    reach = width * (float(np.median(among[np.triu_indices(len(chosen), 1)])) or 1.0)
    values, vectors = np.linalg.eigh(np.exp(-among / reach))
    kept = values > 1e-8 * values[-1]
    weights = vectors[:, kept] / np.sqrt(values[kept])
    return Kernel(X[chosen], reach, weights), np.exp(-distances / reach) @ weights
