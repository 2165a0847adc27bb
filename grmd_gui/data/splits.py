"""Which items are fitted, which are queries and which are the gallery."""

from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np

from grmd_gui.common.arrays import Array
from grmd_gui.common.errors import InputError
from grmd_gui.data.dataset import Dataset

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

    Each class's groups are shuffled and laid along the interval by size. An item with several
    labels counts under its rarest. The order of the rows has no effect.
    """
    _, group_of, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    frequency = labels.sum(axis=0)
    by_rarity = np.argsort(frequency, kind="stable")
    strata = np.full(len(sizes), labels.shape[1])
    np.minimum.at(strata, group_of, labels[:, by_rarity].argmax(axis=1))
    shuffled = np.random.default_rng(seed).permutation(len(sizes))
    places = np.empty(len(sizes))
    for stratum in np.unique(strata):
        members = shuffled[strata[shuffled] == stratum]
        places[members] = (np.cumsum(sizes[members]) - sizes[members] / 2) / sizes[members].sum()
    return places[group_of]


def obstacle(dataset: Dataset) -> str | None:
    """Why nothing can be trained and scored on this dataset, if so."""
    train, test = (int((dataset.split == split).sum()) for split in ("train", "test"))
    classes = int(dataset.labels[dataset.split != ""].any(axis=0).sum())
    if not dataset.labels.any():
        return f"{dataset.source} has no labels: {len(dataset)} items, 0 classes."
    if dataset.texts is not None and dataset.text_features is None and not any(dataset.texts):
        return f"{dataset.source} has no captions: {len(dataset)} pictures, 0 texts."
    if classes == 1:
        return f"{dataset.source} has {len(dataset)} items in 1 class; at least 2 are needed."
    if not train or not test:
        return (
            f"{dataset.source} has an empty split: {train} train and {test} test pairs. "
            "To have a split made, use --map split=none."
        )
    return None


def partition(
    dataset: Dataset, split: Split = "test", gallery: Gallery | None = None, seed: int = 0
) -> Partition:
    """The rows that score `split`. The gallery defaults to `db` if there is one, else `test`."""
    if split == "validation":
        return folds(dataset, gallery, seed)[0]
    _require_trainable(dataset)
    fit, queries = dataset.rows_in("train", "val"), dataset.rows_in("test")
    return _checked(dataset, fit, queries, "test", gallery)


def whole(dataset: Dataset) -> Partition:
    """Every labelled pair is fitted, so the test split may be missing; nothing is held out."""
    rows = dataset.rows_in("train", "val", "test", "db")
    if dataset.labels[rows].any(axis=0).sum() < 2:
        _require_trainable(dataset)
    return Partition(rows, rows[:0], rows[:0], "test", "test")


def folds(dataset: Dataset, gallery: Gallery | None = None, seed: int = 0) -> list[Partition]:
    """Validation partitions: the file's own, or each stratified fifth of the training split."""
    _require_trainable(dataset)
    train, held = dataset.rows_in("train"), dataset.rows_in("val")
    if len(held):
        return [_checked(dataset, train, held, "validation", gallery)]
    return _fifths(dataset, train, gallery, seed)


def tuning_folds(
    dataset: Dataset, split: Split, gallery: Gallery | None, seed: int
) -> list[Partition]:
    """Folds to choose parameters on. They hold none of the queries that then score `split`."""
    if split == "test":
        return folds(dataset, gallery, seed)
    return _fifths(dataset, partition(dataset, split, gallery, seed).fit, gallery, seed)


def _fifths(dataset: Dataset, train: Array, gallery: Gallery | None, seed: int) -> list[Partition]:
    places = stratified_places(dataset.labels[train], dataset.groups[train], seed)
    fold_of = (places * FOLDS).astype(int)
    return [
        _checked(dataset, train[fold_of != fold], train[fold_of == fold], "validation", gallery)
        for fold in np.unique(fold_of)
    ]


def resplit(dataset: Dataset, seed: int) -> Dataset:
    """The same items, dealt anew into stratified training and test splits of the same sizes."""
    _require_trainable(dataset)
    rows = dataset.rows_in("train", "val", "test")
    test_share = len(dataset.rows_in("test")) / len(rows)
    places = stratified_places(dataset.labels[rows], dataset.groups[rows], seed)
    split = dataset.split.astype("U5")
    split[rows] = np.where(places < 1 - test_share, "train", "test")
    return replace(dataset, split=split, fingerprint=f"{dataset.fingerprint}/{seed}")


def _require_trainable(dataset: Dataset) -> None:
    if reason := obstacle(dataset):
        raise InputError(reason)


def _checked(
    dataset: Dataset, fit: Array, queries: Array, split: Split, gallery: Gallery | None
) -> Partition:
    if not len(fit):
        raise InputError(f"{dataset.name} has too few training pairs to hold some out.")
    database = dataset.rows_in("db")
    gallery = gallery or ("db" if len(database) else "test")
    if gallery == "test":
        return Partition(fit, queries, queries, split, split)
    if gallery == "train":
        return Partition(fit, queries, fit, split, "train")
    if not len(database):
        raise InputError(f"{dataset.name} has no db split to use as the gallery.")
    if split == "validation":
        # A database may hold copies of the training pairs, and so of these queries.
        copies = np.isin(dataset.keys[database, 0], dataset.keys[queries, 0])
        database = database[~copies] if not copies.all() else database
    return Partition(fit, queries, database, split, "db")
