"""The tidying that makes equal text compare equal."""

import unicodedata

# Control characters and zero-width spaces, which would make two names of one.
_INVISIBLE = {
    code: " " if chr(code).isspace() else "" for code in (*range(32), 127, 0x200B, 0xFEFF)
}


def tidy(value: object) -> str:
    """A cell as one line of text: composed accents, single spaces, 3.0 as 3."""
    if isinstance(value, str) and value.isascii() and value.isprintable():  # as most cells are
        return " ".join(value.split())
    if isinstance(value, bytes):
        value = value.decode(errors="replace")
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = "" if value is None else str(value).encode(errors="replace").decode()
    return " ".join(unicodedata.normalize("NFC", text).translate(_INVISIBLE).split())
