"""Ranking a dataset's items for one query."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PIL import Image

from grmd_gui.common.arrays import Array, Direction, Matrix, Modality, sides
from grmd_gui.common.errors import InputError
from grmd_gui.common.memo import Memo
from grmd_gui.data.dataset import Dataset
from grmd_gui.data.pictures import open_picture, prepared
from grmd_gui.data.text import tidy
from grmd_gui.evaluation.order import ranked
from grmd_gui.features.encoder import Encoder
from grmd_gui.features.extraction import encode, located
from grmd_gui.methods.core.problem import Items
from grmd_gui.methods.core.space import Index, Space

Picture = str | os.PathLike[str] | Image.Image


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

    def __len__(self) -> int:
        return len(self.order)

    def hits(self, ranks: slice = slice(None)) -> list[Hit]:
        positions, space = self.order[ranks], self.index.space
        vectors = self.index.gallery[positions]
        scores = space.scores(self.query, vectors)[0].tolist()
        chances = (
            space.chance(self.query, vectors).tolist() if space.chance else [None] * len(scores)
        )
        return [
            Hit(self.dataset.ids[row], self.dataset.label_of(row), score, row, chance)
            for row, score, chance in zip(
                self.rows[positions].tolist(), scores, chances, strict=True
            )
        ]

    def with_feedback(self, right: Sequence[int], wrong: Sequence[int]) -> "Ranking":
        """Rocchio's re-ranking: towards the rows marked right, away from those marked wrong."""

        def standard(vectors: Array) -> Array:
            scores = self.index.scores(vectors).mean(axis=0)
            return (scores - scores.mean()) / (scores.std() or 1)

        scores = standard(self.query)
        marks = [(np.isin(self.rows, rows), weight) for rows, weight in ((right, 1), (wrong, -0.5))]
        for marked, weight in marks:
            if marked.any():
                scores += weight * standard(self.index.gallery[marked])
        for marked, weight in marks:
            scores[marked] += 1000 * weight
        return replace(self, order=ranked(scores))


class Collection:
    """A dataset under one pair of encoders. Features not given are encoded when first needed."""

    def __init__(
        self,
        dataset: Dataset,
        encoders: dict[Modality, Encoder],
        features: dict[Modality, Matrix] | None = None,
    ) -> None:
        self.dataset, self.encoders, self._features = dataset, encoders, features or {}
        self._items, self._indexes = Memo(12), Memo(2)

    def features(self, modality: Modality) -> Matrix:
        if modality not in self._features:
            self._features[modality] = encode(self.dataset, modality, self.encoders[modality])
        return self._features[modality]

    def items(self, modality: Modality, rows: Array, lean: bool = False) -> Items:
        """The same object for the same array of rows, so that its passes are remembered."""
        return self._items.get(
            (modality, id(rows)), lambda: Items(self.features(modality), rows, lean)
        )

    def encode_query(self, query: str | Picture, modality: Modality) -> Matrix:
        """(1, p) for a typed sentence, or for a picture or its path."""
        encoder = located(self.encoders[modality], self.dataset, modality)
        if modality == "text":
            if not encoder.knows(sentence := tidy(query)):
                raise InputError(f"The text encoder knows no word of “{sentence[:80]}”.")
            return encoder.encode([sentence])
        if isinstance(query, Image.Image):
            return encoder.encode([prepared(query, *encoder.decoding)])
        return encoder.encode([open_picture(Path(query).expanduser(), *encoder.decoding)])

    def search(
        self, space: Space, direction: Direction, features: Matrix, top: int | None = None
    ) -> Ranking:
        """Rank every item of the other modality, whatever its split, for one row of features."""
        asking, answering = sides(direction)
        rows = self.searchable(answering)

        items = self.items(answering, rows, lean=True)
        index = self._indexes.get((space, answering), lambda: Index(space, answering, items))
        query = space.embed(asking, features)
        return Ranking(self.dataset, direction, query, index, rows, index.ranking(query, top))

    def searchable(self, modality: Modality) -> Array:
        return self._items.get(modality, lambda: self.dataset.searchable(modality))
