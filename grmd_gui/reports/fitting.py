"""Fits the user's text to a width, as measured in the present fonts. Lengths are points."""

import unicodedata
from functools import lru_cache

import matplotlib
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from grmd_gui.reports.plots import shortened

SMALL, TINY = 0.875, 0.75  # of the font size: ticks and legends; and text within a plot
LINE = 1.2  # a line's height, as a multiple of its text's size


def em(count: float = 1) -> float:
    """That many times the font size."""
    return count * matplotlib.rcParams["font.size"]


def one_line(text: str) -> str:
    """Without line breaks, control characters or a file name's undecodable bytes."""
    words = " ".join(text.split())
    return "".join("\ufffd" if unicodedata.category(c) in ("Cc", "Cs") else c for c in words)


def width_of(text: str, size: float, bold: bool = False) -> float:
    """Of its longest line."""
    return _width_in(tuple(matplotlib.rcParams["font.family"]), text, size, bold)


@lru_cache(maxsize=10_000)
def _width_in(families: tuple[str, ...], text: str, size: float, bold: bool) -> float:
    font = FontProperties(family=list(families), size=size, weight="bold" if bold else "normal")
    measure = text_to_path.get_text_width_height_descent
    return max((measure(line, font, False)[0] for line in text.splitlines() if line), default=0)


def cut(name: str, room: float, size: float, bold: bool = False) -> str:
    """On one line, shortened in the middle if it must be."""
    short = name = one_line(name)
    length = len(name)
    while length > 3 and (width := width_of(short, size, bold)) > room:
        length = max(3, min(length - 1, int(length * room / width) + 1))
        head, _, tail = shortened(name, length).rpartition("…")
        short = f"{head}…{tail[_leading_marks(tail) :]}"
    return short


def paragraph(text: str, room: float, size: float, most: int, bold: bool = False) -> str:
    """Wrapped to at most that many lines, the last ending in an ellipsis if more is left."""
    rest, lines = one_line(text), list[str]()
    while rest and len(lines) < most:
        length = _fitting_length(rest, room, size, bold)
        is_cut = length < len(rest) and len(lines) == most - 1
        if is_cut:
            length = _fitting_length(rest, room - size, size, bold)
        if length < len(rest) and " " in rest[: length + 1]:
            length = rest.rindex(" ", 0, length + 1)
        lines.append(rest[:length] + ("…" if is_cut else ""))
        rest = rest[length:].lstrip()
    return "\n".join(lines)


def _fitting_length(text: str, room: float, size: float, bold: bool) -> int:
    """How many of its first characters fit; at least one."""
    length = max(1, min(len(text), int(4 * room / size)))
    while length > 1 and (width := width_of(text[:length], size, bold)) > room:
        length = max(1, min(length - 1, int(length * room / width) + 2))
    return length + _leading_marks(text[length:])


def _leading_marks(text: str) -> int:
    """How many accents or vowel signs it starts with. Parted from their letter, they are boxes."""
    for position, character in enumerate(text):
        if not unicodedata.category(character).startswith("M"):
            return position
    return len(text)
