"""Kernel canonical correlation analysis."""

from dataclasses import dataclass

import numpy as np

from grmd_gui.common.arrays import MODALITIES, Array, Direction, Modality
from grmd_gui.methods.baselines.cca import task_canonical
from grmd_gui.methods.core.clusters import means
from grmd_gui.methods.core.method import Method
from grmd_gui.methods.core.neighbours import squared_distances
from grmd_gui.methods.core.parameters import number
from grmd_gui.methods.core.partners import partner_ridge
from grmd_gui.methods.core.pooling import POOL, pools
from grmd_gui.methods.core.problem import Problem, prepared
from grmd_gui.methods.core.solvers import Covariances
from grmd_gui.methods.core.space import Space
from grmd_gui.methods.core.standard import (
    DENSE_PAIRS,
    Data,
    ranking,
    task_dimensions,
    task_ridge,
    with_choices,
)
from grmd_gui.methods.core.steps import Join, Kernel, Linear, Step, apply

LANDMARKS = 1000
CLASS_RIDGE = 0.001


@dataclass(frozen=True)
class Kcca(Method):
    """CCA in a Gaussian kernel's feature space, through up to 1,000 landmarks.

    With the landmarks' kernel K = QΛQᵀ, Nyström's features κ(x, landmarks)·QΛ^(−½) have κ as their
    dot product on the landmarks' span, so linear CCA on them is kernel CCA.
    """

    name, title, source, fidelity = "kcca", "KCCA", "Hwang and Grauman, 2010", "textbook"
    needs = ("training pairs",)
    directed = False
    late_imports = ("scipy.sparse",)
    max_pairs = DENSE_PAIRS

    ridge: float | str = task_ridge(f"{CLASS_RIDGE:g}", typical=CLASS_RIDGE)
    width: float = number(
        1.0, 0.05, 20, "Width", "The kernel's reach, in median squared distances: wider is closer "
        "to linear CCA, narrower more local.",
    )  # fmt: skip
    dimensions: int | str = task_dimensions()
    ranking: str = ranking("cosine")

    def fit(self, problem: Problem, direction: Direction) -> Space:
        data = Data.for_task(problem, reduce=False)
        (image, X), (text, Y) = (_mapped(problem, side, self.width) for side in MODALITIES)
        x, y = X.mean(axis=0), Y.mean(axis=0)
        ridge = self._ridge(problem)
        U, V = task_canonical(data, Covariances.of(X - x, Y - y), ridge, self.dimensions)
        space = data.space((image, Linear(U, -x @ U)), (text, Linear(V, -y @ V)), self.ranking)
        return with_choices(space, self, ridge=ridge, dimensions=U.shape[1])

    def _ridge(self, problem: Problem) -> float:
        if not isinstance(self.ridge, str):
            return self.ridge
        return CLASS_RIDGE if problem.by_class else _partner_ridge(problem, self.width)


@prepared
def _partner_ridge(problem: Problem, width: float) -> float:
    (_, X), (_, Y) = (_mapped(problem, side, width) for side in MODALITIES)
    return partner_ridge(problem, X - X.mean(axis=0), Y - Y.mean(axis=0))


@prepared
def _mapped(problem: Problem, modality: Modality, width: float) -> tuple[Step, Array]:
    """x ↦ κ(x, landmarks)·QΛ^(−½), and the training items under it."""
    data = Data.for_task(problem, reduce=False)
    X = data.image.fitted if modality == "image" else data.text.fitted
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
