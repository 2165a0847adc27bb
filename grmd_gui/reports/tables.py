"""A comparison as rows of cells, or as one document for JSON."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from grmd_gui.common.arrays import DIRECTIONS
from grmd_gui.evaluation.measures import MEDIAN_RANK, RSUM, Measure, maps, recalls
from grmd_gui.evaluation.significance import LEVEL
from grmd_gui.studies.results import WAYS, Comparison, Entry, Way

_WAYS = {"i2t": "I2T", "t2i": "T2I", "average": "Average"}


@dataclass(frozen=True)
class Cell:
    text: str
    best: bool = False


@dataclass(frozen=True)
class Column:
    heading: str
    way: Way
    measure: Measure

    def number(self, value: float) -> str:
        """As the field's papers print it."""
        if self.measure.kind == "Recall":
            return f"{100 * value:.1f}"
        if self.measure == MEDIAN_RANK:
            return f"{value:.1f}".removesuffix(".0")
        return f"{value:.1f}" if self.measure == RSUM else f"{value:.3f}"


@dataclass(frozen=True)
class Table:
    headings: list[str]
    rows: list[list[Cell]]
    texts: int  # how many of the first columns hold text rather than numbers


def columns(comparison: Comparison) -> list[Column]:
    cutoffs = comparison.protocol.cutoffs
    if comparison.relevance == "class":
        return [
            Column(_WAYS[way] + (f" @{measure.cutoff}" if len(cutoffs) > 1 else ""), way, measure)
            for measure in maps(cutoffs)
            for way in WAYS
        ]
    found = []
    for side in DIRECTIONS:
        found += [Column(f"{_WAYS[side]} R@{m.cutoff}", side, m) for m in recalls(cutoffs)]
        found.append(Column(f"{_WAYS[side]} median", side, MEDIAN_RANK))
    return [*found, Column("rSum", "average", RSUM)]


def table(comparison: Comparison) -> Table:
    headings = ["Method", "Fidelity", "Ranking"]
    rows = [
        [Cell(e.label), Cell(e.settings.method.fidelity), Cell(e.done[0].rule if e.done else "")]
        for e in comparison.entries
    ]
    texts = len(headings)
    for column in columns(comparison):
        headings.append(column.heading)
        for row, cell in zip(rows, _cells(comparison, column), strict=True):
            row.append(cell)
    for row, entry in zip(rows, comparison.entries, strict=True):
        row.append(Cell("" if _seconds(entry) is None else f"{_seconds(entry):.2f}"))
    return Table([*headings, "Train (s)"], rows, texts)


def _cells(comparison: Comparison, column: Column) -> list[Cell]:
    way, measure, splits = column.way, column.measure, comparison.protocol.splits or 1
    best, p_values = comparison.best(way, measure), comparison.p_values(way, measure)
    cells = []
    for entry in comparison.entries:
        if not entry.done:
            cells.append(Cell("no result" if entry.error else ""))
            continue
        mean = entry.mean(way, measure)
        text = column.number(mean)
        if len(entry.done) > 1:
            text += f" ± {column.number(entry.sd(way, measure))}"
        if p_values.get(entry.name, 1) < LEVEL:
            text += "*"
        if len(entry.done) < splits:
            text += f" ({len(entry.done)}/{splits})"
        cells.append(
            Cell(
                text,
                best is not None and len(entry.done) == splits and mean == best.mean(way, measure),
            )
        )
    return cells


def _seconds(entry: Entry) -> float | None:
    seconds = [result.seconds for result in entry.done if result.seconds is not None]
    return float(np.mean(seconds)) if seconds else None


def document(comparison: Comparison) -> dict[str, Any]:
    p_values = {way: comparison.p_values(way) for way in WAYS}
    methods = {}
    for entry in comparison.scored:
        methods[entry.name] = found = _about(entry)
        for way in WAYS:
            measures = {measure.name: _spread(entry, way, measure) for measure in entry.measured}
            found[way] = _spread(entry, way, comparison.headline)
            found[way] |= {"p_against_best": p_values[way].get(entry.name), "measures": measures}
        if MEDIAN_RANK in entry.measured:
            found["rsum"] = _spread(entry, "average", RSUM)
    return {
        "dataset": comparison.dataset.name,
        "relevance": comparison.relevance,
        "measure": comparison.headline.name,
        "split": comparison.protocol.split,
        "gallery": comparison.gallery_name,
        "methods": methods,
        "failed": {entry.name: entry.error for entry in comparison.entries if entry.error},
        "unavailable": comparison.unavailable,
        "skipped": len(comparison.dataset.skipped),
        "notices": comparison.notices,
    }


def _about(entry: Entry) -> dict[str, Any]:
    return {
        "label": entry.label,
        "fidelity": entry.settings.method.fidelity,
        "transductive": entry.settings.method.transductive,
        "ranking": entry.done[0].rule,
        "splits": len(entry.done),
        "seconds": _seconds(entry),
        "parameters": [result.settings.values() for result in entry.done],
    }


def _spread(entry: Entry, way: Way, measure: Measure) -> dict[str, Any]:
    return {"mean": entry.mean(way, measure), "sd": entry.sd(way, measure)}
