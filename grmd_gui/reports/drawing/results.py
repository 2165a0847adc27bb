"""The query figure: a row for each ranking. Lengths are points, measured from the top left."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.patches import Rectangle

from grmd_gui.data.pictures import open_picture
from grmd_gui.reports.cards import SHOWN_RESULTS
from grmd_gui.reports.drawing.canvas import Canvas
from grmd_gui.reports.fitting import LINE, SMALL, TINY, cut, em, one_line, paragraph, width_of
from grmd_gui.reports.plots import COLOURS, Card, Results

PAGE_HEIGHT = 9.25  # inches
_INKS = {True: COLOURS[0], False: COLOURS[3], None: "0.4"}
_WIDE = 50  # ems, from which a row's title stands beside it and not above it
# A picture's greatest height in ems, and a text's most lines. The first that fits a page is used.
_ROOMS = ((8, 3), (6, 2), (4.5, 2))
_MARGIN = 1.5


def draw_results(canvas: Canvas, panels: Sequence[Results]) -> None:
    width = canvas.get_figwidth() * 72
    classes = {card.label for panel in panels for card in panel.cards[:SHOWN_RESULTS] if card.text}
    widths = [
        width_of(cut(name, width / 5, em(TINY)), em(TINY)) + em(0.6) for name in classes if name
    ]
    class_width = max(widths, default=0)
    for tallest, lines in _ROOMS:
        canvas.clear()
        sheet = _Sheet(canvas.add_axes((0, 0, 1, 1)), width, em(tallest), lines, class_width)
        for at, panel in enumerate(panels):
            sheet.add_row(panel, is_new_query=at == 0 or panel.query != panels[at - 1].query)
        if sheet.y <= PAGE_HEIGHT * 72:
            break
    sheet.axis.set(xlim=(0, width), ylim=(sheet.y, 0))
    sheet.axis.set_axis_off()
    canvas.set_figheight(sheet.y / 72)


class _Sheet:
    """Fills an axis from the top down. Each part returns its height."""

    def __init__(
        self, axis: Any, width: float, tallest: float, lines: int, class_width: float
    ) -> None:
        self.lines = 2 if width >= em(_WIDE) else lines
        self.class_width = class_width  # of the column beside listed texts
        self.axis, self.right, self.tallest = axis, width - _MARGIN, tallest
        self.y, self.gap, self.is_wide = _MARGIN, em(0.4), width >= em(_WIDE)

    def add_row(self, panel: Results, is_new_query: bool) -> None:
        x, cards, query = _MARGIN, panel.cards[:SHOWN_RESULTS], panel.query
        if is_new_query:
            self._begin(query)
        room = em(9.5) if self.is_wide else self.right - x
        parts = _title_lines(panel.title) if self.is_wide else [panel.title]
        title = "\n".join(paragraph(part, room, em(SMALL), 3, panel.ours) for part in parts)
        heights = [self._text(title, x, self.y, SMALL, weight="bold" if panel.ours else "normal")]
        if self.is_wide:
            x += room + self.gap
        else:
            self.y += heights.pop() + em(0.15)
        has_pictures = any(card.picture is not None for card in cards)
        is_list = not has_pictures and any(card.text for card in cards)
        if query.picture is not None:
            slot = min(self.tallest, em(6), (self.right - x) / (4.5 if is_list else 6.5))
            heights.append(self._pictures([query], x, slot))
            x += slot + 2 * self.gap
        slot = (self.right - x + self.gap) / SHOWN_RESULTS - self.gap
        if is_list:
            heights.append(self._list(cards, x))
        elif cards:
            heights.append((self._pictures if has_pictures else self._boxes)(cards, x, slot))
        self.y += max(heights, default=0) + 1.5 * self.gap

    def _begin(self, query: Card) -> None:
        """A rule under the last query's rows, and the new query unless it is a picture."""
        if self.y > _MARGIN:
            self.axis.plot([_MARGIN, self.right], [self.y] * 2, color="0.6", linewidth=em(0.06))
            self.y += 1.5 * self.gap
        if query.picture is None:
            room, size = self.right - _MARGIN, em(SMALL)
            label = f" ({cut(query.label, room / 2, size)})" if query.label else ""
            shown = f"“{query.text}”" if query.text else cut(query.id, room / 2, size)
            words = paragraph(f"Query{label}: {shown}", room, size, 4)
            self.y += self._text(words, _MARGIN, self.y, SMALL) + self.gap

    def _pictures(self, cards: Sequence[Card], x: float, slot: float) -> float:
        """Each in its own shape, standing on a common line."""
        pictures = [_opened(card, slot) for card in cards]
        shapes = [np.array(picture.size if picture else (1, 1)) for picture in pictures]
        pad = em(0.15)  # without it, the frame would be lost against a photograph
        room = np.array([slot, min(1.2 * slot, self.tallest)]) - 2 * pad
        sizes = [shape * min(room / shape) + 2 * pad for shape in shapes]
        bottom, footing = self.y + max(up for _, up in sizes), 0.0
        longest = max(
            width_of(f"{_heading(card)} {one_line(card.label)}", em(TINY)) for card in cards
        )
        between = " " if longest <= slot else "\n"
        for at, (card, picture, (across, up)) in enumerate(
            zip(cards, pictures, sizes, strict=True)
        ):
            middle = x + at * (slot + self.gap) + slot / 2
            left = middle - across / 2
            if picture:
                extent = left + pad, left + across - pad, bottom - pad, bottom - up + pad
                self.axis.imshow(picture, extent=extent, aspect="auto", interpolation="none")
            self._frame(card, left, bottom - up, across, up)
            words = between.join([_heading(card), cut(card.label, slot, em(TINY))]).strip()
            height = self._text(words, middle, bottom + em(0.25), TINY, ha="center")
            footing = max(footing, height + em(0.25))
        return bottom + footing - self.y

    def _list(self, cards: Sequence[Card], x: float) -> float:
        """Texts, one under another. Their classes stand before them, or if narrow after."""
        size, y, column = em(SMALL), self.y, self.class_width
        indent = width_of("5 ✓ ★", size) + self.gap
        labels = [cut(card.label, column - em(0.5), em(TINY)) for card in cards]
        room = self.right - x - indent - column
        for card, label in zip(cards, labels, strict=True):
            self._text(_heading(card), x, y, SMALL, color=_INKS[card.relevant])
            place, side = (x + indent, "left") if self.is_wide else (self.right, "right")
            self._text(label, place, y + em(0.1), TINY, ha=side, color="0.3")
            words = paragraph(card.text or card.id, room, size, self.lines)
            y += self._text(words, x + indent + (column if self.is_wide else 0), y, SMALL) + em(0.2)
        return y - self.y

    def _boxes(self, cards: Sequence[Card], x: float, slot: float) -> float:
        """Items that are only features: their classes and ids."""
        size, room, pad = em(TINY), slot - em(0.4), em(0.3)
        texts = [
            [_heading(card), paragraph(card.label, room, size, 2), cut(card.id, room, size)]
            for card in cards
        ]
        height = 2 * pad + max(
            self._text(
                "\n".join(filter(None, lines)),
                x + at * (slot + self.gap) + slot / 2,
                self.y + pad,
                TINY,
                ha="center",
            )
            for at, lines in enumerate(texts)
        )
        for at, card in enumerate(cards):
            self._frame(card, x + at * (slot + self.gap), self.y, slot, height)
        return height

    def _frame(self, card: Card, x: float, y: float, across: float, up: float) -> None:
        dashes = "--" if card.relevant is False else "-"
        look: dict[str, Any] = {
            "edgecolor": _INKS[card.relevant],
            "linestyle": dashes,
            "linewidth": em(0.11),
        }
        self.axis.add_patch(Rectangle((x, y), across, up, fill=False, zorder=3, **look))

    def _text(self, text: str, x: float, y: float, scale: float, **options: Any) -> float:
        self.axis.text(x, y, text, size=em(scale), va="top", linespacing=LINE, **options)
        return (text.count("\n") + 1) * LINE * em(scale)


def _title_lines(title: str) -> list[str]:
    """The method, the direction and the query's score, as `figures.query_results` joins them."""
    method, _, rest = title.rpartition(", ")
    return [part for part in (method, *rest.split(": ")) if part]


def _heading(card: Card) -> str:
    if card.rank is None:
        return "Query:" if card.label else "Query"
    return card.heading


def _opened(card: Card, points: float) -> Any:
    """Its picture, if it has one, with no more pixels than print needs."""
    side = int(1.2 * points * 300 / 72)
    if isinstance(card.picture, Path):
        return open_picture(card.picture, side)
    return card.picture
