"""A retrieval task: queries, a gallery, and the rule that says which items a query should find."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np

from grmd_gui.common.arrays import Array, Direction, Modality, sides
from grmd_gui.common.errors import InputError
from grmd_gui.data.dataset import Dataset
from grmd_gui.data.splits import Partition

Relevance: TypeAlias = Literal["class", "pair"]  # shares a label with the query, or is linked to it
_KEPT_CELLS = 1 << 25  # up to this size the whole relevance matrix is kept


def relevance_for(dataset: Dataset, chosen: Relevance | None = None) -> Relevance:
    """What the user chose; or else `class` with labels, and `pair` without."""
    if chosen not in (None, "class", "pair"):
        raise InputError(f'The relevance is "class" or "pair", not {chosen!r}.')
    if chosen == "class" and not dataset.has_labels:
        raise InputError(f"{dataset.name} has no labels, so relevance cannot be by class.")
    return chosen or ("class" if dataset.has_labels else "pair")


@dataclass(frozen=True, eq=False)
class Side:
    """The pictures, or the captions, of some pairs. Each picture is there once."""

    rows: Array  # in the dataset; a picture stands at its first row
    labels: Array  # (len(rows), c) bool; a picture has the labels of all its captions
    pictures: Array  # which picture each is, or belongs to

    @classmethod
    def of(cls, dataset: Dataset, rows: Array, modality: Modality) -> "Side":
        labels, pictures = dataset.labels[rows], dataset.picture_of[rows]
        if modality == "text" or dataset.picture_count == len(dataset):
            return cls(rows, labels, pictures)
        distinct, first, which = np.unique(pictures, return_index=True, return_inverse=True)
        lowest = np.full(len(distinct), len(dataset))
        np.minimum.at(lowest, which, rows)
        merged = np.zeros((len(distinct), labels.shape[1]), dtype=bool)
        pairs, classes = np.nonzero(labels)
        merged[which[pairs], classes] = True
        order = np.argsort(first)  # by content, as `rows` are
        return cls(lowest[order], merged[order], distinct[order])

    def first(self, count: int) -> "Side":
        """A fair sample, since rows are in an order set by their content."""
        return Side(self.rows[:count], self.labels[:count], self.pictures[:count])

    def __len__(self) -> int:
        return len(self.rows)


@dataclass(frozen=True, eq=False)
class Task:
    direction: Direction
    relevance: Relevance
    queries: Side
    gallery: Side
    has_partners: bool  # whether the gallery holds every query's own picture or captions
    groups: Array  # (queries,) those with one value are not independent of each other

    @classmethod
    def of(
        cls, dataset: Dataset, rows: Partition, direction: Direction, relevance: Relevance
    ) -> "Task":
        has_partners = rows.gallery_name == rows.split
        if relevance == "pair" and not has_partners:
            raise InputError(
                f"The {rows.gallery_name} gallery does not hold the queries' partners, which are "
                "all that is relevant by pair. Use the queries' own split as the gallery."
            )
        asking, answering = sides(direction)
        queries = Side.of(dataset, rows.queries, asking)
        gallery = Side.of(dataset, rows.gallery, answering)
        return cls(
            direction, relevance, queries, gallery, has_partners, dataset.groups[queries.rows]
        )

    def sample(self, queries: int, gallery: int) -> "Task":
        """Its first queries against the first of its gallery. Only for relevance by class."""
        sides = self.queries.first(queries), self.gallery.first(gallery)
        return Task(self.direction, "class", *sides, False, self.groups[:queries])

    def relevant(self, part: slice) -> Array:
        """(those queries, gallery) bool."""
        if len(self.queries) * len(self.gallery) <= _KEPT_CELLS:
            return self._all_relevant[part]
        return self._relevant(part)

    def links(self, part: slice) -> tuple[Array, Array]:
        """Each link from those queries to the gallery: its query's place in `part`, in rising
        order, and its gallery position."""
        order, starts, counts = self._partners
        starts, counts = starts[part], counts[part]
        queries = np.repeat(np.arange(len(counts)), counts)
        within = np.arange(len(queries)) - np.repeat(np.cumsum(counts) - counts, counts)
        return queries, order[starts[queries] + within]

    @cached_property
    def without_relevant(self) -> int:
        """How many queries have nothing relevant, and so score 0."""
        if self.relevance == "pair":
            return 0
        offered = self.gallery.labels.any(axis=0)
        return int((~self.queries.labels[:, offered].any(axis=1)).sum())

    def by_class(self, values: Array) -> Array:
        """(c,) the mean of a value over each class's queries. NaN values, which were not
        measured, are left out, and a class with none gets NaN."""
        measured = ~np.isnan(values)
        labels = self.queries.labels[measured]
        sizes = labels.sum(axis=0)
        return values[measured] @ labels / np.where(sizes, sizes, np.nan)

    def _relevant(self, part: slice) -> Array:
        if self.relevance == "pair":
            relevant = np.zeros((len(self.queries.rows[part]), len(self.gallery)), dtype=bool)
            relevant[self.links(part)] = True
            return relevant
        return np.array([self._members[labels].any(axis=0) for labels in self.queries.labels[part]])

    @cached_property
    def _all_relevant(self) -> Array:
        return self._relevant(slice(None))

    @cached_property
    def _members(self) -> Array:
        return np.ascontiguousarray(self.gallery.labels.T)

    @cached_property
    def _partners(self) -> tuple[Array, Array, Array]:
        """Gallery positions sorted by picture; and where each query's start, and how many."""
        order = np.argsort(self.gallery.pictures, kind="stable")
        pictures = self.gallery.pictures[order]
        starts = np.searchsorted(pictures, self.queries.pictures, "left")
        return order, starts, np.searchsorted(pictures, self.queries.pictures, "right") - starts
