"""The entries of the Review tab's lists, and the edits that each key makes of one."""

from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np

from grmd_gui.data.dataset import Dataset
from grmd_gui.data.editing import can_edit
from grmd_gui.data.edits import Changes, Edit, Edits, Field, Target
from grmd_gui.data.labels import from_names
from grmd_gui.data.text import tidy
from grmd_gui.review.findings import CaptionDoubt, Duplicates, LabelDoubt, Review

Kind: TypeAlias = Literal["labels", "captions", "duplicates", "unlabelled", "edited"]
KINDS: tuple[Kind, ...] = ("labels", "captions", "duplicates", "unlabelled", "edited")
_VERDICTS: dict[Kind, Field] = {
    "labels": "label is right",
    "unlabelled": "label is right",
    "captions": "caption is right",
    "duplicates": "not a duplicate",
}
_FIELDS: dict[Kind, tuple[Field, ...]] = {
    "labels": ("label", "label is right", "left out"),
    "unlabelled": ("label", "label is right", "left out"),
    "captions": ("caption", "caption is right", "left out"),
    "duplicates": ("not a duplicate", "left out"),
    "edited": ("label", "caption", "left out", *dict.fromkeys(_VERDICTS.values())),
}


@dataclass(frozen=True)
class Suspect:
    kind: Kind
    rows: tuple[int, ...]
    doubt: LabelDoubt | CaptionDoubt | Duplicates | None = None

    def edits_in(self, edits: Edits) -> dict[Target, Edit]:
        """Those that settle it."""
        targets = ((row, field) for field in _FIELDS[self.kind] for row in self.rows)
        return {target: edits[target] for target in targets if target in edits}

    def taking_back(self, edits: Edits) -> Changes:
        return dict.fromkeys(self.edits_in(edits))

    def keeping(self, edits: Edits) -> Changes:
        """It is right as the files have it."""
        if self.kind == "edited":
            return self.taking_back(edits)
        verdicts = {(row, _VERDICTS[self.kind]): Edit() for row in self.rows}
        return {**self.taking_back(edits), **verdicts}

    def accepting(self, dataset: Dataset, edits: Edits) -> Changes:
        """Nothing if there is no suggestion. `dataset` is as read."""
        doubt = self.doubt
        if isinstance(doubt, LabelDoubt):
            made = relabelling(dataset, self.rows, doubt.suggested, suggested=True)
        elif isinstance(doubt, CaptionDoubt) and doubt.suggested and can_edit(dataset, "caption"):
            made = recaptioning(dataset, doubt.row, doubt.suggested, suggested=True)
        elif isinstance(doubt, Duplicates):
            spare = (row for rows in doubt.pictures[1:] for row in rows)
            made = {(row, "left out"): Edit(suggested=True) for row in spare}
        else:
            return {}
        return {**self.taking_back(edits), **made}

    def concerns_test(self, dataset: Dataset) -> bool:
        """Whether accepting its suggestion would edit a test item."""
        return any(dataset.split[row] == "test" for row, _ in self.accepting(dataset, {}))


def relabelling(
    dataset: Dataset, rows: tuple[int, ...], names: str, suggested: bool = False
) -> Changes:
    """`names` are joined by "|". Giving an item the label of its file takes the edit back."""
    usual = {name.casefold(): name for name in dataset.classes}
    wanted = [usual.get(name.casefold(), name) for name in from_names([names]).classes]
    edit = Edit("|".join(wanted), suggested)
    return {(row, "label"): None if edit.value == dataset.label_of(row) else edit for row in rows}


def recaptioning(dataset: Dataset, row: int, text: str, suggested: bool = False) -> Changes:
    assert dataset.texts is not None
    edit = Edit(tidy(text), suggested)
    return {(row, "caption"): None if edit.value == dataset.texts[row] else edit}


def leaving_out(rows: tuple[int, ...], edits: Edits) -> Changes:
    """Or bringing back, if they are out already."""
    are_out = all((row, "left out") in edits for row in rows)
    return {(row, "left out"): None if are_out else Edit() for row in rows}


def label_now(dataset: Dataset, edits: Edits, row: int) -> str:
    edit = edits.get((row, "label"))
    return edit.value if edit else dataset.label_of(row)


def caption_now(dataset: Dataset, edits: Edits, row: int) -> str:
    if edit := edits.get((row, "caption")):
        return edit.value
    return dataset.texts[row] if dataset.texts else ""


def sharing_label(dataset: Dataset, edits: Edits, row: int) -> tuple[int, ...]:
    """The rows of this one's picture that have its label."""
    rows = np.flatnonzero(dataset.picture_of == dataset.picture_of[row]).tolist()
    label = label_now(dataset, edits, row)
    return tuple(other for other in rows if label_now(dataset, edits, other) == label)


def listed(review: Review, edits: Edits) -> dict[Kind, list[Suspect]]:
    """Less those that the user has settled before."""
    found: dict[Kind, list[Suspect]] = {
        "labels": [Suspect("labels", doubt.rows, doubt) for doubt in review.labels],
        "captions": [Suspect("captions", (doubt.row,), doubt) for doubt in review.captions],
        "duplicates": [Suspect("duplicates", group.rows, group) for group in review.duplicates],
        "unlabelled": [Suspect("unlabelled", doubt.rows, doubt) for doubt in review.unlabelled],
    }

    def is_open(suspect: Suspect) -> bool:
        settled = {row for row, _ in suspect.edits_in(edits)}
        return len(settled) < len(suspect.rows)

    return {kind: list(filter(is_open, suspects)) for kind, suspects in found.items()}


def with_displaced(suspects: list[Suspect], dataset: Dataset, edits: Edits) -> list[Suspect]:
    """A picture whose caption has gone to another is offered the one that this displaced, unless
    it has a suggestion already. So the second half of a swap is not lost."""
    taker_of = {
        doubt.suggested_row: doubt.row
        for doubt in (suspect.doubt for suspect in suspects)
        if isinstance(doubt, CaptionDoubt)
        and doubt.suggested
        and caption_now(dataset, edits, doubt.row) == doubt.suggested
    }

    def offered(suspect: Suspect) -> Suspect:
        doubt = suspect.doubt
        if not isinstance(doubt, CaptionDoubt) or doubt.suggested or doubt.row not in taker_of:
            return suspect
        free = doubt.row
        while free in taker_of:  # each takes at most one caption, and this one none: no cycle
            free = taker_of[free]
        caption = caption_now(dataset, {}, free)
        return replace(suspect, doubt=replace(doubt, suggested_row=free, suggested=caption))

    return list(map(offered, suspects))


def edited_items(dataset: Dataset, edits: Edits) -> list[Suspect]:
    """Newest first. A picture's captions are one entry where they have the same edits."""
    by_row: dict[int, set[tuple[Field, Edit]]] = {}
    for (row, field), edit in reversed(list(edits.items())):
        by_row.setdefault(row, set()).add((field, edit))
    alike: dict[object, list[int]] = {}
    for row, made in by_row.items():
        alike.setdefault((dataset.picture_of[row], frozenset(made)), []).append(row)
    return [Suspect("edited", tuple(sorted(rows))) for rows in alike.values()]
