"""A table as a Markdown, CSV or LaTeX file."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from grmd_gui.common.errors import InputError
from grmd_gui.common.guard import Guard
from grmd_gui.reports import captions, documents, latex, tables
from grmd_gui.reports.commands import Command, Word, command, ours_option
from grmd_gui.reports.layouts import Group, Layout
from grmd_gui.reports.writing import Written, csv_text, write_text


def as_csv(layout: Layout, again: str) -> str:
    return csv_text(
        _place(layout, group) | record
        for group in layout.groups
        for record in _records(layout, group, again)
    )


def _place(layout: Layout, group: Group) -> dict[str, str]:
    place = {"dataset": group.dataset} if len(layout.groups) > 1 else {}
    return place | ({"setting": group.setting} if group.setting else {})


def _records(layout: Layout, group: Group, again: str) -> Iterator[dict[str, Any]]:
    context = {"source": captions.source_of(group.comparison), "command": again}
    yield from documents.records(group.comparison, context)
    for row in layout.published:
        figures = {
            documents.prefix(column.way, column.measure.name) + "mean": value / column.scale
            for (dataset, setting, column), value in row.figures.items()
            if (dataset, setting) == (group.dataset, group.setting)
        }
        if figures:
            yield {"method": row.name, "label": row.label, "fidelity": "published"} | figures


def as_markdown(layout: Layout, again: str) -> str:
    def plain(text: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|$&~#])", r"\\\1", " ".join(text.split()))

    def shown(cell: tables.Cell) -> str:
        text = f"**{plain(cell.text)}**" if cell.best else plain(cell.text)
        keys = [f"@{key.strip()}" for key in cell.citation.split(",") if key]
        return f"{text} [{'; '.join(keys)}]" if keys else text

    table = tables.table(layout)
    rule = ["---" if column < table.texts else "--:" for column in range(len(table.paths))]
    rows = [map(plain, table.headings), rule, *(map(shown, row) for row in table.rows)]
    lines = [f"| {' | '.join(row)} |" for row in rows]
    caption = plain(f"{table.caption} {table.source}")
    return "\n".join([*lines, "", caption, "", f"    {again}", ""])


def as_latex(layout: Layout, again: str) -> str:
    return latex.table(tables.table(layout), again, layout.floats)


RENDERERS = {".md": as_markdown, ".csv": as_csv, ".tex": as_latex}


def renderer(path: Path) -> Callable[[Layout, str], str]:
    if path.suffix.lower() not in RENDERERS:
        raise InputError(
            f"{path}: a table's name must end in .md, .csv or .tex, and a folder's in /."
        )
    return RENDERERS[path.suffix.lower()]


def export_table(layout: Layout, path: Path, guard: Guard, again: Command | None = None) -> Written:
    """`again` makes it again; by default, that is `grmd compare`."""
    text = renderer(path)(layout, (again or _compare_command(layout)).text(path.parent))
    write_text(path, text, guard)
    return Written([path], latex.notices(text) if renderer(path) is as_latex else [])


def _compare_command(layout: Layout) -> Command:
    first, *others = layout.comparisons
    entries = list({e.name: e for found in layout.comparisons for e in found.entries}.values())
    words: list[Word] = [*ours_option(entries)]
    for option, value in {"--columns": ",".join(layout.columns), "--label": layout.label}.items():
        if value:
            words += [option, value]
    methods, datasets = [entry.settings for entry in entries], [found.dataset for found in others]
    return command("compare", first.dataset, methods, first.protocol, *words, others=datasets)
