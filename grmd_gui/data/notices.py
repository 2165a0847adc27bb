"""What a reader of results should know about the data behind them."""

from collections.abc import Mapping, Sequence
from itertools import compress

import numpy as np

from grmd_gui.common.arrays import Array
from grmd_gui.data.dataset import Dataset


def on_items(dataset: Dataset) -> list[str]:
    """These hold however the dataset is split."""
    unused = len(dataset) - dataset.pair_count
    lacking = "caption, label or split" if dataset.has_labels else "caption or split"
    single = list(compress(dataset.classes, dataset.labels.sum(axis=0) == 1))
    return _sentences(
        {
            "Pairs skipped because they cannot be read": len(dataset.skipped),
            f"Items with no {lacking}, searched but neither trained on nor scored": unused,
            "Classes of only one item": _some(single) if dataset.has_labels else "",
        }
    )


def on_split(dataset: Dataset, fitted: Array, queries: Array, split: str) -> list[str]:
    """These hold for one choice of rows to fit and to score. `split` names the latter."""
    if not len(fitted):
        return []
    trained = dataset.labels[fitted].any(axis=0)
    asked = dataset.labels[queries].any(axis=0)
    absent = [dataset.classes[column] for column in np.flatnonzero(asked & ~trained)]
    overlap = int(np.isin(dataset.keys[queries, 0], dataset.keys[fitted, 0]).sum())
    name = split.capitalize()
    return _sentences(
        {
            f"{name} classes absent from training": _some(absent) if dataset.has_labels else "",
            f"{name} items whose picture is also in training (the splits overlap)": overlap,
        }
    )


def on_spare_labels(names: Sequence[str], role: str = "label") -> tuple[str, ...]:
    """For data that was read without labels, of which these columns or variables look like some."""
    if not names:
        return ()
    return (f"Not used: {_some(names)}. To take classes from it, use --map {role}={names[0]}.",)


def _sentences(findings: Mapping[str, int | str]) -> list[str]:
    return [f"{finding}: {value}." for finding, value in findings.items() if value]


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:8]) + (f" and {len(names) - 8} more" if len(names) > 8 else "")
