"""How each series looks, on screen and in files.

A colour belongs to a method, whatever else the figure shows. So do its dashes, marker and hatching,
unless an earlier series has taken them: these tell series apart in grey.
"""

import zlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import combinations

from grmd_gui.reports.plots import Series, colour

OURS = "#E3120B"  # no other series is red
REFERENCE = " "  # in place of a method: a line to measure against
# The methods that are compared most come first, and have Okabe and Ito's and Paul Tol's colours.
_METHODS = {
    "grmd": "#0072B2", "cca": "#E69F00", "calibrated": "#009E73", "sm": "#CC79A7",
    "mdcr": "#56B4E9", "pls": "#7F7F7F", "kcca": "#882255", "scm": "#999933",
    "adapted": "#5D3FD3", "zero-shot": "#8C5A2B", "jrl": "#3D4451", "jfssl": "#44AA99",
    "gmlda": "#AA4499", "jlslr": "#117733", "tv-cca": "#C9B400", "gmmfa": "#9C8ADE",
    "gsssl": "#66A61E", "crcmr": "#00B5C9", "crlda": "#B8860B", "cmolrs": "#3F3FA8",
    "jgrhml": "#E06ADB", "jgrhml-constrained": "#5F7F9F", "s2upg": "#006D6F", "mgcmh": "#F28E5B",
    "s3fh": "#7B2FA0", "bprhml": "#7FBF7B", "sep": "#A6897A", "dml": "#4C8DFF",
    "cmstl": "#5C5C1F", "match-graph": "#AAAAAA",
}  # fmt: skip
# For any other method, which picks one by its name.
_OTHERS = (
    "#1B4F9C", "#2CA02C", "#B05CC6", "#C77C11", "#17A2A2", "#6B4C9A", "#8A9A00", "#D1609A",
    "#3C6E47", "#7A6652", "#2F9BD6",
)  # fmt: skip
CLASS_COLOURS = (
    "#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#7F7F7F", "#882255",
    "#999933", "#5D3FD3", "#8C5A2B", "#7FE0C3", "#E8D90C", "#FFB0A0", "#114D22", "#C4B5F0",
    "#E81FCB", "#9BDB4D", "#1B2A5C", "#C2C2C2",
)  # fmt: skip
# Lengths of ink and gap, in line widths.
DASHES: tuple[tuple[float, ...], ...] = ((), (4, 1.6), (5, 1.4, 1, 1.4), (1, 1.4))
_MARKERS = "os^Dv<>pXP*hd"
_STROKES = 2 * len(DASHES) * len(_MARKERS)  # the two counts share no factor, so all differ
_STARRED = 36  # a solid line with filled stars, and no hatching; no registered method's
_HATCHES = (
    "", "/", ".", "\\", "x", "-", "o", "+", "|",
    *("".join(marks) for count in (2, 3) for marks in combinations("/.-o*", count)),
)  # fmt: skip


@dataclass(frozen=True)
class Look:
    colour: str
    dashes: tuple[float, ...]
    marker: str  # as matplotlib names it
    filled: bool
    hatch: str
    strong: bool  # thicker, on top, and bold in the legend


def looks_of(series: Sequence[Series]) -> list[Look]:
    """One for each, and no two alike."""
    looks: dict[int, Look] = {}
    strokes: list[int] = []
    if any(found.ours for found in series):  # which alone then has stars
        starred = range(_MARKERS.index("*"), _STROKES, len(_MARKERS))
        strokes = [stroke for stroke in starred if stroke != _STARRED]
    hatches: list[tuple[str, int]] = []
    all_ours = len(series) > 1 and all(found.ours for found in series)
    is_one_method = len({found.method for found in series} - {REFERENCE}) <= 1
    for position in sorted(range(len(series)), key=lambda position: not series[position].ours):
        found = series[position]
        ink, usual = _own(found, position)
        usual = 0 if is_one_method else usual
        stroke = _first_free(usual, _STROKES, strokes)
        # The plainest hatchings come first, and are used up before any is repeated.
        hatch = _first_free(usual % 9, len(_HATCHES), [taken for _, taken in hatches])
        if len(hatches) >= len(_HATCHES):
            hatch = _first_free(0, len(_HATCHES), [taken for own, taken in hatches if own == ink])
        strokes.append(stroke)
        hatches.append((ink, hatch))
        looks[position] = Look(
            ink,
            DASHES[stroke % len(DASHES)],
            _MARKERS[stroke % len(_MARKERS)],
            filled=stroke % 2 == stroke // (_STROKES // 2),
            hatch=_HATCHES[hatch],
            strong=found.ours and not all_ours,
        )
    return [looks[position] for position in range(len(series))]


def class_colour(position: int) -> str:
    return CLASS_COLOURS[position % len(CLASS_COLOURS)]


def _own(series: Series, position: int) -> tuple[str, int]:
    """Its colour, and the number of the stroke and hatching that it prefers."""
    if series.ours:
        return OURS, _STARRED
    if series.method == REFERENCE:
        return "#555555", 1
    if not series.method:
        return colour(position), position
    if series.method in _METHODS:
        return _METHODS[series.method], list(_METHODS).index(series.method)
    number = zlib.crc32(series.method.encode(errors="replace"))
    return _OTHERS[number % len(_OTHERS)], number % _STROKES


def _first_free(start: int, count: int, taken: Collection[int]) -> int:
    following = ((start + step) % count for step in range(count))
    return next((number for number in following if number not in taken), start)
