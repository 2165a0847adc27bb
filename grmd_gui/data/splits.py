"""Which items are fitted, which are queries and which are the gallery."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np

from grmd_gui.common.arrays import Array
from grmd_gui.common.errors import InputError
from grmd_gui.data.dataset import Dataset, on_passed_over

Split: TypeAlias = Literal["validation", "test"]
Gallery: TypeAlias = Literal["test", "train", "db"]

FOLDS = 5


@dataclass(frozen=True, eq=False)
class Partition:
    """Rows of a dataset, each array ordered by content."""

    fit: Array
    queries: Array
    gallery: Array  # the very same array as `queries` or `fit` where it holds the same items
    split: Split
    gallery_name: str
    left_out: int = 0  # queries that were dropped because a saved model had been trained on them

    def without(self, dropped: Array) -> "Partition":
        """Less the queries that this mask marks, which also leave a gallery of their own split."""
        queries = self.queries[~dropped]
        gallery = queries if self.gallery is self.queries else self.gallery
        return replace(self, queries=queries, gallery=gallery, left_out=int(dropped.sum()))

    @property
    def description(self) -> str:
        return f"{self.split} queries, {self.gallery_name} gallery"


def stratified_places(labels: Array, groups: Array, seed: int) -> Array:
    """(n,) a place in [0, 1) for each item, such that any interval is a stratified sample.

    Each class's groups are laid along the interval by size, in the order of a hash of the seed and
    their content. A group counts under its first label. Neither its class nor its order depends on
    other groups, so a new item shifts the others by one step at most.
    """
    contents, group_of, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    strata = np.zeros(len(sizes), dtype=np.intp)
    if labels.shape[1] > 1:
        strata[:] = labels.shape[1]
        np.minimum.at(strata, group_of, labels.argmax(axis=1))
    order = np.lexsort((_seeded_hashes(contents, seed), strata))
    places = np.empty(len(sizes))
    for members in np.split(order, np.flatnonzero(np.diff(strata[order])) + 1):
        middles = np.cumsum(sizes[members]) - sizes[members] / 2
        places[members] = middles / sizes[members].sum()
    return places[group_of]


def _seeded_hashes(values: Array, seed: int) -> Array:
    """SplitMix64's finaliser (Steele, Lea and Flood, 2014), once for each of two seeded keys."""
    hashes = values.astype(np.uint64)
    for key in np.random.PCG64(seed).random_raw(2):
        hashes += key
        hashes ^= hashes >> np.uint64(30)
        hashes *= np.uint64(0xBF58476D1CE4E5B9)
        hashes ^= hashes >> np.uint64(27)
        hashes *= np.uint64(0x94D049BB133111EB)
        hashes ^= hashes >> np.uint64(31)
    return hashes


def obstacle(dataset: Dataset) -> str | None:
    """Why nothing at all can be scored on this dataset, if so."""
    if not dataset.caption_count:
        reason = f"{dataset.source} has no captions: {dataset.picture_count} pictures, 0 texts."
        return f"{reason} {on_passed_over(dataset.passed_over)}" if dataset.passed_over else reason
    counts = dataset.split_counts()
    if counts["test"]:
        return None
    if not dataset.split_is_made:
        advice = "To have a split made, use --map split=none."
    elif dataset.has_labels:
        advice = (
            f"Its {len(dataset.classes)} classes have too few items each to hold some out. "
            "To go without them, use --map label=none."
        )
    else:
        advice = "It has too few unrelated pictures with captions to hold some out."
    return (
        f"{dataset.source} has an empty split: {counts['train']} train and 0 test pairs. {advice}"
    )


def can_train(dataset: Dataset) -> bool:
    """Whether it has pairs to fit. Without any, only what needs no training can be scored."""
    return bool(np.isin(dataset.split, ("train", "val")).any())


def partition(
    dataset: Dataset, split: Split = "test", gallery: Gallery | None = None, seed: int = 0
) -> Partition:
    """The rows that score `split`. The gallery defaults to `db` if there is one, else `test`."""
    if split == "validation":
        return folds(dataset, gallery, seed)[0]
    _require_scorable(dataset)
    if gallery == "train":
        _require_trainable(dataset, "use as the gallery")
    fit, queries = dataset.rows_in("train", "val"), dataset.rows_in("test")
    return _with_gallery(dataset, fit, queries, "test", gallery)


def whole(dataset: Dataset) -> Partition:
    """Every pair is fitted, so the test split may be missing; nothing is held out."""
    _require_trainable(dataset, "fit")
    rows = dataset.rows_in("train", "val", "test", "db")
    only_in_db = dataset.split[rows] == "db"
    pairs = dataset.pair_keys(rows)
    rows = rows[~(only_in_db & np.isin(pairs, pairs[~only_in_db]))]  # stored twice, fitted once
    return Partition(rows, rows[:0], rows[:0], "test", "test")


def folds(dataset: Dataset, gallery: Gallery | None = None, seed: int = 0) -> list[Partition]:
    """Validation partitions: the file's own, or each stratified fifth of the training split."""
    _require_scorable(dataset)
    _require_trainable(dataset, "hold out for validation")
    if dataset.original:
        return _following(dataset, folds(dataset.original, "test", seed), gallery)
    train, held = dataset.rows_in("train"), dataset.rows_in("val")
    if len(train) and len(held):
        return [_with_gallery(dataset, train, held, "validation", gallery)]
    return _fifths(dataset, train if len(train) else held, gallery, seed)


def tuning_folds(
    dataset: Dataset, split: Split, gallery: Gallery | None, seed: int
) -> list[Partition]:
    """Folds to choose parameters on. They hold none of the queries that then score `split`."""
    if split == "test":
        return folds(dataset, gallery, seed)
    if dataset.original:
        dealt = tuning_folds(dataset.original, split, "test", seed)
        return _following(dataset, dealt, gallery, may_grow=False)
    return _fifths(dataset, partition(dataset, split, gallery, seed).fit, gallery, seed)


def _following(
    dataset: Dataset, dealt: list[Partition], gallery: Gallery | None, may_grow: bool = True
) -> list[Partition]:
    """For edited data, the folds that were `dealt` to its original, less the items that have left.
    If they `may_grow`, items that have joined are fitted, unless their group is among the queries.
    """
    rows = dataset.rows_in("train", "val")
    has_joined = (dataset.as_read.split[rows] == "") & may_grow
    found = []
    for fold in dealt:
        queries = rows[np.isin(rows, fold.queries)]
        is_apart = ~np.isin(dataset.groups[rows], dataset.groups[fold.queries])
        fit = rows[np.isin(rows, fold.fit) | (has_joined & is_apart)]
        if len(fit) and len(queries):
            found.append(_with_gallery(dataset, fit, queries, "validation", gallery))
    if not found:
        raise InputError(f"The edits leave {dataset.name} too few training pairs to hold some out.")
    return found


def joined_to_training(split: Array, groups: Array, joining: Array) -> Array:
    """`split` with the items that this mask marks in training, unless their group is in Test."""
    is_apart = ~np.isin(groups, groups[(split == "test") & ~joining])
    return np.where(joining, np.where(is_apart, "train", ""), split).astype("U5")


def _fifths(dataset: Dataset, train: Array, gallery: Gallery | None, seed: int) -> list[Partition]:
    places = stratified_places(dataset.labels[train], dataset.groups[train], seed)
    fold_of = (places * FOLDS).astype(int)
    filled = np.unique(fold_of)
    if len(filled) < 2:
        raise InputError(f"{dataset.name} has too few training pairs to hold some out.")
    return [
        _with_gallery(
            dataset, train[fold_of != fold], train[fold_of == fold], "validation", gallery
        )
        for fold in filled
    ]


def random_splits(dataset: Dataset, count: int | None, seed: int) -> Iterator[Dataset]:
    """What a comparison runs on. Without a `count`, that is the dataset's own split."""
    if not count:
        yield dataset
    for number in range(count or 0):
        yield replace(resplit(dataset, seed + number), split_number=number)


def resplit(dataset: Dataset, seed: int) -> Dataset:
    """The same items, dealt anew into stratified training and test splits of the same sizes."""
    _require_scorable(dataset)
    _require_trainable(dataset, "deal anew")
    if dataset.original:  # dealt as its original is, so that results on the two can be paired
        original = resplit(dataset.original, seed)
        is_used = dataset.split != ""
        split = joined_to_training(
            np.where(is_used, original.split, ""), dataset.groups, is_used & (original.split == "")
        )
        dataset = replace(dataset, original=original)
        return _dealt(dataset, split, seed)
    rows = dataset.rows_in("train", "val", "test")
    test_share = dataset.split_counts()["test"] / len(rows)
    places = stratified_places(dataset.labels[rows], dataset.groups[rows], seed)
    is_training = places < 1 - test_share
    if not is_training.any():
        raise InputError(f"{dataset.name} has too few training pairs to deal anew.")
    split = dataset.split.astype("U5")
    split[rows] = np.where(is_training, "train", "test")
    return _dealt(dataset, split, seed)


def _dealt(dataset: Dataset, split: Array, seed: int) -> Dataset:
    fingerprint = f"{dataset.fingerprint}/{seed}"
    return replace(dataset, split=split, split_is_made=True, fingerprint=fingerprint)


def _require_scorable(dataset: Dataset) -> None:
    if reason := obstacle(dataset):
        raise InputError(reason)


def _require_trainable(dataset: Dataset, purpose: str) -> None:
    if can_train(dataset):
        return
    _require_scorable(dataset)
    sets = "test and db splits" if dataset.in_db.any() else "a test split"
    raise InputError(
        f"{dataset.name} has only {sets}, so there are no training pairs to {purpose}. "
        "To have a split made, use --map split=none."
    )


def _with_gallery(
    dataset: Dataset, fit: Array, queries: Array, split: Split, gallery: Gallery | None
) -> Partition:
    if gallery is None:
        gallery = "db" if dataset.in_db.any() else "test"
    if gallery == "test":
        return Partition(fit, queries, queries, split, split)
    if gallery == "train":
        return Partition(fit, queries, fit, split, "train")
    return Partition(fit, queries, _database(dataset, queries, split), split, "db")


def _database(dataset: Dataset, queries: Array, split: Split) -> Array:
    """The db gallery without the queries, whether it lists their rows or holds copies of them."""
    rows = dataset.rows_in("db")
    if not len(rows):
        raise InputError(f"{dataset.name} has no db split to use as the gallery.")
    is_query = np.isin(dataset.pair_keys(rows), dataset.pair_keys(queries))
    if split == "validation" or dataset.split_is_made:  # a file's own test stays as published
        is_query |= np.isin(dataset.groups[rows], dataset.groups[queries])
    if is_query.all():
        raise InputError(
            f"The db split of {dataset.name} holds nothing but the {split} queries. "
            "Use --gallery test."
        )
    return rows[~is_query]
