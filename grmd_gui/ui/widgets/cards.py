"""Items as cards, in a grid that only ever touches those on screen."""

import math
from collections.abc import Callable, Iterable
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelectionModel,
    QModelIndex,
    QRect,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import (
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QRegion,
    QResizeEvent,
)
from PySide6.QtWidgets import QHeaderView, QTableView, QWidget

from grmd_gui.reports.plots import Card
from grmd_gui.ui.widgets.card_forms import Form, Tile, form_for, paint_picture
from grmd_gui.ui.widgets.controls import tooltip
from grmd_gui.ui.widgets.style import colours, ground_of
from grmd_gui.ui.widgets.thumbnails import Room, Thumbnails

USUAL_SIZE = 120  # pixels across a picture's tile
_WRAPPED = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
_HELD = Qt.KeyboardModifier
_STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}
_NO_CHANGE = QItemSelectionModel.SelectionFlag.NoUpdate
_ROOT = QModelIndex()


def describe(card: Card) -> list[str]:
    verdict = {True: ", relevant", False: ", not relevant", None: ""}[card.relevant]
    chance = card.probability
    return [
        f"Rank {card.rank}{verdict}{', the true partner' * card.partner}" if card.rank else "",
        "" if chance is None else f"Chance that it shares the query's class: {chance:.0%}",
        card.text or card.caption,
        f"Class: {card.label}" if card.label else "",
        "" if card.score is None else f"{card.measure}: {card.score:.4g}",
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


class CardGrid(QTableView):
    """A table, because a wrapping list view lays out every item whenever it changes.

    Where cards are `selectable`, a click selects and a double click picks. `form` is by default the
    one that suits the cards.
    """

    picked = Signal(int)  # by a click or Enter
    reached = Signal(int)  # by the arrow keys
    viewed = Signal(int)  # by Space
    selection_changed = Signal()

    def __init__(
        self,
        name: str,
        thumbnails: Thumbnails,
        form: type[Form] | None = None,
        selectable: bool = False,
    ) -> None:
        super().__init__(showGrid=False)
        self.setObjectName("cards")
        self.setTabKeyNavigation(False)
        self.setAccessibleName(name)
        self.thumbnails, self.count, self.empty_text = thumbnails, 0, ""
        self.form: Form = Tile(self.font(), thumbnails, USUAL_SIZE)
        self.selection: set[int] = set()
        self.room: Room | None = None  # that its cards have for a picture
        self._fixed_form, self._selectable, self._anchor = form, selectable, 0
        self.marked: int | None = None
        self._make: Callable[[int], Card] | None = None
        self._cards: dict[int, Card] = {}
        self._cell = QSize(120, 120)
        self.blanks = QRegion()  # the cards whose pictures are still being decoded
        self._model = _Model(self)
        self.setModel(self._model)
        self.setSelectionMode(self.SelectionMode.NoSelection)
        self.setVerticalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalScrollBar().setSingleStep(24)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.hide()
            header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setMinimumSectionSize(1)
        # It paints its own ground, so that scrolling moves pixels and paints only what is new.
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        picking = self.doubleClicked if selectable else self.clicked
        picking.connect(lambda index: self._emit(self.picked, index))
        thumbnails.arrived.connect(self._repaint_blanks)

    def show_cards(self, count: int, make: Callable[[int], Card] | None) -> None:
        """`make` is called only for the positions that come on screen."""
        self.count, self._make, self._cards = count, make, {}
        self.set_size(self.form.size)

    def set_size(self, size: int) -> None:
        kind = type(self.form)
        if self.count:
            kind = self._fixed_form or form_for(self.card(0))
        if (kind, size) != (type(self.form), self.form.size):
            self.form = kind(self.font(), self.thumbnails, size)
        if self.count:
            self._cell = self.form.cell(self.card(0))
        self._arrange()
        self.viewport().update()

    def select(self, positions: Iterable[int]) -> None:
        if (chosen := set(positions)) != self.selection:
            self.selection = chosen
            self.viewport().update()
            self.selection_changed.emit()

    def go_to(self, position: int) -> None:
        self.setCurrentIndex(self.index_of(position))
        self._extend(position, _HELD.NoModifier)

    def in_sight(self) -> range:
        """The positions that are on screen, wholly or in part."""
        top, columns = self.verticalScrollBar().value(), self._model.shape[1]
        first, last = (y // self._cell.height() for y in (top, top + self.viewport().height() - 1))
        return range(first * columns, min(self.count, (last + 1) * columns))

    def centre_on(self, position: int) -> None:
        middle = (position // self._model.shape[1] + 0.5) * self._cell.height()
        self.verticalScrollBar().setValue(round(middle - self.viewport().height() / 2))

    def _extend(self, position: int | None, held: Qt.KeyboardModifier) -> None:
        """As in a file manager: Shift takes a run, and Ctrl one more or one fewer."""
        if not self._selectable:
            return
        if position is None:
            return self.select(())
        if held & _HELD.ShiftModifier:
            low, high = sorted((min(self._anchor, self.count - 1), position))
            return self.select(range(low, high + 1))
        self._anchor = position
        self.select(self.selection ^ {position} if held & _HELD.ControlModifier else {position})

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        position = self.position_of(self.indexAt(event.position().toPoint()))
        if event.button() == Qt.MouseButton.LeftButton or position not in self.selection:
            self._extend(position, event.modifiers())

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
        return position if index.isValid() and position < self.count else None

    def index_of(self, position: int) -> QModelIndex:
        return self._model.index(*divmod(position, self._model.shape[1]))

    def _arrange(self) -> None:
        columns = max(1, self.viewport().width() // self._cell.width())
        shape = math.ceil(self.count / columns), columns
        if shape != self._model.shape:
            current = self.position_of(self.currentIndex())
            self._model.beginResetModel()
            self._model.shape = shape
            self._model.endResetModel()
            if current is not None:
                self.selectionModel().setCurrentIndex(self.index_of(current), _NO_CHANGE)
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
        before = self.position_of(self.currentIndex())
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            signal = self.viewed if event.key() == Qt.Key.Key_Space else self.picked
            return signal.emit(before or 0) if self.count else None
        if event.matches(QKeySequence.StandardKey.SelectAll) and self._selectable:
            return self.select(range(self.count))
        if event.matches(QKeySequence.StandardKey.Copy):
            return event.ignore()  # Qt's would copy the card's description
        if event.key() in _STEPS and before is not None:  # on past the end of a row
            step = _STEPS[Qt.Key(event.key())]
            self.setCurrentIndex(self.index_of(min(max(before + step, 0), self.count - 1)))
        else:
            super().keyPressEvent(event)
        position = self.position_of(self.currentIndex())
        if position is not None and position != before:
            if not event.modifiers() & _HELD.ControlModifier:
                self._extend(position, event.modifiers())
            self.reached.emit(position)

    def keyboardSearch(self, search: str) -> None:
        """Qt's would build every card."""

    def paintEvent(self, event: QPaintEvent) -> None:
        """Without Qt's delegates, whose styling of each cell would cost more than the card."""
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), ground_of(self))
            if self.count:
                return self._paint_cards(painter, event.region())
            painter.setPen(colours().quiet)
            area = self.viewport().rect().adjusted(24, 0, -24, 0)
            painter.drawText(area, _WRAPPED, self.empty_text)

    def _paint_cards(self, painter: QPainter, damaged: QRegion) -> None:
        columns, top = self._model.shape[1], self.verticalScrollBar().value()
        width, height = self.viewport().width() // columns, self._cell.height()
        focus = self.position_of(self.currentIndex()) if self.hasFocus() else None
        for position in self.in_sight():
            row, column = divmod(position, columns)
            rect = QRect(column * width, row * height - top, width, height)
            if damaged.intersects(rect):
                chosen = position == self.marked or position in self.selection
                misses = self.thumbnails.misses
                self.form.paint(painter, rect, self.card(position), chosen, position == focus)
                if self.thumbnails.misses != misses:
                    self.blanks += rect
                    self.room = self.thumbnails.last_room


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
                form = Tile(self.font(), self._thumbnails, self.width())
                form.paint(painter, self.rect(), self.card, False, False)


class PictureView(QWidget):
    """One picture on its own, in its own shape."""

    def __init__(self, name: str, thumbnails: Thumbnails) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.picture: Any = None
        self._thumbnails = thumbnails
        thumbnails.arrived.connect(self.update)

    def show_picture(self, picture: Any) -> None:
        if picture is not self.picture:
            self.picture = picture
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.picture is not None:
            with QPainter(self) as painter:
                paint_picture(painter, self.rect(), self.picture, self._thumbnails)
