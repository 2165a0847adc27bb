"""A comparison's table as a Markdown, CSV or LaTeX file."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from grmd_gui.common.errors import InputError
from grmd_gui.common.guard import Guard
from grmd_gui.reports import captions, latex, tables
from grmd_gui.reports.commands import command
from grmd_gui.reports.writing import Written, csv_text, write_text
from grmd_gui.studies.results import WAYS, Comparison


def as_csv(comparison: Comparison, again: str) -> str:
    """`i2t_mean` and its like are of the headline measure, and the other measures follow."""
    document = tables.document(comparison)
    context = {
        "measure": document["measure"],
        "source": captions.source_of(comparison),
        "command": again,
    }
    records = []
    for entry in comparison.entries:
        found = document["methods"].get(entry.name, {})
        record, others = (
            {"method": entry.name, **_scalars(found)},
            _scalars(found.get("rsum", {}), "rsum_"),
        )
        for way in WAYS if found else ():
            record |= _scalars(found[way], f"{way}_")
            for name, spread in found[way]["measures"].items():
                others |= _scalars(spread, f"{way}_{name.lower().replace(' ', '_')}_")
        records.append(record | {"error": entry.error} | context | others)
    return csv_text(records)


def _scalars(found: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    return {
        prefix + key: value for key, value in found.items() if not isinstance(value, dict | list)
    }


def as_markdown(comparison: Comparison, again: str) -> str:
    def plain(text: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|$&~#])", r"\\\1", text)

    table = tables.table(comparison)
    rule = ["---" if column < table.texts else "--:" for column in range(len(table.headings))]
    rows = [
        [f"**{plain(c.text)}**" if c.best else plain(c.text) for c in row] for row in table.rows
    ]
    lines = [f"| {' | '.join(row)} |" for row in (table.headings, rule, *rows)]
    return "\n".join(
        [*lines, "", plain(captions.table_caption(comparison)), "", f"    {again}", ""]
    )


def as_latex(comparison: Comparison, again: str) -> str:
    table = tables.table(comparison)
    rows = [[(cell.text, cell.best) for cell in row] for row in table.rows]
    return latex.table(table.headings, rows, captions.table_caption(comparison), again)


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
