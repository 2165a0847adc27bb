"""Telling this program's exports from the user's own files.

A folder that has been exported to holds a hidden list of what was written there, with a hash of
each file. The list moves with the folder, and a file that has been edited since is the user's.
"""

import json
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import xxhash

LIST = ".grmd-exports"


def record(name: Path, content: Path) -> None:
    """List the file `content` as the export that is about to take the place of `name`."""
    line = json.dumps([name.name, content.stat().st_size, _digest(content)])
    # Appending needs no lock, so several programs may export to one folder at once.
    with (name.parent / LIST).open("a", encoding="ascii") as file:
        file.write(f"{line}\n")


def exports_in(folder: Path) -> set[str]:
    """The names of the files in `folder` that are exports, unchanged since they were written."""
    return {
        name for name, versions in _listed(folder).items() if _is_among(folder / name, versions)
    }


def is_export(path: Path) -> bool:
    path = path.resolve()
    return _is_among(path, _listed(path.parent).get(path.name, [])) or _is_model(path)


def _listed(folder: Path) -> dict[str, list[tuple[int, str]]]:
    """Each name's sizes and hashes. A line that is damaged vouches for nothing."""
    versions: dict[str, list[tuple[int, str]]] = {}
    with suppress(OSError):
        for line in (folder / LIST).read_bytes().splitlines():
            with suppress(ValueError, TypeError, RecursionError):
                name, size, digest = json.loads(line)
                versions.setdefault(Path(name).name, []).append((size, digest))
    return versions


def _is_among(path: Path, versions: Iterable[tuple[int, str]]) -> bool:
    try:
        digests = [digest for size, digest in versions if size == path.stat().st_size]
        return bool(digests) and path.is_file() and _digest(path) in digests
    except (OSError, ValueError):
        return False


def _is_model(path: Path) -> bool:
    """A model file says what it is, so it needs no list."""
    try:
        with zipfile.ZipFile(path) as archive, archive.open("model.json") as document:
            return b'"grmd-model"' in document.read(100)
    except Exception:  # `zipfile` raises almost anything on a foreign file
        return False


def _digest(path: Path) -> str:
    digest = xxhash.xxh3_128()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()
