"""The standardised features that the literature's methods start from."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from grmd_gui.common.arrays import MODALITIES, Array, Direction, Modality, dense
from grmd_gui.common.limits import require_memory
from grmd_gui.methods.core.components import principal_axes
from grmd_gui.methods.core.graphs import Graph, Weights, knn_graph
from grmd_gui.methods.core.method import Method
from grmd_gui.methods.core.parameters import choice, number
from grmd_gui.methods.core.problem import Problem, prepared
from grmd_gui.methods.core.space import RANKING_HELP, RANKINGS, Space
from grmd_gui.methods.core.steps import Linear, Parts, Standardise, Steps

DENSE_PAIRS = 100_000  # these methods hold float64 copies of the features
GRAPH_PAIRS = 30_000  # and these also search all pairs of items


@dataclass(frozen=True, eq=False)
class View:
    steps: Steps  # from one item's or one patch's features
    fitted: Array  # (n, p), or (n, parts·p) with patches
    pool: Array  # further, unlabelled items; may have no rows

    @cached_property
    def everything(self) -> Array:
        return np.vstack([self.fitted, self.pool])

    @cached_property
    def rank(self) -> int:
        """Exact up to 256, the most dimensions that any method keeps."""
        sketch = self.fitted
        if sketch.shape[1] > 256:
            sketch = sketch @ np.random.default_rng(0).normal(size=(sketch.shape[1], 256))
        variances = np.linalg.eigvalsh(sketch.T @ sketch)
        return max(1, int((variances > 1e-9 * variances[-1]).sum()))


@prepared
def view(problem: Problem, modality: Modality, reduce: bool) -> View:
    """Zero mean and unit deviation; then, if very wide for n, the leading principal components."""
    items = problem.items(modality)
    require_memory(8 * items.count * items.width, f"Standardising the {modality} features")
    rows = items.through(())
    if problem.parts > 1:
        rows = dense(rows).reshape(items.count * problem.parts, -1)
    steps: Steps = (Standardise.fit(rows),)
    widest = int(np.clip(items.count // 4, 128, 512))
    if reduce and rows.shape[1] > widest:
        standard = steps[0](rows) if problem.parts > 1 else items.through(steps)
        steps = (*steps, Linear(principal_axes(standard, widest)))
    whole = steps if problem.parts == 1 else (Parts(problem.parts, steps),)
    fitted = items.through(whole)
    pool = problem.pool[MODALITIES.index(modality)].through(whole) if problem.pool else fitted[:0]
    return View(steps, fitted, pool)


@dataclass(frozen=True, eq=False)
class Data:
    """X, Y and S in the notation of the methods' equations."""

    problem: Problem
    image: View
    text: View

    @classmethod
    def of(cls, problem: Problem, reduce: bool = True) -> "Data":
        return cls(problem, view(problem, "image", reduce), view(problem, "text", reduce))

    @property
    def matrices(self) -> tuple[Array, Array, Array]:
        return self.image.fitted, self.text.fitted, self.problem.targets

    def dimension(self, wanted: int = 0) -> int:
        """`wanted`, or for 0 the number of classes but at least 10; within both ranks."""
        return min(wanted or max(self.problem.labels.shape[1], 10), self.image.rank, self.text.rank)

    def space(self, image: Steps, text: Steps, ranking: str, class_axes: bool = False) -> Space:
        """The space whose steps follow the standardising."""
        steps = (*self.image.steps, *image), (*self.text.steps, *text)
        return Space(*steps, ranking, class_axes).ranked_by(ranking, self.problem)


def ranking(default: str) -> Any:
    return choice(default, RANKINGS, "Ranking", RANKING_HELP)


def dimensions() -> Any:
    return number(
        0, 2, 256, "Dimensions", "More keep more detail and more noise; 0 takes the number of "
        "classes, but at least 10.", "log or zero",
    )  # fmt: skip


def ridge(default: float) -> Any:
    return number(
        default, 1e-6, 1000, "Ridge", "Higher guards against overfitting; lower fits closer."
    )


def sparsity(default: float) -> Any:
    return number(default, 0.01, 3000, "γ", "Higher drops more features; too high drops them all.")


@dataclass(frozen=True)
class Projection(Method):
    """A method that learns one linear map for each modality."""

    max_pairs = DENSE_PAIRS
    class_axes = False

    ranking: str = ranking("cosine")

    @abstractmethod
    def project(self, data: Data, direction: Direction) -> tuple[Array, Array]:
        """U and V."""

    def fit(self, problem: Problem, direction: Direction) -> Space:
        data = Data.of(problem)
        U, V = self.project(data, direction)
        return data.space((Linear(U),), (Linear(V),), self.ranking, self.class_axes)


@prepared
def view_graph(problem: Problem, modality: Modality, k: int, weights: Weights, pool: bool) -> Graph:
    """The neighbour graph of the standardised training items, and with `pool` of those too."""
    found = view(problem, modality, True)
    return knn_graph(found.everything if pool else found.fitted, k, weights)
