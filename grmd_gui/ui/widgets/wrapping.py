"""Fits users' text into a few lines, and cuts it between words."""

from functools import lru_cache

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QTextLayout, QTextOption

_NARROWEST = 3  # pixels of any letter, which bounds how much text can matter


def fitted(text: str, font: QFont, width: int, count: int) -> tuple[str, ...]:
    """At most `count` lines. If some text is left over, the last ends with an ellipsis."""
    return _fitted(text[: 2 + max(0, width) * count // _NARROWEST], font.toString(), width, count)


@lru_cache(maxsize=4000)
def _fitted(text: str, described: str, width: int, count: int) -> tuple[str, ...]:
    font, text = QFont(), " ".join(text.split())
    font.fromString(described)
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
    painter.setFont(font)
    painter.setPen(colour)
    spacing = painter.fontMetrics().lineSpacing()
    lines = fitted(text, font, area.width(), max(1, area.height() // spacing))
    painter.drawText(area, across | down | Qt.TextFlag.TextDontClip, "\n".join(lines))
    return len(lines) * spacing
