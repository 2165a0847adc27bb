"""The centre: the query, and the whole ranked gallery."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from grmd_gui.common.arrays import sides
from grmd_gui.models.search import Hit, Ranking
from grmd_gui.reports.figures import MARKS, result_card
from grmd_gui.reports.plots import Card
from grmd_gui.ui.state.session import Session
from grmd_gui.ui.state.workspace import View
from grmd_gui.ui.widgets.basics import Text, button, column, row
from grmd_gui.ui.widgets.cards import CardGrid, CardView
from grmd_gui.ui.widgets.thumbnails import Thumbnails

_PAGE = 32  # hits are scored a page at a time
_PREPARED = 1000


def cards_of(
    ranking: Ranking | None, query_row: int | None, notes: dict[int, str] | None = None
) -> tuple[int, Callable[[int], Card]]:
    """What a `CardGrid` needs to show a ranking. `notes` go by the dataset's rows."""
    pages: dict[int, list[Hit]] = {}

    def card(rank: int) -> Card:
        assert ranking
        page, within = divmod(rank, _PAGE)
        if page not in pages:
            pages[page] = ranking.hits(slice(page * _PAGE, (page + 1) * _PAGE))
        found = result_card(ranking, rank, hit := pages[page][within], query_row)
        return replace(found, note=notes[hit.row]) if notes and hit.row in notes else found

    return len(ranking or ()), card


class ResultsPanel(QWidget):
    def __init__(self, session: Session, thumbnails: Thumbnails) -> None:
        super().__init__()
        self.session, self._thumbnails = session, thumbnails
        self.card_actions: list[QAction] = []  # for the context menu
        self._query: object = None
        self._prepared: object = None

        self.query = CardView("Query", thumbnails)
        self.query.setFixedSize(150, 136)
        self.title, self.detail, self.key = Text("Opening…", 1.3), Text(), Text(quiet=True)
        self.back = button("← Back", session.back, "Return to the previous query.")
        self.back.setAccessibleName("Back")
        self.back.setEnabled(False)
        self.grid = CardGrid("Ranked results", thumbnails)
        self.grid.empty_text = "Drop a dataset here, or use File → Open."
        words = column(row((self.title, 1), self.back), self.detail, None, self.key)
        self.setLayout(column(row(self.query, (words, 1)), (self.grid, 1), margin=6))

        self.grid.picked.connect(lambda rank: session.follow(self.row_at(rank)))
        self.grid.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.grid.customContextMenuRequested.connect(self._show_menu)
        session.shown.connect(self._show)
        session.opening.changed.connect(self._show_waiting)
        session.rested.connect(self._prepare_pictures)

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
            self.title.setText("Opening…" if self.session.opening.jobs else "No dataset is open")

    def _show(self) -> None:
        view = self.session.view
        assert view
        request, ranking = view.request, view.ranking
        self.query.show_card(view.query)
        self.query.setFixedWidth(260 if view.query and view.query.text else 150)
        self.back.setEnabled(bool(self.session.trail))
        self.title.setText(_title(view))
        self.detail.setText(_detail(view))
        key = [] if view.row is None else [MARKS]
        if key and ranking and ranking.index.space.chance:
            key.append("Percentages are the chance of sharing the query's class.")
        self.key.setText(" ".join(key))
        self.grid.empty_text = view.problem
        notes = dict.fromkeys(request.right, "right") | dict.fromkeys(request.wrong, "wrong")
        self.grid.show_cards(*cards_of(ranking, view.row, notes), width=112)
        if (query := (request.query, request.direction)) != self._query:
            self._query = query
            self.grid.scrollToTop()

    def _prepare_pictures(self) -> None:
        view = self.session.view
        if (
            view
            and view.outcome
            and view.dataset.pictures
            and view.outcome.partition is not self._prepared
        ):
            self._prepared = view.outcome.partition
            paths = [
                view.dataset.pictures[row] for row in view.outcome.partition.gallery[:_PREPARED]
            ]
            self._thumbnails.prepare(paths, 90 * self.devicePixelRatio())


def _title(view: View) -> str:
    if view.outcome and view.position is not None and view.query:
        ap, top = view.outcome.measures.ap[view.position], view.outcome.top
        measure = "" if np.isnan(ap) else f"  ·  AP{f'@{top}' if top else ''} {ap:.3f}"
        return view.query.label[:60] + measure
    return (view.query.label[:60] or "Search") if view.query else view.dataset.name


def _detail(view: View) -> str:
    ranking, request, dataset = view.ranking, view.request, view.dataset
    if not ranking:
        return ""
    kind = "pictures" if sides(ranking.direction)[1] == "image" else "texts"
    if view.outcome and view.position is not None:
        relevant = int(view.outcome.judge.relevant(slice(view.position, view.position + 1)).sum())
        text = (
            f"{len(ranking):,} {view.outcome.partition.gallery_name} {kind} ranked, "
            f"{relevant:,} relevant."
        )
        if len(found := np.flatnonzero(ranking.rows == view.row)):
            text += f" Its partner is at rank {int((ranking.order == found[0]).argmax()) + 1:,}."
    else:
        text = (
            f"All {len(ranking):,} {kind} ranked, whatever their split. This query is not scored."
        )
    if view.row is not None and dataset.texts and ranking.direction == "i2t":
        caption = dataset.texts[view.row]
        text += f"\nCaption: {caption[:110]}{'…' if len(caption) > 110 else ''}"
    if request.right or request.wrong:
        text += "\nRe-ranked by your marks, which AP and MAP leave out."
    return text
