import errno
import subprocess
import sys

import pytest

from grmd_gui import InputError
from grmd_gui.common import cache
from grmd_gui.common.files import replacing


def test_a_full_disk_leaves_the_earlier_file(tmp_path):
    (path := tmp_path / "kept.txt").write_text("earlier")
    with pytest.raises(InputError, match=r"kept\.txt: No space"), replacing(path) as temporary:
        temporary.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_a_kill_leaves_the_earlier_file(tmp_path):
    (path := tmp_path / "kept.txt").write_text("earlier")
    script = (
        "import os, pathlib, sys; from grmd_gui.common.files import replacing\n"
        "with replacing(pathlib.Path(sys.argv[1])) as t: t.write_text('half'); os._exit(9)"
    )
    assert subprocess.run([sys.executable, "-c", script, path]).returncode == 9
    assert path.read_text() == "earlier"


@pytest.fixture
def cache_file(tmp_path, monkeypatch):
    monkeypatch.setenv("GRMD_CACHE_DIR", str(tmp_path))
    cache.store("shelf", {"key": b"precious value"})
    return tmp_path / "cache.sqlite"


def test_a_damaged_cache_is_rebuilt(cache_file):
    cache_file.write_bytes(b"rubbish" * 500)
    assert cache.fetch("shelf", ["key"]) == {}
    cache.store("shelf", {"key": b"new"})
    assert cache.fetch("shelf", ["key"]) == {"key": b"new"}


def test_a_changed_byte_is_never_served(cache_file):
    cache_file.write_bytes(cache_file.read_bytes().replace(b"precious", b"precioux"))
    assert cache.fetch("shelf", ["key"]) == {}


def test_two_processes_share_the_cache(cache_file):
    script = (
        "import sys; from grmd_gui.common import cache\n"
        "for i in range(150): cache.store('shelf', {sys.argv[1] + str(i): bytes([i]) * 999})"
    )
    writers = [subprocess.Popen([sys.executable, "-c", script, name]) for name in "ab"]
    assert [writer.wait() for writer in writers] == [0, 0]
    expected = {f"{name}{i}": bytes([i]) * 999 for name in "ab" for i in range(150)}
    assert cache.fetch("shelf", expected) == expected
