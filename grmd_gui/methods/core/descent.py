"""Gradient descent by Adam, and the methods that learn from triplets with it."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from grmd_gui.common.arrays import Array, Direction, unit_rows
from grmd_gui.common.progress import track
from grmd_gui.methods.core.method import Method
from grmd_gui.methods.core.parameters import number
from grmd_gui.methods.core.problem import Problem
from grmd_gui.methods.core.space import Space
from grmd_gui.methods.core.standard import DENSE_PAIRS, Data, ranking, wanted_dimension
from grmd_gui.methods.core.steps import UNIT, Linear

# From U, V and the rows of queries, positives and negatives, to the mean loss's ∇U and ∇V.
Gradient = Callable[[Array, Array, Array, Array, Array], tuple[Array, Array]]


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
            related[:] = (packed[query] & packed[negative]).any(axis=-1)
        for batch, skip in zip(np.stack([query, positive, negative], 1), related, strict=True):
            yield batch[:, ~skip]


@dataclass(frozen=True)
class TripletMethod(Method):
    """Minimises a triplet loss plus ε(‖U‖² + ‖V‖²) over standardised rows of unit length."""

    max_pairs = DENSE_PAIRS

    decay: float = number(0.001, 1e-6, 1, "ε", "Higher guards against overfitting.")
    steps: int = number(2000, 50, 20_000, "Steps", "More train longer.", tuned=False)
    ranking: str = ranking("cosine")

    @abstractmethod
    def gradient(self, X: Array, Y: Array, S: Array, direction: Direction) -> Gradient: ...

    def fit(self, problem: Problem, direction: Direction) -> Space:
        data, rng = Data.of(problem), problem.rng()
        X, Y, S = (matrix.astype(np.float32) for matrix in data.matrices)
        gradient = self.gradient(unit_rows(X), unit_rows(Y), S, direction)
        d = wanted_dimension(problem)
        U, V = (rng.normal(0, 0.1, (Z.shape[1], d)).astype(np.float32) for Z in (X, Y))
        adam, batches = Adam([U, V]), triplets(problem.labels, 256, rng)
        for step, batch in zip(track(range(self.steps), "Training"), batches, strict=False):
            if batch.size:
                on_U, on_V = gradient(U, V, *batch)
                decayed = [on_U + 2 * self.decay * U, on_V + 2 * self.decay * V]
                adam.step(decayed, 0.01 * (1 - step / self.steps))
        return data.space((UNIT, Linear(U)), (UNIT, Linear(V)), self.ranking)
