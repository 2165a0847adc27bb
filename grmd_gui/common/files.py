"""Where the program's own files are, and how it writes the user's."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from grmd_gui.common.errors import InputError

PACKAGE = Path(__file__).resolve().parents[1]


def bundled(folder: str) -> Path:
    """`resources` or `sample_data`: inside an installed package, beside it in a checkout."""
    return PACKAGE / folder if (PACKAGE / folder).is_dir() else PACKAGE.parent / folder


def cache_folder() -> Path:
    return Path(os.environ.get("GRMD_CACHE_DIR") or platformdirs.user_cache_path("grmd", False))


def state_folder() -> Path:
    """Holds the window's saved state and the log."""
    return Path(os.environ.get("GRMD_STATE_DIR") or platformdirs.user_state_path("grmd", False))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary name to write to; it becomes `path` only once it is whole on disk."""
    target = path.resolve()  # write through a link rather than over it
    temporary = target.with_name(f".{uuid.uuid4().hex}.partial{target.suffix}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield temporary
            with temporary.open("rb+") as file:
                os.fsync(file.fileno())
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}") from error
