"""Items as cards, in a grid that only ever touches those on screen."""

import math
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFont,
    QKeyEvent,
    QPainter,
    QPaintEvent,
    QPalette,
    QPen,
    QRegion,
    QResizeEvent,
)
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QTableView, QWidget

from grmd_gui.reports.plots import COLOURS, Card
from grmd_gui.ui.widgets.controls import tooltip
from grmd_gui.ui.widgets.thumbnails import Thumbnails

_ALIGN = Qt.AlignmentFlag
_WRAPPED = _ALIGN.AlignCenter | Qt.TextFlag.TextWordWrap
_EDGES = {True: QColor(COLOURS[0]), False: QColor(COLOURS[3])}
_ROOT = QModelIndex()


def paint_content(painter: QPainter, area: QRect, card: Card, thumbnails: Thumbnails) -> None:
    """The card's picture, or else its text, or else its id."""
    if card.picture is None:
        metrics = painter.fontMetrics()
        lines = max(1, area.height() // metrics.height())
        room = int(area.width() * (lines - 0.6 if lines > 1 else 1) * (0.85 if lines > 1 else 1))
        text = metrics.elidedText((card.text or card.id)[:1200], Qt.TextElideMode.ElideRight, room)
        painter.drawText(area, _WRAPPED, text)
        return
    pixels = min(area.width(), area.height()) * painter.device().devicePixelRatio()
    if pixmap := thumbnails.get(card.picture, pixels):
        target = QRect(
            area.topLeft(), pixmap.size().scaled(area.size(), Qt.AspectRatioMode.KeepAspectRatio)
        )
        target.moveCenter(area.center())
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawPixmap(target, pixmap)


def paint_card(
    painter: QPainter,
    rect: QRect,
    card: Card,
    thumbnails: Thumbnails,
    palette: QPalette,
    current: bool,
) -> None:
    """Relevance shows by a mark and by the edge's dashes, as well as by colour."""
    line = painter.fontMetrics().height()
    frame = rect.adjusted(3, 3, -3, -3)
    edge = _EDGES[card.relevant] if card.relevant is not None else palette.mid().color()
    style = Qt.PenStyle.DashLine if card.relevant is False else Qt.PenStyle.SolidLine
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(edge, 1.0 if card.relevant is None else 1.5, style))
    painter.setBrush(palette.base())
    painter.drawRoundedRect(QRectF(frame).adjusted(0.5, 0.5, -0.5, -0.5), 5, 5)
    if current:
        painter.setPen(QPen(palette.highlight().color(), 2.5))
        painter.setBrush(QColor(0, 114, 178, 36))
        painter.drawRoundedRect(QRectF(frame), 5, 5)

    inner = frame.adjusted(6, 3, -6, -3)
    top, bottom = _ALIGN.AlignTop, _ALIGN.AlignBottom
    painter.setPen(palette.text().color())
    content = inner.adjusted(0, 2 if card.rank is None else line + 1, 0, -line - 1)
    paint_content(painter, content, card, thumbnails)
    if card.rank is not None:
        font = painter.font()
        painter.setFont(QFont(font.family(), font.pointSize(), QFont.Weight.Bold))
        painter.drawText(inner, top | _ALIGN.AlignLeft, card.heading)
        painter.setFont(font)
    painter.setPen(palette.placeholderText().color())
    if card.score is not None:
        painter.drawText(inner, top | _ALIGN.AlignRight, f"{card.score:.3f}"[:7].replace("-", "−"))
    note = card.note or ("" if card.probability is None else f"{card.probability:.0%}")
    room = inner.width() - (painter.fontMetrics().horizontalAdvance(note) + 5 if note else 0)
    label = painter.fontMetrics().elidedText(card.label, Qt.TextElideMode.ElideRight, room)
    painter.drawText(inner, bottom | _ALIGN.AlignLeft, label)
    painter.setPen(palette.text().color())
    painter.drawText(inner, bottom | _ALIGN.AlignRight, note)


def describe(card: Card) -> list[str]:
    verdict = {True: ", relevant", False: ", not relevant", None: ""}[card.relevant]
    chance = card.probability
    return [
        f"Rank {card.rank}{verdict}{', the true partner' * card.partner}" if card.rank else "",
        "" if chance is None else f"Chance that it shares the query's class: {chance:.0%}",
        card.text,
        f"Class: {card.label}" if card.label else "",
        card.id,
    ]


class _Model(QAbstractTableModel):
    def __init__(self, grid: "CardGrid") -> None:
        super().__init__(grid)
        self.grid, self.shape = grid, (0, 1)

    def rowCount(self, parent: Any = _ROOT) -> int:
        return self.shape[0]

    def columnCount(self, parent: Any = _ROOT) -> int:
        return self.shape[1]

    def data(self, index: Any, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if role not in (
            Qt.ItemDataRole.DisplayRole,
            Qt.ItemDataRole.ToolTipRole,
            Qt.ItemDataRole.AccessibleTextRole,
        ):
            return None
        if (position := self.grid.position_of(index)) is None:
            return None
        lines = describe(self.grid.card(position))
        return (
            tooltip(*lines)
            if role == Qt.ItemDataRole.ToolTipRole
            else ". ".join(filter(None, lines))
        )


class _Delegate(QStyledItemDelegate):
    def __init__(self, grid: "CardGrid") -> None:
        super().__init__(grid)
        self.grid = grid

    def paint(self, painter: QPainter, option: Any, index: Any) -> None:
        grid = self.grid
        if (position := grid.position_of(index)) is not None:
            current = position == grid.marked or bool(
                option.state & QStyle.StateFlag.State_HasFocus
            )
            painter.setFont(grid.font())
            misses = grid.thumbnails.misses
            paint_card(
                painter, option.rect, grid.card(position), grid.thumbnails, option.palette, current
            )
            if grid.thumbnails.misses != misses:
                grid.blanks += option.rect


class CardGrid(QTableView):
    """A table, because a wrapping list view lays out every item whenever it changes."""

    picked = Signal(int)  # by a click or Enter
    reached = Signal(int)  # by the arrow keys

    def __init__(self, name: str, thumbnails: Thumbnails) -> None:
        super().__init__(showGrid=False)
        self.setTabKeyNavigation(False)
        self.setAccessibleName(name)
        self.thumbnails, self.count, self.empty_text = thumbnails, 0, ""
        self.marked: int | None = None
        self._make: Callable[[int], Card] | None = None
        self._cards: dict[int, Card] = {}
        self._cell = QSize(120, 120)
        self.blanks = QRegion()  # the cards whose pictures are still being decoded
        self._model = _Model(self)
        self.setModel(self._model)
        self.setItemDelegate(_Delegate(self))
        self.setSelectionMode(self.SelectionMode.NoSelection)
        self.setVerticalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalScrollBar().setSingleStep(24)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.hide()
            header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.clicked.connect(lambda index: self._emit(self.picked, index))
        thumbnails.arrived.connect(self._repaint_blanks)

    def show_cards(self, count: int, make: Callable[[int], Card] | None, width: int = 108) -> None:
        """`make` is called only for the positions that come on screen."""
        self.count, self._make, self._cards = count, make, {}
        if count:
            first, line = self.card(0), self.fontMetrics().height()
            chrome = 14 + line * (1 if first.rank is None else 2)
            if first.picture is not None:
                self._cell = QSize(width, width - 22 + chrome)
            else:
                self._cell = QSize(
                    *(
                        (168, chrome + 3 * line + 2)
                        if first.text
                        else (width + 36, chrome + line + 4)
                    )
                )
        self._arrange()
        self.viewport().update()

    def mark(self, position: int | None) -> None:
        for changed in (self.marked, position):
            if changed is not None and position != self.marked:
                self.update(self.index_of(changed))
        self.marked = position

    def _repaint_blanks(self) -> None:
        self.viewport().update(self.blanks)
        self.blanks = QRegion()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        self.blanks.translate(dx, dy)
        super().scrollContentsBy(dx, dy)

    def card(self, position: int) -> Card:
        if position not in self._cards:
            assert self._make
            if len(self._cards) > 500:
                self._cards.clear()
            self._cards[position] = self._make(position)
        return self._cards[position]

    def position_of(self, index: Any) -> int | None:
        position = index.row() * self._model.shape[1] + index.column()
        return position if 0 <= position < self.count else None

    def index_of(self, position: int) -> QModelIndex:
        return self._model.index(*divmod(position, self._model.shape[1]))

    def _arrange(self) -> None:
        columns = max(1, self.viewport().width() // self._cell.width())
        shape = math.ceil(self.count / columns), columns
        if shape != self._model.shape:
            self._model.beginResetModel()
            self._model.shape = shape
            self._model.endResetModel()
        sizes = self.viewport().width() // columns, self._cell.height()
        for header, size in zip(
            (self.horizontalHeader(), self.verticalHeader()), sizes, strict=True
        ):
            if header.defaultSectionSize() != size:
                header.setDefaultSectionSize(size)

    def _emit(self, signal: Any, index: Any) -> None:
        if (position := self.position_of(index)) is not None:
            signal.emit(position)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._arrange()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        before = self.currentIndex()
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            return self._emit(self.picked, before)
        super().keyPressEvent(event)
        if self.currentIndex() != before:
            self._emit(self.reached, self.currentIndex())

    def keyboardSearch(self, search: str) -> None:
        """Qt's would build every card."""

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.count:
            with QPainter(self.viewport()) as painter:
                painter.setPen(self.palette().placeholderText().color())
                painter.drawText(
                    self.viewport().rect().adjusted(24, 0, -24, 0), _WRAPPED, self.empty_text
                )


class CardView(QWidget):
    """One card on its own."""

    def __init__(self, name: str, thumbnails: Thumbnails, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setAccessibleName(name)
        self.card: Card | None = None
        self._thumbnails = thumbnails
        thumbnails.arrived.connect(self.update)

    def show_card(self, card: Card | None) -> None:
        if card != self.card:
            self.card = card
            self.setToolTip(tooltip(*describe(card)) if card else "")
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.card:
            with QPainter(self) as painter:
                if self.card.picture is None and len(self.card.text) < 60 and self.width() > 200:
                    font = painter.font()
                    font.setPointSizeF(1.3 * font.pointSizeF())
                    painter.setFont(font)
                paint_card(painter, self.rect(), self.card, self._thumbnails, self.palette(), False)
