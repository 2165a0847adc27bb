"""Writes figures and CSV files. Every file is whole or else left as it was."""

import csv
import io
import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from grmd_gui.common.errors import InputError
from grmd_gui.common.files import replacing
from grmd_gui.reports.plots import Figure

FORMATS = ("pdf", "svg", "png")


def cell(value: Any) -> Any:
    """Text that a spreadsheet would run as a formula gains an apostrophe; NaN is left blank."""
    if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r")):
        return f"'{value}"
    return "" if isinstance(value, float) and math.isnan(value) else value


def csv_text(records: Iterable[dict[str, Any]]) -> str:
    rows = [{key: cell(value) for key, value in record.items()} for record in records]
    writer = csv.DictWriter(
        text := io.StringIO(), list({k: 0 for r in rows for k in r}), lineterminator="\n"
    )
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def write_text(path: Path, text: str) -> None:
    # Excel takes a CSV file for UTF-8 only if it starts with a byte-order mark.
    marked = path.suffix.lower() == ".csv" and not text.isascii()
    with replacing(path) as temporary:
        temporary.write_text(text, "utf-8-sig" if marked else "utf-8", "replace")


def companions(path: Path) -> tuple[Path, Path]:
    """Where a figure's numbers go, and its caption with the command that makes it again."""
    return path.with_suffix(".csv"), path.with_suffix(".txt")


def foreign_companions(path: Path) -> tuple[Path, ...]:
    """Those that exist and are not from an earlier export, such as `pairs.csv` for `pairs.png`."""
    numbers, note = companions(path)
    try:
        with numbers.open("rb") as file:
            ours = b"panel," in file.read(9)
    except OSError:
        ours = False
    return () if ours else tuple(file for file in (numbers, note) if file.exists())


def export_into(figure: Figure, folder: Path, kind: str) -> list[Path]:
    """Under the figure's own name, which the user did not choose, so none of theirs is replaced."""
    path = folder / f"{figure.name}.{kind}"
    if theirs := foreign_companions(path):
        raise InputError(f"{theirs[0]} is not an earlier export; choose another folder.")
    return export_figure(figure, path)


def export_figure(figure: Figure, path: Path) -> list[Path]:
    from grmd_gui.reports.drawing import draw

    if path.suffix.lower()[1:] not in FORMATS:
        raise InputError(f"{path}: a figure's name must end in .pdf, .svg or .png.")
    with replacing(path) as temporary:
        draw(figure, temporary)
    numbers, note = companions(path)
    records = (
        {"panel": panel.title, **record, "source": figure.caption}
        for panel in figure.panels
        for record in panel.numbers()
    )
    write_text(numbers, csv_text(records))
    write_text(note, f"{figure.caption}\n\n{figure.command}\n")
    return [path, numbers, note]
