"""Kernel canonical correlation analysis."""

from dataclasses import dataclass

import numpy as np

from grmd_gui.common.arrays import MODALITIES, Array, Direction, Modality
from grmd_gui.methods.core.clusters import means
from grmd_gui.methods.core.method import Method
from grmd_gui.methods.core.neighbours import squared_distances
from grmd_gui.methods.core.parameters import number
from grmd_gui.methods.core.pooling import POOL, pools
from grmd_gui.methods.core.problem import Problem, prepared
from grmd_gui.methods.core.solvers import canonical
from grmd_gui.methods.core.space import Space
from grmd_gui.methods.core.standard import DENSE_PAIRS, Data, dimensions, ranking, ridge, view
from grmd_gui.methods.core.steps import Join, Kernel, Linear, Step, apply

LANDMARKS = 1000


@dataclass(frozen=True)
class Kcca(Method):
    """CCA in a Gaussian kernel's feature space, through up to 1,000 landmarks."""

    name, title, source, fidelity = "kcca", "KCCA", "Hwang and Grauman, 2010", "textbook"
    needs = ("training pairs",)
    directed = False
    late_imports = ("scipy.sparse",)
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
def _mapped(problem: Problem, modality: Modality, width: float) -> tuple[Step, Array]:
    """x ↦ κ(x, landmarks)·QΛ^(−½), and the training items under it."""
    X = view(problem, modality, False).fitted
    landmarks = X[problem.rng().permutation(len(X))[:LANDMARKS]]
    among = squared_distances(landmarks, landmarks)
    reach = width * (float(np.median(among[np.triu_indices(len(among), 1)])) or 1.0)
    step: Step
    if not problem.has_words:
        step = _gaussian(landmarks, reach)
    elif modality == "text":
        # Landmarks are saved. These would be captions, and the pictures' could be captioned.
        step = _linear(landmarks, reach)
    else:
        pooled = means(landmarks, pools(landmarks, POOL))
        step = Join(((_gaussian(pooled, reach),), (_linear(landmarks, reach),)))
    return step, apply((step,), X)


def _gaussian(landmarks: Array, reach: float) -> Kernel:
    among = np.exp(-squared_distances(landmarks, landmarks) / reach)
    return Kernel(landmarks, reach, _inverse_root(among))


def _linear(landmarks: Array, reach: float) -> Linear:
    """For κ = slope × the dot product + 1, with the slope that the Gaussian has at `reach`."""
    slope = 2 / (np.e * reach)
    weights = _inverse_root(slope * landmarks @ landmarks.T + 1)
    return Linear(slope * landmarks.T @ weights, weights.sum(axis=0))


def _inverse_root(kernel: Array) -> Array:
    """QΛ^(−½), less null directions."""
    values, vectors = np.linalg.eigh(kernel)
    kept = values > 1e-8 * values[-1]
    return vectors[:, kept] / np.sqrt(values[kept])
