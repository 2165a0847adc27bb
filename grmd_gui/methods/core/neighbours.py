"""Euclidean nearest neighbours: exact, and past a size approximate."""

from typing import Any

import numpy as np

from grmd_gui.common.arrays import Array, Matrix, blocks, dense, squared_lengths
from grmd_gui.common.progress import check, track
from grmd_gui.methods.core.components import principal_axes
from grmd_gui.methods.core.inverted_file import proposed_neighbours

EXACT_UP_TO = 20_000
_SKETCH = 96  # dimensions that the approximate search runs in


def squared_distances(rows: Matrix, points: Matrix) -> Array:
    """(len(rows), len(points))."""
    distances = dense(rows @ points.T)
    distances *= -2
    distances += squared_lengths(points)
    distances += squared_lengths(rows)[:, None]
    return np.maximum(distances, 0, out=distances)


def nearest(points: Matrix, rows: Matrix, count: int) -> tuple[Array, Array]:
    """The positions of each row's `count` nearest points, in no order, and the distances."""
    count = min(count, points.shape[0])
    found, distances = [], []
    for part in blocks(rows.shape[0], points.shape[0]):
        check()
        squared = squared_distances(rows[part], points)
        found.append(_smallest(squared, count))
        distances.append(np.sqrt(np.take_along_axis(squared, found[-1], axis=1)))
    return np.concatenate(found), np.concatenate(distances)


def _smallest(values: Array, count: int) -> Array:
    """The columns of each row's `count` smallest values, in no order.

    With the columns dealt into groups, those lie in the `count` groups of smallest minimum. Taking
    minima is twenty times as quick as partitioning, which then has few values left to do.
    """
    rows, width = values.shape
    size = int((width / count) ** 0.5)
    if size < 3:
        return np.argpartition(values, count - 1)[:, :count].copy()
    groups = width // size
    minima = values[:, : size * groups].reshape(rows, size, groups).min(axis=1)
    best = np.argpartition(minima, count - 1)[:, None, :count]
    members = (best + groups * np.arange(size)[:, None]).reshape(rows, -1)
    columns = np.hstack([members, np.tile(np.arange(size * groups, width), (rows, 1))])
    chosen = np.argpartition(np.take_along_axis(values, columns, 1), count - 1)[:, :count]
    return np.take_along_axis(columns, chosen, 1)


def spread(columns: Array, values: Array, width: int) -> Any:
    """The sparse matrix that has `values` at `columns`, row by row."""
    from scipy.sparse import csr_array

    starts = np.arange(len(columns) + 1) * columns.shape[1]
    return csr_array((values.ravel(), columns.ravel(), starts), shape=(len(columns), width))


def neighbours(items: Matrix, count: int) -> tuple[Array, Array]:
    """Each item's `count` nearest others, nearest first, and the distances to them."""
    return Neighbourhoods(items, count).nearest(count)


class Neighbourhoods:
    """One search, which then serves every neighbour count up to `reach`.

    The exact search runs in float32, and again in float64 for rows where rounding could matter.
    """

    def __init__(self, items: Matrix, reach: int) -> None:
        size, width = items.shape
        self._items, self._lengths = items, None
        if size > EXACT_UP_TO:
            self._found, self._squared = approximate(items, min(reach, size - 1))
            return
        # Working in an order set by content keeps the file's order from settling ties.
        mixture = np.random.default_rng(0).normal(size=width)
        self._order = np.argsort(
            np.concatenate([items[part] @ mixture for part in blocks(size, items.size // size)])
        )
        rough = items[self._order]
        if isinstance(rough, np.ndarray):
            rough -= rough.mean(axis=0)
        scale = float(max(rough.max(), -rough.min())) or 1.0
        rough /= scale
        rough = rough.astype(np.float32, copy=False)
        found, squared = _search(rough, np.arange(size), min(reach + 1, size))
        back = np.argsort(self._order)
        self._found, self._squared = (
            self._order[found][back],
            squared[back].astype(float) * scale**2,
        )
        self._lengths = squared_lengths(rough)[back].astype(float) * scale**2

    def nearest(self, count: int) -> tuple[Array, Array]:
        count = min(count, len(self._found) - 1)
        found, squared = self._found[:, :count].copy(), self._squared[:, :count].astype(float)
        if self._lengths is not None:
            margin = 4e-6 * (self._lengths + squared[:, -1])
            is_close = self._squared[:, count:] - squared[:, -1:] <= margin[:, None]
            if len(unsure := np.flatnonzero(is_close[:, 0])):
                # Unless a tie runs past the reach, the true neighbours are among those found.
                among = np.zeros(len(found), bool) | is_close[:, -1].any()
                among[unsure] = among[self._found[unsure]] = True
                rows = self._order[among[self._order]]
                asking = np.flatnonzero(is_close[rows, 0])
                near, distances = _search(
                    self._items[rows].astype(float, copy=False), asking, count
                )
                found[rows[asking]], squared[rows[asking]] = rows[near], distances
        return found, np.sqrt(squared.clip(min=0))


def _search(points: Matrix, rows: Array, count: int) -> tuple[Array, Array]:
    """The nearest other points to these of them, in order, and the squared distances."""
    size = points.shape[0]
    found, values = np.empty((len(rows), count), int), np.empty((len(rows), count), points.dtype)
    is_wide = isinstance(points, np.ndarray) and points.shape[1] > 600
    # NumPy halves the work for a matrix times its transpose, which repays copying one half.
    whole = is_wide and len(rows) == size < 11_000
    cells = 1 << 24 if is_wide else 1 << 22
    parts = [slice(None)] if whole else blocks(len(rows), max(size, points.size // size), cells)
    lengths = squared_lengths(points)
    for part in track(parts, "Finding neighbours"):
        products = dense((points if whole else points[rows[part]]) @ points.T)
        for some in blocks(len(products), size, 1 << 19):  # in the processor's cache
            own = rows[part][some]
            gaps = lengths / 2 - products[some]  # half the squared distance, less the row's share
            gaps[np.arange(len(own)), own] = np.inf
            found[part][some] = near = _smallest(gaps, count)
            values[part][some] = 2 * np.take_along_axis(gaps, near, 1) + lengths[own, None]
    values = values.clip(min=0)
    by_distance = np.lexsort((found, values))
    return np.take_along_axis(found, by_distance, 1), np.take_along_axis(values, by_distance, 1)


def approximate(items: Matrix, count: int) -> tuple[Array, Array]:
    """An inverted file over the leading principal components proposes twice as many neighbours as
    are wanted, and their true distances choose among them."""
    size, width = items.shape
    sample = dense(items[np.sort(np.random.default_rng(0).permutation(size)[:5000])])
    axes = principal_axes(sample - sample.mean(axis=0), _SKETCH).astype(np.float32)
    sketch = np.asarray(items @ axes, dtype=np.float32)
    sketch -= sketch.mean(axis=0)
    proposed = min(size - 1, 2 * count)
    proposals = proposed_neighbours(sketch, proposed)

    lengths = squared_lengths(items)
    found, squared = np.empty((size, count), np.int32), np.empty((size, count), np.float32)
    for part in track(blocks(size, proposed * width, 1 << 23), "Checking neighbours"):
        rows = np.arange(size)[part, None]
        near = proposals[part]
        if isinstance(items, np.ndarray):
            products = (items[near] @ items[part, :, None])[..., 0]
        else:
            products = items[near.ravel()].multiply(items[rows.repeat(proposed)]).sum(axis=1)
        distances = lengths[rows] + lengths[near] - 2 * products.reshape(near.shape)
        best = np.argsort(distances)[:, :count]
        found[part] = np.take_along_axis(near, best, axis=1)
        squared[part] = np.take_along_axis(distances, best, axis=1)
    return found, squared
