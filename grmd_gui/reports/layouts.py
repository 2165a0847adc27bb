"""What a table is to show: which comparisons, in which rows and columns."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from grmd_gui.common.errors import InputError
from grmd_gui.data.dataset import Dataset
from grmd_gui.reports.columns import Column, usual_columns
from grmd_gui.studies.results import Comparison

_KEY = re.compile(r"[A-Za-z0-9_:./+-]+")


@dataclass(frozen=True)
class Group:
    """The columns that one comparison fills."""

    comparison: Comparison
    dataset: str = ""  # its heading
    setting: str = ""  # such as "16 bits", where a parameter runs across the columns


@dataclass(frozen=True)
class Published:
    """A row of figures from a paper, on the scale on which they are printed."""

    name: str
    label: str
    figures: Mapping[tuple[str, str, Column], float]  # by a group's dataset and setting


@dataclass(frozen=True)
class Layout:
    groups: tuple[Group, ...]
    columns: tuple[str, ...] = ()  # as typed; by default those that suit the task
    published: tuple[Published, ...] = ()
    order: tuple[str, ...] = ()  # of the rows, by name; by default as they were compared
    citations: Mapping[str, str] = field(default_factory=dict)  # BibTeX keys, by row
    caption: str = ""  # in place of the sentence on what was measured
    label: str = ""  # for LaTeX's \ref
    spread: bool = True
    digits: int | None = None
    floats: bool = True  # false for a bare tabular, which the user gives a caption in LaTeX

    def __post_init__(self) -> None:
        for key in (*self.citations.values(), self.label):
            require_key(key)

    @classmethod
    def of(cls, comparison: Comparison) -> "Layout":
        return cls((Group(comparison),))

    @classmethod
    def over(cls, comparisons: Mapping[str, Comparison], **options: Any) -> "Layout":
        """A group of columns under each of these headings."""
        return cls(tuple(Group(found, name) for name, found in comparisons.items()), **options)

    @property
    def comparisons(self) -> list[Comparison]:
        return [group.comparison for group in self.groups]

    def names_for(self, group: Group) -> list[str]:
        """A lone comparison has room for the facts that bear on its figures."""
        if self.columns:
            return [name.strip().lower() for name in self.columns]
        usual = usual_columns(group.comparison)
        is_alone = len(self.groups) == 1 and not self.order
        return ["fidelity", "ranking", *usual, "seconds"] if is_alone else usual


def by_heading(datasets: Sequence[Dataset]) -> dict[str, Dataset]:
    """Each under its name; where two have one name, with its folder's."""
    names = [dataset.name for dataset in datasets]
    found = {}
    for name, dataset in zip(names, datasets, strict=True):
        heading = name if names.count(name) == 1 else "/".join(Path(dataset.source).parts[-2:])
        if heading in found:
            raise InputError(
                f"Two of the datasets are called {name}; give each once, by its own name."
            )
        found[heading] = dataset
    return found


def require_key(keys: str) -> None:
    """A label, or citation keys with commas between them. They reach LaTeX unescaped."""
    if keys and not all(_KEY.fullmatch(key.strip()) for key in keys.split(",")):
        raise InputError(
            f"{keys!r} cannot be a label or a citation key. Use letters, digits and _ : . / + -"
        )
