"""The tabs for understanding a run: the map, class confusion, and what changed."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QCursor, QShowEvent
from PySide6.QtWidgets import QWidget

from grmd_gui.common.arrays import Array, sides
from grmd_gui.reports import figures
from grmd_gui.reports.cards import TOP_RESULTS, item_card, merit_text
from grmd_gui.reports.plots import COLOURS, Card, Scatter
from grmd_gui.studies.insight import CONFUSION_TOP, Confusion, Layout
from grmd_gui.ui.state.browser import Selection
from grmd_gui.ui.state.state import State
from grmd_gui.ui.state.views import View
from grmd_gui.ui.widgets.cards import CardGrid, CardView
from grmd_gui.ui.widgets.controls import Text
from grmd_gui.ui.widgets.figure import FigureView, Legend
from grmd_gui.ui.widgets.layout import column, row
from grmd_gui.ui.widgets.map import MapPlot
from grmd_gui.ui.widgets.thumbnails import Thumbnails


class Tab(QWidget):
    """Draws the view only while it is on show."""

    extra = ""  # what it asks the worker to add to each view

    def __init__(self, state: State, thumbnails: Thumbnails) -> None:
        super().__init__()
        self.state, self.session, self.thumbnails = state, state.session, thumbnails
        state.session.shown.connect(self.refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def refresh(self) -> None:
        if self.isVisible() and self.session.view:
            self.draw(self.session.view)

    def draw(self, view: View) -> None:
        raise NotImplementedError


class MapTab(Tab):
    extra = "map"

    def __init__(self, state: State, thumbnails: Thumbnails) -> None:
        super().__init__(state, thumbnails)
        self.layout_: Layout | None = None
        self.plot, self.legend = MapPlot(), Legend()
        self.preview = CardView("Item under the pointer", thumbnails, self.plot)
        self.preview.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.preview.setGeometry(0, 0, 150, 130)
        self.preview.hide()
        key = (
            "● pictures, ▲ texts, ★ the query, joined to its top results. Drag a loop to "
            "filter the queries."
        )
        self.setLayout(column(self.legend, (self.plot, 1), Text(key, quiet=True), margin=6))
        self.plot.hovered.connect(self._hover)
        self.plot.point_clicked.connect(self._ask)
        self.plot.lassoed.connect(self._lasso)

    def draw(self, view: View) -> None:
        self.plot.setVisible(view.evaluation is not None)
        if not isinstance(layout := view.extra, Layout):
            return
        self.layout_, ranking, panel = layout, view.ranking, figures.shared_space(layout).panels[0]
        assert isinstance(panel, Scatter)
        self.plot.star = np.empty((0, 2))
        if ranking and view.searcher and view.features is not None:
            space, (asking, answering) = layout.evaluation.space, sides(ranking.direction)
            is_like = getattr(view.request.query, "like", False)  # it lies among the pictures
            rows = ranking.rows[ranking.order[:TOP_RESULTS]]
            top = space.embed(answering, view.searcher.collection.features(answering)[rows])
            query = space.embed(answering if is_like else asking, view.features)
            self.plot.star = np.vstack([layout.place(query, int(is_like)), layout.place(top, 1)])
        self.legend.show_classes(panel.classes if len(panel.classes) <= len(COLOURS) else ())
        self.plot.show_panel(panel)

    def _hover(self, point: int) -> None:
        self.preview.setVisible(point >= 0)
        if point >= 0 and (layout := self.layout_):
            modality = sides(layout.evaluation.direction)[point >= layout.queries]
            self.preview.show_card(
                item_card(layout.evaluation.dataset, layout.rows[point], modality)
            )
            at, size = self.plot.mapFromGlobal(QCursor.pos()), self.preview.size()
            x = at.x() + 12 if at.x() < self.plot.width() / 2 else at.x() - 12 - size.width()
            self.preview.move(
                QPoint(max(0, x), max(0, min(at.y(), self.plot.height() - size.height())))
            )

    def _ask(self, point: int) -> None:
        if layout := self.layout_:
            browser, row = self.state.browser, int(layout.rows[point])
            if point < layout.queries:
                browser.ask(row)
            else:
                browser.follow(row)

    def _lasso(self, inside: Array) -> None:
        if layout := self.layout_:
            rows = layout.rows[: layout.queries][inside[: layout.queries]]
            self.state.browser.selected.emit(Selection("in the loop", rows) if len(rows) else None)


class ConfusionTab(Tab):
    extra = "confusion"

    def __init__(self, state: State, thumbnails: Thumbnails) -> None:
        super().__init__(state, thumbnails)
        self.figure = FigureView("Class confusion", titles=False)
        self._drawn: View | None = None
        key = (
            f"The share of each class's top {CONFUSION_TOP} results that falls in each class. "
            "Click a cell for those queries."
        )
        self.setLayout(column((self.figure, 1), Text(key, quiet=True), margin=6))
        self.figure.cell_clicked.connect(self._select)

    def draw(self, view: View) -> None:
        if not view.evaluation:
            self.figure.show_figure(None)
        elif isinstance(view.extra, Confusion):
            self._drawn = view
            self.figure.show_figure(figures.confusion(view.extra, view.evaluation))

    def _select(self, panel: int, found: int, asked: int) -> None:
        if (view := self._drawn) and (evaluation := view.evaluation):
            chosen = evaluation.task.queries.labels[:, asked] & (view.extra.by_query[:, found] > 0)
            title = f"{view.dataset.classes[asked]} finding {view.dataset.classes[found]}"
            self.state.browser.selected.emit(Selection(title, evaluation.task.queries.rows[chosen]))


class ChangesTab(Tab):
    def __init__(self, state: State, thumbnails: Thumbnails) -> None:
        super().__init__(state, thumbnails)
        self.grids = [
            CardGrid(f"Queries that {verb} most", thumbnails) for verb in ("gained", "lost")
        ]
        self.titles = [Text(scale=1.1), Text(scale=1.1)]
        self.rows: list[Array] = [np.empty(0), np.empty(0)]
        sides_ = [
            (column(title, (grid, 1)), 1)
            for title, grid in zip(self.titles, self.grids, strict=True)
        ]
        key = Text("Each query's change from the pinned run, largest first.", quiet=True)
        self.setLayout(column((row(*sides_), 1), key, margin=6))
        for side, grid in enumerate(self.grids):
            grid.picked.connect(lambda at, side=side: state.browser.ask(int(self.rows[side][at])))

    def draw(self, view: View) -> None:
        evaluation, pinned = view.evaluation, view.pinned
        change = evaluation.merits - pinned.merits if evaluation and pinned else np.empty(0)
        for side, (sign, verb) in enumerate(((1, "gained"), (-1, "lost"))):
            order = np.argsort(-sign * change)[: (sign * change > 5e-4).sum()]
            self.rows[side] = evaluation.task.queries.rows[order] if evaluation else order
            self.titles[side].setText(f"{len(order):,} {verb}")
            self.grids[side].empty_text = (
                "Move a slider or change the method." if pinned else "Pin a run first."
            )

            self.grids[side].show_cards(len(order), partial(_changed_card, view, order))


def _changed_card(view: View, order: Array, listed: int) -> Card:
    """With its change in AP or, by pair, its partner's rank before and after."""
    assert view.evaluation and view.pinned
    task, position = view.evaluation.task, order[listed]
    card = item_card(view.dataset, task.queries.rows[position], sides(task.direction)[0])
    if task.relevance == "pair":
        before, after = (
            merit_text(run, position, brief=True) for run in (view.pinned, view.evaluation)
        )
        return replace(card, note=f"{before} → {after}")
    change = view.evaluation.merits[position] - view.pinned.merits[position]
    return replace(card, note=f"{change:+.2f}".replace("-", "−"))
