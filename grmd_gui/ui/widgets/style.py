"""The window's colours, spacings and type sizes, in light and in dark."""

from dataclasses import dataclass
from functools import cache
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont
from PySide6.QtWidgets import QApplication, QWidget

from grmd_gui.common.files import bundled

THEMES = {"system": "As the &system", "light": "&Light", "dark": "&Dark"}
TIGHT, GAP, MARGIN = 4, 8, 12  # pixels
RADIUS = 7
SMALL, TITLE, FIGURE = 0.9, 1.35, 1.9  # times the system's type size
_THEMED = "is_themed"  # a property of each window that follows the theme


@dataclass(frozen=True)
class Colours:
    window: QColor
    surface: QColor  # of the centre, and of controls
    card: QColor
    track: QColor  # under a bar, a switch or a slider
    raised: QColor
    line: QColor
    text: QColor
    quiet: QColor
    faint: QColor
    accent: QColor
    accent_soft: QColor
    on_accent: QColor
    good: QColor
    wrong: QColor
    wrong_soft: QColor
    pinned: QColor

    @property
    def is_dark(self) -> bool:
        return self.window.lightness() < 128


_LIGHT_AND_DARK = {
    "window": ("#F6F7F9", "#1F2227"),
    "surface": ("#FFFFFF", "#17191D"),
    "card": ("#F2F4F8", "#262A31"),
    "track": ("#E6E9EE", "#2F343C"),
    "raised": ("#FFFFFF", "#464C57"),
    "line": ("#D9DDE4", "#3B414B"),
    "text": ("#1C2230", "#E6E8EC"),
    "quiet": ("#5E6776", "#A0A8B5"),
    "faint": ("#A0A7B3", "#69717E"),
    "accent": ("#1668D4", "#62A6FF"),
    "accent_soft": ("#DEEBFC", "#21385A"),
    "on_accent": ("#FFFFFF", "#0B1B30"),
    "good": ("#0F7B56", "#4CC99A"),
    "wrong": ("#B0450A", "#FFA366"),
    "wrong_soft": ("#FDEFE4", "#3B2B21"),
    "pinned": ("#D98A00", "#F0B03C"),
}
_is_dark = False


def colours() -> Colours:
    """Of the present theme. Ask as you paint, since it may change."""
    return _colours(_is_dark)


@cache
def _colours(dark: bool) -> Colours:
    return Colours(**{name: QColor(pair[dark]) for name, pair in _LIGHT_AND_DARK.items()})


def ground_of(widget: QWidget) -> QColor:
    """The colour that lies behind it."""
    parent = widget.parentWidget()
    if widget.objectName() == "centre":
        return colours().surface
    return ground_of(parent) if parent and not widget.isWindow() else colours().window


def sized(font: QFont, scale: float = 1, bold: bool = False) -> QFont:
    found = QFont(font)
    found.setPointSizeF(font.pointSizeF() * scale)
    found.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return found


def apply_theme(window: QWidget, name: str) -> None:
    """To this window and to our others. A host program's own windows are left alone."""
    global _is_dark
    _is_dark = name == "dark" or (name == "system" and _system_is_dark())
    values = {key: pair[_is_dark] for key, pair in _LIGHT_AND_DARK.items()}
    sheet = Template((bundled("resources") / "window.qss").read_text("utf-8"))
    text = sheet.substitute(values, icons=(bundled("resources") / "icons").as_posix())
    window.setProperty(_THEMED, True)
    for found in QApplication.topLevelWidgets():
        if found.property(_THEMED) and found.styleSheet() != text:
            found.setStyleSheet(text)


def restyle(widget: QWidget, name: str, value: object) -> None:
    """Set a property that the style sheet selects by."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def _system_is_dark() -> bool:
    scheme = QApplication.styleHints().colorScheme()
    if scheme == Qt.ColorScheme.Unknown:
        return QApplication.palette().window().color().lightness() < 128
    return scheme == Qt.ColorScheme.Dark
