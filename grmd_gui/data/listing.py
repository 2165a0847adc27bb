"""Finding a dataset's files."""

import os
import unicodedata
from pathlib import Path


def visible_files(folder: Path) -> list[Path]:
    """Every file below `folder`, sorted, less hidden ones and what systems leave behind."""
    found, seen = [], set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        real = os.path.realpath(parent)
        folders[:] = [] if real in seen else sorted(filter(is_visible, folders))
        found += [] if real in seen else [Path(parent, name) for name in filter(is_visible, names)]
        seen.add(real)
    return sorted(found)


def is_visible(name: str) -> bool:
    return not name.startswith((".", "~$")) and name.lower() not in ("thumbs.db", "__macosx")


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
                entries = next(os.walk(path), ("", [], [])) if "\0" not in relative else ()
                self._listings[path] = {_folded(e): e for names in entries[1:] for e in names}
            path /= self._listings[path].get(_folded(part), part)
        return path


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
