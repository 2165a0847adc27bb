"""The chance that a query and an item share a class, in a space ranked by dot product."""

from dataclasses import dataclass

import numpy as np

from grmd_gui.common.archive import storable
from grmd_gui.common.arrays import Array

_BIN = 50  # pairs in the bin of the highest scores
_GROWTH = 1.2  # of each bin over the one above it


@storable
@dataclass(frozen=True, eq=False)
class Reliability:
    """The share of held-out pairs that were relevant at each score. It never falls as the score
    rises, so it never rises down a ranked list."""

    scores: Array  # rising
    chances: Array

    @classmethod
    def fit(cls, scores: Array, relevant: Array) -> "Reliability":
        """Isotonic regression over bins of the scores, which are finest at the top, where results
        come from. Each level stands at its mean score, and straight lines join the levels."""
        from scipy.optimize import isotonic_regression

        ordered, hits = np.sort(scores), np.sort(scores[relevant])
        sizes = np.minimum(_BIN * _GROWTH ** np.arange(100), _BIN + len(scores) / 40)
        above = np.cumsum(sizes)  # the pairs at or above each bin's lower edge
        above = above[above < len(scores) - _BIN].astype(int)
        edges = np.unique(np.append(ordered[-above], ordered[0]))
        starts = np.searchsorted(ordered, edges)
        counts = np.diff(starts, append=len(ordered))
        found = np.diff(np.searchsorted(hits, edges), append=len(hits))
        levels = isotonic_regression(found / counts, weights=counts).blocks[:-1]
        counts, found = np.add.reduceat(counts, levels), np.add.reduceat(found, levels)
        # Half a hit and half a miss more, since no run of hits makes the next one certain.
        chances = isotonic_regression((found + 0.5) / (counts + 1), weights=counts).x
        return cls(np.add.reduceat(ordered, starts[levels]) / counts, chances)

    def __call__(self, query: Array, gallery: Array) -> Array:
        """Vectors lie along the last axis, and the other axes are broadcast."""
        scores = np.einsum("...d,...d", query, gallery, dtype=float)
        return np.interp(scores, self.scores, self.chances)


@storable
@dataclass(frozen=True, eq=False)
class Chance:
    """Format 1's: P(relevant) = sigmoid(slope · logit(p) + shift), where p is the probability that
    two items with independent classes share one.

    That leaves out part of the score, so within one call it is replaced by the closest chances
    that never rise as the score falls: items that are out of order share their mean.
    """

    classes: int
    exclusive: bool
    slope: float = 1.0
    shift: float = 0.0

    def __call__(self, query: Array, gallery: Array) -> Array:
        """`gallery` is (items, d), and `query` (1, d) or (queries, 1, d)."""
        from scipy.optimize import isotonic_regression

        both = query[..., : self.classes].astype(float) * gallery[..., : self.classes]
        shared = both.sum(axis=-1) if self.exclusive else 1 - (1 - both).prod(axis=-1)
        shared = shared.clip(1e-9, 1 - 1e-9)
        log_odds = self.slope * np.log(shared / (1 - shared)) + self.shift
        chances = np.exp(-np.logaddexp(0, -log_odds))
        scores = np.einsum("...d,...d", query, gallery, dtype=float)
        for row, by in zip(np.atleast_2d(chances), np.atleast_2d(scores), strict=True):
            order = np.argsort(by)
            row[order] = isotonic_regression(row[order]).x
        return chances
