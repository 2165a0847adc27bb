"""A comparison as a table: Markdown, CSV, LaTeX or JSON."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from grmd_gui.common.errors import InputError
from grmd_gui.common.guard import Guard
from grmd_gui.reports import latex
from grmd_gui.reports.commands import command
from grmd_gui.reports.figures import measure_name
from grmd_gui.reports.writing import Written, csv_text, write_text
from grmd_gui.studies.comparison import COLUMNS, Comparison, Entry

LEVEL = 0.05
HEADINGS = ("Method", "Fidelity", "Ranking", "I2T", "T2I", "Average", "Train (s)")


@dataclass(frozen=True)
class Cell:
    text: str
    best: bool = False


def source_of(comparison: Comparison) -> str:
    protocol = comparison.protocol
    splits = f"mean of {protocol.splits} random splits" if protocol.splits else "its own split"
    tuned = f"; each method tuned on validation data with {protocol.budget} trials"
    marked = any(entry.settings.method.transductive for entry in comparison.entries)
    sentences = [
        f"{comparison.dataset.name}, {splits}: {protocol.split} queries, "
        f"{comparison.gallery_name} gallery{tuned if protocol.budget else ''}.",
    ]
    if marked:
        sentences.append(
            "† Transductive: sees the queries' features, never their labels or pairing."
        )
    return " ".join([*sentences, *comparison.notices])


def failures(comparison: Comparison) -> list[str]:
    return [f"{entry.label} failed: {entry.error}" for entry in comparison.entries if entry.error]


def caption_of(comparison: Comparison) -> str:
    spread = " ± sd" if (comparison.protocol.splits or 1) > 1 else ""
    return " ".join(
        [
            f"{measure_name(comparison.protocol.top)}{spread} on {source_of(comparison)}",
            "Best in bold; * marks a method below the best by a paired t-test over queries "
            f"(p < {LEVEL}, Holm's correction).",
            *failures(comparison),
        ]
    )


def cells(comparison: Comparison) -> list[list[Cell]]:
    """One row under HEADINGS for each entry."""
    p_values = {column: comparison.p_values(column) for column in COLUMNS}
    best = {column: comparison.best(column) for column in COLUMNS}
    splits = comparison.protocol.splits or 1
    rows = []
    for entry in comparison.entries:
        row = [Cell(entry.label), Cell(entry.settings.method.fidelity)]
        if not entry.done:
            rows.append(
                [*row, *(Cell(text) for text in ["", *["failed" if entry.error else ""] * 3, ""])]
            )
            continue
        row.append(Cell(entry.done[0].rule))
        for column in COLUMNS:
            spread = f" ± {entry.sd(column):.3f}" if len(entry.done) > 1 else ""
            partial = f" ({len(entry.done)}/{splits})" if len(entry.done) < splits else ""
            mark = "*" if p_values[column].get(entry.name, 1) < LEVEL else ""
            row.append(
                Cell(f"{entry.mean(column):.3f}{spread}{mark}{partial}", entry is best[column])
            )
        rows.append([*row, Cell(f"{_seconds(entry):.2f}")])
    return rows


def _seconds(entry: Entry) -> float:
    return float(np.mean([run.seconds for run in entry.done]))


def document(comparison: Comparison) -> dict[str, Any]:
    """Everything, for JSON."""
    p_values = {column: comparison.p_values(column) for column in COLUMNS}
    methods = {
        entry.name: {
            "label": entry.label,
            "fidelity": entry.settings.method.fidelity,
            "transductive": entry.settings.method.transductive,
            "ranking": entry.done[0].rule,
            "splits": len(entry.done),
            "seconds": _seconds(entry),
            **{
                column: {
                    "mean": entry.mean(column),
                    "sd": entry.sd(column),
                    "p_against_best": p_values[column].get(entry.name),
                }
                for column in COLUMNS
            },
            "parameters": [run.settings.values() for run in entry.done],
        }
        for entry in comparison.scored
    }
    return {
        "dataset": comparison.dataset.name,
        "measure": measure_name(comparison.protocol.top),
        "split": comparison.protocol.split,
        "gallery": comparison.gallery_name,
        "methods": methods,
        "failed": {entry.name: entry.error for entry in comparison.entries if entry.error},
        "skipped": len(comparison.dataset.skipped),
        "notices": comparison.notices,
    }


def as_csv(comparison: Comparison, again: str) -> str:
    whole = document(comparison)
    records = []
    for entry in comparison.entries:
        found = whole["methods"].get(entry.name, {})
        plain = {key: value for key, value in found.items() if not isinstance(value, dict | list)}
        figures = {f"{c}_{key}": value for c in COLUMNS for key, value in found.get(c, {}).items()}
        context = {"measure": whole["measure"], "source": source_of(comparison), "command": again}
        records.append({"method": entry.name, **plain, **figures, "error": entry.error, **context})
    return csv_text(records)


def as_markdown(comparison: Comparison, again: str) -> str:
    def plain(text: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|$&~#])", r"\\\1", text)

    rows = [
        [f"**{plain(c.text)}**" if c.best else plain(c.text) for c in r] for r in cells(comparison)
    ]
    lines = [f"| {' | '.join(row)} |" for row in (HEADINGS, [*["---"] * 3, *["--:"] * 4], *rows)]
    return "\n".join([*lines, "", plain(caption_of(comparison)), "", f"    {again}", ""])


def as_latex(comparison: Comparison, again: str) -> str:
    rows = [[(cell.text, cell.best) for cell in row] for row in cells(comparison)]
    return latex.table(HEADINGS, rows, caption_of(comparison), again)


RENDERERS = {".md": as_markdown, ".csv": as_csv, ".tex": as_latex}


def renderer(path: Path) -> Callable[[Comparison, str], str]:
    if path.suffix.lower() not in RENDERERS:
        raise InputError(
            f"{path}: a table's name must end in .md, .csv or .tex, and a folder's in /."
        )
    return RENDERERS[path.suffix.lower()]


def export_table(comparison: Comparison, path: Path, guard: Guard) -> Written:
    methods = [entry.settings for entry in comparison.entries]
    again = command("compare", comparison.dataset, methods, comparison.protocol)
    text = renderer(path)(comparison, again.text(path.parent))
    write_text(path, text, guard)
    return Written([path], latex.notices(text) if renderer(path) is as_latex else [])
