"""Fits users' text, in any script, into the room that a figure has for it."""

import textwrap
import unicodedata

from grmd_gui.reports.plots import shortened


def one_line(text: str) -> str:
    """Without line breaks, control characters or a file name's undecodable bytes."""
    words = " ".join(text.split())
    return "".join("\ufffd" if unicodedata.category(c) in ("Cc", "Cs") else c for c in words)


def letters_wide(text: str) -> int:
    """East Asian characters and emoji are as wide as two Latin letters."""
    return sum(2 if unicodedata.east_asian_width(c) in ("W", "F") else 1 for c in text)


def cut(name: str, width: int) -> str:
    """Shortened in the middle to about that many Latin letters."""
    name = one_line(name)
    if letters_wide(name) <= width:
        return name
    head, _, tail = shortened(name, width * len(name) // letters_wide(name)).rpartition("…")
    return f"{head}…{tail[_leading_marks(tail) :]}"


def paragraph(text: str, width: int, max_lines: int | None = None) -> str:
    """Wrapped so that every line fits, even where wide characters bunch together."""
    for length in range(width, 1, -1):
        lines = textwrap.wrap(one_line(text), length, max_lines=max_lines, placeholder="…")
        if all(letters_wide(line) <= width for line in lines):
            break
    for row in range(1, len(lines)):
        marks = _leading_marks(lines[row])
        lines[row - 1] += lines[row][:marks]
        lines[row] = lines[row][marks:]
    return "\n".join(lines)


def _leading_marks(text: str) -> int:
    """How many accents or vowel signs it starts with. Parted from their letter, they are boxes."""
    for position, character in enumerate(text):
        if not unicodedata.category(character).startswith("M"):
            return position
    return len(text)
