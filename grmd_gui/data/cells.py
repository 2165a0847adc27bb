"""The header and rows of a CSV, TSV, JSON Lines or xlsx file."""

import csv
import importlib.util
import io
import json
import re
from collections import Counter
from collections.abc import Collection
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from grmd_gui.common.errors import InputError, reading
from grmd_gui.common.limits import MAX_TEXT_BYTES, require_text_size, unpacked_size
from grmd_gui.data.charsets import read_text
from grmd_gui.data.text import tidy

SUFFIXES = {".csv", ".tsv", ".txt", ".jsonl", ".ndjson", ".xlsx"}
Record = dict[str, Any]
Rows = list[tuple[int, list[Any]]]  # each with its line number

# Tab-separated files are often written with no quoting, and a caption may start with a quote.
_DIALECTS: list[dict[str, Any]] = [
    *({"delimiter": delimiter, "skipinitialspace": True} for delimiter in ",;\t|"),
    {"delimiter": "\t", "quoting": csv.QUOTE_NONE},
]


def column_key(name: object) -> str:
    """`File Name`, `file_name` and `filename` are one column name."""
    return re.sub(r"[\W_]", "", tidy(name).lower())


def read_records(path: Path, usual_names: Collection[str], encoding: str | None) -> list[Record]:
    """One dictionary a row. The header is the early row with the most of `usual_names`."""
    with reading(path, "a table"):
        if path.suffix.lower() in (".jsonl", ".ndjson"):
            return _json_lines(path, encoding)
        if path.suffix.lower() == ".xlsx":
            rows = _sheet(path, usual_names)
        else:
            rows = _delimited(path, usual_names, encoding)
    if not rows:
        return []
    start = _header(rows, usual_names)[1]
    header = [tidy(cell) for cell in rows[start][1]]
    named = Counter(column_key(name) for name in header if column_key(name) in usual_names)
    twice = [name for name, count in named.items() if count > 1]
    if twice:
        raise InputError(f"{path} has more than one column named {twice[0]}.")
    records = []
    for line, cells in rows[start + 1 :]:
        if any(map(tidy, cells[len(header) :])):
            raise InputError(
                f"{path}, line {line}: {len(cells)} cells under a header of {len(header)}. "
                "Put quotes around text that holds the separator."
            )
        if cells != rows[start][1]:  # tables joined end to end repeat their header
            padded = [*cells, *[None] * len(header)]
            records.append({name: cell for name, cell in zip(header, padded, strict=False) if name})
    return records


def _header(rows: Rows, usual_names: Collection[str]) -> tuple[tuple[int, int], int]:
    """How like a header the likeliest row is, and its position."""
    likeness = [
        (sum(column_key(cell) in usual_names for cell in cells), sum(map(bool, cells)))
        for _, cells in rows[:30]
    ] or [(0, 0)]
    return max(likeness), likeness.index(max(likeness))


@cache
def _own_csv() -> ModuleType:
    """A private instance of the module behind `csv`, which accepts long cells.

    The limit on a cell belongs to the module, so raising the shared one, even briefly, would
    change it for a host program's other threads.
    """
    spec = importlib.util.find_spec("_csv")
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(MAX_TEXT_BYTES)
    return module


def _delimited(path: Path, usual_names: Collection[str], encoding: str | None) -> Rows:
    parser = _own_csv()
    text = read_text(path, encoding).rstrip("\x1a")

    def likeness(dialect: dict[str, Any]) -> tuple[int, int]:
        start = parser.reader(io.StringIO(text[:20_000], newline=""), **dialect)
        known, width = _header([(0, row) for row in start if any(row)], usual_names)[0]
        return known, 0 if known > 1 else width

    scores, problem = [likeness(dialect) for dialect in _DIALECTS], ""
    for dialect, score in zip(_DIALECTS, scores, strict=True):
        if score < max(scores):
            continue
        reader = parser.reader(io.StringIO(text, newline=""), strict=True, **dialect)
        rows: Rows = []
        try:
            rows.extend((reader.line_num, row) for row in reader if "".join(row).strip())
            return rows
        except parser.Error as error:
            problem = problem or f"line {rows[-1][0] + 1 if rows else 1}: {error}"
    raise InputError(f"{path}, {problem}. Check the quotation marks there.")


def _sheet(path: Path, usual_names: Collection[str]) -> Rows:
    """The worksheet with the likeliest header."""
    import openpyxl

    require_text_size(unpacked_size(path), path)
    sheets = []
    with path.open("rb") as file:
        for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # writers often declare them wrongly
            numbered = enumerate(sheet.iter_rows(values_only=True), 1)
            sheets.append([(line, list(row)) for line, row in numbered if any(map(tidy, row))])
    rows = max(sheets, key=lambda rows: _header(rows, usual_names)[0])
    width = max((len(cells) for _, cells in rows), default=0)
    return [(line, cells + [None] * (width - len(cells))) for line, cells in rows]


def _json_lines(path: Path, encoding: str | None) -> list[Record]:
    records = []
    for number, line in enumerate(io.StringIO(read_text(path, encoding), newline=None), 1):
        if line.strip():
            try:
                records.append(json.loads(line))
            except ValueError as error:
                raise InputError(f"{path}, line {number}: not JSON ({error}).") from error
            if not isinstance(records[-1], dict):
                raise InputError(f"{path}, line {number}: not a JSON object.")
    return records
