"""The checks and bookkeeping that turn any reader's draft into a dataset."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from pathlib import Path

import numpy as np
import xxhash

from grmd_gui.common.arrays import Array, Matrix
from grmd_gui.common.copies import row_hashes
from grmd_gui.common.errors import InputError, Roles, UnclearInput
from grmd_gui.data import notices, pictures
from grmd_gui.data.charsets import named_encoding
from grmd_gui.data.dataset import GIVEN, Dataset, ImportOptions, Skipped
from grmd_gui.data.labels import Labels
from grmd_gui.data.names import NONE, SPLIT_WORDS, SPLITS
from grmd_gui.data.splits import obstacle, stratified_places

TRAINING_SHARE = 0.7
_MOST_CAPTIONS = 20  # more equal feature rows than this are blanks, not one picture's captions


@dataclass(frozen=True, eq=False)
class Draft:
    """What a reader found; every sequence has one entry for each item."""

    ids: Sequence[str]
    labels: Labels
    split: Sequence[str] | None = None  # as written in the file
    pictures: Sequence[Path] | None = None
    texts: Sequence[str] | None = None
    image_features: Matrix | None = None
    text_features: Matrix | None = None
    groups: Sequence[str] | None = None
    skipped: tuple[Skipped, ...] = ()
    notices: tuple[str, ...] = ()
    files: tuple[Path, ...] = ()  # those that were read, other than `pictures`
    roles: Roles = field(default_factory=Roles)


def assemble(draft: Draft, name: str, source: str, options: ImportOptions) -> Dataset:
    draft = replace(draft, ids=_unique(draft.ids))
    if draft.pictures is not None:
        draft, image_keys = _readable(draft, source)
    else:
        image_keys = row_hashes(draft.image_features)
    if draft.texts is not None:
        text_keys = _text_hashes(draft.texts)
    else:
        text_keys = row_hashes(draft.text_features)
    keys = np.column_stack([image_keys, text_keys])

    usable = draft.labels.matrix.sum(axis=1) > 0
    if draft.text_features is None:
        usable &= np.array([bool(text) for text in draft.texts or ()], dtype=bool)
    present = draft.labels.matrix.sum(axis=0) > 0
    labels = draft.labels.matrix[:, present]
    classes = tuple(compress(draft.labels.classes, present))
    groups = _groups(draft, keys)
    split = np.full(len(keys), "", dtype="U5")
    words = _split_words(options.mapping, draft, source)
    if draft.split is not None and options.mapping.get("split") != NONE:
        split[usable] = _split_names(list(compress(draft.split, usable)), words, source)
    elif usable.any():
        places = stratified_places(labels[usable], groups[usable], options.seed)
        split[usable] = np.where(places < TRAINING_SHARE, "train", "test")

    content = xxhash.xxh3_128(repr(classes).encode())
    for part in (keys, labels, split):
        content.update(part.tobytes())
    for raw, features in (
        (draft.pictures, draft.image_features),
        (draft.texts, draft.text_features),
    ):
        if raw is not None and features is not None:
            content.update(row_hashes(features).tobytes())
    dataset = Dataset(
        name=name,
        source=source,
        options=options,
        ids=tuple(draft.ids),
        classes=classes,
        labels=labels,
        split=split,
        keys=keys,
        groups=groups,
        image_encoder=options.image_encoder
        or ("dinov2" if draft.image_features is None else GIVEN),
        text_encoder=options.text_encoder or ("minilm" if draft.text_features is None else GIVEN),
        fingerprint=content.hexdigest(),
        pictures=None if draft.pictures is None else tuple(draft.pictures),
        texts=None if draft.texts is None else tuple(draft.texts),
        image_features=draft.image_features,
        text_features=draft.text_features,
        skipped=draft.skipped,
        files=tuple(dict.fromkeys(draft.files)),
        roles=draft.roles,
    )
    # Pictures that cannot be trained on can still be searched with a saved model.
    if (reason := obstacle(dataset)) and dataset.pictures is None:
        raise InputError(reason)
    on_reading = (
        *draft.notices,
        *_on_decoding(dataset),
        *([reason] if reason else notices.on_items(dataset)),
    )
    own_split = dataset.rows_in("train", "val"), dataset.rows_in("test")
    on_split = [] if reason else notices.on_split(dataset, *own_split, "test")
    return replace(dataset, reading_notices=on_reading, notices=(*on_reading, *on_split))


def _unique(ids: Sequence[str]) -> list[str]:
    """Repeats, such as a picture's further captions, gain #2, #3 and so on."""
    taken, repeats, unique = set(ids), Counter[str](), []
    for name in ids:
        repeats[name] += 1
        while repeats[name] > 1 and f"{name}#{repeats[name]}" in taken:
            repeats[name] += 1
        unique.append(name if repeats[name] == 1 else f"{name}#{repeats[name]}")
    return unique


def _readable(draft: Draft, source: str) -> tuple[Draft, Array]:
    """The draft less the pairs whose picture cannot be read, and the other pictures' hashes."""
    paths = draft.pictures or ()
    found = pictures.identify(paths)
    outcomes = [found[path] for path in paths]
    keep = np.array([isinstance(outcome, int) for outcome in outcomes], dtype=bool)
    skipped = [
        Skipped(name, outcome)
        for name, outcome in zip(draft.ids, outcomes, strict=True)
        if isinstance(outcome, str)
    ]
    if not keep.any():
        first = f" The first is {paths[0]}: {skipped[0].reason}." if skipped else ""
        raise InputError(f"None of the {len(paths)} pictures of {source} can be read.{first}")
    hashes = np.array(list(compress(outcomes, keep)), dtype=np.uint64)
    if keep.all():
        return draft, hashes

    def kept(values: Matrix) -> Matrix:
        if values is None:
            return None
        return values[keep] if hasattr(values, "shape") else list(compress(values, keep))

    columns = ("ids", "split", "pictures", "texts", "image_features", "text_features", "groups")
    return replace(
        draft,
        labels=Labels(draft.labels.classes, draft.labels.matrix[keep]),
        skipped=(*draft.skipped, *skipped),
        files=(*draft.files, *filter(os.path.isfile, compress(paths, ~keep))),
        **{column: kept(getattr(draft, column)) for column in columns},
    ), hashes


def _text_hashes(texts: Sequence[str]) -> Array:
    return np.array([xxhash.xxh3_64_intdigest(text.encode()) for text in texts], dtype=np.uint64)


def _groups(draft: Draft, keys: Array) -> Array:
    """Items with the same picture, or joined through the table's groups, get one value."""
    _, picture_of, copies = np.unique(keys[:, 0], return_inverse=True, return_counts=True)
    groups = keys[:, 0].copy()
    if draft.pictures is None:
        blank = copies[picture_of] > _MOST_CAPTIONS
        groups[blank] += keys[blank, 1]
    if draft.groups is None:
        return groups
    names = np.where([bool(name) for name in draft.groups], _text_hashes(draft.groups), groups)
    return linked(groups, names)


def linked(groups: Array, names: Array) -> Array:
    """(n,) uint64, equal for items joined by any chain of equal `groups` or equal `names`."""
    links = [np.unique(values, return_inverse=True)[1] for values in (names, groups)]
    while True:  # spread the lowest value along both kinds of link
        before = groups
        for link in links:
            lowest = np.full(len(groups), np.iinfo(np.uint64).max, dtype=np.uint64)
            np.minimum.at(lowest, link, groups)
            groups = lowest[link]
        if np.array_equal(before, groups):
            return groups


def _on_decoding(dataset: Dataset) -> list[str]:
    """An encoding that the user names is used even where some bytes do not fit it."""
    encoding = named_encoding(dataset.options.mapping)
    if not encoding:
        return []
    count = sum("\ufffd" in text for text in (*(dataset.texts or ()), *dataset.classes))
    finding = f"Captions and class names with bytes that are not {encoding}, shown as \ufffd"
    return [f"{finding}: {count}."] if count else []


def _split_words(mapping: dict[str, str], draft: Draft, source: str) -> dict[str, str]:
    """What each word in a file's split means, the user's own included."""
    words = {"": "", **SPLIT_WORDS}
    for role, split in mapping.items():
        if not role.startswith("split:"):
            continue
        if draft.split is None and mapping.get("split") != NONE:
            raise InputError(f"--map {role}={split} does not apply: {source} gives no split.")
        if split.lower() not in (*SPLIT_WORDS, NONE):
            raise InputError(f"--map {role}={split}: use one of {', '.join(SPLITS)} or {NONE}.")
        words[role.removeprefix("split:").lower()] = SPLIT_WORDS.get(split.lower(), "")
    return words


def _split_names(written: list[str], known: dict[str, str], source: str) -> list[str]:
    if unknown := sorted({value for value in written if value.lower() not in known})[:8]:
        raise UnclearInput(
            f"{source}: the split holds {', '.join(map(repr, unknown))}, not train, val or test. "
            f"Say what each means, as in --map split:{unknown[0]}=train, or have a split made "
            "with --map split=none.",
            Roles({f"split:{value}": dict.fromkeys(SPLITS, "") for value in unknown}),
        )
    return [known[value.lower()] for value in written]
