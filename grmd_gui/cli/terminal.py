"""Results on stdout; progress, notices and errors on stderr."""

import json
import re
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TextIO

from grmd_gui.cli.streams import spelt_for, write
from grmd_gui.common.errors import InputError, explain
from grmd_gui.common.progress import Board, Progress, watched_by

if TYPE_CHECKING:
    from grmd_gui.reports.layouts import Layout

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


@contextmanager
def reporting() -> Iterator[None]:
    """Shows progress, and turns bad input into a message and exit status 2."""
    line = _ProgressLine()
    try:
        with watched_by(line.show):
            yield
    except (InputError, MemoryError) as error:
        notify([f"Error: {explain(error)}"])
        sys.exit(2)
    finally:
        _erase()


class _ProgressLine:
    """Rewritten in place on a terminal; in a log, a line every few seconds."""

    def __init__(self) -> None:
        self._next = time.monotonic() + (0.3 if sys.stderr.isatty() else 3)
        self._board = Board()

    def show(self, progress: Progress) -> None:
        self._board = self._board.after(progress)
        if self._board.text and time.monotonic() > self._next:
            self._next = time.monotonic() + (0.1 if sys.stderr.isatty() else 5)
            _erase()
            line = _printable(self._board.text, sys.stderr)[:79]
            write(sys.stderr, line if sys.stderr.isatty() else f"{line}\n")


def _erase() -> None:
    if sys.stderr.isatty():
        write(sys.stderr, f"\r{'':79}\r")


def notify(notices: Iterable[object]) -> None:
    _erase()
    for notice in notices:
        write(sys.stderr, f"{_printable(notice, sys.stderr)}\n")


def print_json(document: dict[str, Any]) -> None:
    _erase()
    write(sys.stdout, f"{json.dumps(document, indent=2, allow_nan=False)}\n")


def print_lines(*lines: object) -> None:
    _erase()
    write(sys.stdout, "\n".join(_printable(line, sys.stdout) for line in lines) + "\n")


def print_table(headings: Sequence[str], rows: Iterable[Sequence[Any]], title: str = "") -> None:
    """A cell is text, or a pair of text and its Rich style."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in headings:
        table.add_column(Text(_printable(heading, sys.stdout)), overflow="fold")
    for row in rows:
        cells = (cell if isinstance(cell, tuple) else (cell, "") for cell in row)
        table.add_row(*(Text(_printable(text, sys.stdout), style) for text, style in cells))
    print_lines(*([title, ""] if title else [""]))
    if sys.stdout.isatty():
        Console().print(table)
        return
    console = Console(width=1000)
    with console.capture() as captured:
        console.print(table)
    write(sys.stdout, captured.get())


def print_layout(layout: "Layout") -> None:
    """Each dataset's columns under the last, since a terminal is narrow."""
    from grmd_gui.reports import tables

    datasets = list(dict.fromkeys(group.dataset for group in layout.groups))
    whole = tables.table(layout)
    for dataset in datasets:
        table = whole.under(dataset) if len(datasets) > 1 else whole
        rows = [[(cell.text, "bold" if cell.best else "") for cell in row] for row in table.rows]
        print_table(table.headings, rows, f"\n{dataset}" if len(datasets) > 1 else "")
    print_lines("", whole.caption)


def _printable(text: object, stream: TextIO) -> str:
    """Users' text cannot send commands to the terminal."""
    return spelt_for(stream, _CONTROLS.sub("?", str(text)))
