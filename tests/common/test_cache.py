import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from grmd_gui import InputError
from grmd_gui.common import cache

KEYS = [str(number) for number in range(100)]
# Fills a shelf with 1 MB as an encoder would, and prints how much of it had to be made.
JOB = """
import sys
from grmd_gui.common import cache
cache.store("notes", {"run": b"a first small write"})
keys = [str(number) for number in range(100)]
known = cache.fetch(sys.argv[1], keys)
for key in set(keys) - set(known):
    cache.store(sys.argv[1], {key: bytes(10_000)})
print(len(keys) - len(known))
"""


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setenv("GRMD_CACHE_DIR", str(tmp_path))
    return tmp_path / "cache.sqlite"


def run(shelf):
    return int(subprocess.check_output([sys.executable, "-c", JOB, shelf]))


def test_the_least_recently_used_results_go_first(file, monkeypatch):
    monkeypatch.setenv("GRMD_CACHE_MB", "2.3")
    assert [run(shelf) for shelf in "abac"] == [100, 100, 0, 100]
    assert 2e6 < file.stat().st_size <= 2.3e6
    kept = {shelf: len(cache.fetch(shelf, KEYS)) for shelf in "abc"}
    assert kept["a"] == kept["c"] == 100
    assert kept["b"] < 30


def test_a_job_larger_than_the_limit_keeps_its_results_and_the_file_shrinks(file, monkeypatch):
    assert [run(shelf) for shelf in "ab"] == [100, 100]
    monkeypatch.setenv("GRMD_CACHE_MB", "0.3")
    assert [run(shelf) for shelf in "aa"] == [0, 0]
    assert file.stat().st_size < 1.2e6


def test_the_first_releases_entries_are_dropped(file):
    with closing(sqlite3.connect(file)) as database, database:
        database.execute("CREATE TABLE entries (shelf, key, checksum, value)")
        database.execute("INSERT INTO entries VALUES ('a', '0', 0, ?)", [bytes(10**6)])
    cache.store("a", {"1": b"new"})
    assert cache.fetch("a", KEYS) == {"1": b"new"}
    assert file.stat().st_size < 10**5


def test_a_limit_that_is_no_number_is_named(file, monkeypatch):
    monkeypatch.setenv("GRMD_CACHE_MB", "2 GB")
    with pytest.raises(InputError, match="GRMD_CACHE_MB should be a number"):
        cache.fetch("a", KEYS)
