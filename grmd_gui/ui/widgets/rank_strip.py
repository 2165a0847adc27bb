"""The whole ranking in one strip: where the relevant items fall, and which part is on screen."""

import numpy as np
from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from grmd_gui.common.arrays import Array
from grmd_gui.ui.widgets.cards import CardGrid
from grmd_gui.ui.widgets.controls import tooltip
from grmd_gui.ui.widgets.style import SMALL, TIGHT, colours, sized
from grmd_gui.ui.widgets.wrapping import paint_text

_HEIGHT, _STEP = 18, 2  # pixels


class RankStrip(QWidget):
    """Click or drag it to scroll the grid."""

    def __init__(self, grid: CardGrid) -> None:
        super().__init__()
        self.setAccessibleName("The whole ranking")
        self.setFont(sized(self.font(), SMALL))
        self.setFixedHeight(_HEIGHT + self.fontMetrics().height() + 2)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self._grid = grid
        self.relevant: Array | None = None  # their ranks, from 0
        self.scores: Array | None = None  # in rank order, where relevance is not known
        self._kept: tuple[int, list[QRectF]] = 0, []
        grid.verticalScrollBar().valueChanged.connect(lambda: self.update())

    def show_ranking(self, relevant: Array | None = None, scores: Array | None = None) -> None:
        self.relevant, self.scores, self._kept = relevant, scores, (0, [])
        meaning = "Each mark is a relevant result." if relevant is not None else ""
        meaning = "The height is how well each result matches." if scores is not None else meaning
        self.setToolTip(tooltip("The whole ranking. Click or drag to go there.", meaning))
        self.update()

    def track(self) -> QRectF:
        return QRectF(TIGHT, 2, self.width() - 2 * TIGHT, _HEIGHT - 3)

    def _heights(self, steps: int) -> Array:
        """Where several results share a step, a mark's height is the share that are relevant."""
        if self.relevant is not None:
            edges = np.arange(steps + 1) * self._grid.count // steps
            shares = np.diff(np.searchsorted(self.relevant, edges)) / np.diff(edges)
            return np.where(shares > 0, 0.4 + 0.6 * shares, 0)
        if self.scores is None:
            return np.zeros(steps)
        scores = self.scores[np.arange(steps) * len(self.scores) // steps]
        return (scores - scores.min()) / (np.ptp(scores) or 1)

    def _marks(self) -> list[QRectF]:
        """Kept, since scrolling repaints the strip."""
        if self._kept[0] != self.width():
            track = self.track()
            left, top, width, height = track.x(), track.y(), track.width(), track.height()
            steps = min(self._grid.count, max(1, int(width) // _STEP))
            step, heights = width / steps, height * self._heights(steps)
            inked = step - 1 if step > 4 else step
            marks = [
                QRectF(left + at * step, top + height - tall, inked, tall)
                for at, tall in enumerate(heights.tolist())
                if tall
            ]
            self._kept = self.width(), marks
        return self._kept[1]

    def paintEvent(self, event: QPaintEvent) -> None:
        count, ink, track, seen = self._grid.count, colours(), self.track(), self._grid.in_sight()
        if not count:
            return
        with QPainter(self) as painter:
            painter.fillRect(track, ink.card)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(ink.faint if self.relevant is None else ink.accent)
            painter.drawRects(self._marks())
            start, width = (track.width() * part / count for part in (seen.start, len(seen)))
            painter.setPen(QPen(ink.text, 1))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(QRectF(track.left() + start - 1, 0, max(3, width + 1), _HEIGHT))
            below = QRect(TIGHT, _HEIGHT + 2, round(track.width()), self.fontMetrics().height())
            paint_text(painter, below, "rank 1", self.font(), ink.quiet)
            right = Qt.AlignmentFlag.AlignRight
            paint_text(painter, below, f"{count:,}", self.font(), ink.quiet, right)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        share = (event.position().x() - self.track().left()) / self.track().width()
        self._grid.centre_on(int(min(max(share, 0), 1) * self._grid.count))
