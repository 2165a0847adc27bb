"""Bars that lie on their side under level names. It paints only those on screen."""

import numpy as np
from PySide6.QtCore import QRect, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QToolTip

from grmd_gui.common.arrays import Array
from grmd_gui.reports.plots import Bars
from grmd_gui.ui.widgets.controls import tooltip
from grmd_gui.ui.widgets.curve import ceiling
from grmd_gui.ui.widgets.style import GAP, SMALL, TIGHT, colours, sized
from grmd_gui.ui.widgets.wrapping import paint_text

_RIGHT, _MIDDLE = Qt.AlignmentFlag.AlignRight, Qt.AlignmentFlag.AlignVCenter
_STEPS = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}


class BarList(QAbstractScrollArea):
    """The first series is the run on show. A second, the pinned one, is a tick on each bar."""

    clicked = Signal(int)  # a position among the panel's categories

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("cards")
        self.setMinimumHeight(54)
        self.setAccessibleName("Bars")
        self.setFont(sized(self.font(), SMALL))
        self.viewport().setMouseTracking(True)
        self.panel: Bars | None = None
        self.order: Array = np.empty(0, dtype=int)  # the categories, from the top
        self.top, self._pitch, self._current = 1.0, self.fontMetrics().height() + TIGHT, 0
        self._names_width = 0
        self.verticalScrollBar().setSingleStep(self._pitch)

    def show_panel(self, panel: Bars | None, order: Array) -> None:
        if panel and (not self.panel or panel.categories != self.panel.categories):
            longest = sorted(panel.categories, key=len)[-5:]
            self._names_width = max(map(self.fontMetrics().horizontalAdvance, longest)) + 2
        self.panel, self.order = panel, order
        if panel:
            self.top = ceiling(np.nan_to_num([series.values for series in panel.series]))
        self._fit_scrolling()
        self.viewport().update()

    def rect_of(self, place: int) -> QRect:
        top = place * self._pitch - self.verticalScrollBar().value()
        return QRect(0, top, self.viewport().width(), self._pitch)

    def bar_of(self, place: int, value: float) -> QRectF:
        rect, number = self.rect_of(place), self.fontMetrics().horizontalAdvance("0.00") + GAP
        left = min(self._names_width, rect.width() * 45 // 100) + GAP
        width = (rect.width() - left - number) * value / self.top
        return QRectF(left, rect.top() + 4, width, rect.height() - 8)

    def describe(self, category: int) -> list[str]:
        assert self.panel
        values = {series.name: series.values[category] for series in self.panel.series}
        lines = [
            f"{name}: {'no queries' if np.isnan(v) else f'{v:.3f}'}" for name, v in values.items()
        ]
        return [self.panel.categories[category], *lines]

    def paintEvent(self, event: QPaintEvent) -> None:
        first = self.verticalScrollBar().value() // self._pitch
        last = min(len(self.order), first + self.viewport().height() // self._pitch + 2)
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for place in range(first, last):
                self._paint_bar(painter, place)

    def _paint_bar(self, painter: QPainter, place: int) -> None:
        assert self.panel
        ink, rect, category = colours(), self.rect_of(place), self.order[place]
        value, *pinned = (series.values[category] for series in self.panel.series)
        if self.hasFocus() and place == self._current:
            painter.fillRect(rect, ink.accent_soft)
        bar = self.bar_of(place, np.nan_to_num(value))
        name = QRect(0, rect.top(), round(bar.left()) - GAP, rect.height())
        text = self.panel.categories[category]
        paint_text(painter, name, text, self.font(), ink.text, _RIGHT, _MIDDLE)
        number = "–" if np.isnan(value) else f"{value:.2f}"
        paint_text(painter, rect, number, self.font(), ink.quiet, _RIGHT, _MIDDLE)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(ink.accent)
        painter.drawRoundedRect(bar, 2, 2)
        if pinned and not np.isnan(pinned[0]):
            end = self.bar_of(place, pinned[0]).right()
            painter.fillRect(QRectF(end - 1, bar.top() - 2, 2, bar.height() + 4), ink.pinned)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (place := self._place_at(event)) is not None:
            text = tooltip(*self.describe(self.order[place]), "Click to list its queries.")
            QToolTip.showText(event.globalPosition().toPoint(), text, self)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (place := self._place_at(event)) is not None:
            self._current = place
            self.viewport().update()
            self.clicked.emit(self.order[place])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not len(self.order) or event.key() not in (*_STEPS, Qt.Key.Key_Return):
            return super().keyPressEvent(event)
        step = _STEPS.get(Qt.Key(event.key()), 0)
        self._current = min(max(self._current + step, 0), len(self.order) - 1)
        self.verticalScrollBar().setValue(self._current * self._pitch - self.height() // 2)
        self.viewport().update()
        if not step:
            self.clicked.emit(self.order[self._current])

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_scrolling()

    def _place_at(self, event: QMouseEvent) -> int | None:
        place = int(event.position().y() + self.verticalScrollBar().value()) // self._pitch
        return place if 0 <= place < len(self.order) else None

    def _fit_scrolling(self) -> None:
        height = self.viewport().height()
        self.verticalScrollBar().setRange(0, max(0, len(self.order) * self._pitch - height))
        self.verticalScrollBar().setPageStep(height)
