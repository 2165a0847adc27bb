"""Results kept on disk under keys made from content, shared safely between running instances.

Everything in the cache can be computed again, so a damaged, locked or full one only costs time.
It is trimmed when a run ends, and never of what that run used: trimming as it went, a job larger
than the limit would push out its own first results, and the next run would find none of them.
"""

import atexit
import json
import logging
import os
import sqlite3
import time
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from grmd_gui.common.errors import InputError
from grmd_gui.common.files import cache_folder

DEFAULT_MEGABYTES = 2000
_DAMAGED = {sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB}
# Times have a table of their own, so that noting one does not rewrite a large value.
# `entries` is the first release's table; some of its features are wrong.
_SCHEMA = """
    DROP TABLE IF EXISTS entries;
    PRAGMA auto_vacuum = FULL;
    VACUUM;
    CREATE TABLE IF NOT EXISTS results (id INTEGER PRIMARY KEY,
        shelf TEXT, key TEXT, checksum INTEGER, value BLOB, UNIQUE (shelf, key));
    CREATE TABLE IF NOT EXISTS uses (id INTEGER PRIMARY KEY, time REAL);
    PRAGMA user_version = 2;
"""


@dataclass(frozen=True)
class _Run:
    """This process's use of one cache file."""

    limit: float  # bytes
    start: float = field(default_factory=time.time)
    fetched: set[int] = field(default_factory=set)


_runs: dict[Path, _Run] = {}


def fetch(shelf: str, keys: Iterable[str]) -> dict[str, bytes]:
    """The values stored on `shelf` for those of `keys` that are there and intact."""
    query = "SELECT id, checksum, CAST(value AS BLOB) FROM results WHERE shelf = ? AND key = ?"
    file, run = _current()
    found = {}
    with _tolerating_faults(file), _database(file) as database:
        database.execute("BEGIN")
        for key in keys:
            row, checksum, value = database.execute(query, (shelf, key)).fetchone() or (0, 0, None)
            if value is not None and checksum == zlib.crc32(value):
                found[key] = value
                run.fetched.add(row)
    return found


def store(shelf: str, values: Mapping[str, bytes]) -> None:
    if not values:
        return
    file, _ = _current()
    with _tolerating_faults(file), _database(file) as database:
        database.executemany(
            "INSERT INTO results VALUES (NULL, ?, ?, ?, ?) ON CONFLICT (shelf, key) "
            "DO UPDATE SET checksum = excluded.checksum, value = excluded.value",
            ((shelf, key, zlib.crc32(value), value) for key, value in values.items()),
        )
        database.executemany(
            "REPLACE INTO uses SELECT id, ? FROM results WHERE shelf = ? AND key = ?",
            ((time.time(), shelf, key) for key in values),
        )


def stamp(path: Path, descriptor: int | None = None) -> str:
    """A key that stands for a file's content; empty if it changed too recently for its times to
    tell. With `descriptor` it is that of the open file, whatever has taken its name since."""
    try:
        status = path.stat() if descriptor is None else os.fstat(descriptor)
    except (OSError, ValueError):
        return ""
    if 0 <= time.time() - status.st_mtime < 2:
        return ""
    return f"{str(path)!a} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


@atexit.register
def end_run() -> None:
    """Note what this run read, and drop the least recently used results that pass the limit."""
    while _runs:
        file, run = _runs.popitem()
        if not file.exists():
            continue
        with _tolerating_faults(file), _database(file, patience=2) as database:
            database.execute(
                "UPDATE uses SET time = ? WHERE id IN (SELECT value FROM json_each(?))",
                (time.time(), json.dumps(list(run.fetched))),
            )
            if _size(database) > run.limit:
                _trim(database, run)


def _trim(database: sqlite3.Connection, run: _Run) -> None:
    oldest_first = "SELECT id FROM uses WHERE time < ? ORDER BY time, id"
    for row in database.execute(oldest_first, (run.start,)).fetchall():
        database.execute("DELETE FROM results WHERE id = ?", row)
        database.execute("DELETE FROM uses WHERE id = ?", row)
        if _size(database) <= run.limit:
            return


def _size(database: sqlite3.Connection) -> int:
    """The file's size once this transaction is committed."""
    pages, free, page_size = (
        database.execute(f"PRAGMA {name}").fetchone()[0]
        for name in ("page_count", "freelist_count", "page_size")
    )
    return (pages - free) * page_size


def _current() -> tuple[Path, _Run]:
    file = cache_folder().absolute() / "cache.sqlite"
    return file, _runs.setdefault(file, _Run(_limit()))


def _limit() -> float:
    megabytes = os.environ.get("GRMD_CACHE_MB") or str(DEFAULT_MEGABYTES)
    if not megabytes.replace(".", "", 1).isdecimal():
        raise InputError(f"GRMD_CACHE_MB should be a number of megabytes, not {megabytes!r}.")
    return float(megabytes) * 1e6


@contextmanager
def _database(file: Path, patience: float = 30) -> Iterator[sqlite3.Connection]:
    file.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(file, timeout=patience)) as database:
        database.execute("PRAGMA synchronous = OFF")  # the checksums catch a torn write
        if not database.execute("PRAGMA user_version").fetchone()[0]:
            database.executescript(_SCHEMA)
        with database:
            yield database


@contextmanager
def _tolerating_faults(file: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        logging.getLogger(__name__).info("The cache in %s failed: %s", file.parent, error)
        if getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGED:
            with suppress(OSError):
                file.unlink()
