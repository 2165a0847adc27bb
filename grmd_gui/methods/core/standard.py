"""The standardised features that the literature's methods start from."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from grmd_gui.common.arrays import MODALITIES, Array, Direction, Modality, dense
from grmd_gui.common.limits import require_memory
from grmd_gui.methods.core.components import principal_axes
from grmd_gui.methods.core.graphs import Graph, Weights, graph_of
from grmd_gui.methods.core.method import Method
from grmd_gui.methods.core.neighbours import neighbours
from grmd_gui.methods.core.parameters import AUTO, choice, number
from grmd_gui.methods.core.partners import COMPONENTS, gently, partner_dimension
from grmd_gui.methods.core.problem import FeatureRows, Problem, prepared
from grmd_gui.methods.core.rare_words import merging
from grmd_gui.methods.core.space import RANKING_HELP, RANKINGS, Space
from grmd_gui.methods.core.steps import Linear, Parts, Standardise, Steps, apply

DENSE_PAIRS = 100_000  # these methods hold float64 copies of the features
GRAPH_PAIRS = 30_000  # and these also search all pairs of items


def require_room_to_standardise(items: FeatureRows, modality: Modality) -> None:
    require_memory(8 * items.count * items.width, f"Standardising the {modality} features")


@dataclass(frozen=True, eq=False)
class Standardised:
    """One modality's standardised features, which are copied only if a method asks for them."""

    modality: Modality
    merging: Steps  # of rare words, or none
    standardise: Standardise
    reduction: Steps  # to principal components, or none
    parts: int
    training: FeatureRows
    unlabelled: FeatureRows | None

    @property
    def steps(self) -> Steps:
        """From one item's or one patch's features."""
        return *self.merging, self.standardise, *self.reduction

    @cached_property
    def fitted(self) -> Array:
        """(n, p), or (n, parts·p) with patches."""
        require_room_to_standardise(self.training, self.modality)
        return self.training.through(self.whole)

    @cached_property
    def pool(self) -> Array:
        """Further, unlabelled items; may have no rows."""
        return self.unlabelled.through(self.whole) if self.unlabelled else self.fitted[:0]

    @property
    def whole(self) -> Steps:
        return self.steps if self.parts == 1 else (Parts(self.parts, self.steps),)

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
def view(problem: Problem, modality: Modality, reduce: bool) -> Standardised:
    """Zero mean and unit deviation; then, if very wide for n, the leading principal components."""
    return _standardised(problem, modality, reduce, for_partners=False)


@prepared
def partner_view(problem: Problem, modality: Modality, reduce: bool) -> Standardised:
    """The same, but scaled `gently` and reduced less, to keep what tells one item from the next."""
    return _standardised(problem, modality, reduce, for_partners=True)


def _standardised(
    problem: Problem, modality: Modality, reduce: bool, for_partners: bool
) -> Standardised:
    """The principal components take longer than most methods' own work, so methods share them."""
    make = partial(_without_pool, problem, modality, reduce, for_partners)
    key = modality, for_partners, problem.parts
    found = problem.borrower.get(key, make) if reduce else make()
    unlabelled = problem.pool[MODALITIES.index(modality)] if problem.pool else None
    return replace(found, unlabelled=unlabelled)


def _without_pool(
    problem: Problem, modality: Modality, reduce: bool, for_partners: bool
) -> Standardised:
    items = problem.items(modality)
    if reduce:
        require_room_to_standardise(items, modality)
    merge = merging(problem, by_class=False) if modality == "text" else ()  # some use no labels
    if problem.parts > 1:
        rows = apply(merge, dense(items.through(())).reshape(items.count * problem.parts, -1))
    else:
        rows = items.through(merge)
    standardise = Standardise.fit(rows)
    reduction: Steps = ()
    widest = int(np.clip(items.count // 4, 128, 512))
    if for_partners:
        standardise, widest = gently(standardise), COMPONENTS
    if reduce and rows.shape[1] > widest:
        standard = standardise(rows) if problem.parts > 1 else items.through((*merge, standardise))
        reduction = (Linear(principal_axes(standard, widest)),)
    found = Standardised(modality, merge, standardise, reduction, problem.parts, items, None)
    if reduce:
        items.through(found.whole)  # now, so that its time is counted with the rest
    return found


def wanted_dimension(problem: Problem, wanted: int = 0) -> int:
    """`wanted`, or for 0 the number of classes but at least 10."""
    return wanted or max(problem.labels.shape[1], 10)


def task_dimension(problem: Problem, wanted: int | str = AUTO) -> int:
    """For a label-free method: `wanted`, or for 0 and AUTO what suits the task."""
    if wanted and not isinstance(wanted, str):
        return wanted
    return wanted_dimension(problem) if problem.by_class else partner_dimension(problem)


@dataclass(frozen=True, eq=False)
class Data:
    """X, Y and S in the notation of the methods' equations."""

    problem: Problem
    image: Standardised
    text: Standardised

    @classmethod
    def of(cls, problem: Problem, reduce: bool = True) -> "Data":
        return cls(problem, view(problem, "image", reduce), view(problem, "text", reduce))

    @classmethod
    def for_task(cls, problem: Problem, reduce: bool = True) -> "Data":
        """For a method whose defaults follow the task."""
        seen = view if problem.by_class else partner_view
        return cls(problem, seen(problem, "image", reduce), seen(problem, "text", reduce))

    @property
    def matrices(self) -> tuple[Array, Array, Array]:
        return self.image.fitted, self.text.fitted, self.problem.targets

    def dimension(self, wanted: int = 0) -> int:
        """`wanted_dimension`, within both ranks."""
        wanted = wanted_dimension(self.problem, wanted)
        return min(wanted, self.image.rank, self.text.rank)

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


def task_dimensions() -> Any:
    return number(
        AUTO, 2, 256, "Dimensions", "More keep more detail and more noise. Auto, or 0, takes the "
        "number of classes but at least 10, or up to 256 to find partners.", "log or zero",
        typical=0,
    )  # fmt: skip


def task_ridge(by_class: str, typical: float) -> Any:
    return number(
        AUTO, 1e-6, 1000, "Ridge", "Higher guards against overfitting; lower fits closer. Auto is "
        f"{by_class} by class; to find partners, it is chosen on held-out training pairs.",
        typical=typical,
    )  # fmt: skip


def with_choices(space: Space, method: Method, **used: float) -> Space:
    """The space, telling the values `used` for those parameters that were left at AUTO."""
    chosen = {name: value for name, value in used.items() if method[name] == AUTO}
    return replace(space, chosen=chosen)


def rounded(value: float, method: Method, name: str) -> float:
    """A rule's value as its slider would hold it: in range, and with three digits."""
    parameter = method.parameters()[name]
    return min(max(float(f"{value:.3g}"), parameter.low), parameter.high)


def ridge(default: float) -> Any:
    return number(
        default, 1e-6, 1000, "Ridge", "Higher guards against overfitting; lower fits closer."
    )


def sparsity(default: float) -> Any:
    return number(
        default,
        0.01,
        3000,
        "γ",
        "Higher drops more features; too high drops them all.",
        word="sparsity",
    )


@dataclass(frozen=True)
class Projection(Method):
    """A method that learns one linear map for each modality."""

    max_pairs = DENSE_PAIRS
    class_axes = False
    reduces = True  # very wide features to their principal components

    ranking: str = ranking("cosine")

    @abstractmethod
    def project(self, data: Data, direction: Direction) -> tuple[Array, Array]:
        """U and V."""

    def fit(self, problem: Problem, direction: Direction) -> Space:
        data = Data.of(problem, self.reduces)
        U, V = self.project(data, direction)
        return data.space((Linear(U),), (Linear(V),), self.ranking, self.class_axes)


@prepared
def view_graph(problem: Problem, modality: Modality, k: int, weights: Weights, pool: bool) -> Graph:
    """The neighbour graph of the standardised training items, and with `pool` of those too."""
    found = view(problem, modality, True)
    rows = found.everything if pool else found.fitted
    key = "neighbours", modality, problem.parts, len(rows), k
    return graph_of(*problem.borrower.get(key, partial(neighbours, rows, k)), weights)
