"""The measures by name, and their values. Means and tests derive from per-query arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from grmd_gui.common.arrays import Array
from grmd_gui.evaluation.task import Relevance, Task

CUTOFFS = (1, 5, 10)  # at which recall and precision are always reported
RANKS = "Rank of the first partner"
# How much is measured: only the headline, or also what the window shows, or everything.
Detail: TypeAlias = Literal["headline", "window", "report"]


@dataclass(frozen=True)
class Measure:
    kind: Literal["MAP", "Precision", "Recall", "Median rank", "rSum"]
    cutoff: int | None = None

    @property
    def name(self) -> str:
        return f"{self.kind}@{self.cutoff}" if self.cutoff else self.kind

    @property
    def is_of_partners(self) -> bool:
        return self.kind not in ("MAP", "Precision")


MEDIAN_RANK, RSUM = Measure("Median rank"), Measure("rSum")


def headline(relevance: Relevance, cutoffs: Sequence[int] = ()) -> Measure:
    """The one measure that tuning, traces and tables' best rows follow."""
    if relevance == "class":
        return maps(cutoffs)[0]
    return Measure("Recall", cutoffs[0] if cutoffs else 1)


def maps(cutoffs: Sequence[int]) -> list[Measure]:
    return [Measure("MAP", cutoff) for cutoff in cutoffs] or [Measure("MAP")]


def recalls(cutoffs: Sequence[int] = ()) -> list[Measure]:
    return [Measure("Recall", cutoff) for cutoff in sorted({*CUTOFFS, *cutoffs})]


@dataclass(frozen=True)
class Plan:
    """What to measure. The first measure is the headline."""

    measures: tuple[Measure, ...]
    pr_curve: bool = False
    precision_depth: int = 0  # to which the curves against K run

    @classmethod
    def of(cls, task: Task, cutoffs: Sequence[int] = (), detail: Detail = "report") -> "Plan":
        first = headline(task.relevance, cutoffs)
        if detail == "headline":
            return cls((first,))
        by_class = task.relevance == "class"
        measures = [first, *maps(cutoffs)]
        if detail == "report":
            measures += [Measure("Precision", cutoff) for cutoff in sorted({*CUTOFFS, *cutoffs})]
        if task.has_partners and (detail == "report" or not by_class):
            measures += [*recalls(cutoffs), MEDIAN_RANK]
        distinct = tuple(dict.fromkeys(measures))
        if detail == "window":
            return cls(distinct, pr_curve=by_class)
        return cls(distinct, pr_curve=True, precision_depth=max(100, *cutoffs, 0))


@dataclass(frozen=True, eq=False)
class Measures:
    """In an estimate, the queries that were not scored have NaN."""

    arrays: dict[str, Array]  # (queries,) each, under a measure's name or RANKS
    pr_curve: Array | None = None  # (101,) mean interpolated precision at `precision.RECALLS`
    precision_curve: Array | None = None  # mean Precision@K, for K from 1
    found_curve: Array | None = None  # mean share of the relevant items in the top K, for K from 1
    is_rough: bool = False  # every query has a value, but only an approximate one

    def per_query(self, measure: Measure) -> Array:
        if not measure.is_of_partners:
            return self.arrays[measure.name]
        ranks = self.arrays[RANKS]
        if measure == MEDIAN_RANK:
            return ranks
        if measure == RSUM:  # doubled, so that the two directions' mean is the sum of all six
            return 200 * np.sum([self.per_query(recall) for recall in recalls()], axis=0)
        return np.where(np.isnan(ranks), np.nan, ranks <= measure.cutoff)

    def value(self, measure: Measure) -> float:
        values = self.per_query(measure)
        measured = values[~np.isnan(values)]
        return float(np.median(measured) if measure == MEDIAN_RANK else measured.mean())

    def recall_curve(self, depth: int) -> Array:
        """(depth,) Recall@K, for K from 1."""
        ranks = self.arrays[RANKS]
        ranks = np.sort(ranks[~np.isnan(ranks)])
        return np.searchsorted(ranks, np.arange(1, depth + 1), "right") / len(ranks)

    @property
    def estimated(self) -> bool:
        """Whether they are rough, or only a sample of the queries was scored."""
        return self.is_rough or bool(np.isnan(next(iter(self.arrays.values()))[-1]))
