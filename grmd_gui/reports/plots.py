"""Descriptions of plots. The window draws them with pyqtgraph, and exports with matplotlib."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from grmd_gui.common.arrays import Array
from grmd_gui.reports.commands import Command

# Okabe and Ito's colours, then two of Paul Tol's: distinct under every common colour blindness.
COLOURS = (
    "#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#7F7F7F",
    "#882255", "#999933",
)  # fmt: skip


def colour(position: int) -> str:
    return COLOURS[position % len(COLOURS)]


def shortened(text: str, length: int) -> str:
    """Cut in the middle: long class names often differ only at their ends."""
    tail = length // 3
    return text if len(text) <= length else f"{text[: length - tail - 1]}…{text[-tail:]}"


@dataclass(frozen=True, eq=False)
class Series:
    name: str
    values: Array


@dataclass(frozen=True, eq=False)
class Lines:
    title: str
    x_label: str
    y_label: str
    x: Array
    series: tuple[Series, ...]
    from_zero: bool = True

    def numbers(self) -> Iterator[dict[str, Any]]:
        for series in self.series:
            for x, y in zip(self.x.tolist(), series.values.tolist(), strict=True):
                yield {"series": series.name, self.x_label: round(x, 6), self.y_label: y}


@dataclass(frozen=True, eq=False)
class Bars:
    title: str
    y_label: str
    categories: tuple[str, ...]
    series: tuple[Series, ...]
    x_label: str = "class"
    shows_x_label: bool = False  # names of classes and directions speak for themselves

    def part(self, start: int, stop: int) -> "Bars":
        series = tuple(Series(found.name, found.values[start:stop]) for found in self.series)
        return replace(self, categories=self.categories[start:stop], series=series)

    def numbers(self) -> Iterator[dict[str, Any]]:
        for series in self.series:
            for category, value in zip(self.categories, series.values.tolist(), strict=True):
                yield {"series": series.name, self.x_label: category, self.y_label: value}


@dataclass(frozen=True, eq=False)
class Heatmap:
    title: str
    x_label: str
    y_label: str
    value_label: str
    columns: tuple[str, ...]
    rows: tuple[str, ...]
    values: Array

    @property
    def shades(self) -> Array:
        """The values from 0 to 1, for colouring; NaN as 0."""
        low, high = np.nanmin(self.values), np.nanmax(self.values)
        return np.nan_to_num((self.values - low) / (high - low or 1))

    def numbers(self) -> Iterator[dict[str, Any]]:
        for (row, column), value in np.ndenumerate(self.values):
            place = {self.y_label: self.rows[row], self.x_label: self.columns[column]}
            yield place | {self.value_label: float(value)}


@dataclass(frozen=True, eq=False)
class Scatter:
    title: str
    points: Array  # (m, 2)
    ids: tuple[str, ...]
    classes: tuple[str, ...]
    class_of: Array  # (m,) positions in `classes`
    is_image: Array  # (m,) bool

    def numbers(self) -> Iterator[dict[str, Any]]:
        for point, (x, y) in enumerate(self.points.tolist()):
            modality = "image" if self.is_image[point] else "text"
            label = self.classes[self.class_of[point]]
            yield {"id": self.ids[point], "modality": modality, "class": label, "x": x, "y": y}


@dataclass(frozen=True)
class Card:
    """A query or a result. It shows its picture, or else its text."""

    id: str
    label: str
    text: str = ""
    picture: Path | Any = None  # or a PIL image
    rank: int | None = None
    score: float | None = None
    relevant: bool | None = None  # None if unknown
    partner: bool = False
    probability: float | None = None
    note: str = ""

    @property
    def heading(self) -> str:
        mark = {True: " ✓", False: " ✗", None: ""}[self.relevant]
        return f"{self.rank}{mark}{' ★' if self.partner else ''}"


@dataclass(frozen=True, eq=False)
class Results:
    title: str
    query: Card
    cards: tuple[Card, ...]

    def numbers(self) -> Iterator[dict[str, Any]]:
        for card in self.cards:
            found = {"rank": card.rank, "id": card.id, "class": card.label, "score": card.score}
            yield {"query": self.query.id, **found, "relevant": card.relevant}


Panel: TypeAlias = Lines | Bars | Heatmap | Scatter | Results


@dataclass(frozen=True, eq=False)
class Figure:
    name: str  # a file's stem
    panels: tuple[Panel, ...]
    caption: str  # names the data, split and gallery
    columns: int = 1
    commands: tuple[Command, ...] = ()  # make it again
