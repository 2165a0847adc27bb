"""Descriptions of plots. The window draws them with pyqtgraph, and exports with matplotlib."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from grmd_gui.common.arrays import Array
from grmd_gui.common.errors import InputError
from grmd_gui.reports.commands import Command

# Okabe and Ito's colours, then two of Paul Tol's: distinct under every common colour blindness.
COLOURS = (
    "#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#7F7F7F",
    "#882255", "#999933",
)  # fmt: skip
WIDTHS = {"column": 3.5, "page": 7.16}  # inches
WIDTH_RANGE, FONT_RANGE = (1.5, 20), (4, 24)
LEAST_EMS = 18  # a narrower figure has no room for its own labels
_MOST_BARS = 12  # side by side in one group


@dataclass(frozen=True)
class Size:
    """How large a figure is drawn. Its height follows from what it shows."""

    width: float | None = None  # inches; None leaves it to the kind of figure
    font_size: float = 8  # points, of titles and axis labels

    def __post_init__(self) -> None:
        low, high = FONT_RANGE
        if not isinstance(self.font_size, int | float) or not low <= self.font_size <= high:
            raise InputError(
                f"The font size must be {low} to {high} points, not {self.font_size!r}."
            )
        if self.width is None:
            return
        low_width, high_width = WIDTH_RANGE
        if not isinstance(self.width, int | float) or not low_width <= self.width <= high_width:
            raise InputError(
                f"The width must be column, page, or {low_width} to {high_width} inches, "
                f"not {self.width!r}."
            )
        if self.width * 72 < LEAST_EMS * self.font_size:
            raise InputError(
                f"Text of {self.font_size:g} points needs a figure at least "
                f"{LEAST_EMS * self.font_size / 72:g} inches wide, not {self.width:g}."
            )

    @classmethod
    def of(cls, width: str | float | None = None, font_size: float | None = None) -> "Size":
        """`width` is "column", "page", or inches, which may be given as text."""
        inches: Any = width
        if isinstance(width, str):
            with suppress(ValueError):  # what is left as text is refused with the other bad values
                inches = WIDTHS.get(width.strip().lower()) or float(width)
        return cls(inches, cls.font_size if font_size is None else font_size)

    def options(self) -> list[str]:
        """What `grmd figures` needs to draw at this size."""
        words = []
        if self.width:
            names = {inches: name for name, inches in WIDTHS.items()}
            words += ["--width", names.get(self.width, f"{self.width:g}")]
        if self.font_size != Size.font_size:
            words += ["--font-size", f"{self.font_size:g}"]
        return words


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
    method: str = ""  # whose colour it takes
    ours: bool = False
    spread: Array | None = None  # each value's standard deviation over the splits
    present: int | None = None  # of a parameter's values, the position of the one in use


@dataclass(frozen=True, eq=False)
class Lines:
    title: str
    x_label: str
    y_label: str
    x: Array
    series: tuple[Series, ...]
    from_zero: bool = True
    log: bool = False  # of the x axis
    ticks: tuple[tuple[float, str], ...] = ()  # places and their texts; by default round numbers
    # Of the first points, if they are no numbers on this axis ("auto", a choice, 0 among
    # logarithms). Their `x` is only a place to stand, and no line joins them.
    names: tuple[str, ...] = ()

    def x_at(self, position: int) -> str | float:
        if position < len(self.names):
            return self.names[position]
        return round(self.x[position].item(), 12)

    def numbers(self) -> Iterator[dict[str, Any]]:
        for series in self.series:
            for at, y in enumerate(series.values.tolist()):
                present = {} if series.present is None else {"present": at == series.present}
                yield {
                    "series": series.name,
                    self.x_label: self.x_at(at),
                    self.y_label: y,
                } | present


@dataclass(frozen=True, eq=False)
class Bars:
    title: str
    y_label: str
    categories: tuple[str, ...]
    series: tuple[Series, ...]
    x_label: str = "class"
    shows_x_label: bool = False  # names of classes and directions speak for themselves

    @property
    def is_crowded(self) -> bool:
        """Whether a file shows it as a table of colours, since so many bars would blur."""
        return len(self.series) > _MOST_BARS

    def part(self, start: int, stop: int) -> "Bars":
        series = tuple(
            replace(
                found,
                values=found.values[start:stop],
                spread=None if found.spread is None else found.spread[start:stop],
            )
            for found in self.series
        )
        return replace(self, categories=self.categories[start:stop], series=series)

    def as_table(self) -> "Heatmap":
        labels = self.x_label if self.shows_x_label else "", "", self.y_label
        rows = tuple(found.name for found in self.series)
        values = np.array([found.values for found in self.series])
        ours = tuple(found.name for found in self.series if found.ours)
        return Heatmap(self.title, *labels, self.categories, rows, values, ours=ours)

    def numbers(self) -> Iterator[dict[str, Any]]:
        for series in self.series:
            for at, value in enumerate(series.values.tolist()):
                found = {self.x_label: self.categories[at], self.y_label: value}
                spread = {} if series.spread is None else {"sd": float(series.spread[at])}
                yield {"series": series.name} | found | spread


@dataclass(frozen=True, eq=False)
class Heatmap:
    title: str
    x_label: str
    y_label: str
    value_label: str
    columns: tuple[str, ...]
    rows: tuple[str, ...]
    values: Array
    present: tuple[int, int] | None = None  # the row and column of the parameters in use
    ours: tuple[str, ...] = ()  # rows to stand out
    of_numbers: bool = False  # its rows and columns are parameters' values

    @property
    def is_large(self) -> bool:
        return self.values.size > 40_000

    def shades(self, low: float, high: float) -> Array:
        """The values from 0 to 1, for colouring; NaN as 0."""
        return np.nan_to_num((self.values - low) / (high - low or 1))

    def numbers(self) -> Iterator[dict[str, Any]]:
        """Of a large one, only the cells that hold more than nothing."""
        listed = self.values > 0 if self.is_large else np.ones(self.values.shape, dtype=bool)
        for row, column in np.argwhere(listed).tolist():
            place = {self.y_label: self.rows[row], self.x_label: self.columns[column]}
            yield place | {self.value_label: float(self.values[row, column])}


def value_range(panels: Sequence[Heatmap]) -> tuple[float, float]:
    """The ends of the one scale of colours that a figure's heatmaps share."""
    values = np.concatenate([panel.values.ravel() for panel in panels])
    values = values[np.isfinite(values)]
    return (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)


@dataclass(frozen=True, eq=False)
class Scatter:
    title: str
    points: Array  # (m, 2)
    ids: tuple[str, ...]
    classes: tuple[str, ...]
    class_of: Array  # (m,) positions in `classes`
    is_image: Array  # (m,) bool
    has_classes: bool = True  # or else `classes` names the two modalities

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
    # For the window:
    measure: str = "Score"  # what `score` is
    caption: str = ""  # beneath a picture
    thumbnail: Path | None = None  # beside a text
    is_long: bool = False  # whether the dataset's texts mostly take several lines
    is_by_pair: bool = False  # nearly every result is then wrong, so none is coloured as such
    merit: float | None = None  # how well it fares as a query, from 0 to 1

    @property
    def heading(self) -> str:
        mark = {True: " ✓", False: " ✗", None: ""}[self.relevant]
        return f"{self.rank}{mark}{' ★' if self.partner else ''}"


@dataclass(frozen=True, eq=False)
class Results:
    title: str
    query: Card
    cards: tuple[Card, ...]
    ours: bool = False

    def numbers(self) -> Iterator[dict[str, Any]]:
        for card in self.cards:
            found = {"rank": card.rank, "id": card.id, "class": card.label, "score": card.score}
            yield {"query": self.query.id, **found, "relevant": card.relevant}


Panel: TypeAlias = Lines | Bars | Heatmap | Scatter | Results


@dataclass(frozen=True, eq=False)
class Figure:
    name: str  # a file's stem
    panels: tuple[Panel, ...]
    caption: str  # the provenance: names the data, split and gallery
    columns: int = 1  # of panels, where there is room
    commands: tuple[Command, ...] = ()  # make it again
    about: str = ""  # what is drawn, in words fit for a paper's caption
    titled: bool = True  # whether a file shows the panels' titles
