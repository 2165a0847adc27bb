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
        self.relevant: Array | None = None  # bool, in rank order
        self.scores: Array | None = None  # the same, where relevance is not known
        grid.verticalScrollBar().valueChanged.connect(lambda: self.update())

    def show_ranking(self, relevant: Array | None = None, scores: Array | None = None) -> None:
        self.relevant, self.scores = relevant, scores
        meaning = "Each mark is a relevant result." if relevant is not None else ""
        meaning = "The height is how well each result matches." if scores is not None else meaning
        self.setToolTip(tooltip("The whole ranking. Click or drag to go there.", meaning))
        self.update()

    def track(self) -> QRectF:
        return QRectF(TIGHT, 2, self.width() - 2 * TIGHT, _HEIGHT - 3)

    def marks(self) -> list[QRectF]:
        """Where several results share a step, a mark's height is the share that are relevant."""
        track, values = self.track(), self.scores if self.relevant is None else self.relevant
        if values is None or not len(values):
            return []
        steps = min(len(values), max(1, int(track.width()) // _STEP))
        starts = np.arange(steps) * len(values) // steps
        means = np.add.reduceat(values, starts, dtype=float) / np.diff(starts, append=len(values))
        if self.relevant is None:
            heights = (means - means.min()) / (np.ptp(means) or 1)
        else:
            heights = np.where(means > 0, 0.4 + 0.6 * means, 0)
        width = track.width() / steps
        inked = width - 1 if width > 4 else width
        return [
            QRectF(track.left() + step * width, track.bottom() - height, inked, height)
            for step, height in enumerate((heights * track.height()).tolist())
            if height
        ]

    def paintEvent(self, event: QPaintEvent) -> None:
        count, ink, track, seen = self._grid.count, colours(), self.track(), self._grid.in_sight()
        if not count:
            return
        with QPainter(self) as painter:
            painter.fillRect(track, ink.card)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(ink.faint if self.relevant is None else ink.accent)
            painter.drawRects(self.marks())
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
