"""Edited data as a table that opens again as a dataset."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from grmd_gui.common.arrays import MODALITIES, Array, dense
from grmd_gui.common.errors import InputError
from grmd_gui.common.files import relative_name
from grmd_gui.common.guard import Guard
from grmd_gui.common.limits import require_memory
from grmd_gui.data.dataset import GIVEN, Dataset
from grmd_gui.data.unpacking import is_unpacked
from grmd_gui.reports.writing import Written, cell, csv_text, write_text


def corrected_files(dataset: Dataset, path: Path) -> list[Path]:
    """The table; and where there are features, which no table holds, an NPZ file beside it."""
    if path.suffix.lower() != ".csv":
        raise InputError(f"{path}: the corrected table's name must end in .csv.")
    has_features = GIVEN in map(dataset.encoder, MODALITIES)
    return [path, path.with_suffix(".npz")] if has_features else [path]


def export_corrected(dataset: Dataset, path: Path, guard: Guard) -> Written:
    """Every item that is not left out, with its present label, caption and split."""
    paths = corrected_files(dataset, path)
    guard.check(paths)
    rows = np.flatnonzero(dataset.is_kept)
    folder = path.expanduser().resolve().parent
    notices = []
    write_text(path, csv_text(_records(dataset, rows, folder)), guard)
    if paths[1:]:
        with guard.writing(paths[1]) as temporary:
            np.savez(temporary, **_arrays(dataset, rows, folder))
        notices.append(f"Open {paths[1].name}, which holds the features too.")
    elif dataset.pictures and len(set(dataset.picture_of[rows])) < dataset.picture_count:
        notices.append("Pictures that it leaves out stay in their folders, and can still be found.")
    if (dataset.in_db & (dataset.split != "db")).any():
        notices.append("An item has one split here, so the db gallery no longer holds the others.")
    if dataset.pictures and is_unpacked(dataset.pictures[0].parent):
        notices.append(
            f"Its pictures were unpacked into {dataset.pictures[0].parent}, which is emptied in "
            "time. Copy them to a folder beside the table to keep them."
        )
    return Written(paths, notices)


def _records(dataset: Dataset, rows: Array, folder: Path) -> Iterator[dict[str, str]]:
    has_groups = bool(dataset.pictures) and (dataset.groups != dataset.keys[:, 0]).any()
    for row in rows.tolist():
        record = {"id": _text(dataset.ids[row])}
        if dataset.pictures:
            record = {"image": _relative(dataset.pictures[row], folder)}
        if dataset.texts is not None:
            record["text"] = _text(dataset.texts[row])
        if dataset.classes:
            record["label"] = _label(dataset.label_of(row))
        if dataset.pair_count:
            record["split"] = str(dataset.split[row])
        if has_groups:
            record["split_group"] = f"g{dataset.groups[row]:x}"
        yield record


def _text(text: str) -> str:
    """A space stops a spreadsheet from running it as a formula, and the reader from taking it for
    a list. Unlike an apostrophe, it is dropped again on reading."""
    return f" {text}" if cell(text) != text or text.startswith("[") else text


def _label(names: str) -> str:
    """As a list, where a name might otherwise be split or taken for one."""
    if any(mark in names for mark in ",;[({"):
        return json.dumps(names.split("|"), ensure_ascii=False)
    return _text(names)


def _relative(picture: Path, folder: Path) -> str:
    name = relative_name(picture.parent.resolve() / picture.name, folder)
    return name if cell(name) == name else f"./{name}"


def _arrays(dataset: Dataset, rows: Array, folder: Path) -> dict[str, Any]:
    arrays: dict[str, Any] = {"ids": np.array(dataset.ids)[rows], "split": dataset.split[rows]}
    if dataset.classes:
        arrays["labels"] = np.array([dataset.label_of(row) for row in rows])
    for modality in MODALITIES:
        features = dataset.features(modality)
        if features is not None and dataset.encoder(modality) == GIVEN:
            size = len(rows) * features.shape[1] * features.dtype.itemsize
            require_memory(size, f"Writing the {modality} features")
            arrays[f"{modality}_features"] = dense(features[rows])
        elif modality == "text":
            arrays["captions"] = np.array(dataset.texts)[rows]
        elif dataset.pictures:
            arrays["images"] = np.array([_relative(dataset.pictures[row], folder) for row in rows])
    return arrays
