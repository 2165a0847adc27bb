"""A series' look in pyqtgraph's terms, and in a legend's characters."""

from collections.abc import Sequence
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QBrush, QColor

from grmd_gui.reports.looks import DASHES, Look

# Matplotlib's marker → pyqtgraph's, and the characters for it when filled and when open.
_MARKERS = {
    "o": ("o", "●○"), "s": ("s", "■□"), "^": ("t1", "▲△"), "D": ("d", "◆◇"), "v": ("t", "▼▽"),
    "<": ("t3", "◀◁"), ">": ("t2", "▶▷"), "p": ("p", "⬟⬠"), "X": ("x", "✖✕"), "P": ("+", "✚✛"),
    "*": ("star", "★☆"), "h": ("h", "⬢⬡"), "d": ("arrow_up", "⬆⇧"),
}  # fmt: skip
_STROKES = ("━━", "╍╍", "━·", "┅┅")
_FILLS = {
    "■": Qt.BrushStyle.SolidPattern,
    "▨": Qt.BrushStyle.BDiagPattern,
    "▤": Qt.BrushStyle.HorPattern,
    "▩": Qt.BrushStyle.DiagCrossPattern,
    "▥": Qt.BrushStyle.VerPattern,
    "▧": Qt.BrushStyle.FDiagPattern,
    "▦": Qt.BrushStyle.CrossPattern,
}


def curve_style(look: Look, pixel_ratio: float) -> dict[str, Any]:
    width = (3 if look.strong else 1.8) * pixel_ratio
    pen = pg.mkPen(look.colour, width=width, dash=list(look.dashes) or None)
    pen.setCapStyle(Qt.PenCapStyle.FlatCap)
    return {"pen": pen, "antialias": True}


def mark_style(look: Look) -> dict[str, Any]:
    brush = look.colour if look.filled else None
    return {"symbol": _MARKERS[look.marker][0], "size": 8, "pen": look.colour, "brush": brush}


def curve_key(look: Look, marked: bool) -> str:
    marker = _MARKERS[look.marker][1][0 if look.filled else 1]
    return _STROKES[DASHES.index(look.dashes)] + (marker if marked else "")


def bar_key(looks: Sequence[Look], position: int) -> str:
    """A screen has colour, so only bars that repeat an earlier one's are hatched."""
    earlier = [look.colour for look in looks[:position]].count(looks[position].colour)
    return list(_FILLS)[earlier % len(_FILLS)]


def bar_style(looks: Sequence[Look], position: int) -> dict[str, Any]:
    key, ink = bar_key(looks, position), QColor(looks[position].colour)
    return {"brush": QBrush(ink, _FILLS[key]), "pen": pg.mkPen(None if key == "■" else ink)}
