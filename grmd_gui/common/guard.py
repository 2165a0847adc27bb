"""The one place that decides whether a file may be replaced."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from grmd_gui.common import exports
from grmd_gui.common.errors import InputError
from grmd_gui.common.files import replacing


class WouldReplace(InputError):
    """These files are the user's own, and replacing them needs a yes."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self.paths = tuple(paths)
        others = f" The same goes for {len(paths) - 1} more beside it." if paths[1:] else ""
        super().__init__(
            f"{paths[0]} is not a model or an export as this program left it, so it is left "
            f"alone.{others} Choose another name, or add --force."
        )


@dataclass(frozen=True)
class Guard:
    """An input is never replaced. An earlier export always may be. Any other file needs `force`,
    or a place among `approved`."""

    inputs: Sequence[Path] = ()
    force: bool = False
    approved: Sequence[Path] = ()

    def check(self, paths: Iterable[Path]) -> None:
        """Call this with all of a job's files before it starts, so that a refusal costs nothing
        and leaves no set of files half new."""
        existing = {path: _identity(path) for path in paths if _identity(path)}
        if not existing:
            return
        inputs = set(map(_identity, self.inputs))
        for path, identity in existing.items():
            if identity in inputs:
                raise InputError(f"{path} is one of the inputs, and is never replaced.")
            if not path.is_file():
                raise InputError(f"{path} is a folder or a device; name a file.")
            if not os.access(path, os.W_OK):
                raise InputError(f"{path} is read-only, so it is left alone.")
        theirs = [path for path in existing if not self._may_replace(path)]
        if theirs:
            raise WouldReplace(theirs)

    @contextmanager
    def writing(self, path: Path) -> Iterator[Path]:
        """As `replacing`, and the file is then known as an export."""
        self.check([path])
        with replacing(path) as temporary:
            yield temporary
            if path.suffix.lower() != ".grmd":
                exports.record(path.resolve(), temporary)

    def _may_replace(self, path: Path) -> bool:
        if self.force or path in self.approved:
            return True
        return path.stat().st_size == 0 or exports.is_export(path)


def _identity(path: Path) -> tuple[int, int | str] | None:
    """The same for every name of one file, links included. None if there is no such file."""
    with suppress(OSError, ValueError):
        status = path.stat()
        return status.st_dev, status.st_ino or os.path.realpath(path)  # some drives number none
    return None
