"""A comparison's splits as CSV files, for training a method elsewhere."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from grmd_gui.common.errors import InputError
from grmd_gui.common.guard import Guard
from grmd_gui.data.dataset import Dataset
from grmd_gui.data.splits import obstacle, random_splits
from grmd_gui.reports.writing import Written, csv_text, write_text


def export_splits(
    dataset: Dataset, count: int | None, seed: int, folder: Path, guard: Guard
) -> Written:
    """`count` random splits, or else the dataset's own."""
    if reason := obstacle(dataset):
        raise InputError(reason)
    paths = [folder / f"split-{number}.csv" for number in range(count or 1)]
    guard.check(paths)
    for path, dealt in zip(paths, random_splits(dataset, count, seed), strict=True):
        write_text(path, csv_text(_records(dealt)), guard)
    unused = int((dataset.split == "").sum())
    notice = f"Items with an empty split, which are neither trained on nor scored: {unused:,}."
    return Written(paths, [notice] if unused else [])


def _records(dataset: Dataset) -> Iterator[dict[str, Any]]:
    """The column `db` is there only if that gallery holds rows of the other sets."""
    overlaps = (dataset.in_db & (dataset.split != "db")).any()
    for name, split, in_db in zip(dataset.ids, dataset.split, dataset.in_db, strict=True):
        yield {"id": name, "split": str(split)} | ({"db": int(in_db)} if overlaps else {})
