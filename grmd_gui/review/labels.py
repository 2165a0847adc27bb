"""Labels that the other items speak against, and labels for items that have none."""

import numpy as np

from grmd_gui.common.arrays import Array, Matrix, unit_rows
from grmd_gui.data.dataset import Dataset
from grmd_gui.data.grouping import numbered
from grmd_gui.methods.core.classes import is_exclusive
from grmd_gui.review.chances import View, class_chances
from grmd_gui.review.findings import LabelDoubt

Doubts = tuple[LabelDoubt, ...]


def doubted_labels(
    dataset: Dataset, images: Matrix, texts: Matrix | None, top: int
) -> tuple[Doubts, Doubts]:
    """The `top` least likely labels; and a suggestion for every unlabelled item, surest first.

    A picture's captions that share a label are judged together, as one *case*.
    """
    cases = _cases(dataset)
    first = np.array([rows[0] for rows in cases])
    views = [View(images[first], np.ones(len(cases), dtype=bool))]
    if texts is not None:
        views.append(_caption_view(dataset, texts, cases))
    labels = dataset.labels[first]
    chances = class_chances(views, labels, dataset.groups[first])

    is_labelled = labels.any(axis=1)
    exclusive = is_exclusive(labels[is_labelled])
    given = _chance_of(labels, chances, exclusive) * is_labelled

    def doubt(case: int) -> LabelDoubt:
        suggested = _suggestion(labels[case], chances[case], exclusive)
        names = "|".join(dataset.classes[column] for column in np.flatnonzero(suggested))
        chance = float(_chance_of(suggested, chances[case], exclusive))
        return LabelDoubt(cases[case], names, float(given[case]), chance)

    suspects = np.flatnonzero(is_labelled)
    suspects = suspects[np.argsort(given[suspects], kind="stable")[:top]]
    missing = map(doubt, np.flatnonzero(~is_labelled).tolist())
    surest_first = sorted(missing, key=lambda found: -found.suggested_chance)
    return tuple(map(doubt, suspects.tolist())), tuple(surest_first)


def _cases(dataset: Dataset) -> list[tuple[int, ...]]:
    """Each one's rows, in an order set by content."""
    rows = np.flatnonzero(dataset.is_kept)
    rows = rows[np.lexsort(dataset.keys[rows].T)]
    packed = map(bytes, np.packbits(dataset.labels[rows], axis=1))
    case_of = numbered(zip(dataset.picture_of[rows].tolist(), packed, strict=True))
    cases: list[list[int]] = [[] for _ in range(case_of.max() + 1)]
    for row, case in zip(rows.tolist(), case_of.tolist(), strict=True):
        cases[case].append(row)
    return [tuple(sorted(members)) for members in cases]


def _caption_view(dataset: Dataset, texts: Matrix, cases: list[tuple[int, ...]]) -> View:
    """The sum of each case's captions."""
    from scipy.sparse import csr_array

    rows = np.concatenate(cases)
    starts = np.cumsum([0, *map(len, cases)])
    weights = dataset.has_caption[rows].astype(np.float32)
    members = csr_array((weights, rows, starts), shape=(len(cases), len(dataset)))
    return View(members @ unit_rows(texts), members.sum(axis=1) > 0)


def _chance_of(labels: Array, chances: Array, exclusive: bool) -> Array:
    """With several labels to an item, that of the least likely presence or absence."""
    if exclusive:
        return (chances * labels).sum(axis=-1)
    return np.where(labels, chances, 1 - chances).min(axis=-1)


def _suggestion(labels: Array, chances: Array, exclusive: bool) -> Array:
    """(c,) bool: the likeliest labels other than these."""
    suggested = np.zeros_like(labels) if exclusive else chances > 0.5
    if suggested.any() and np.array_equal(suggested, labels):
        suggested[abs(chances - 0.5).argmin()] ^= True
    if not suggested.any():
        may_repeat = labels.sum() > 1
        suggested[np.where(labels & ~may_repeat, -1, chances).argmax()] = True
    return suggested
