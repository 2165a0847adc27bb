"""One method's rankings for one task, and their measures."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from grmd_gui.common.arrays import Array, Direction, sides
from grmd_gui.data.dataset import Dataset
from grmd_gui.data.splits import Partition
from grmd_gui.evaluation.evaluator import evaluate
from grmd_gui.evaluation.measures import RANKS, Measure, Measures, Plan
from grmd_gui.evaluation.significance import group_means
from grmd_gui.evaluation.task import Task
from grmd_gui.features.patches import Patched
from grmd_gui.methods.core.method import Method
from grmd_gui.methods.core.space import Index, Space
from grmd_gui.models.search import Ranking, Searcher


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    searcher: Searcher
    partition: Partition
    task: Task
    method: Method
    queries: Array  # in the shared space
    index: Index  # the gallery in it
    plan: Plan
    measures: Measures
    split_notices: tuple[str, ...]

    def __repr__(self) -> str:
        return f"<{self.label}, {self.direction}: {self.headline.name} {self.score:.3f}>"

    @property
    def dataset(self) -> Dataset:
        return self.searcher.collection.dataset

    @property
    def direction(self) -> Direction:
        return self.task.direction

    @property
    def space(self) -> Space:
        return self.index.space

    @property
    def label(self) -> str:
        return self.method.label(isinstance(self.searcher.collection.encoders["image"], Patched))

    @property
    def headline(self) -> Measure:
        return self.plan.measures[0]

    @property
    def score(self) -> float:
        """The headline measure's value."""
        return self.measures.value(self.headline)

    @property
    def map_measure(self) -> Measure:
        """MAP, at the first cut-off if there is one."""
        return next(measure for measure in self.plan.measures if measure.kind == "MAP")

    @property
    def map(self) -> float:
        return self.measures.value(self.map_measure)

    def values(self) -> dict[str, float]:
        """Every measure's value, by its name."""
        return {measure.name: self.measures.value(measure) for measure in self.plan.measures}

    def in_full(self, cutoffs: tuple[int, ...]) -> "Evaluation":
        """The same rankings under every measure, for every query."""
        plan = Plan.of(self.task, cutoffs)
        return replace(self, plan=plan, measures=evaluate(self.task, self.scores, plan))

    def on(self, sample: Task) -> Measures:
        """The same measures on a `Task.sample`."""
        count = len(sample.gallery)
        return evaluate(
            sample, lambda part: self.index.scores(self.queries[part], count), self.plan
        )

    def by_class(self, measure: Measure) -> Array:
        """(c,) NaN for a class with no query."""
        return self.task.by_class(self.measures.per_query(measure))

    def by_group(self) -> Array:
        """The headline measure for each group of queries, as a paired test takes it."""
        return group_means(self.measures.per_query(self.headline), self.task.groups)

    @cached_property
    def merits(self) -> Array:
        """(queries,) how well each fares, from 0 to 1: its AP, or by pair 1/its partner's rank."""
        if self.task.relevance == "pair":
            return 1 / self.measures.arrays[RANKS]
        return self.measures.per_query(self.headline)

    def notices(self) -> list[str]:
        """What a reader of these figures should know."""
        notices = [*self.split_notices, *self.dataset.reading_notices]
        if self.measures.estimated:
            notices.insert(0, "These figures are estimated from a sample of the queries.")
        return notices

    def scores(self, queries: slice) -> Array:
        return self.index.scores(self.queries[queries])

    def relevant(self, position: int) -> Array:
        """(gallery,) bool, for the query at this position."""
        return self.task.relevant(slice(position, position + 1))[0]

    def position_of(self, row: int) -> int | None:
        """Where this row's picture or caption stands among the queries, if it is one."""
        queries = self.task.queries
        if self.direction == "i2t":
            found = np.flatnonzero(queries.pictures == self.dataset.picture_of[row])
        else:
            found = np.flatnonzero(queries.rows == row)
        return int(found[0]) if len(found) else None

    def ranking(self, position: int, top: int | None = None) -> Ranking:
        """For the query at this position."""
        query, rows = self.queries[position, None], self.task.gallery.rows
        order = self.index.ranking(query, top)
        return Ranking(self.dataset, self.direction, query, self.index, rows, order)

    def ranking_for(self, row: int) -> Ranking:
        """One of the queries ranks the gallery. Any other item ranks the whole dataset."""
        position = self.position_of(row)
        if position is not None:
            return self.ranking(position)
        features = self.searcher.collection.features(sides(self.direction)[0])[[row]]
        return self.searcher.search(self.space, self.direction, features)
