"""What was read from a user's files."""

import html
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from grmd_gui.common.arrays import MODALITIES, Array, Matrix, Modality, distinct
from grmd_gui.common.errors import Roles
from grmd_gui.data.edits import Edits
from grmd_gui.data.names import SHARED, SPLITS

GIVEN = "given"  # the encoder of features that came in the file
SHARED_ENCODER = "siglip2"  # the default, which puts pictures and texts in one space
SEPARATE_ENCODERS = "dinov2", "minilm"  # for a side whose partner is anything else


def on_passed_over(names: tuple[str, ...]) -> str:
    more = ", …" if len(names) > 8 else ""
    return f"Files passed over: {len(names):,} ({', '.join(names[:8])}{more})."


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


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """n items in the files' own order. An item is a picture with one of its captions, or their
    features; a picture with five captions has five rows.

    An item whose `split` is "" lacks a caption, or lacks a label where others have them: searches
    find it, but it is neither trained on nor scored.
    """

    name: str
    source: str  # what `load_dataset` opens it by: an absolute path, or "sample"
    options: ImportOptions
    ids: tuple[str, ...]  # unique
    classes: tuple[str, ...]  # sorted
    labels: Array  # (n, c) bool
    split: Array  # (n,) "train", "val", "test", "db" (in no other set) or ""
    in_db: Array  # (n,) bool: in the db gallery, which may hold rows of the other sets too
    picture_of: Array  # (n,) ints from 0, in order of first appearance: each row's picture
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
    split_is_made: bool = False  # dealt by this program, and not read from the files
    split_number: int | None = None  # from 0, if it is one of a comparison's random splits
    # False for a glance, whose pictures were not decoded: it has no split, and `keys` of names.
    is_checked: bool = True
    pictures_are_keyed: bool = True  # false if they only illustrate features, which `keys` hash
    passed_over: tuple[str, ...] = ()  # files in its folder that were of no use
    edits: Edits = field(default_factory=dict)  # the user's, which it holds
    original: "Dataset | None" = None  # if it holds any: the same rows as the files give them
    left_out: Array | None = None  # and (n,) bool, the items that are in no split and no search

    @staticmethod
    def from_arrays(
        images: Matrix,
        texts: Matrix,
        labels: Any = None,
        split: Any = None,
        *,
        ids: Any = None,
        classes: Sequence[str] = (),
        name: str = "arrays",
        shared_space: bool = False,
        seed: int = 0,
    ) -> "Dataset":
        """A dataset of features that are in memory.

        Parameters
        ----------
        images : array or sparse matrix of shape (n, p)
        texts : array or sparse matrix of shape (n, q), or (k·n, q) for k captions of each in turn
        labels : array of shape (n,) or (n, c), optional
            Class names or numbers; or zeros and ones. Without them, scoring is by pair.
        split : array of shape (n,), optional
            "train", "val", "test" or "db" for each. By default 70% train, dealt by `seed`.
        ids : array of shape (n,), optional
            By default the rows' numbers, from 0.
        classes : names for the labels' numbers or columns, optional
        name : str
            For captions.
        shared_space : bool
            Whether images and texts can be compared as they are.

        Examples
        --------
        >>> rng = np.random.default_rng(0)
        >>> Dataset.from_arrays(rng.random((40, 8)), rng.random((40, 5)), np.arange(40) % 2)
        <Dataset arrays: 40 pairs, 2 classes>
        """
        from grmd_gui.data.assembly import assemble
        from grmd_gui.data.in_memory import draft_of

        options = ImportOptions({"space": SHARED} if shared_space else {}, seed=seed)
        return assemble(draft_of(images, texts, labels, split, ids, classes), name, name, options)

    def __repr__(self) -> str:
        size = (
            f"{self.pair_count:,} pairs" if self.pair_count else f"{self.picture_count:,} pictures"
        )
        labels = f"{len(self.classes):,} classes" if self.has_labels else "no labels"
        return f"<Dataset {self.name}: {size}, {labels}>"

    def _repr_html_(self) -> str:
        return "<br>".join(map(html.escape, self.summary()))

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def as_read(self) -> "Dataset":
        """Without the user's edits."""
        return self if self.original is None else self.original

    @property
    def is_kept(self) -> Array:
        """(n,) bool: false for the items that the user has left out."""
        return np.ones(len(self), dtype=bool) if self.left_out is None else ~self.left_out

    @property
    def has_caption(self) -> Array:
        """(n,) bool. Text features count as one."""
        if self.texts is None or self.text_features is not None:
            return np.ones(len(self), dtype=bool)
        return np.array([bool(text) for text in self.texts], dtype=bool)

    @cached_property
    def has_words(self) -> bool:
        """Whether any item has a caption that can be read."""
        return any(self.texts or ())

    @cached_property
    def picture_count(self) -> int:
        return len(distinct(self.picture_of))

    @property
    def caption_count(self) -> int:
        if self.texts is None or self.text_features is not None:
            return len(self)
        return len(self) - self.texts.count("")

    @cached_property
    def pair_count(self) -> int:
        """The rows that are in any split, each counted once."""
        return int((self.split != "").sum())

    @cached_property
    def has_labels(self) -> bool:
        """Whether the rows that are in a split hold at least two classes."""
        return bool(self.labels[self.split != ""].any(axis=0).sum() >= 2)

    @cached_property
    def has_long_texts(self) -> bool:
        """Whether they are mostly sentences, and not a few words."""
        texts = self.texts or ()
        lengths = [len(text) for text in texts[:: 1 + len(texts) // 200] if text]
        return bool(lengths) and bool(np.median(lengths) > 45)

    @property
    def shared_space(self) -> bool:
        """Whether the user said that image and text features can be compared as they are."""
        return self.options.mapping.get("space") == SHARED

    def contents(self, modality: Modality) -> tuple[Any, ...] | None:
        return self.pictures if modality == "image" else self.texts

    def features(self, modality: Modality) -> Matrix | None:
        return self.image_features if modality == "image" else self.text_features

    def encoder(self, modality: Modality) -> str:
        return self.image_encoder if modality == "image" else self.text_encoder

    def with_encoders(self, image: str, text: str) -> "Dataset":
        if (image, text) == (self.image_encoder, self.text_encoder):
            return self
        options = replace(self.options, image_encoder=image, text_encoder=text)
        original = self.original and self.original.with_encoders(image, text)
        return replace(
            self, options=options, image_encoder=image, text_encoder=text, original=original
        )

    def label_of(self, row: int) -> str:
        """The item's class names joined by "|"; empty if it has none."""
        return "|".join(self.classes[column] for column in np.flatnonzero(self.labels[row]))

    def split_counts(self) -> dict[str, int]:
        """The number of pairs in each of "train", "val", "test" and "db", which may overlap."""
        return {split: int(self._is_in(split).sum()) for split in SPLITS}

    def summary(self) -> list[str]:
        """A few lines on what was read."""
        size = f"{self.name}: {self.pair_count:,} pairs"
        if self.picture_count != self.caption_count:
            size += f" ({self.picture_count:,} pictures, {self.caption_count:,} captions)"
        if not self.pair_count:
            size = f"{self.name}: {self.picture_count:,} pictures, {self.caption_count:,} captions"
        lines = [size, self._split_summary(), self._class_summary()]
        for modality in MODALITIES:
            features, source = self.features(modality), self.encoder(modality)
            if features is not None and source == GIVEN:
                source = f"{features.shape[1]:,} from the file"
            shown = self.features(modality) is not None and self.contents(modality) is not None
            kind = "pictures" if modality == "image" else "texts"
            lines.append(
                f"{modality.capitalize()} features: {source}"
                + (f", with the {kind}" if shown else "")
            )
        for name, text in self.examples():
            lines.append(f"Caption of {name}: “{text[:100]}{'…' if len(text) > 100 else ''}”")
        passed_over = on_passed_over(self.passed_over)
        if self.passed_over and not any(passed_over in notice for notice in self.notices):
            lines.append(passed_over)
        return lines

    def examples(self) -> list[tuple[str, str]]:
        """A few items' ids with their captions, from the start, the middle and the end."""
        rows = [row for row, text in enumerate(self.texts or ()) if text]
        spread = dict.fromkeys([*rows[:1], *rows[len(rows) // 2 :][:1], *rows[-1:]])
        return [(self.ids[row], self.texts[row]) for row in spread] if self.texts else []

    def pair_keys(self, rows: Array) -> Array:
        """One hash for each of these pairs."""
        return self.keys[rows, 0] * np.uint64(3) + self.keys[rows, 1]

    def searchable(self, modality: Modality) -> Array:
        """The rows that a free query ranks: each picture's first, or each one with a text."""
        if modality == "image":
            kept = np.flatnonzero(self.is_kept)
            rows = kept[np.unique(self.picture_of[kept], return_index=True)[1]]
        else:
            rows = np.flatnonzero(self.is_kept & self.has_caption)
        return rows[np.lexsort((self.keys[rows, 1], self.keys[rows, 0]))]

    def rows_in(self, *splits: str) -> Array:
        """The rows of these splits, each once, ordered by content so that a file's row order
        never matters."""
        rows = np.flatnonzero(self._is_in(*splits))
        by_labels = np.packbits(self.labels[rows], axis=1).T
        return rows[np.lexsort((*by_labels, self.keys[rows, 1], self.keys[rows, 0]))]

    def _is_in(self, *splits: str) -> Array:
        chosen = np.isin(self.split, splits)
        return chosen | self.in_db if "db" in splits else chosen

    def _split_summary(self) -> str:
        sizes = [f"{count:,} {split}" for split, count in self.split_counts().items() if count]
        line = f"Split: {', '.join(sizes) or 'none'}"
        if self.split_is_made and sizes:
            line += ", dealt at random"
        shared = int((self.in_db & (self.split != "db")).sum())
        return f"{line} ({shared:,} of them also in another set)" if shared else line

    def _class_summary(self) -> str:
        if len(self.classes) < 2:
            return "No labels"
        several = ", several to an item" if (self.labels.sum(axis=1) > 1).any() else ""
        more = ", …" if len(self.classes) > 30 else ""
        sizes = self.labels[:, :30].sum(axis=0).tolist()
        named = [f"“{name}” ({size:,})" for name, size in zip(self.classes, sizes, strict=False)]
        return f"{len(self.classes)} classes{several}: {', '.join(named)}{more}"
