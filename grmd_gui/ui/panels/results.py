"""The centre: the query, and the whole ranked gallery."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from grmd_gui.common.arrays import sides
from grmd_gui.models.search import Hit
from grmd_gui.reports.cards import key_to_marks, merit_text, result_card
from grmd_gui.reports.plots import Card
from grmd_gui.ui.state.state import State
from grmd_gui.ui.state.views import View
from grmd_gui.ui.widgets.cards import CardGrid, CardView
from grmd_gui.ui.widgets.controls import Text, button
from grmd_gui.ui.widgets.layout import column, row
from grmd_gui.ui.widgets.thumbnails import Thumbnails

_PAGE = 32  # hits are scored a page at a time
_PREPARED = 1000


def cards_of(view: View) -> tuple[int, Callable[[int], Card]]:
    """What a `CardGrid` needs to show a view's ranking."""
    ranking, request = view.ranking, view.request
    notes = dict.fromkeys(request.right, "right") | dict.fromkeys(request.wrong, "wrong")
    pages: dict[int, list[Hit]] = {}

    def card(rank: int) -> Card:
        assert ranking
        page, within = divmod(rank, _PAGE)
        if page not in pages:
            pages[page] = ranking.hits(slice(page * _PAGE, (page + 1) * _PAGE))
        hit = pages[page][within]
        found = result_card(ranking, rank, hit, view.row, view.relevance)
        return replace(found, note=notes.get(hit.row, ""))

    return len(ranking or ()), card


class ResultsPanel(QWidget):
    def __init__(self, state: State, thumbnails: Thumbnails) -> None:
        super().__init__()
        self.state, self.session, self._thumbnails = state, state.session, thumbnails
        self.card_actions: list[QAction] = []  # for the context menu
        self._query: object = None
        self._prepared: object = None

        self.query = CardView("Query", thumbnails)
        self.query.setFixedSize(150, 136)
        self.title, self.detail, self.key = Text("Opening…", 1.3), Text(), Text(quiet=True)
        self.back = button("← Back", state.browser.back, "Return to the previous query.")
        self.back.setAccessibleName("Back")
        self.back.setEnabled(False)
        self.grid = CardGrid("Ranked results", thumbnails)
        self.grid.empty_text = "Drop a dataset here, or use File → Open."
        words = column(row((self.title, 1), self.back), self.detail, None, self.key)
        self.setLayout(column(row(self.query, (words, 1)), (self.grid, 1), margin=6))

        self.grid.picked.connect(lambda rank: state.browser.follow(self.row_at(rank)))
        self.grid.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.grid.customContextMenuRequested.connect(self._show_menu)
        state.session.shown.connect(self._show)
        state.opener.queue.changed.connect(self._show_waiting)
        state.session.rested.connect(self._prepare_pictures)

    def row_at(self, rank: int) -> int:
        ranking = self.session.view and self.session.view.ranking
        assert ranking
        return int(ranking.rows[ranking.order[rank]])

    def current_row(self) -> int | None:
        """The result that has the focus, or else the first."""
        return (
            self.row_at(self.grid.position_of(self.grid.currentIndex()) or 0)
            if self.grid.count
            else None
        )

    def _show_menu(self, point: QPoint) -> None:
        if self.grid.position_of(index := self.grid.indexAt(point)) is not None:
            self.grid.setCurrentIndex(index)
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.addActions(self.card_actions)
            menu.popup(self.grid.viewport().mapToGlobal(point))

    def _show_waiting(self) -> None:
        if not self.session.view:
            self.title.setText("Opening…" if self.state.opener.queue.jobs else "No dataset is open")

    def _show(self) -> None:
        view = self.session.view
        assert view
        request, ranking = view.request, view.ranking
        self.query.show_card(view.query)
        self.query.setFixedWidth(260 if view.query and view.query.text else 150)
        self.back.setEnabled(bool(self.state.browser.trail))
        self.title.setText(_title(view))
        self.detail.setText(_detail(view))
        key = [] if view.row is None else [key_to_marks(view.relevance)]
        if key and ranking and ranking.index.space.chance and view.relevance == "class":
            key.append("Percentages are the chance of sharing the query's class.")
        self.key.setText(" ".join(key))
        self.grid.empty_text = view.problem
        self.grid.show_cards(*cards_of(view), width=112)
        if (query := (request.query, request.direction)) != self._query:
            self._query = query
            self.grid.scrollToTop()

    def _prepare_pictures(self) -> None:
        view = self.session.view
        if not view or not view.evaluation or not view.dataset.pictures:
            return
        if view.evaluation.partition is not self._prepared:
            self._prepared, pictures = view.evaluation.partition, view.dataset.pictures
            paths = dict.fromkeys(
                pictures[row] for row in view.evaluation.partition.gallery[:_PREPARED]
            )
            self._thumbnails.prepare(paths, 90 * self.devicePixelRatio())


def _title(view: View) -> str:
    if not view.query:
        return view.dataset.name
    parts = [view.query.label[:60]]
    if view.evaluation and view.position is not None:
        merit = merit_text(view.evaluation, view.position)
        parts.append(merit[:1].upper() + merit[1:])
    return "  ·  ".join(filter(None, parts)) or "Search"


def _detail(view: View) -> str:
    ranking, request, dataset = view.ranking, view.request, view.dataset
    if not ranking:
        return ""
    kind = "pictures" if sides(ranking.direction)[1] == "image" else "texts"
    if view.evaluation and view.position is not None and view.row is not None:
        gallery, relevant = (
            view.evaluation.partition.gallery_name,
            view.evaluation.relevant(view.position),
        )
        text = f"{len(ranking):,} {gallery} {kind} ranked, {relevant.sum():,} relevant."
        is_partner = dataset.picture_of[ranking.rows[ranking.order]] == dataset.picture_of[view.row]
        ranks = [f"{rank + 1:,}" for rank in np.flatnonzero(is_partner)]
        if len(ranks) > 1:
            text += f" Its captions are at ranks {', '.join(ranks[:8])}{'…' if ranks[8:] else '.'}"
        elif ranks and view.relevance == "class":
            text += f" Its partner is at rank {ranks[0]}."
    else:
        text = (
            f"All {len(ranking):,} {kind} ranked, whatever their split. This query is not scored."
        )
    if view.row is not None and dataset.texts and ranking.direction == "i2t":
        caption = dataset.texts[view.row]
        text += f"\nCaption: {caption[:110]}{'…' if len(caption) > 110 else ''}"
    if request.right or request.wrong:
        text += "\nRe-ranked by your marks, which the scores leave out."
    return text
