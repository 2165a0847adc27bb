"""The rank of each query's first partner, from which Recall@K and the median rank follow."""

import numpy as np

from grmd_gui.common.arrays import Array
from grmd_gui.common.errors import InputError
from grmd_gui.evaluation.order import tie_places


def first_partner_ranks(scores: Array, queries: Array, partners: Array) -> Array:
    """(len(scores),) from 1: where the first partner stands in the list that `ranked` gives.

    `queries` and `partners` are the row and column of each link, sorted by row; every row has one.
    The rank is one more than the count of items ahead of the best partner, so nothing is sorted.
    """
    if np.isnan(scores.max()):
        raise InputError("The scores hold NaN.")
    places = tie_places(scores.shape[1])
    by_merit = np.lexsort((places[partners], -scores[queries, partners], queries))
    rows = np.arange(len(scores))
    best = partners[by_merit[np.searchsorted(queries, rows)]]
    bar = scores[rows, best][:, None]
    ahead, level = _count(scores > bar), scores == bar
    tied = np.flatnonzero(_count(level) > 1)
    ahead[tied] += _count(level[tied] & (places < places[best[tied], None]))
    return ahead + 1


def _count(flags: Array) -> Array:
    """True values in each row. Counting bits is several times quicker than summing."""
    return np.bitwise_count(np.packbits(flags, axis=1)).sum(axis=1, dtype=np.int64)
