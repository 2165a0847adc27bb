"""One suspect in full, and how it is painted in the list."""

from PySide6.QtCore import QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from grmd_gui.reports.plots import Card
from grmd_gui.review.findings import Duplicates
from grmd_gui.ui.panels.review_texts import Statement, Wording
from grmd_gui.ui.state.suspects import Suspect
from grmd_gui.ui.widgets.card_forms import Form, Tile, paint_picture
from grmd_gui.ui.widgets.cards import CardGrid, PictureView
from grmd_gui.ui.widgets.controls import Elided, tooltip
from grmd_gui.ui.widgets.layout import column, row
from grmd_gui.ui.widgets.style import GAP, RADIUS, SMALL, TIGHT, TITLE, colours, sized
from grmd_gui.ui.widgets.thumbnails import Thumbnails
from grmd_gui.ui.widgets.wrapping import paint_text

_THUMBNAIL, _MARK = 40, 16  # pixels across
_COPY_SIZES = 120, 300
_LONG = 70  # letters, past which a caption gets more lines


class Entry(Form):
    """A picture, two lines, and a tick once it is settled."""

    def cell(self, first: Card) -> QSize:
        return QSize(1 << 20, self.line + self.small_line + GAP + TIGHT)

    def paint(self, painter: QPainter, rect: QRect, card: Card, chosen: bool, focus: bool) -> None:
        ink, frame = colours(), rect.adjusted(0, 1, 0, -1)
        self._ground(painter, frame, None, chosen, focus)
        inner = frame.adjusted(TIGHT, TIGHT, -TIGHT, -TIGHT)
        if card.picture is not None:
            area = QRect(inner.topLeft(), QSize(_THUMBNAIL, inner.height()))
            paint_picture(painter, area, card.picture, self.thumbnails)
            inner.setLeft(area.right() + TIGHT)
        self._marks(painter, inner, card)
        inner.adjust(TIGHT, 1, -_MARK * bool(card.relevant), 0)
        below = ink.accent if card.relevant else ink.quiet
        first = inner.adjusted(0, 0, 0, self.line - inner.height())
        paint_text(painter, first, card.text, self.font, ink.text)
        paint_text(painter, inner.adjusted(0, self.line, 0, 0), card.label, self.small, below)


class _Box(QWidget):
    """A label or a caption under a small heading. What the item has now is outlined."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.statement = Statement("", "")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def show_statement(self, statement: Statement, lines: int) -> None:
        self.statement = statement
        self.setAccessibleDescription(f"{statement.heading}: {statement.text}")
        self.setToolTip(tooltip(statement.heading, statement.text))
        self.setFixedHeight((1 + lines) * self.fontMetrics().lineSpacing() + 2 * GAP + TIGHT)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        ink, statement = colours(), self.statement
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(ink.faint if statement.is_in_force else Qt.PenStyle.NoPen)
            painter.setBrush(ink.accent_soft if statement.is_offer else ink.card)
            frame = QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5)
            painter.drawRoundedRect(frame, RADIUS, RADIUS)
            inner = self.rect().adjusted(GAP + 2, GAP, -GAP, -GAP)
            line = self.fontMetrics().lineSpacing()
            head = QRect(inner.x(), inner.y(), inner.width(), line)
            paint_text(painter, head, statement.heading, sized(self.font(), SMALL), ink.quiet)
            body = inner.adjusted(0, line + 2, 0, 0)
            paint_text(painter, body, statement.text, self.font(), ink.text)


class Detail(QWidget):
    """`rows` are those that the keys act on: of duplicates, the chosen picture's."""

    moved = Signal()

    def __init__(self, thumbnails: Thumbnails) -> None:
        super().__init__()
        self.rows: tuple[int, ...] = ()
        self._shown: tuple[Suspect, Wording] | None = None
        self.heading = Elided("The question", scale=TITLE)
        self.facts = Elided("About the item", scale=SMALL, quiet=True)
        self.picture = PictureView("The item's picture", thumbnails)
        self.copies = CardGrid("The copies", thumbnails, Tile)
        self.copies.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self.copies.setMinimumHeight(_COPY_SIZES[0])
        self.copies.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.caption = Elided("The item's caption")
        self.boxes = _Box("What it has"), _Box("What it might have")
        self._spring = QWidget()  # takes the room of a picture, where there is none
        self.setLayout(
            column(
                column(self.heading, self.facts, gap=0),
                (self.picture, 1),
                (self.copies, 100),
                self.caption,
                row(*((box, 1) for box in self.boxes)),
                (self._spring, 1),
            )
        )
        self.copies.picked.connect(self.choose_copy)

    def show_suspect(self, suspect: Suspect, wording: Wording) -> None:
        is_same = self._shown is not None and self._shown[0] == suspect
        self._shown, self.rows = (suspect, wording), suspect.rows
        group = suspect.doubt if isinstance(suspect.doubt, Duplicates) else None
        pictures = wording.dataset.pictures
        if group:
            self.copies.show_cards(len(group.pictures), lambda at: wording.copy(group.pictures[at]))
            self._fit_copies()
            self.copies.mark(self.copies.marked if is_same else 1)  # the first is the one to keep
            self.rows = group.pictures[self.copies.marked or 0]
        shown = self.rows[0]
        self.copies.setVisible(group is not None)
        self.picture.setVisible(bool(pictures) and not group)
        self._spring.setVisible(not pictures or group is not None)
        self.picture.show_picture(pictures[shown] if pictures and not group else None)
        self.heading.setText(wording.heading(suspect))
        self.facts.setText(wording.facts(suspect, shown))

        caption, statements = wording.caption(shown), wording.statements(suspect)
        is_boxed = wording.is_about_caption(suspect)
        self.caption.setText(caption)
        self.caption.set_lines(4 if len(caption) > _LONG else 1 + (len(caption) > _LONG // 2))
        self.caption.setVisible(bool(caption) and not is_boxed)
        is_long = any(len(statement.text) > _LONG for statement in statements)
        is_several = any(len(statement.text) > _LONG // 3 for statement in statements)
        lines = (8 if is_long else 3) if is_boxed else 1 + is_several
        for position, box in enumerate(self.boxes):
            box.setVisible(position < len(statements))
            if position < len(statements):
                box.show_statement(statements[position], lines)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_copies()

    def _fit_copies(self) -> None:
        """In one row, while they fit; the caption then stands right under them."""
        if count := self.copies.count:
            smallest, largest = _COPY_SIZES
            room = self.width() - 2 * GAP  # less a scroll bar
            size = min(max(room // count, smallest), largest)
            self.copies.set_size(size)
            rows = -(-count // max(1, room // size))
            self.copies.setMaximumHeight(
                rows * self.copies.form.cell(self.copies.card(0)).height() + 2
            )

    def choose_copy(self, position: int) -> None:
        if self._shown and 0 <= position < self.copies.count:
            self.copies.mark(position)
            self.copies.scrollTo(self.copies.index_of(position))
            self.show_suspect(*self._shown)
            self.moved.emit()

    def step_copy(self, by: int) -> None:
        self.choose_copy((self.copies.marked or 0) + by)
