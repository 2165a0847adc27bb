"""Average precision, precision–recall curves, partner recall and NDCG."""

import math
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from grmd_gui.common.arrays import Array, blocks
from grmd_gui.common.errors import InputError
from grmd_gui.common.limits import THREADS
from grmd_gui.evaluation.order import ranked, sort_keys

T = TypeVar("T")
RECALLS = np.linspace(0, 1, 101)
_BLOCK = 1 << 19  # scores at a time: they stay in the processor's cache


class Precisions:
    """The precision at every relevant item of some queries, in rank order, query after query.

    Equal scores form one block and all take the precision at its end, as in scikit-learn.
    """

    def __init__(self, scores: Array, relevant: Array) -> None:
        queries, size = scores.shape
        keys = sort_keys(scores)
        keys |= relevant
        keys.sort()  # so the relevant items of a tie come last in it
        flags = keys.astype(np.uint8)
        flags &= 1
        places = np.flatnonzero(flags.view(bool))
        row_starts = np.arange(queries + 1) * size
        bounds = np.searchsorted(places, row_starts)
        self.starts, self.counts = bounds[:-1], np.diff(bounds)

        hits = np.arange(1, len(places) + 1) - np.repeat(self.starts, self.counts)
        self.values = hits / (places - np.repeat(row_starts[:-1] - 1, self.counts))
        found = keys.ravel()[places]
        tied = np.flatnonzero(found[1:] == found[:-1])
        if len(tied := tied[hits[tied + 1] > 1]):  # with the next item, and of the same query
            ends = tied[np.append(np.diff(tied) > 1, True)] + 1
            self.values[tied] = self.values[ends[np.searchsorted(ends, tied)]]

    def averages(self) -> Array:
        """(queries,) AP; 0 for a query with nothing relevant."""
        averages, some = np.zeros(len(self.counts)), self.counts > 0
        averages[some] = np.add.reduceat(self.values, self.starts[some]) / self.counts[some]
        return averages

    def summed_curve(self) -> Array:
        """(101,) the greatest precision at or beyond each of RECALLS, summed over the queries."""
        some = self.counts > 0
        # Lowering each query below the one before restarts the running maximum at its end.
        drop = 2.0 * np.arange(len(self.counts))
        best = np.maximum.accumulate((self.values - np.repeat(drop, self.counts))[::-1])[::-1]
        needed = (self.counts[some, None] * np.arange(101) - 1).clip(min=0) // 100
        return best[self.starts[some, None] + needed].sum(axis=0) + drop[some].sum()


def average_precision_at(scores: Array, relevant: Array, top: int) -> Array:
    """AP@R: over the first `top` results, divided by the hits among them."""
    hit = np.take_along_axis(relevant, ranked(scores, top), axis=1)
    hits = hit.cumsum(axis=1)
    return (hit * hits / np.arange(1, hit.shape[1] + 1)).sum(axis=1) / hit.sum(axis=1).clip(min=1)


def average_precision(scores: ArrayLike, relevant: ArrayLike, top: int | None = None) -> Array:
    """AP of each query, over the whole gallery or over its `top` results.

    `scores` (higher is better) and `relevant` have shape (queries, gallery). A query with nothing
    relevant scores 0.
    """
    values, wanted = np.atleast_2d(scores), np.atleast_2d(relevant).astype(bool, copy=False)
    if values.shape != wanted.shape or values.ndim != 2:
        raise InputError(f"The scores have shape {values.shape}, the relevance {wanted.shape}.")
    if top is not None and top < 1:
        raise InputError(f"top must be at least 1, not {top}.")
    if values.dtype != np.float32:
        values = values.astype(np.float64, copy=False)

    def measure(rows: slice) -> Array:
        if top is not None:
            return average_precision_at(values[rows], wanted[rows], top)
        return Precisions(np.ascontiguousarray(values[rows]), wanted[rows]).averages()

    return np.concatenate([np.empty(0), *over_blocks(measure, *values.shape)])


def over_blocks(measure: Callable[[slice], T], queries: int, gallery: int) -> list[T]:
    """`measure` of each block of queries, on all cores once there is enough to share."""
    share = math.ceil(queries / THREADS) * gallery
    parts = blocks(queries, gallery, min(_BLOCK, max(share, _BLOCK // 8)))
    if len(parts) < 2:
        return list(map(measure, parts))
    later = _pool(os.getpid()).map(measure, parts[len(parts) // THREADS or 1 :])
    return [*map(measure, parts[: len(parts) // THREADS or 1]), *later]


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """Threads besides the caller's; a forked process needs its own."""
    return ThreadPoolExecutor(max(1, THREADS - 1), "grmd-ranking")


def partner_found(scores: Array, partners: Array, top: int) -> Array:
    """(queries,) whether the gallery position `partners` is among each query's first `top`."""
    return (ranked(scores, top) == partners[:, None]).any(axis=1)


def ndcg(scores: Array, grades: Array, top: int) -> float:
    """NDCG@`top` of one ranking, with gains 2^grade − 1."""
    gains = 2.0**grades - 1
    discounts = 1 / np.log2(np.arange(min(top, len(gains))) + 2)
    ideal = np.sort(gains)[::-1][:top] @ discounts
    return float(gains[ranked(scores, top)] @ discounts / ideal) if ideal else 0.0
