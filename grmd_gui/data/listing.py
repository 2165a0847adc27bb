"""Finding a dataset's files.

Every reader lists folders through this module, so none sees hidden files, what systems leave
behind, or this program's own exports.
"""

import os
import unicodedata
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from grmd_gui.common.exports import exports_in


def files_in(folder: Path, suffixes: Collection[str] | None = None) -> list[Path]:
    """The user's files directly in `folder`, sorted; with `suffixes`, only those kinds."""
    names = _contents(folder)[0]
    if suffixes is not None:
        names = [name for name in names if name.lower().endswith(tuple(suffixes))]
    return [folder / name for name in names]


def folders_in(folder: Path) -> list[Path]:
    return [folder / name for name in _contents(folder)[1]]


def files_below(root: Path) -> list[Path]:
    """The user's files at any depth below `root`, sorted.

    A folder is listed once. Links are followed last, so that a folder keeps its own name.
    """
    found: list[Path] = []
    seen: set[Path] = set()
    folders, real_root = [root], root.resolve()
    links: list[Path] = []
    while folders or links:
        if not folders:
            links.sort(key=_directness, reverse=True)
        folder = folders.pop() if folders else links.pop()
        real = folder.resolve()
        if real in seen or real in real_root.parents:
            continue
        seen.add(real)
        with suppress(OSError):  # such as a drive's lost+found
            names, inner = _contents(folder)
            found += [folder / name for name in names]
            for name in inner:
                path = folder / name
                if path.is_symlink():
                    links.append(path)
                else:
                    folders.append(path)
    return sorted(found)


def _directness(link: Path) -> tuple[int, bool, bool, Path]:
    """Orders links so that one to a whole tree, or with its target's name, precedes a shortcut."""
    target = link.resolve()
    through_another = (link.parent / link.readlink()).is_symlink()
    return len(target.parts), through_another, link.name != target.name, link


def _contents(folder: Path) -> tuple[list[str], list[str]]:
    """The sorted names of the user's files, and of the folders."""
    exports = exports_in(folder)
    files, folders = [], []
    with os.scandir(folder) as entries:
        for entry in entries:
            if _is_hidden(entry.name) or entry.name in exports:
                continue
            if _is_folder(entry):
                folders.append(entry.name)
            else:
                files.append(entry.name)
    return sorted(files), sorted(folders)


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # a link that leads back to itself
        return False


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in ("thumbs.db", "__macosx")


class Locator:
    """Finds the files that a table names, as Windows and macOS would: in any case."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._listings: dict[Path, dict[str, str]] = {}

    def __call__(self, name: str) -> Path:
        relative = name.replace("\\", "/")
        exact = self._folder / relative
        if os.path.exists(exact):  # noqa: PTH110  (unlike Path.exists, never raises)
            return exact
        path = self._folder
        for part in Path(relative).parts:
            if path not in self._listings:
                self._listings[path] = _folded_names(path)
            path /= self._listings[path].get(_folded(part), part)
        return path


def _folded_names(folder: Path) -> dict[str, str]:
    try:
        return {_folded(entry.name): entry.name for entry in folder.iterdir()}
    except (OSError, ValueError):  # no such folder, or a name that no folder can have
        return {}


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
