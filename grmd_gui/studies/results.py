"""What a comparison found: each method's measures on each split, and the tests between them."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import numpy as np

from grmd_gui.common.arrays import DIRECTIONS, Array, Direction
from grmd_gui.data.dataset import Dataset
from grmd_gui.evaluation.measures import MEDIAN_RANK, Measure, Measures, headline
from grmd_gui.evaluation.significance import group_means, holm, paired_p_value
from grmd_gui.evaluation.task import Relevance, relevance_for
from grmd_gui.methods.settings import Settings
from grmd_gui.models.evaluation import Evaluation
from grmd_gui.studies.protocol import Protocol

Way: TypeAlias = Literal["i2t", "t2i", "average"]  # a direction, or the mean of both
WAYS: tuple[Way, ...] = ("i2t", "t2i", "average")


@dataclass(frozen=True, eq=False)
class Summary:
    """What tables and plots need of an evaluation, without its vectors."""

    measured: tuple[Measure, ...]  # the headline first
    measures: Measures
    by_class: Array  # (c,) the headline measure
    groups: Array  # (queries,)
    gallery_size: int

    @classmethod
    def of(cls, evaluation: Evaluation) -> "Summary":
        task, by_class = evaluation.task, evaluation.by_class(evaluation.headline)
        return cls(
            evaluation.plan.measures, evaluation.measures, by_class, task.groups, len(task.gallery)
        )


@dataclass(frozen=True, eq=False)
class SplitResult:
    """One method on one split."""

    label: str
    rule: str
    settings: Settings
    summaries: dict[Direction, Summary]
    seconds: float | None  # None for results that were added from a file


@dataclass(frozen=True, eq=False, repr=False)
class Entry:
    """One row of the table, with the results of the splits that have finished."""

    name: str
    settings: Settings
    title: str | None = None  # in place of the method's label
    results: tuple[SplitResult, ...] = ()
    error: str | None = None  # a traceback may follow its first line
    ours: bool = False  # the method that a paper proposes, which stands out
    variant: str = ""  # follows the label, to tell one method's settings apart

    @classmethod
    def of(cls, settings: Settings) -> "Entry":
        return cls(settings.method.name, settings)

    def __repr__(self) -> str:
        if not self.done:
            return f"<{self.label}: no result>"
        return f"<{self.label}: average {self.measured[0].name} {self.mean('average'):.3f}>"

    @property
    def done(self) -> list[SplitResult]:
        return [] if self.error else list(self.results)

    @property
    def label(self) -> str:
        own = self.results[0].label if self.results else self.settings.method.label()
        if self.title and self.settings.method.transductive and "†" not in self.title:
            return f"{self.title}{self.variant} †"
        return (self.title or own) + self.variant

    @property
    def measured(self) -> tuple[Measure, ...]:
        return self.done[0].summaries["i2t"].measured

    @property
    def seconds(self) -> float | None:
        """To train both directions, on average. None if it was not trained here."""
        seconds = [result.seconds for result in self.done if result.seconds is not None]
        return float(np.mean(seconds)) if seconds else None

    def has(self, measure: Measure) -> bool:
        return (MEDIAN_RANK if measure.is_of_partners else measure) in self.measured

    def mean(self, way: Way, measure: Measure | None = None) -> float:
        """Over the splits; by default of the headline measure."""
        return float(self._by_split(way, measure).mean())

    def sd(self, way: Way, measure: Measure | None = None) -> float:
        values = self._by_split(way, measure)
        return float(values.std(ddof=1)) if len(values) > 1 else 0.0

    def by_group(self, way: Way, measure: Measure) -> Array:
        """One value for each picture, or group of them, however many captions it has and however
        many splits it is a query in; or the tests would overstate."""
        means = []
        for direction in _directions(way):
            summaries = [result.summaries[direction] for result in self.done]
            values = np.concatenate([found.measures.per_query(measure) for found in summaries])
            means.append(group_means(values, np.concatenate([found.groups for found in summaries])))
        return np.mean(means, axis=0)

    def _by_split(self, way: Way, measure: Measure | None) -> Array:
        measure = measure or self.measured[0]
        values = [
            [result.summaries[direction].measures.value(measure) for direction in _directions(way)]
            for result in self.done
        ]
        return np.mean(values, axis=1)


def _directions(way: Way) -> tuple[Direction, ...]:
    return DIRECTIONS if way == "average" else (way,)


@dataclass(frozen=True, eq=False)
class Comparison:
    dataset: Dataset = field(repr=False)
    protocol: Protocol
    gallery_name: str
    entries: tuple[Entry, ...] = field(repr=False)
    split_notices: tuple[str, ...] = ()  # on the splits that were scored
    remarks: tuple[str, ...] = ()  # the caller's own, for captions
    unavailable: dict[str, str] = field(default_factory=dict)  # method → why it has no row

    @property
    def relevance(self) -> Relevance:
        return relevance_for(self.dataset, self.protocol.relevance)

    @property
    def headline(self) -> Measure:
        return headline(self.relevance, self.protocol.cutoffs)

    @property
    def notices(self) -> list[str]:
        return [*self.split_notices, *self.dataset.reading_notices, *self.remarks]

    @property
    def scored(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.done]

    @property
    def complete(self) -> list[Entry]:
        """The entries that have run on every split, and so can be set against each other."""
        return [entry for entry in self.entries if len(entry.done) == (self.protocol.splits or 1)]

    def best(self, way: Way, measure: Measure | None = None) -> Entry | None:
        choose = min if measure == MEDIAN_RANK else max
        return choose(self.complete, key=lambda entry: entry.mean(way, measure), default=None)

    def p_values(self, way: Way, measure: Measure | None = None) -> dict[str, float]:
        """Each other method against the best: paired t-tests over pictures, Holm-corrected."""
        best, measure = self.best(way, measure), measure or self.headline
        if best is None or measure == MEDIAN_RANK:  # the t-test is of means
            return {}
        others, values = [e for e in self.complete if e is not best], best.by_group(way, measure)
        raw = [paired_p_value(values, entry.by_group(way, measure)) for entry in others]
        return dict(zip((entry.name for entry in others), holm(raw), strict=True))
