"""Results kept on disk under keys made from content, shared safely between running instances.

Everything in the cache can be computed again, so a damaged, locked or full one only costs time.
"""

import logging
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress

from grmd_gui.common.files import cache_folder

_DAMAGED = {sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB}
_SCHEMA = """CREATE TABLE IF NOT EXISTS entries (
    shelf TEXT, key TEXT, checksum INTEGER, value BLOB, PRIMARY KEY (shelf, key))"""


def fetch(shelf: str, keys: Iterable[str]) -> dict[str, bytes]:
    """The values stored on `shelf` for those of `keys` that are there and intact."""
    query = "SELECT checksum, CAST(value AS BLOB) FROM entries WHERE shelf = ? AND key = ?"
    found = {}
    with _tolerating_faults(), _database() as database:
        database.execute("BEGIN")
        for key in keys:
            row = database.execute(query, (shelf, key)).fetchone()
            if row and row[1] is not None and row[0] == zlib.crc32(row[1]):
                found[key] = row[1]
    return found


def store(shelf: str, values: Mapping[str, bytes]) -> None:
    rows = ((shelf, key, zlib.crc32(value), value) for key, value in values.items())
    with _tolerating_faults(), _database() as database:
        database.executemany("REPLACE INTO entries VALUES (?, ?, ?, ?)", rows)


@contextmanager
def _database() -> Iterator[sqlite3.Connection]:
    cache_folder().mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(cache_folder() / "cache.sqlite", timeout=30)) as database:
        database.execute("PRAGMA synchronous = OFF")  # the checksums catch a torn write
        database.execute(_SCHEMA)
        with database:
            yield database


@contextmanager
def _tolerating_faults() -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        logging.getLogger(__name__).info("The cache in %s failed: %s", cache_folder(), error)
        if getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGED:
            with suppress(OSError):
                (cache_folder() / "cache.sqlite").unlink()
