"""Writes figures and CSV files. Every file is whole or else left as it was."""

import csv
import io
import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from PIL import Image

from grmd_gui.common.errors import InputError
from grmd_gui.common.guard import Guard
from grmd_gui.reports.commands import Command
from grmd_gui.reports.plots import Figure, Size

FORMATS = ("pdf", "svg", "png")


@dataclass(frozen=True)
class Written:
    paths: list[Path]
    notices: list[str]  # on what could not be shown as it is


def cell(value: Any) -> Any:
    """Text that a spreadsheet would run as a formula gains an apostrophe; NaN is left blank."""
    if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r")):
        return f"'{value}"
    return "" if isinstance(value, float) and math.isnan(value) else value


def csv_text(records: Iterable[dict[str, Any]]) -> str:
    records, text = list(records), io.StringIO()
    names = list(dict.fromkeys(chain.from_iterable(records)))
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(names)
    writer.writerows([cell(record.get(name, "")) for name in names] for record in records)
    return text.getvalue()


def write_text(path: Path, text: str, guard: Guard) -> None:
    # Excel takes a CSV file for UTF-8 only if it starts with a byte-order mark.
    marked = path.suffix.lower() == ".csv" and not text.isascii()
    with guard.writing(path) as temporary:
        temporary.write_text(text, "utf-8-sig" if marked else "utf-8", "replace")


def figure_files(path: Path) -> list[Path]:
    """The figure, its numbers, and its caption with the command that makes it again."""
    if path.suffix.lower()[1:] not in FORMATS:
        raise InputError(f"{path}: a figure's name must end in .pdf, .svg or .png.")
    return [path, path.with_suffix(".csv"), path.with_suffix(".txt")]


def export_figure(figure: Figure, path: Path, guard: Guard, size: Size = Size()) -> Written:  # noqa: B008
    from grmd_gui.reports.drawing import draw

    _, numbers, note = paths = figure_files(path)
    words = [word for command in figure.commands for word in command.words]
    pasted = next((word for word in words if isinstance(word, Image.Image)), None)
    pasted_file = path.with_name(f"{path.stem}-picture.png")
    if pasted is not None:
        paths.append(pasted_file)
    guard.check(paths)

    with guard.writing(path) as temporary:
        notices = draw(figure, temporary, size)
    if pasted is not None:
        with guard.writing(pasted_file) as temporary:
            pasted.save(temporary, "PNG")
    records = (
        {"panel": panel.title, **record, "source": figure.caption}
        for panel in figure.panels
        for record in panel.numbers()
    )
    write_text(numbers, csv_text(records), guard)
    lines = ["", figure.about] if figure.about else []
    for command in (_for_file(found, path, pasted_file, size) for found in figure.commands):
        lines += ["", f"To make it again: {command.where(path.parent)}".strip()]
        lines.append(command.text(path.parent))
    write_text(note, "\n".join([figure.caption, *lines, ""]), guard)
    return Written(paths, notices)


def _for_file(command: Command, figure: Path, pasted: Path, size: Size) -> Command:
    words = [pasted if isinstance(word, Image.Image) else word for word in command.words]
    kind = figure.suffix.lower()[1:]
    if words[1] == "figures":
        words += size.options()
        words += [] if kind == FORMATS[0] else ["--format", kind]
    return Command(tuple(words))
