"""Average precision and precision–recall curves (Manning, Raghavan and Schütze, 2008, §8.4).

With relₖ ∈ {0, 1} at rank k and precₖ = (hits in the top k)/k:

    AP   = Σₖ relₖ·precₖ / Σₖ relₖ     over the whole gallery
    AP@R = the same, with both sums stopping at R
    interpolated precision at recall r = the greatest precₖ whose recall is at least r
"""

import numpy as np
from numpy.typing import ArrayLike

from grmd_gui.common.arrays import Array
from grmd_gui.common.errors import InputError
from grmd_gui.evaluation.blocks import over_blocks
from grmd_gui.evaluation.order import ranked, sort_keys

RECALLS = np.linspace(0, 1, 101)


class Precisions:
    """The precision at every relevant item of some queries, in rank order, query after query.

    Equal scores form one block and all take the precision at its end, as in scikit-learn.
    """

    def __init__(self, scores: Array, relevant: Array) -> None:
        # Sorting keys whose lowest bit is the relevance ranks that bit, with no `argsort`.
        queries, size = scores.shape
        keys = sort_keys(scores)
        keys |= relevant
        keys.sort()  # so the relevant items of a tie come last in it
        flags = keys.astype(np.uint8)
        flags &= 1
        places = np.flatnonzero(flags.view(bool))  # of the relevant items, counting on across rows
        row_starts = np.arange(queries + 1) * size
        bounds = np.searchsorted(places, row_starts)
        self.starts, self.counts = bounds[:-1], np.diff(bounds)

        hits = np.arange(1, len(places) + 1) - np.repeat(self.starts, self.counts)
        ranks = places - np.repeat(row_starts[:-1] - 1, self.counts)
        self.values = hits / ranks

        found = keys.ravel()[places]
        tied = np.flatnonzero(found[1:] == found[:-1])  # with the next relevant item
        tied = tied[hits[tied + 1] > 1]  # which must be the same query's
        if len(tied):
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
        # Recall r/100 needs ⌈count·r/100⌉ hits; this is the last one's position.
        needed = (self.counts[some, None] * np.arange(101) - 1).clip(min=0) // 100
        return best[self.starts[some, None] + needed].sum(axis=0) + drop[some].sum()


def leading_hits(scores: Array, relevant: Array, top: int) -> Array:
    """(queries, at most `top`) bool: whether each of the first results is relevant."""
    return np.take_along_axis(relevant, ranked(scores, top), axis=1)


def average_precision_of(hits: Array) -> Array:
    """(queries,) AP@R, from `leading_hits` at R."""
    precisions = hits.cumsum(axis=1) / np.arange(1, hits.shape[1] + 1)
    return (hits * precisions).sum(axis=1) / hits.sum(axis=1).clip(min=1)


def average_precision(scores: ArrayLike, relevant: ArrayLike, top: int | None = None) -> Array:
    """The average precision of each query.

    Parameters
    ----------
    scores : (queries, gallery)
        Higher is better. Equal scores take the precision at the end of their tie.
    relevant : (queries, gallery) bool
        A query with nothing relevant scores 0.
    top : int, optional
        Score only each query's first `top` results, dividing by the hits among them.

    Returns
    -------
    (queries,) floats, whose mean is the MAP.

    Examples
    --------
    >>> average_precision([[0.9, 0.5, 0.1]], [[True, False, True]]).round(3)
    array([0.833])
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
            return average_precision_of(leading_hits(values[rows], wanted[rows], top))
        return Precisions(np.ascontiguousarray(values[rows]), wanted[rows]).averages()

    return np.concatenate([np.empty(0), *over_blocks(measure, *values.shape)])
