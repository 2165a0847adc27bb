"""What the user has changed about items, apart from the files that hold them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias

# The last three change nothing: they say that the user has looked, and found no fault.
Field: TypeAlias = Literal[
    "label", "caption", "left out", "label is right", "caption is right", "not a duplicate"
]
CHANGING: tuple[Field, ...] = ("label", "caption", "left out")
Target: TypeAlias = tuple[int, Field]  # a row of the dataset, and what of it


@dataclass(frozen=True)
class Edit:
    value: str = ""  # the caption, or class names joined by "|"
    suggested: bool = False  # it was the review's suggestion, and the user accepted it


Edits: TypeAlias = Mapping[Target, Edit]
Changes: TypeAlias = Mapping[Target, Edit | None]  # None takes an edit back


def changing(edits: Edits) -> dict[Target, Edit]:
    """Those that make a difference to the data."""
    return {target: edit for target, edit in edits.items() if target[1] in CHANGING}


def with_changes(edits: Edits, changes: Changes) -> dict[Target, Edit]:
    return {target: edit for target, edit in {**edits, **changes}.items() if edit}


def tally(edits: Edits) -> str:
    """As in "2 labels changed, 1 item left out"."""
    parts = []
    wordings = (("label", "changed"), ("caption", "changed"), ("item", "left out"))
    for wanted, (noun, verb) in zip(CHANGING, wordings, strict=True):
        if count := sum(field == wanted for _, field in edits):
            parts.append(f"{count:,} {noun}{'s' if count > 1 else ''} {verb}")
    return ", ".join(parts)
