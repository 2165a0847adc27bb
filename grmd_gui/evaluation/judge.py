"""Scores rankings of one gallery for one set of queries, never holding a large score matrix."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from grmd_gui.common.arrays import Array, blocks
from grmd_gui.common.progress import check
from grmd_gui.evaluation import measures

Scorer = Callable[[slice], Array]  # some queries' scores for the whole gallery
_CELLS = 1 << 22  # scores held at once


@dataclass(frozen=True, eq=False)
class Measures:
    ap: Array  # (queries,)
    map: float
    curve: Array  # (101,) interpolated precision at `measures.RECALLS`; zeros if not asked for
    per_class: Array  # (c,) NaN for a class with no query


class Judge:
    """An item is relevant if it shares a label with the query."""

    def __init__(self, query_labels: Array, gallery_labels: Array) -> None:
        self.query_labels, self.gallery_labels = query_labels, gallery_labels
        self._members = np.ascontiguousarray(gallery_labels.T)
        self._weights = query_labels.astype(float)

    def relevant(self, rows: slice) -> Array:
        """(len(rows), gallery) bool."""
        if len(self.query_labels) * len(self.gallery_labels) <= 8 * _CELLS:
            return self._everything[rows]
        return self._relevant(rows)

    def _relevant(self, rows: slice) -> Array:
        return np.array([self._members[labels].any(axis=0) for labels in self.query_labels[rows]])

    @cached_property
    def _everything(self) -> Array:
        return self._relevant(slice(None))

    @cached_property
    def without_relevant(self) -> int:
        """How many queries have nothing relevant, and so score 0."""
        return int((~self.query_labels[:, self._members.any(axis=1)].any(axis=1)).sum())

    def _scored(self, score: Scorer, first: int | None = None) -> Iterator[tuple[slice, Array]]:
        width = min(len(self.gallery_labels), _CELLS // 64)  # or each product would be too thin
        for rows in blocks(len(self.query_labels[:first]), width, _CELLS):
            check()
            yield rows, score(rows)

    def measure(
        self,
        score: Scorer,
        top: int | None = None,
        curve: bool = True,
        first: int | None = None,
    ) -> Measures:
        """AP over the whole gallery, or AP@`top`; the curve always covers the whole gallery.

        With `first`, only that many queries are scored, and the others' AP is NaN.
        """
        parts = []
        for rows, scores in self._scored(score, first):
            parts += self._measure(scores, self.relevant(rows), top, curve)
        ap = np.concatenate([ap for ap, _ in parts])
        sizes = self._weights[:first].sum(axis=0)
        return Measures(
            ap=np.append(ap, np.full(len(self.query_labels) - len(ap), np.nan)),
            map=float(ap.mean()),
            curve=np.sum([summed for _, summed in parts], axis=0) / len(ap),
            per_class=ap @ self._weights[:first] / np.where(sizes, sizes, np.nan),
        )

    def _measure(
        self, scores: Array, relevant: Array, top: int | None, curve: bool
    ) -> list[tuple[Array, Array]]:
        def measure(rows: slice) -> tuple[Array, Array]:
            block, summed = (scores[rows], relevant[rows]), np.zeros(len(measures.RECALLS))
            if top is not None and not curve:  # the whole gallery need not be sorted
                return measures.average_precision_at(*block, top), summed
            found = measures.Precisions(*block)
            ap = found.averages() if top is None else measures.average_precision_at(*block, top)
            return ap, found.summed_curve() if curve else summed

        return measures.over_blocks(measure, *scores.shape)

    def partner_recall(self, score: Scorer, partners: Array, top: int) -> float:
        """The share of queries whose partner, at gallery position `partners`, is in the `top`."""
        found = [
            measures.partner_found(scores, partners[rows], top)
            for rows, scores in self._scored(score)
        ]
        return float(np.concatenate(found).mean())

    def confusion(self, score: Scorer, top: int) -> Array:
        """(queries, c): the share of each query's first `top` results that has each label."""
        return np.concatenate(
            [
                self.gallery_labels[measures.ranked(scores, top)].mean(axis=1)
                for _, scores in self._scored(score)
            ]
        )
