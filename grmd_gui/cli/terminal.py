"""Results on stdout; progress, notices and errors on stderr."""

import io
import json
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from grmd_gui.common.errors import InputError, explain
from grmd_gui.common.progress import Board, Progress, watched_by


@contextmanager
def reporting() -> Iterator[None]:
    """Shows progress, and turns bad input into a message and exit status 2."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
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
            print(
                self._board.text[:79],
                end="" if sys.stderr.isatty() else "\n",
                file=sys.stderr,
                flush=True,
            )


def _erase() -> None:
    if sys.stderr.isatty():
        print(f"\r{'':79}\r", end="", file=sys.stderr, flush=True)


def notify(notices: Iterable[object]) -> None:
    _erase()
    for notice in notices:
        print(_printable(notice), file=sys.stderr)


def print_json(document: dict[str, Any]) -> None:
    _erase()
    print(json.dumps(document, indent=2, allow_nan=False))


def print_lines(*lines: object) -> None:
    _erase()
    print(*map(_printable, lines), sep="\n")


def print_table(headings: Sequence[str], rows: Iterable[Sequence[Any]], title: str = "") -> None:
    """A cell is text, or a pair of text and its Rich style."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(*headings, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        cells = (cell if isinstance(cell, tuple) else (cell, "") for cell in row)
        table.add_row(*(Text(_printable(text), style) for text, style in cells))
    print_lines(*([title, ""] if title else [""]))
    Console(width=None if sys.stdout.isatty() else 200).print(table)


def _printable(text: object) -> str:
    """Users' text cannot send commands to the terminal."""
    return "".join(c if c >= " " or c in "\n\t" else "?" for c in str(text))
