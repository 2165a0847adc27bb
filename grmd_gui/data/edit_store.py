"""Keeps edits in the state folder, in one SQLite file that windows and commands share.

An edit is filed under its item's content, so it follows the item to any folder or name. It lapses
once the files themselves are mended: another caption is other content, and a label's edit holds
only while the files give the label that it replaced.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import get_args

import numpy as np

from grmd_gui.common.errors import InputError
from grmd_gui.common.files import state_folder
from grmd_gui.data.dataset import Dataset
from grmd_gui.data.edits import Changes, Edit, Edits, Field, Target, tally

_SCHEMA = """CREATE TABLE IF NOT EXISTS edits (
    content TEXT, twin TEXT, field TEXT, was TEXT, value TEXT, suggested INTEGER,
    PRIMARY KEY (content, twin, field, was))"""
_DELETE = "DELETE FROM edits WHERE content = ? AND twin IN ('', ?) AND field = ? AND was = ?"


def stored_edits(dataset: Dataset) -> Edits:
    """Those of this dataset's items, oldest first."""
    dataset = dataset.as_read
    if not dataset.is_checked or not store_file().exists():
        return {}
    with _database() as database:
        records = database.execute("SELECT * FROM edits ORDER BY rowid").fetchall()
    rows_of = _rows_by_content(dataset, [record[0] for record in records])
    found: dict[Target, Edit] = {}
    for content, twin, field, was, value, suggested in records:
        for row in rows_of.get(content, ()):
            is_meant = twin in ("", ascii(dataset.ids[row])) and was == _was(dataset, row, field)
            if is_meant and field in get_args(Field):
                found[row, field] = Edit(value, bool(suggested))
    return found


def store_changes(dataset: Dataset, changes: Changes) -> None:
    """All of them or none, and on disk by the time it returns. Other edits are left alone."""
    dataset = dataset.as_read
    contents = {row: _content(*dataset.keys[row].tolist()) for row, _ in changes}
    rows_of = _rows_by_content(dataset, contents.values())
    with _database() as database:
        for (row, field), edit in changes.items():
            content, name = contents[row], ascii(dataset.ids[row])
            was = _was(dataset, row, field)
            database.execute(_DELETE, (content, name, field, was))
            if edit:
                twin = name if len(rows_of[content]) > 1 else ""  # only ids tell equal items apart
                record = content, twin, field, was, edit.value, edit.suggested
                database.execute("INSERT INTO edits VALUES (?, ?, ?, ?, ?, ?)", record)


def store_file() -> Path:
    return state_folder() / "edits.sqlite"


def _content(image_key: int, text_key: int) -> str:
    return f"{image_key:x}-{text_key:x}"


def _rows_by_content(dataset: Dataset, wanted: Iterable[str]) -> dict[str, list[int]]:
    """Only the rows with one of the wanted pictures are gone through."""
    pictures = np.array([int(content.partition("-")[0], 16) for content in wanted], np.uint64)
    rows = defaultdict(list)
    for row in np.flatnonzero(np.isin(dataset.keys[:, 0], pictures)).tolist():
        rows[_content(*dataset.keys[row].tolist())].append(row)
    return rows


def _was(dataset: Dataset, row: int, field: str) -> str:
    """Empty also for an unlabelled item, so data that is read without labels has its own mark."""
    if field not in ("label", "label is right"):
        return ""
    return dataset.label_of(row).casefold() if dataset.classes else "|"


@contextmanager
def _database() -> Iterator[sqlite3.Connection]:
    """Unlike the cache, this is the user's work: a damaged file is reported, and never replaced."""
    try:
        state_folder().mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(store_file(), timeout=30)) as database, database:
            database.execute(_SCHEMA)
            yield database
    except (sqlite3.Error, OSError) as error:
        raise InputError(f"Cannot use the edits in {store_file()}: {error}.") from error


def on_unused(dataset: Dataset, advice: str) -> list[str]:
    """A notice, if it has edits. Nothing needs them, so a fault in their file stops nothing."""
    try:
        made = tally(stored_edits(dataset))
    except InputError as error:
        return [str(error)]
    return [f"{dataset.name} has edits that are not used here ({made}). {advice}"] if made else []
