"""Gradient descent by Adam, and the methods that learn from triplets with it."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from grmd_gui.common.arrays import Array, Direction, unit_rows
from grmd_gui.common.progress import track
from grmd_gui.methods.core.classes import between
from grmd_gui.methods.core.method import Method
from grmd_gui.methods.core.parameters import AUTO, number
from grmd_gui.methods.core.problem import Problem
from grmd_gui.methods.core.space import Space
from grmd_gui.methods.core.standard import (
    DENSE_PAIRS,
    Data,
    ranking,
    rounded,
    wanted_dimension,
    with_choices,
)
from grmd_gui.methods.core.steps import UNIT, Linear

# From U, V and the rows of queries, positives and negatives, to the mean loss's ∇U and ∇V.
Gradient = Callable[[Array, Array, Array, Array, Array], tuple[Array, Array]]
DECAY_SHARE = 0.02  # of `class_signal`


class Adam:
    """Updates `weights` in place."""

    def __init__(self, weights: list[Array]) -> None:
        self._state = [(weight, np.zeros_like(weight), np.zeros_like(weight)) for weight in weights]
        self._steps = 0

    def step(self, gradients: list[Array], rate: float) -> None:
        self._steps += 1
        early_mean, early_square = 1 - 0.9**self._steps, 1 - 0.999**self._steps
        for (weight, mean, square), gradient in zip(self._state, gradients, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.001 * (gradient**2 - square)
            weight -= rate / early_mean * mean / (np.sqrt(square / early_square) + 1e-8)


def triplets(labels: Array, size: int, rng: np.random.Generator) -> Iterator[Array]:
    """Endless (3, at most `size`) batches: a query, an item sharing a label, one sharing none."""
    items, classes = np.nonzero(labels)
    by_class, sizes = items[np.argsort(classes, kind="stable")], labels.sum(axis=0)
    starts, packed = np.cumsum(sizes) - sizes, np.packbits(labels, axis=1)
    while True:
        drawn = rng.integers(len(items), size=(50, size))
        query, label = items[drawn], classes[drawn]
        positive = by_class[starts[label] + rng.integers(sizes[label])]
        negative, related = query.copy(), np.ones(query.shape, dtype=bool)
        for _ in range(8):
            negative[related] = rng.integers(len(labels), size=related.sum())
            related[related] = (packed[query[related]] & packed[negative[related]]).any(axis=-1)
        for batch, skip in zip(np.stack([query, positive, negative], 1), related, strict=True):
            yield batch[:, ~skip]


def class_signal(X: Array, Y: Array, S: Array) -> float:
    """The mean singular value of XᵀPY/n, the covariance of the two modalities' class means.

    Near U = V = 0 a triplet loss falls by about tr(UᵀXᵀPYV)/n, so a decay ε erases each direction
    whose singular value is under 2ε. Rows have unit length, so the values shrink as more classes
    or more noisy features share it, and no fixed ε suits all data.
    """
    values = np.linalg.svd(between(S, X, Y) / len(X), compute_uv=False)
    return float(values[: max(1, S.shape[1] - 1)].mean())


@dataclass(frozen=True)
class TripletMethod(Method):
    """Minimises a triplet loss plus ε(‖U‖² + ‖V‖²) over standardised rows of unit length."""

    max_pairs = DENSE_PAIRS

    decay: float | str = number(
        AUTO, 1e-6, 1, "ε", "Higher guards against overfitting; too high merges classes. Auto "
        "follows how strongly the classes show in the features.", typical=3e-4, word="decay",
    )  # fmt: skip
    steps: int = number(2000, 50, 20_000, "Steps", "More train longer.", tuned=False)
    ranking: str = ranking("cosine")

    @abstractmethod
    def gradient(self, X: Array, Y: Array, S: Array, direction: Direction) -> Gradient: ...

    def fit(self, problem: Problem, direction: Direction) -> Space:
        data, rng = Data.of(problem), problem.rng()
        X, Y, S = (matrix.astype(np.float32) for matrix in data.matrices)
        X, Y = unit_rows(X), unit_rows(Y)
        gradient, decay = self.gradient(X, Y, S, direction), self._decay(X, Y, S)
        d = wanted_dimension(problem)
        U, V = (rng.normal(0, 0.1, (Z.shape[1], d)).astype(np.float32) for Z in (X, Y))
        adam, batches = Adam([U, V]), triplets(problem.labels, 256, rng)
        for step, batch in zip(track(range(self.steps), "Training"), batches, strict=False):
            if batch.size:
                on_U, on_V = gradient(U, V, *batch)
                decayed = [on_U + 2 * decay * U, on_V + 2 * decay * V]
                adam.step(decayed, 0.01 * (1 - step / self.steps))
        space = data.space((UNIT, Linear(U)), (UNIT, Linear(V)), self.ranking)
        return with_choices(space, self, decay=decay)

    def _decay(self, X: Array, Y: Array, S: Array) -> float:
        if not isinstance(self.decay, str):
            return self.decay
        return rounded(DECAY_SHARE * class_signal(X, Y, S), self, "decay")
