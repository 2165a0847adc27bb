"""The icons in resources/icons. Their grey suits both themes."""

from functools import cache

from PySide6.QtCore import QRect, QSize
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap

from grmd_gui.common.files import bundled


@cache
def icon(name: str) -> QIcon:
    return QIcon(str(bundled("resources") / "icons" / f"{name}.svg"))


def paint_icon(painter: QPainter, area: QRect, name: str, colour: QColor) -> None:
    ratio = painter.device().devicePixelRatio()
    painter.drawPixmap(area.topLeft(), tinted(name, colour.name(), area.width(), ratio))


@cache
def tinted(name: str, colour: str, side: int, ratio: float) -> QPixmap:
    pixmap = QPixmap(icon(name).pixmap(QSize(side, side), ratio))
    with QPainter(pixmap) as painter:
        painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceIn)
        painter.fillRect(pixmap.rect(), QColor(colour))
    return pixmap
