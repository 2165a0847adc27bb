"""The small curve under the sliders. It is painted by hand, since every drag redraws it."""

import numpy as np
from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QToolTip, QWidget

from grmd_gui.common.arrays import Array
from grmd_gui.reports.plots import Lines
from grmd_gui.ui.widgets.controls import tooltip
from grmd_gui.ui.widgets.style import SMALL, TIGHT, colours, sized
from grmd_gui.ui.widgets.wrapping import paint_text

_ALIGN = Qt.AlignmentFlag


def ceiling(values: Array) -> float:
    """The next quarter up, so that an axis holds still while a slider moves."""
    return max(0.25, float(np.ceil(np.max(values) * 4) / 4))


class Curve(QWidget):
    """The first series is the run on show, and a second is the pinned one."""

    def __init__(self) -> None:
        super().__init__(mouseTracking=True, minimumHeight=84, maximumHeight=220)
        self.setAccessibleName("Curve")
        self.setFont(sized(self.font(), SMALL))
        self.panel: Lines | None = None
        self.top = 1.0

    def show_panel(self, panel: Lines | None) -> None:
        self.panel = panel
        if panel:
            self.top = ceiling(np.array([series.values for series in panel.series]))
        self.update()

    def area(self) -> QRectF:
        """Of the plot, within its labels."""
        metrics = self.fontMetrics()
        left, line = metrics.horizontalAdvance("0.125") + TIGHT, metrics.height()
        return QRectF(self.rect()).adjusted(left, line / 2, -2, -line - TIGHT)

    def points(self, values: Array) -> QPolygonF:
        assert self.panel
        area, x = self.area(), self.panel.x
        across = area.left() + area.width() * (x - x[0]) / (x[-1] - x[0] or 1)
        down = area.bottom() - area.height() * values / self.top
        return QPolygonF(list(map(QPointF, across.tolist(), down.tolist())))

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.panel:
            return
        ink = colours()
        pens = QPen(ink.accent, 2), QPen(ink.pinned, 1.5, Qt.PenStyle.DashLine)
        with QPainter(self) as painter:
            self._paint_axes(painter, self.panel)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for series, pen in reversed(list(zip(self.panel.series, pens, strict=False))):
                painter.setPen(pen)
                painter.drawPolyline(self.points(series.values))

    def _paint_axes(self, painter: QPainter, panel: Lines) -> None:
        area, line, quiet = self.area().toRect(), self.fontMetrics().height(), colours().quiet
        for share in (0, 1 / 3, 2 / 3, 1) if self.top == 0.75 else (0, 0.5, 1):
            y = round(area.bottom() - share * area.height())
            painter.setPen(colours().line)
            painter.drawLine(area.left(), y, area.right(), y)
            place = QRect(0, y - line // 2, area.left() - TIGHT + 1, line)
            paint_text(
                painter, place, f"{share * self.top:g}", self.font(), quiet, _ALIGN.AlignRight
            )
        below = QRect(area.left(), area.bottom() + TIGHT, area.width(), line)
        labels = {
            _ALIGN.AlignLeft: f"{panel.x[0]:g}",
            _ALIGN.AlignHCenter: panel.x_label,
            _ALIGN.AlignRight: f"{panel.x[-1]:g}",
        }
        for side, text in labels.items():
            paint_text(painter, below, text, self.font(), quiet, side)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if panel := self.panel:
            share = (event.position().x() - self.area().left()) / self.area().width()
            at = round(min(max(share, 0), 1) * (len(panel.x) - 1))
            values = [f"{s.name}: {panel.y_label} {s.values[at]:.3f}" for s in panel.series]
            text = tooltip(f"{panel.x_label} {panel.x[at]:g}", *values)
            QToolTip.showText(event.globalPosition().toPoint(), text, self)
