"""What was read from a user's files."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from grmd_gui.common.arrays import MODALITIES, Array, Matrix, Modality
from grmd_gui.common.errors import InputError, Roles
from grmd_gui.data.names import SPLITS

GIVEN = "given"  # the encoder of features that came in the file


@dataclass(frozen=True)
class Skipped:
    path: str
    reason: str


@dataclass(frozen=True)
class ImportOptions:
    """The user's answers to what the files leave open; the import dialog and options set them.

    `mapping` sends a role (`image`, `text`, `label`, `split`, `train.image`, ...) to a variable
    or column name.
    """

    mapping: dict[str, str] = field(default_factory=dict)
    image_encoder: str | None = None
    text_encoder: str | None = None
    seed: int = 0


@dataclass(frozen=True, eq=False)
class Dataset:
    """n items in the files' own order. An item is a picture with its caption, or their features.

    An item whose `split` is "" lacks a caption or a label: searches find it, but it is neither
    trained on nor scored.
    """

    name: str
    source: str  # what `load_dataset` opens it by: an absolute path, or "sample"
    options: ImportOptions
    ids: tuple[str, ...]  # unique
    classes: tuple[str, ...]  # sorted
    labels: Array  # (n, c) bool
    split: Array  # (n,) "train", "val", "test", "db" or ""
    keys: Array  # (n, 2) uint64: a hash of each item's image content, and of its text content
    groups: Array  # (n,) uint64, from content: equal values stay on one side of splits we make
    image_encoder: str  # an encoder's name, or GIVEN
    text_encoder: str
    fingerprint: str  # changes when any content, label or split does
    pictures: tuple[Path, ...] | None = None
    texts: tuple[str, ...] | None = None  # "" where a picture has no caption
    image_features: Matrix | None = None  # (n, p) floats
    text_features: Matrix | None = None  # (n, q) floats
    skipped: tuple[Skipped, ...] = ()
    reading_notices: tuple[str, ...] = ()  # sentences that belong beside any result on this data
    notices: tuple[str, ...] = ()  # those, and the ones that hold only for its own test split
    files: tuple[Path, ...] = ()  # every file that was read for it, other than `pictures`
    roles: Roles = field(default_factory=Roles)

    def __len__(self) -> int:
        return len(self.ids)

    def contents(self, modality: Modality) -> tuple[Any, ...] | None:
        return self.pictures if modality == "image" else self.texts

    def features(self, modality: Modality) -> Matrix | None:
        return self.image_features if modality == "image" else self.text_features

    def encoder(self, modality: Modality) -> str:
        return self.image_encoder if modality == "image" else self.text_encoder

    def label_of(self, row: int) -> str:
        """The item's class names joined by "|"; empty if it has none."""
        return "|".join(self.classes[column] for column in np.flatnonzero(self.labels[row]))

    def split_counts(self) -> dict[str, int]:
        """The number of pairs in each of "train", "val", "test" and "db"."""
        return {split: int((self.split == split).sum()) for split in SPLITS}

    def summary(self) -> list[str]:
        """A few lines on what was read."""
        counts = self.split_counts()
        sizes = [f"{count:,} {split}" for split, count in counts.items() if count]
        several = ", several to an item" if (self.labels.sum(axis=1) > 1).any() else ""
        names = ", ".join(self.classes[:30]) + (", …" if len(self.classes) > 30 else "")
        lines = [
            f"{self.name}: {sum(counts.values()):,} pairs",
            f"Split: {', '.join(sizes) or 'none'}",
            f"{len(self.classes)} classes{several}: {names}".removesuffix(": "),
        ]
        for modality in MODALITIES:
            given, encoder = self.features(modality), self.encoder(modality)
            is_given = given is not None and encoder == GIVEN
            source = (
                f"{given.shape[1]:,} from the file" if given is not None and is_given else encoder
            )
            lines.append(f"{modality.capitalize()} features: {source}")
        return lines

    def pair_keys(self, rows: Array) -> Array:
        """One hash for each of these pairs."""
        return self.keys[rows, 0] * np.uint64(3) + self.keys[rows, 1]

    def searchable(self, modality: Modality) -> Array:
        """The rows that a free query ranks: each picture file once, or each text."""
        if modality == "image" and self.pictures is not None:
            first = {path: row for row, path in reversed(list(enumerate(self.pictures)))}
            rows = np.array(list(first.values()))
        elif modality == "text" and self.texts is not None and self.text_features is None:
            if not len(rows := np.flatnonzero([bool(text) for text in self.texts])):
                raise InputError(f"{self.name} has no texts to search.")
        else:
            rows = np.arange(len(self))
        return rows[np.lexsort((self.keys[rows, 1], self.keys[rows, 0]))]

    def rows_in(self, *splits: str) -> Array:
        """The rows of these splits, ordered by content so that a file's row order never matters."""
        rows = np.flatnonzero(np.isin(self.split, splits))
        by_labels = np.packbits(self.labels[rows], axis=1).T
        return rows[np.lexsort((*by_labels, self.keys[rows, 1], self.keys[rows, 0]))]
