"""One direction's rankings on one split, and their measures."""

from dataclasses import dataclass

import numpy as np

from grmd_gui.common.arrays import Array, Direction, sides
from grmd_gui.data.dataset import Dataset
from grmd_gui.data.splits import Partition
from grmd_gui.evaluation.judge import Judge, Measures
from grmd_gui.features.patches import Patched
from grmd_gui.methods.core.method import Method
from grmd_gui.methods.core.space import Index, Space
from grmd_gui.models.search import Collection, Ranking


@dataclass(frozen=True, eq=False)
class Outcome:
    collection: Collection
    partition: Partition
    judge: Judge
    direction: Direction
    method: Method
    queries: Array  # in the shared space
    index: Index  # the gallery in it
    measures: Measures
    top: int | None  # R, if the measures are AP@R
    split_notices: tuple[str, ...]

    @property
    def dataset(self) -> Dataset:
        return self.collection.dataset

    @property
    def space(self) -> Space:
        return self.index.space

    @property
    def label(self) -> str:
        return self.method.label(isinstance(self.collection.encoders["image"], Patched))

    @property
    def estimated(self) -> bool:
        """Whether only a sample of the queries was scored."""
        return bool(np.isnan(self.measures.ap[-1]))

    def scores(self, queries: slice) -> Array:
        return self.index.scores(self.queries[queries])

    def ranking(self, position: int, top: int | None = None) -> Ranking:
        """For the query at this position among the partition's."""
        query = self.queries[position, None]
        order = self.index.ranking(query, top)
        return Ranking(
            self.dataset, self.direction, query, self.index, self.partition.gallery, order
        )

    def position_of(self, row: int) -> int | None:
        """Where this row of the dataset stands among the queries, if it is one."""
        found = np.flatnonzero(self.partition.queries == row)
        return int(found[0]) if len(found) else None

    def ranking_for(self, row: int) -> Ranking:
        """One of the queries ranks the gallery. Any other item ranks the whole dataset."""
        position = self.position_of(row)
        if position is not None:
            return self.ranking(position)
        features = self.collection.features(sides(self.direction)[0])[[row]]
        return self.collection.search(self.space, self.direction, features)

    def partner_recall(self, top: int = 10) -> float | None:
        """None if the gallery does not hold the queries' partners."""
        if self.partition.gallery_name in ("train", "db"):
            return None
        return self.judge.partner_recall(self.scores, np.arange(len(self.queries)), top)

    def notices(self) -> list[str]:
        """What a reader of these figures should know."""
        notices = [*self.split_notices, *self.dataset.reading_notices]
        if self.estimated:
            notices.insert(0, "These figures are estimated from a sample of the queries.")
        return notices
