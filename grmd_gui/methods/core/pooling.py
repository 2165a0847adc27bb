"""Pools of similar items, which a saved model keeps in place of single ones.

A caption has so few words that they can be worked out from its place in a model's space, or from
its picture's. The mean of a pool belongs to no one caption.
"""

import numpy as np

from grmd_gui.common.arrays import Array, squared_lengths
from grmd_gui.methods.core.clusters import means
from grmd_gui.methods.core.problem import Problem
from grmd_gui.methods.core.steps import Vote

POOL = 5


def pools(points: Array, size: int) -> Array:
    """(n,) each point's pool. A pool holds at least `size` different points, if there are that
    many, and under twice as many. Sets are halved across their longest extent until they fit."""
    distinct, copy_of = np.unique(points.astype(np.float32), axis=0, return_inverse=True)
    pool_of = np.empty(len(distinct), int)
    waiting, count = [np.arange(len(distinct))], 0
    while waiting:
        members = waiting.pop()
        if len(members) < 2 * size:
            pool_of[members] = count
            count += 1
        else:
            in_line = members[np.argsort(_along_longest_extent(distinct[members]))]
            half = len(members) // (2 * size) * size
            waiting += [in_line[:half], in_line[half:]]
    return pool_of[copy_of]


def _along_longest_extent(points: Array) -> Array:
    """Places on about the first principal axis, by power iteration from the farthest point."""
    centred = points - points.mean(axis=0, dtype=float)
    places = centred @ centred[squared_lengths(centred).argmax()]
    for _ in range(3):
        places = centred @ (places / abs(places).max() @ centred)
    return places


def vote(problem: Problem, points: Array, values: Array, count: int, exact: bool = False) -> Vote:
    """A vote among the `count` nearest points; if the texts are words, among as many in pools."""
    if not problem.has_words:
        return Vote(points, values, count, exact)
    pool_of = pools(points, POOL * problem.parts)
    centres = means(points, pool_of)
    return Vote(centres, means(values, pool_of), max(1, round(count * len(centres) / len(points))))
