"""Text files, and the tidying that makes equal text compare equal."""

import unicodedata
from pathlib import Path

from grmd_gui.common.errors import reading
from grmd_gui.common.limits import require_text_size

# Control characters and zero-width spaces, which would make two names of one.
_INVISIBLE = {code: " " * chr(code).isspace() for code in (*range(32), 127, 0x200B, 0xFEFF)}


def read_text(path: Path) -> str:
    """A file in UTF-8, in UTF-16 with its byte-order mark, or in Windows-1252."""
    from bs4.dammit import UnicodeDammit

    with reading(path, "text"):
        require_text_size(path.stat().st_size, path)
        decoded = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "windows-1252"])
    return decoded.unicode_markup or ""


def tidy(value: object) -> str:
    """A cell as one line of text: composed accents, single spaces, 3.0 as 3."""
    if isinstance(value, bytes):
        value = value.decode(errors="replace")
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = "" if value is None else str(value).encode(errors="replace").decode()
    return " ".join(unicodedata.normalize("NFC", text).translate(_INVISIBLE).split())
