"""Likely neighbours among many points, by an inverted file (Jégou, Douze and Schmid, 2011).

The points are dealt into k-means cells, and each is compared only with the members of the cells
nearest to it. Libraries for this bring an OpenMP runtime, and on macOS two of those abort.
"""

import numpy as np

from grmd_gui.common.arrays import Array, blocks, squared_lengths
from grmd_gui.common.progress import track
from grmd_gui.methods.core.clusters import refined

PROBES = 8  # the cells searched for each point
_TRAINING = 64  # points for each cell, to place the cells


def proposed_neighbours(points: Array, count: int) -> Array:
    """(n, count) the positions of other points that are likely the nearest, in no order."""
    size = len(points)
    cells = max(1, min(size // 40, int(2 * size**0.5)))
    sample = points[np.random.default_rng(0).permutation(size)[: _TRAINING * cells]]
    centres = refined(sample, sample[:cells], 8)
    # [x, 1]·[−y, ‖y‖²/2] rises with the distance from x to y, and costs one product.
    queries = np.column_stack([points, np.ones(size, points.dtype)])
    probed = _nearest_cells(queries, _keys(centres))
    members, visitors = _listed(probed[:, :1], len(centres)), _listed(probed, len(centres))

    found = np.full((size, count), -1, np.int32)
    gaps = np.full((size, count), np.inf, points.dtype)
    for inside, asking in track(list(zip(members, visitors, strict=True)), "Finding neighbours"):
        keys = _keys(points[inside])
        for part in blocks(len(asking), len(inside) + count):
            rows = asking[part]
            new = queries[rows] @ keys.T
            _, own_rows, own_columns = np.intersect1d(rows, inside, True, return_indices=True)
            new[own_rows, own_columns] = np.inf
            found[rows], gaps[rows] = _merged(found[rows], gaps[rows], inside, new)

    for row in np.flatnonzero(np.isinf(gaps).any(axis=1)):  # its cells held too few points
        distances = squared_lengths(points - points[row])
        distances[row] = np.inf
        found[row] = np.argpartition(distances, count - 1)[:count]
    return found


def _keys(points: Array) -> Array:
    return np.column_stack([-points, squared_lengths(points) / 2])


def _nearest_cells(queries: Array, keys: Array) -> Array:
    """(n, at most PROBES), nearest first."""
    probed = np.empty((len(queries), min(PROBES, len(keys))), np.int32)
    for part in blocks(len(queries), len(keys), 1 << 18):
        gaps = queries[part] @ keys.T
        for place in range(probed.shape[1]):
            probed[part, place] = gaps.argmin(axis=1)
            gaps[np.arange(len(gaps)), probed[part, place]] = np.inf
    return probed


def _listed(cells: Array, count: int) -> list[Array]:
    """For each of `count` cells, the rows of `cells` that name it, in order."""
    rows = np.argsort(cells, axis=None, kind="stable") // cells.shape[1]
    return np.split(rows, np.bincount(cells.ravel(), minlength=count).cumsum()[:-1])


def _merged(found: Array, gaps: Array, candidates: Array, new: Array) -> tuple[Array, Array]:
    """Each row's best among those that it has `found` and the `candidates`, with their gaps."""
    count = found.shape[1]
    both = np.hstack([gaps, new])
    best = np.argpartition(both, count - 1)[:, :count]
    names = np.hstack([found, np.broadcast_to(candidates.astype(found.dtype), new.shape)])
    return np.take_along_axis(names, best, axis=1), np.take_along_axis(both, best, axis=1)
