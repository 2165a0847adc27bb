"""Groups of pictures that are one picture."""

from contextlib import suppress

import numpy as np

from grmd_gui.common.arrays import Array, Matrix, squared_lengths
from grmd_gui.data.dataset import Dataset
from grmd_gui.methods.core.neighbours import neighbours
from grmd_gui.review.findings import Duplicates
from grmd_gui.review.likeness import alike_pictures

NEAR = 0.15  # of the usual distance from a row of features to its nearest other
_NEIGHBOURS = 5
_KEEPING = ("test", "val", "train", "db", "")  # a query is kept first, so that the queries stay


def find_duplicates(dataset: Dataset) -> tuple[Duplicates, ...]:
    """By their pixels where there are pictures, and otherwise by their image features.

    The rows of one picture are its captions, and no duplicates, unless they lie across the split
    or repeat a caption.
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    rows = np.flatnonzero(dataset.is_kept)
    if dataset.image_features is not None and not dataset.pictures_are_keyed:
        rows = rows[squared_lengths(dataset.image_features)[rows] > 0]  # zeros stand for no picture
    if len(rows) < 2:
        return ()
    keys, first, kind_of = np.unique(dataset.keys[rows, 0], return_index=True, return_inverse=True)
    if dataset.pictures and dataset.pictures_are_keyed:
        links = alike_pictures([dataset.pictures[row] for row in rows[first]], keys.tolist())
    else:
        links = _near_features(dataset.image_features, rows[first])
    graph = coo_array((np.ones(len(links)), links.T), shape=(len(keys), len(keys)))
    group_of = connected_components(graph, directed=False)[1][kind_of]

    shared = np.flatnonzero(np.bincount(group_of)[group_of] > 1)
    shared = shared[np.argsort(group_of[shared], kind="stable")]
    members = np.split(rows[shared], np.flatnonzero(np.diff(group_of[shared])) + 1)
    groups = [_group(dataset, each.tolist()) for each in members]
    found = [group for group in groups if len(group.pictures) > 1]
    return tuple(sorted(found, key=lambda group: (not group.crosses_split, not group.is_exact)))


def _near_features(features: Matrix, rows: Array) -> Array:
    """(m, 2) positions in `rows`."""
    if len(rows) <= 2 * _NEIGHBOURS:  # too few to tell what distance is usual
        return np.empty((0, 2), np.intp)
    found, distances = neighbours(features[rows].astype(np.float32, copy=False), _NEIGHBOURS)
    # The upper quartile stays usual even if most pictures have a copy.
    usual = np.quantile(distances[:, 0], 0.75)
    # In a dense cluster the next neighbours are close too, and none is a copy.
    near, place = np.nonzero(distances < NEAR * np.minimum(usual, distances[:, -1:]))
    return np.column_stack([near, found[near, place]])


def _group(dataset: Dataset, rows: list[int]) -> Duplicates:
    """A picture is listed again for each split that it is in, and each repeat of a caption."""
    pictures: dict[tuple[int, str, int], list[int]] = {}
    repeats: dict[tuple[int, str, int], int] = {}
    for row in rows:
        place = int(dataset.picture_of[row]), str(dataset.split[row])
        pair = *place, int(dataset.keys[row, 1])
        repeats[pair] = repeats.get(pair, 0) + 1
        pictures.setdefault((*place, repeats[pair]), []).append(row)
    # A caption that lacks a label is in no split, and is still the same picture's.
    placed = {picture for picture, split, _ in pictures if split}
    places = [place for place in pictures if place[1] or place[0] not in placed]
    places.sort(key=lambda place: (_KEEPING.index(place[1]), -_size(dataset, pictures[place][0])))
    splits = {split for _, split, _ in places} - {"", "db"}
    return Duplicates(
        tuple(tuple(pictures[place]) for place in places),
        is_exact=len({int(dataset.keys[row, 0]) for row in rows}) == 1,
        crosses_split=len(splits) > 1,
    )


def _size(dataset: Dataset, row: int) -> int:
    """Of two copies, the larger file has usually lost less."""
    if dataset.pictures:
        with suppress(OSError):
            return dataset.pictures[row].stat().st_size
    return 0
