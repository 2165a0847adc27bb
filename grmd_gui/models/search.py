"""Ranking a dataset's items for one query."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from grmd_gui.common.arrays import Array, Direction, Matrix, sides
from grmd_gui.common.memo import Memo
from grmd_gui.data.dataset import Dataset
from grmd_gui.evaluation.order import ranked
from grmd_gui.methods.core.chance import Chance
from grmd_gui.methods.core.space import Index, Space
from grmd_gui.models.collection import Collection


@dataclass(frozen=True)
class Hit:
    id: str
    label: str  # class names joined by "|"; empty if the item has none
    score: float
    row: int  # in the dataset
    probability: float | None = None  # that the item is relevant, if the method gives one


@dataclass(frozen=True, eq=False)
class Ranking:
    dataset: Dataset
    direction: Direction
    query: Array  # (1, d), in the shared space
    index: Index
    rows: Array  # the dataset's row for each of the index's positions
    order: Array  # positions, best first
    reranked: bool = False  # by the user's marks, and so no longer in the order of its scores

    def __len__(self) -> int:
        return len(self.order)

    def hits(self, ranks: slice = slice(None)) -> list[Hit]:
        positions, space = self.order[ranks], self.index.space
        vectors = self.index.gallery[positions]
        scores = space.scores(self.query, vectors)[0].tolist()
        chances: Sequence[float | None]
        chances = self._chances(ranks, vectors) or [None] * len(scores)
        return [
            Hit(self.dataset.ids[row], self.dataset.label_of(row), score, row, chance)
            for row, score, chance in zip(
                self.rows[positions].tolist(), scores, chances, strict=True
            )
        ]

    def _chances(self, ranks: slice, vectors: Array) -> list[float] | None:
        chance = self.index.space.chance
        if not chance or self.reranked:
            return None
        if isinstance(chance, Chance):  # format 1's are in order only among the items of one call
            return chance(self.query, self.index.gallery)[self.order[ranks]].tolist()
        return chance(self.query, vectors).tolist()

    def with_feedback(self, right: Sequence[int], wrong: Sequence[int]) -> "Ranking":
        """Rocchio's re-ranking: towards the rows marked right, away from those marked wrong."""

        def standard(vectors: Array) -> Array:
            scores = self.index.scores(vectors).mean(axis=0)
            return (scores - scores.mean()) / (scores.std() or 1)

        scores = standard(self.query)
        is_right, is_wrong = np.isin(self.rows, right), np.isin(self.rows, wrong)
        if is_right.any():
            scores += standard(self.index.gallery[is_right])
        if is_wrong.any():
            scores -= 0.5 * standard(self.index.gallery[is_wrong])
        scores[is_right] += 1000  # the marked results themselves go to the two ends
        scores[is_wrong] -= 1000
        return replace(self, order=ranked(scores), reranked=True)


class Searcher:
    """Ranks every item of a collection, whatever its split. It remembers its last few indexes."""

    def __init__(self, collection: Collection) -> None:
        self.collection, self._rows, self._indexes = collection, Memo(2), Memo(2)

    def search(
        self, space: Space, direction: Direction, features: Matrix, top: int | None = None
    ) -> Ranking:
        """The other modality's items, for one row of features."""
        dataset, (asking, answering) = self.collection.dataset, sides(direction)
        rows = self._rows.get(answering, lambda: dataset.searchable(answering))
        items = self.collection.items(answering, rows, lean=True)
        index = self._indexes.get((space, answering), lambda: Index(space, answering, items))
        query = space.embed(asking, features)
        return Ranking(dataset, direction, query, index, rows, index.ranking(query, top))
