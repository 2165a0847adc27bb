"""Where the program's own files are, and how it writes the user's."""

import os
import platform
import shutil
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

from grmd_gui.common.errors import InputError

PACKAGE = Path(__file__).resolve().parents[1]
# Temporary names go on with a process's number, which means something only on this computer.
_PARTIAL = f".grmd-{zlib.crc32(platform.node().encode()):x}-"


def relative_name(path: Path, folder: Path) -> str:
    """With forward slashes; or the whole path, where it is on another drive."""
    try:
        return Path(os.path.relpath(path, folder)).as_posix()
    except ValueError:
        return path.as_posix()


def bundled(folder: str) -> Path:
    """`resources`, `docs` or `sample_data`: inside the installed package, or beside it."""
    return PACKAGE / folder if (PACKAGE / folder).is_dir() else PACKAGE.parent / folder


def cache_folder() -> Path:
    return Path(os.environ.get("GRMD_CACHE_DIR") or platformdirs.user_cache_path("grmd", False))


def state_folder() -> Path:
    """Holds the window's saved state and the log."""
    return Path(os.environ.get("GRMD_STATE_DIR") or platformdirs.user_state_path("grmd", False))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary name to write to; it becomes `path` only once it is whole on disk.

    An earlier file's permissions are kept. The user's files are written through a `Guard`.
    """
    try:
        target = path.resolve()  # write through a link rather than over it
        target.parent.mkdir(parents=True, exist_ok=True)
        _remove_abandoned(target.parent)
        name = f"{_PARTIAL}{os.getpid()}-{uuid.uuid4().hex[:12]}.partial{target.suffix}"
        temporary = target.with_name(name)
        try:
            temporary.touch(0o600 if target.exists() else 0o666)
            yield temporary
            with temporary.open("rb+") as file:
                os.fsync(file.fileno())
            if target.exists():
                _copy_permissions(target, temporary)
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}") from error


def _copy_permissions(source: Path, target: Path) -> None:
    status = source.stat()
    if hasattr(os, "chown"):
        with suppress(OSError):  # only a member may choose the group
            os.chown(target, -1, status.st_gid)
        with suppress(OSError):  # and only root the owner
            os.chown(target, status.st_uid, -1)
    with suppress(OSError):  # some drives have no permissions
        shutil.copymode(source, target)


def _remove_abandoned(folder: Path) -> None:
    """A process that is killed outright cannot remove its own temporary file."""
    for file in folder.glob(f"{_PARTIAL}*.partial*"):
        import psutil

        with suppress(OSError, ValueError, OverflowError):
            if not psutil.pid_exists(int(file.name.removeprefix(_PARTIAL).split("-")[0])):
                file.unlink()
