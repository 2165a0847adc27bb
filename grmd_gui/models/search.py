"""Ranking a dataset's items for one query."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from grmd_gui.common.arrays import Array, Direction, Matrix, sides
from grmd_gui.common.memo import Memo
from grmd_gui.data.dataset import Dataset
from grmd_gui.evaluation.order import ranked
from grmd_gui.methods.core.chance import Chance
from grmd_gui.methods.core.space import GIVEN_SCORES, Index, Space
from grmd_gui.models.catalogue import catalogue_of
from grmd_gui.models.collection import Collection
from grmd_gui.models.sketch import Sketch, is_worth_sketching


@dataclass(frozen=True)
class Hit:
    id: str
    label: str  # class names joined by "|"; empty if the item has none
    score: float
    row: int  # in the dataset
    probability: float | None = None  # that the item is relevant, if the method gives one

    @classmethod
    def of(cls, dataset: Dataset, row: int, score: float, chance: float | None = None) -> "Hit":
        return cls(dataset.ids[row], dataset.label_of(row), score, row, chance)


@dataclass(frozen=True, eq=False)
class Ranking:
    """By a method's scores alone."""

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
            Hit.of(self.dataset, row, score, chance)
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
        def likeness(marked: Array) -> Array:
            if self.index.space.rule == GIVEN_SCORES:
                return np.zeros(len(self.rows))
            return self.index.scores(self.index.gallery[marked]).mean(axis=0)

        scores = rocchio(self.index.scores(self.query)[0], likeness, self.rows, right, wrong)
        return replace(self, order=ranked(scores), reranked=True)


def rocchio(
    scores: Array,
    likeness: Callable[[Array], Array],
    rows: Array,
    right: Sequence[int],
    wrong: Sequence[int],
) -> Array:
    """Scores moved towards the rows marked right, and away from those marked wrong.

    `likeness` gives every position's likeness to some positions.
    """
    scores = standardised(scores)
    rights, wrongs = (np.flatnonzero(np.isin(rows, marked)) for marked in (right, wrong))
    if len(rights):
        scores += standardised(likeness(rights))
    if len(wrongs):
        scores -= 0.5 * standardised(likeness(wrongs))
    scores[rights] += 1000  # the marked results themselves go to the two ends
    scores[wrongs] -= 1000
    return scores


def standardised(scores: Array) -> Array:
    """Standard deviations above the mean. NaN, for no score, takes no part and becomes 0."""
    missing = np.isnan(scores)
    known = scores[~missing] if missing.any() else scores
    if not len(known):
        return np.zeros_like(scores)
    standard = (scores - known.mean()) / (known.std() or 1)
    standard[missing] = 0
    return standard


class Searcher:
    """Ranks every item of a collection, whatever its split. It remembers its last few indexes."""

    def __init__(self, collection: Collection) -> None:
        self.collection, self._indexes, self._sketches = collection, Memo(2), Memo(1)

    def search(
        self, space: Space, direction: Direction, features: Matrix, top: int | None = None
    ) -> Ranking:
        """The other modality's items, for one row of features."""
        rows, index = self._index(space, direction)
        query = space.embed(sides(direction)[0], features)
        order = index.ranking(query, top)
        return Ranking(self.collection.dataset, direction, query, index, rows, order)

    def scores(self, space: Space, direction: Direction, features: Matrix, rough: bool) -> Array:
        """For each of the catalogue's items, in no set unit. `rough` allows a sketch of many."""
        _, index = self._index(space, direction)
        query = space.embed(sides(direction)[0], features)
        if rough and space.rule in ("dot", "cosine") and is_worth_sketching(index.gallery):
            sketch = self._sketches.get(index, lambda: Sketch(space.normal(index.gallery)))
            return (sketch @ query[0]).astype(np.float32)
        return index.scores(query)[0]

    def _index(self, space: Space, direction: Direction) -> tuple[Array, Index]:
        dataset, answering = self.collection.dataset, sides(direction)[1]
        rows = catalogue_of(dataset).searchable(answering)
        items = self.collection.items(answering, rows, lean=True)
        return rows, self._indexes.get((space, answering), lambda: Index(space, answering, items))
