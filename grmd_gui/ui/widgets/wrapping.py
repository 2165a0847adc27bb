"""Fits users' text into a few lines, and cuts it between words."""

from functools import cache, lru_cache

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetrics,
    QPainter,
    QStaticText,
    QTextLayout,
    QTextOption,
)

_NARROWEST = 3  # pixels of any letter, which bounds how much text can matter
_ALIGN = Qt.AlignmentFlag
# Of the spare room, how much lies before the text.
_SHARES = {
    _ALIGN.AlignLeft: 0.0,
    _ALIGN.AlignTop: 0.0,
    _ALIGN.AlignHCenter: 0.5,
    _ALIGN.AlignVCenter: 0.5,
    _ALIGN.AlignRight: 1.0,
    _ALIGN.AlignBottom: 1.0,
}


def fitted(text: str, font: QFont, width: int, count: int) -> tuple[str, ...]:
    """At most `count` lines. If some text is left over, the last ends with an ellipsis."""
    text = " ".join(text[: 2 + max(0, width) * count // _NARROWEST].split())
    metrics, lines = QFontMetrics(font), list[str]()
    while text and len(lines) < count:
        if metrics.horizontalAdvance(text) <= width:
            return (*lines, text)
        if len(lines) == count - 1:
            start = _first_line(text, font, width - metrics.horizontalAdvance("…"))
            return (*lines, start.rstrip(" ,;:.") + "…")
        start = _first_line(text, font, width)
        lines.append(start.rstrip())
        text = text[len(start) :]
    return tuple(lines)


def _first_line(text: str, font: QFont, width: int) -> str:
    layout, option = QTextLayout(text, font), QTextOption()
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    layout.setTextOption(option)
    layout.beginLayout()
    line = layout.createLine()
    line.setLineWidth(max(1, width))
    layout.endLayout()
    units = text.encode("utf-16-le", "replace")[: 2 * line.textLength()]  # as Qt counts
    return text[: max(1, len(units.decode("utf-16-le", "ignore")))]


def paint_text(
    painter: QPainter,
    area: QRect,
    text: str,
    font: QFont,
    colour: QColor,
    across: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft,
    down: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignTop,
) -> int:
    """As many lines as the area holds. Returns their height."""
    if not text:
        return 0
    x, y, width, height = area.x(), area.y(), area.width(), area.height()
    lines, used = _laid_out(text, font.toString(), width, height, across, down)
    painter.setFont(font)
    painter.setPen(colour)
    for left, top, line in lines:
        painter.drawStaticText(x + left, y + top, line)
    return used


@lru_cache(maxsize=8000)
def _laid_out(
    text: str,
    described: str,
    width: int,
    height: int,
    across: Qt.AlignmentFlag,
    down: Qt.AlignmentFlag,
) -> tuple[list[tuple[int, int, QStaticText]], int]:
    """Each line with its place, and their height. A drag paints the same texts again and again."""
    font = _font(described)
    metrics = QFontMetrics(font)
    spacing = metrics.lineSpacing()
    lines, placed = fitted(text, font, width, max(1, height // spacing)), []
    top = int((height - len(lines) * spacing) * _SHARES[down])
    for number, line in enumerate(lines):
        static = QStaticText(line)
        static.setTextFormat(Qt.TextFormat.PlainText)
        left = int((width - metrics.horizontalAdvance(line)) * _SHARES[across])
        placed.append((left, top + number * spacing, static))
    return placed, len(lines) * spacing


@cache
def _font(described: str) -> QFont:
    font = QFont()
    font.fromString(described)
    return font
