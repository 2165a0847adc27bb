"""Which rows are captions of one picture, and which must stay on one side of a split."""

from collections.abc import Hashable, Iterable

import numpy as np

from grmd_gui.common.arrays import Array

_MOST_CAPTIONS = 20  # more equal feature rows than this are placeholders, not one picture's
_BLANK = 0  # the hash of a row of zeros


def numbered(values: Iterable[Hashable]) -> Array:
    """(n,) ints that count the distinct values from 0, in order of first appearance."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], dtype=np.intp)


def pictures_in_features(keys: Array, labels: Array, parts: Array, known: Array) -> Array:
    """(n,) each row's picture, numbered in order of first appearance.

    `keys` hashes each row's image and text. `known` is each row's picture as far as the file's
    layout says. Where it gives every row of one of `parts` its own, repeated rows may say more.
    """
    first_row = _first_rows(known)
    is_constant = (keys[:, 0] == keys[:1, 0]).all()
    by_part = np.argsort(parts, kind="stable")
    for rows in np.split(by_part, np.flatnonzero(np.diff(parts[by_part])) + 1):
        is_unlinked = np.array_equal(first_row[rows], rows)
        if is_unlinked and not is_constant and _all_repeat(keys[rows, 0]):
            first_row[rows] = rows[_repeated_pictures(keys[rows], labels[rows])]
    is_first = first_row == np.arange(len(first_row))
    return (np.cumsum(is_first) - 1)[first_row]


def _first_rows(values: Array) -> Array:
    """(n,) the first row that holds each row's value."""
    _, first, kind_of = np.unique(values, return_index=True, return_inverse=True)
    return first[kind_of]


def _all_repeat(images: Array) -> bool:
    """Benchmarks hold a few equal rows by chance, and those are separate items."""
    _, counts = np.unique(images[images != _BLANK], return_counts=True)
    return bool(len(counts) and counts.min() > 1 and np.median(counts) <= _MOST_CAPTIONS)


def _repeated_pictures(keys: Array, labels: Array) -> Array:
    """(n,) the first row of each row's picture, given that every image row repeats."""
    images, first, kind_of, counts = np.unique(
        keys[:, 0], return_index=True, return_inverse=True, return_counts=True
    )
    first_row = first[kind_of]
    is_blank = images == _BLANK
    blank_rows = np.flatnonzero(is_blank[kind_of])
    first_row[blank_rows] = blank_rows
    captions = counts[~is_blank].min()
    if (counts[~is_blank] % captions).any():  # pictures have differing numbers of captions
        return first_row

    by_image = np.argsort(kind_of, kind="stable")
    ends = np.cumsum(counts)
    for kind in np.flatnonzero((counts > captions) | is_blank):
        if counts[kind] % captions:
            continue
        # Equal pictures, each with the usual number of captions.
        rows = by_image[ends[kind] - counts[kind] : ends[kind]]
        pictures = rows.reshape(-1, captions)
        if (np.diff(pictures, axis=1) > 1).any():  # scattered, so their order says nothing
            if is_blank[kind]:
                continue
            by_content = np.lexsort((keys[rows, 1], *np.packbits(labels[rows], axis=1).T))
            pictures = rows[by_content].reshape(-1, captions)
        first_row[pictures] = pictures.min(axis=1, keepdims=True)
    return first_row


def feature_groups(keys: Array, picture_of: Array) -> Array:
    """(n,) uint64, equal for equal image rows.

    A row that very many pictures share is a placeholder; their captions tell those apart.
    """
    groups = keys[:, 0].copy()
    images, counts = np.unique(groups, return_counts=True)
    rows = np.flatnonzero(np.isin(groups, images[counts > _MOST_CAPTIONS]))
    captions = np.zeros(len(groups), dtype=np.uint64)
    np.add.at(captions, picture_of[rows], keys[rows, 1])
    apart = groups[rows] + captions[picture_of[rows]]

    _, one_row_each = np.unique(apart, return_index=True)
    images, pictures = np.unique(groups[rows[one_row_each]], return_counts=True)
    is_placeholder = np.isin(groups[rows], images[pictures > _MOST_CAPTIONS])
    groups[rows[is_placeholder]] = apart[is_placeholder]
    return groups


def linked(groups: Array, names: Array) -> Array:
    """(n,) uint64: the lowest of `groups` among the items that any chain of equal `groups` or
    equal `names` joins."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    count = len(groups)
    rows = np.tile(np.arange(count), 2)
    alike = np.concatenate([_first_rows(groups), _first_rows(names)])
    graph = coo_array((np.ones(2 * count, dtype=bool), (rows, alike)), shape=(count, count))
    components, component_of = connected_components(graph, directed=False)
    lowest = np.full(components, np.iinfo(np.uint64).max, dtype=np.uint64)
    np.minimum.at(lowest, component_of, groups)
    return lowest[component_of]
