"""The centre: the query, and the whole ranked gallery."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QAction, QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QMenu, QWidget

from grmd_gui.common.arrays import Array
from grmd_gui.features.downloading import DownloadNeeded
from grmd_gui.models.findings import Findings, Results
from grmd_gui.models.search import Hit
from grmd_gui.models.untrained import WITHOUT_EXTRA
from grmd_gui.reports.cards import item_card, result_card
from grmd_gui.reports.plots import Card
from grmd_gui.ui.panels.query_header import QueryHeader
from grmd_gui.ui.panels.result_texts import DISTANCES, key_of, score_heading
from grmd_gui.ui.state.messages import worded
from grmd_gui.ui.state.state import State
from grmd_gui.ui.state.views import View
from grmd_gui.ui.state.workspace import is_lack
from grmd_gui.ui.widgets.card_forms import Line
from grmd_gui.ui.widgets.cards import USUAL_SIZE, CardGrid
from grmd_gui.ui.widgets.controls import Banner, Elided, menu_button, named, tooltip
from grmd_gui.ui.widgets.icons import icon
from grmd_gui.ui.widgets.layout import column, holding, row
from grmd_gui.ui.widgets.rank_strip import RankStrip
from grmd_gui.ui.widgets.slider import Slider
from grmd_gui.ui.widgets.style import GAP, SMALL, TIGHT, colours
from grmd_gui.ui.widgets.thumbnails import Thumbnails

SIZES = (96, 420)  # the least and the greatest width of a tile
_PAGE = 32  # hits are scored a page at a time
_PREPARED = 1000
_SAMPLED = 4000  # scores, which are enough to draw their fall


def cards_of(view: View) -> tuple[int, Callable[[int], Card]]:
    """What a `CardGrid` needs to show a view's ranking."""
    ranking, request = view.ranking, view.request
    notes = dict.fromkeys(request.right, "right") | dict.fromkeys(request.wrong, "wrong")
    pages: dict[int, list[Hit]] = {}
    measure, relevance = score_heading(view), view.relevance

    def card(rank: int) -> Card:
        assert ranking
        if not view.query:
            return item_card(view.dataset, ranking.rows[ranking.order[rank]], "image")
        page, within = divmod(rank, _PAGE)
        if page not in pages:
            pages[page] = ranking.hits(slice(page * _PAGE, (page + 1) * _PAGE))
        hit = pages[page][within]
        score = abs(hit.score) if measure in DISTANCES else hit.score
        shown = {"note": notes.get(hit.row, ""), "score": score, "measure": measure}
        return result_card(ranking, rank, hit, view.row, relevance, **shown)

    return len(ranking or ()), card


class _Headings(QWidget):
    """Over a list of items that are only features."""

    def __init__(self, grid: CardGrid) -> None:
        super().__init__()
        self.setFixedHeight(self.fontMetrics().height() + TIGHT)
        self._grid, self.texts = grid, list[str]()

    def paintEvent(self, event: QPaintEvent) -> None:
        if isinstance(self._grid.form, Line):
            area = self.rect()
            area.setWidth(self._grid.viewport().width())
            with QPainter(self) as painter:
                self._grid.form.paint_columns(painter, area, self.texts, [colours().quiet] * 5)


class ResultsPanel(QWidget):
    viewed = Signal(int)  # a rank, from 0

    def __init__(self, state: State, thumbnails: Thumbnails) -> None:
        super().__init__()
        self.state, self.session, self._thumbnails = state, state.session, thumbnails
        self.card_actions: list[QAction] = []  # for the context menu
        self._query: object = None
        self._prepared: object = None
        self._ranking: Results | None = None

        self.header = QueryHeader(state, thumbnails)
        self.lack = Banner(dismissable=False)
        self.grid = CardGrid("Ranked results", thumbnails, selectable=True)
        self.grid.empty_text = "Drop a dataset here, or use File → Open."
        self.strip, self.headings = RankStrip(self.grid), _Headings(self.grid)
        self.key = Elided("Key", scale=SMALL, quiet=True)
        self.chosen = named(menu_button("Selected", "export"), "The selected results")
        self.chosen.setFlat(True)
        self.sizer = named(Slider(*SIZES), "Size of the results")
        self.sizer.setToolTip(tooltip("The size of the results (Ctrl+plus and Ctrl+minus)"))
        self.sizer.setFixedWidth(110)
        self.sizer.setValue(USUAL_SIZE)
        self._sizing = holding(row(QLabel(pixmap=icon("grid").pixmap(14, 14)), self.sizer, gap=0))
        footer = holding(row((self.key, 1), self.chosen, self._sizing))
        footer.setFixedHeight(self.chosen.sizeHint().height())
        parts = self.header, self.lack, self.strip, self.headings, (self.grid, 1), footer
        layout = column(*parts, gap=TIGHT)
        layout.setContentsMargins(0, GAP, 0, 0)
        self.setLayout(layout)
        for widget in (self.chosen, self.headings, self.strip):
            widget.hide()

        self.grid.picked.connect(lambda rank: state.browser.follow(int(self._rows_at(rank))))
        self.grid.viewed.connect(self.viewed)
        self.grid.selection_changed.connect(self._count_selected)
        self.grid.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.grid.customContextMenuRequested.connect(self._show_menu)
        self.sizer.valueChanged.connect(self._resize_cards)
        state.session.shown.connect(self._show)
        state.session.rested.connect(self._prepare_pictures)

    def current_rank(self) -> int | None:
        """Of the result that has the focus, or else the first."""
        return (self.grid.position_of(self.grid.currentIndex()) or 0) if self.grid.count else None

    def current_row(self) -> int | None:
        rank = self.current_rank()
        return None if rank is None else int(self._rows_at(rank))

    def chosen_ranks(self) -> list[int]:
        """Those that are selected, or else the current one."""
        rank = self.current_rank()
        return sorted(self.grid.selection) or ([] if rank is None else [rank])

    def _rows_at(self, ranks: Any) -> Array:
        ranking = self._ranking
        return ranking.rows[ranking.order[ranks]] if ranking else np.empty(0, dtype=int)

    def step_size(self, step: int) -> None:
        self.sizer.setValue(round(self.sizer.value() * 1.2**step))

    def _resize_cards(self, size: int) -> None:
        first = self.grid.in_sight().start
        self.grid.set_size(size)
        self.grid.scrollTo(self.grid.index_of(first), CardGrid.ScrollHint.PositionAtTop)
        self.strip.update()

    def _count_selected(self) -> None:
        self.chosen.setText(f"{len(self.grid.selection):,} selected")
        self.chosen.setVisible(bool(self.grid.selection))

    def _show_lack(self, lack: Exception | None) -> None:
        if not lack:
            self.lack.hide()
        elif isinstance(lack, DownloadNeeded):
            text = f"Only the captions' words can be searched for now. {lack}"
            self.lack.say(text, "Download", self.state.make_up_lack)
        elif is_lack(lack):
            self.lack.say(WITHOUT_EXTRA)
        else:
            self.lack.say(worded(lack), "Try again", self.state.make_up_lack)

    def _show_menu(self, point: QPoint) -> None:
        if self.grid.position_of(index := self.grid.indexAt(point)) is not None:
            self.grid.setCurrentIndex(index)
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.addActions(self.card_actions)
            menu.popup(self.grid.viewport().mapToGlobal(point))

    def _show(self) -> None:
        view = self.session.view
        assert view
        request, ranking = view.request, view.ranking
        selected = self._rows_at(sorted(self.grid.selection))
        self._ranking = ranking
        self._show_lack(view.lack)
        self.key.setText(key_of(view))
        self.grid.empty_text = view.problem
        self.grid.show_cards(*cards_of(view))
        self._show_strip(view)
        is_list = bool(ranking) and isinstance(self.grid.form, Line)
        self.headings.setVisible(is_list)
        self._sizing.setVisible(not is_list)
        if is_list:
            label = "Class" if view.dataset.has_labels else ""
            self.headings.texts = ["Rank", "Item", label, score_heading(view), "Relevant"]
            self.headings.update()
        if (query := (request.query, request.direction, view.dataset.ids)) != self._query:
            self._query, selected = query, selected[:0]
            self.grid.setCurrentIndex(self.grid.index_of(-1))
            self.grid.scrollToTop()
        if self.grid.selection:  # it follows its items as a slider moves them
            self.grid.select(np.flatnonzero(np.isin(self._rows_at(slice(None)), selected)).tolist())

    def _show_strip(self, view: View) -> None:
        ranking = view.ranking
        self.strip.setVisible(bool(ranking and view.query))
        if isinstance(ranking, Findings):
            sampled = ranking.order[:: 1 + len(ranking) // _SAMPLED]
            self.strip.show_ranking(scores=ranking.scores[sampled])
        else:
            self.strip.show_ranking(relevant=view.relevant_ranks)

    def _prepare_pictures(self) -> None:
        view, room = self.session.view, self.grid.room
        if not view or not view.evaluation or not view.dataset.pictures or not room:
            return
        partition, pictures = view.evaluation.partition, view.dataset.pictures
        if (partition, room) != self._prepared:
            self._prepared = partition, room
            paths = dict.fromkeys(pictures[row] for row in partition.gallery[:_PREPARED])
            self._thumbnails.prepare(paths, room)
