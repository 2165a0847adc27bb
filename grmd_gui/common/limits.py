"""Sizes past which input is refused before anything is allocated."""

import os
import zipfile
from pathlib import Path

from grmd_gui.common.errors import InputError

MAX_PIXELS = 200_000_000
MAX_TEXT_BYTES = 1 << 30  # a table, JSON file or unpacked workbook
MAX_CLASSES = 10_000
THREADS = min(8, os.cpu_count() or 1)  # for decoding pictures and for ranking


def memory() -> int:
    import psutil

    return int(psutil.virtual_memory().total)


def require_memory(size: float, what: str) -> None:
    """Refuse `what` if it takes over a third of memory: working on it needs up to thrice that."""
    limit = memory() / 3
    if size > limit:
        raise InputError(
            f"{what} needs {size / 1e9:,.1f} GB. The limit is {limit / 1e9:.1f} GB, "
            "a third of this computer's memory."
        )


def require_text_size(size: int, path: Path) -> None:
    if size > MAX_TEXT_BYTES:
        raise InputError(f"{path} holds {size / 2**30:.1f} GiB of text. The limit is 1 GiB.")


def unpacked_size(path: Path) -> int:
    """What a zip archive declares that it holds; `zipfile` reads no further than that."""
    with zipfile.ZipFile(path) as archive:
        return sum(member.file_size for member in archive.infolist())
