"""A dataset with the user's edits. Every item keeps its row, and its side of every split."""

from dataclasses import replace

import numpy as np
import xxhash

from grmd_gui.common.arrays import Array
from grmd_gui.data import notices
from grmd_gui.data.dataset import GIVEN, Dataset
from grmd_gui.data.edits import Edits, Field, changing, tally
from grmd_gui.data.labels import Labels, from_names
from grmd_gui.data.splits import joined_to_training, obstacle


def can_edit(dataset: Dataset, field: Field) -> bool:
    """Labels need classes to choose from, and a new caption needs an encoder."""
    if field == "label":
        return len(dataset.as_read.classes) >= 2
    if field == "caption":
        return dataset.texts is not None and dataset.text_encoder != GIVEN
    return True


def edited(dataset: Dataset, edits: Edits) -> Dataset:
    """The dataset as it was read, with these edits in place of any that it has."""
    original = dataset.as_read
    edits = {key: edit for key, edit in changing(edits).items() if can_edit(original, key[1])}
    if not edits:
        return original
    labels = _labels(original, _values(edits, "label"))
    texts, keys = _captions(original, _values(edits, "caption"))
    left_out = np.zeros(len(original), dtype=bool)
    left_out[list(_values(edits, "left out"))] = True
    result = replace(
        original,
        classes=labels.classes,
        labels=labels.matrix,
        texts=texts,
        keys=keys,
        original=original,
        edits=edits,
        left_out=left_out,
        fingerprint=_fingerprint(original, edits),
    )
    split = _split(original, result)
    return _with_notices(replace(result, split=split, in_db=original.in_db & (split != "")))


def _values(edits: Edits, wanted: Field) -> dict[int, str]:
    return {row: edit.value for (row, field), edit in edits.items() if field == wanted}


def _labels(original: Dataset, cells: dict[int, str]) -> Labels:
    """A new name makes a new class, and a class that has lost its last item goes."""
    if not cells:
        return Labels(original.classes, original.labels)
    names = {name.casefold(): name for name in from_names(list(cells.values())).classes}
    names |= {name.casefold(): name for name in original.classes}
    classes = from_names(list(names.values())).classes if len(names) > len(original.classes) else ()
    classes = classes or original.classes
    column = {name.casefold(): index for index, name in enumerate(classes)}
    matrix = np.zeros((len(original), len(classes)), dtype=bool)
    matrix[:, [column[name.casefold()] for name in original.classes]] = original.labels
    for row, cell in cells.items():
        matrix[row] = False
        matrix[row, [column[name.casefold()] for name in from_names([cell]).classes]] = True
    used = np.flatnonzero(matrix.any(axis=0))
    return Labels(tuple(classes[index] for index in used), matrix[:, used])


def _captions(original: Dataset, new: dict[int, str]) -> tuple[tuple[str, ...] | None, Array]:
    if not new:
        return original.texts, original.keys
    texts, keys = list(original.texts or ()), original.keys.copy()
    for row, text in new.items():
        texts[row], keys[row, 1] = text, xxhash.xxh3_64_intdigest(text.encode())
    return tuple(texts), keys


def _split(original: Dataset, result: Dataset) -> Array:
    """Items that are left out, or have lost their label or caption, leave their split. Those that
    have gained what they lacked are trained on, so that the queries stay as they were."""
    was_whole, is_whole = (_is_whole(each, original.has_labels) for each in (original, result))
    is_whole &= result.is_kept
    split = np.where(is_whole, original.split, "").astype("U5")
    if not np.isin(original.split, ("train", "val")).any():
        return split
    return joined_to_training(split, original.groups, is_whole & ~was_whole)


def _is_whole(dataset: Dataset, needs_label: bool) -> Array:
    return dataset.has_caption & (dataset.labels.any(axis=1) | (not needs_label))


def _fingerprint(original: Dataset, edits: Edits) -> str:
    changes = sorted((*target, edit.value) for target, edit in edits.items())
    return f"{original.fingerprint}+{xxhash.xxh3_64_hexdigest(ascii(changes).encode())}"


def _with_notices(result: Dataset) -> Dataset:
    original = result.as_read
    outdated = notices.on_items(original)
    on_reading = [_on_edits(result), *(n for n in original.reading_notices if n not in outdated)]
    on_split = []
    if not obstacle(result):
        # Items that were left out have been spoken of, and lack nothing.
        counted = replace(result, split=np.where(result.is_kept, result.split, "train"))
        on_reading += notices.on_items(counted)
        fitted = np.flatnonzero(np.isin(result.split, ("train", "val")))
        on_split = notices.on_split(result, fitted, np.flatnonzero(result.split == "test"), "test")
    return replace(result, reading_notices=tuple(on_reading), notices=(*on_reading, *on_split))


def _on_edits(result: Dataset) -> str:
    split = result.as_read.split
    in_test = [edit for (row, _), edit in result.edits.items() if split[row] == "test"]
    sentence = f"Edited data: {tally(result.edits)}"
    if not in_test:
        return f"{sentence}."
    suggested = sum(edit.suggested for edit in in_test)
    source = f", {suggested:,} of them on the model's suggestion" if suggested else ""
    return f"{sentence}; {len(in_test):,} in the test split{source}."
