"""How a card is painted: as a picture's tile, a text's row, a line of numbers or a listed query."""

from abc import ABC, abstractmethod
from functools import lru_cache
from typing import Any

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPen, QPixmap

from grmd_gui.reports.plots import Card
from grmd_gui.ui.widgets.icons import paint_icon
from grmd_gui.ui.widgets.style import GAP, RADIUS, SMALL, TIGHT, colours, sized
from grmd_gui.ui.widgets.thumbnails import Thumbnails
from grmd_gui.ui.widgets.wrapping import paint_text

_ALIGN = Qt.AlignmentFlag
_LEFT, _CENTRE, _RIGHT = _ALIGN.AlignLeft, _ALIGN.AlignHCenter, _ALIGN.AlignRight
_MIDDLE = _ALIGN.AlignVCenter
_KEEP_SHAPE = Qt.AspectRatioMode.KeepAspectRatio
_MULTIPLY = QPainter.CompositionMode.CompositionMode_Multiply
_OVER = QPainter.CompositionMode.CompositionMode_SourceOver
_MARK = 13  # pixels
_WHOLE_ROW = 1 << 20


class Form(ABC):
    """`size` is the width of a picture's tile; the other forms grow with it."""

    def __init__(self, font: QFont, thumbnails: Thumbnails, size: int) -> None:
        self.font, self.small, self.size = font, sized(font, SMALL), size
        self.line = QFontMetrics(font).lineSpacing()
        self.small_line = QFontMetrics(self.small).lineSpacing()
        self.thumbnails = thumbnails

    @abstractmethod
    def cell(self, first: Card) -> QSize:
        """The least room for each card, judged by the first."""

    @abstractmethod
    def paint(self, painter: QPainter, rect: QRect, card: Card, chosen: bool, focus: bool) -> None:
        """`chosen` is selected, and `focus` is where the keys act."""

    def _ground(
        self, painter: QPainter, rect: QRect, fill: QColor | None, chosen: bool, focus: bool
    ) -> None:
        if fill is None and not (chosen or focus):
            return
        ink, ratio = colours(), painter.device().devicePixelRatio()
        fill = ink.accent_soft if chosen else fill
        inks = fill.name() if fill else "", ink.accent.name() if focus else ""
        painter.drawPixmap(rect.topLeft(), _rounded(rect.width(), rect.height(), *inks, ratio))

    def _marks(self, painter: QPainter, area: QRect, card: Card) -> None:
        """At the right of one line. Relevance shows by a mark as well as by colour."""
        ink, place = colours(), QRect(0, 0, _MARK, _MARK)
        place.moveCenter(area.center())
        place.moveRight(area.right())
        if card.relevant or _is_amiss(card):
            name, colour = ("check", ink.accent) if card.relevant else ("cross", ink.wrong)
            paint_icon(painter, place, name, colour)
            place.translate(-_MARK - TIGHT, 0)
        note = card.note or ("" if card.probability is None else f"{card.probability:.0%}")
        is_partner = card.partner or bool(card.is_by_pair and card.relevant)
        words = " ".join(filter(None, ["partner" * is_partner, note]))
        if words:
            colour, room = ink.accent if is_partner else ink.quiet, QRect(area)
            room.setRight(place.right())
            paint_text(painter, room, words, self.small, colour, _RIGHT, _MIDDLE)
            place.translate(-painter.fontMetrics().horizontalAdvance(words) - 2, 0)
        if is_partner:
            paint_icon(painter, place, "star", ink.accent)


def paint_picture(painter: QPainter, area: QRect, picture: Any, thumbnails: Thumbnails) -> None:
    """It keeps its shape. In the light, a white background merges with the card's."""
    room = area.width(), area.height(), painter.device().devicePixelRatio()
    if not (found := thumbnails.get(picture, room)):
        return
    target = QRect(area.topLeft(), found.size.scaled(area.size(), _KEEP_SHAPE))
    target.moveCenter(area.center())
    merges = found.is_on_white and not colours().is_dark
    if merges:
        painter.setCompositionMode(_MULTIPLY)
    painter.drawPixmap(target, found.pixmap)
    if merges:
        painter.setCompositionMode(_OVER)


@lru_cache(maxsize=32)
def _rounded(width: int, height: int, fill: str, edge: str, ratio: float) -> QPixmap:
    """Smooth corners are slow to paint, and a grid has only a few kinds."""
    pixmap = QPixmap(QSize(max(1, width), max(1, height)) * ratio)
    pixmap.setDevicePixelRatio(ratio)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(edge), 1.5) if edge else Qt.PenStyle.NoPen)
        painter.setBrush(QColor(fill) if fill else Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(QRectF(0.75, 0.75, width - 1.5, height - 1.5), RADIUS, RADIUS)
    return pixmap


def _is_amiss(card: Card) -> bool:
    return card.relevant is False and not card.is_by_pair


def _fill(card: Card) -> QColor:
    return colours().wrong_soft if _is_amiss(card) else colours().card


def _class_colour(card: Card) -> QColor:
    return colours().wrong if _is_amiss(card) else colours().quiet


def _classes(card: Card) -> str:
    return card.label.replace("|", ", ")


class Tile(Form):
    """A picture, with its caption and class beneath."""

    def cell(self, first: Card) -> QSize:
        return QSize(
            self.size,
            self.size * (5 if first.rank else 6) // 8
            + self._top(first)
            + self._foot(first)
            + 2 * GAP,
        )

    def paint(self, painter: QPainter, rect: QRect, card: Card, chosen: bool, focus: bool) -> None:
        ink, frame = colours(), rect.adjusted(TIGHT, TIGHT, -TIGHT, -TIGHT)
        self._ground(painter, frame, _fill(card), chosen, focus)
        inner = frame.adjusted(GAP, TIGHT, -GAP, -TIGHT)
        head = QRect(inner.x(), inner.y(), inner.width(), self.small_line)
        paint_text(painter, head, str(card.rank or ""), self.small, ink.quiet)
        self._marks(painter, head, card)
        body = inner.adjusted(0, self._top(card), 0, -self._foot(card))
        if card.picture is None:
            paint_text(painter, body, card.text or card.id, self.font, ink.text, _CENTRE, _MIDDLE)
        else:
            paint_picture(painter, body, card.picture, self.thumbnails)
        foot = QRect(inner.x(), body.bottom() + TIGHT, inner.width(), self._caption_height(card))
        if card.picture is not None:
            foot.translate(
                0, paint_text(painter, foot, card.caption, self.small, ink.text, _CENTRE)
            )
        foot.setHeight(self.small_line)
        paint_text(painter, foot, _classes(card), self.small, _class_colour(card), _CENTRE)

    def _top(self, card: Card) -> int:
        return self.small_line + 2 if card.rank or card.note else TIGHT

    def _caption_height(self, card: Card) -> int:
        lines = 1 + (self.size >= 170) + card.is_long
        return self.small_line * lines if card.caption else 0

    def _foot(self, card: Card) -> int:
        return TIGHT + self._caption_height(card) + self.small_line * bool(card.label)


class TextRow(Form):
    """A text to read, with its picture beside it."""

    def cell(self, first: Card) -> QSize:
        lines = max(2, round(self.size / 40)) if first.is_long else 1
        height = lines * self.line + self.small_line + 2 * GAP + TIGHT
        return QSize(_WHOLE_ROW if first.is_long else 2 * self.size + 30, height)

    def paint(self, painter: QPainter, rect: QRect, card: Card, chosen: bool, focus: bool) -> None:
        ink, frame = colours(), rect.adjusted(TIGHT, 3, -TIGHT, -3)
        self._ground(painter, frame, _fill(card), chosen, focus)
        inner = frame.adjusted(GAP, TIGHT + 1, -GAP, -TIGHT - 1)
        if card.rank:
            paint_text(painter, inner, str(card.rank), self.small, ink.quiet, down=_MIDDLE)
            digits = "0" * max(2, len(str(card.rank)))
            inner.setLeft(inner.left() + painter.fontMetrics().horizontalAdvance(digits) + GAP)
        if card.thumbnail:
            width = inner.height() * (4 if card.is_long else 3) // 3
            paint_picture(
                painter,
                QRect(inner.topLeft(), QSize(width, inner.height())),
                card.thumbnail,
                self.thumbnails,
            )
            inner.setLeft(inner.left() + width + GAP + TIGHT)
        body = inner.adjusted(0, 0, 0, -self.small_line)
        paint_text(painter, body, card.text, self.font, ink.text, down=_MIDDLE)
        foot = QRect(inner.x(), body.bottom() + 1, inner.width(), self.small_line)
        self._marks(painter, foot, card)
        room = foot.adjusted(
            0, 0, -_MARK - 70 * bool(card.partner or card.is_by_pair or card.note), 0
        )
        paint_text(painter, room, _classes(card) or card.id, self.small, _class_colour(card))


class Line(Form):
    """An item that is only features. `COLUMNS` are shares of the width, from the left."""

    COLUMNS = ((0.0, 0.1), (0.1, 0.36), (0.36, 0.62), (0.62, 0.8), (0.8, 1.0))

    def cell(self, first: Card) -> QSize:
        return QSize(_WHOLE_ROW, self.line + GAP + 2)

    def paint(self, painter: QPainter, rect: QRect, card: Card, chosen: bool, focus: bool) -> None:
        ink, frame = colours(), rect.adjusted(TIGHT, 1, -TIGHT, -1)
        self._ground(painter, frame, _fill(card), chosen, focus)
        score = "" if card.score is None else f"{card.score:#.4g}".replace("-", "−")
        texts = str(card.rank or ""), card.id, _classes(card), score
        self.paint_columns(
            painter, rect, texts, (ink.quiet, ink.text, _class_colour(card), ink.text)
        )
        self._marks(painter, self._column(rect, 4), card)

    def paint_columns(self, painter: QPainter, rect: QRect, texts: Any, inks: Any) -> None:
        for column, (text, colour) in enumerate(zip(texts, inks, strict=False)):
            across = _RIGHT if column > 2 else _LEFT
            paint_text(
                painter, self._column(rect, column), text, self.font, colour, across, _MIDDLE
            )

    def _column(self, rect: QRect, column: int) -> QRect:
        inner = rect.adjusted(GAP + TIGHT, 0, -GAP - TIGHT, 0)
        start, stop = (round(share * inner.width()) for share in self.COLUMNS[column])
        return QRect(inner.x() + start, inner.y(), stop - start - TIGHT, inner.height())


class Listed(Form):
    """A query in the list, with how well it fares."""

    def cell(self, first: Card) -> QSize:
        if first.picture is None and not first.text:
            return QSize(_WHOLE_ROW, self.line + GAP + 2)
        lines = 2 if first.is_long else 1
        return QSize(_WHOLE_ROW, lines * self.line + self.small_line + 2 * GAP)

    def paint(self, painter: QPainter, rect: QRect, card: Card, chosen: bool, focus: bool) -> None:
        ink, frame = colours(), rect.adjusted(0, 1, 0, -1)
        self._ground(painter, frame, None, chosen, focus)
        inner = frame.adjusted(GAP, TIGHT, -GAP, -TIGHT)
        if card.picture is None and not card.text:
            return self._paint_numbers(painter, inner, card)
        if card.picture is not None:
            paint_picture(
                painter,
                QRect(inner.topLeft(), QSize(44, inner.height())),
                card.picture,
                self.thumbnails,
            )
            inner.setLeft(inner.left() + 44 + GAP)
        words = inner.adjusted(0, 2, -40 - TIGHT, -self.small_line - 2)
        paint_text(painter, words, card.text or card.caption, self.font, ink.text, down=_MIDDLE)
        foot = QRect(words.x(), words.bottom() + 1, words.width(), self.small_line)
        paint_text(painter, foot, _classes(card), self.small, ink.quiet)
        value = QRect(inner.right() - 44, inner.center().y() - self.line + 1, 44, self.line)
        paint_text(painter, value, card.note, self.small, ink.quiet, _RIGHT, _MIDDLE)
        self._paint_bar(painter, QRectF(inner.right() - 34, inner.center().y() + 6, 34, 4), card)

    def _paint_numbers(self, painter: QPainter, inner: QRect, card: Card) -> None:
        ink, third = colours(), (inner.width() - 74) // 2
        name = QRect(inner.x(), inner.y(), third if card.label else 2 * third, inner.height())
        paint_text(painter, name, card.id, self.font, ink.text, down=_MIDDLE)
        label = name.translated(third, 0)
        paint_text(painter, label, _classes(card), self.small, ink.quiet, down=_MIDDLE)
        paint_text(painter, inner, card.note, self.small, ink.quiet, _RIGHT, _MIDDLE)
        self._paint_bar(painter, QRectF(inner.right() - 72, inner.center().y() - 1, 34, 4), card)

    def _paint_bar(self, painter: QPainter, area: QRectF, card: Card) -> None:
        if card.merit is None:
            return
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        for share, colour in ((1, colours().line), (card.merit, colours().accent)):
            painter.setBrush(colour)
            painter.drawRoundedRect(area.adjusted(0, 0, (share - 1) * area.width(), 0), 2, 2)


def form_for(card: Card) -> type[Form]:
    if card.picture is not None:
        return Tile
    return TextRow if card.text else Line
