"""The tabs for understanding a run: the map, class confusion, and what changed."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QCursor, QShowEvent
from PySide6.QtWidgets import QWidget

from grmd_gui.common.arrays import Array, sides
from grmd_gui.reports import figures
from grmd_gui.reports.plots import COLOURS, Card
from grmd_gui.studies.insight import CONFUSION_TOP, Confusion, Layout
from grmd_gui.ui.state.session import Selection, Session
from grmd_gui.ui.state.workspace import View
from grmd_gui.ui.widgets.basics import Text, column, row
from grmd_gui.ui.widgets.cards import CardGrid, CardView
from grmd_gui.ui.widgets.figure import FigureView, Legend
from grmd_gui.ui.widgets.map import MapPlot
from grmd_gui.ui.widgets.thumbnails import Thumbnails


class Tab(QWidget):
    """Draws the view only while it is on show."""

    extra = ""  # what it asks the worker to add to each view

    def __init__(self, session: Session, thumbnails: Thumbnails) -> None:
        super().__init__()
        self.session, self.thumbnails = session, thumbnails
        session.shown.connect(self.refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def refresh(self) -> None:
        if self.isVisible() and self.session.view:
            self.draw(self.session.view)

    def draw(self, view: View) -> None:
        raise NotImplementedError


class MapTab(Tab):
    extra = "map"

    def __init__(self, session: Session, thumbnails: Thumbnails) -> None:
        super().__init__(session, thumbnails)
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
        self.plot.setVisible(view.outcome is not None)
        if not isinstance(layout := view.extra, Layout):
            return
        self.layout_, ranking, classes = layout, view.ranking, view.dataset.classes
        self.plot.star = np.empty((0, 2))
        if ranking:
            top = ranking.index.gallery[ranking.order[: figures.TOP_RESULTS]]
            self.plot.star = np.vstack([layout.place(ranking.query, 0), layout.place(top, 1)])
        self.legend.show_names(classes if len(classes) <= len(COLOURS) else ())
        self.plot.show_panel(figures.shared_space(layout).panels[0])

    def _hover(self, point: int) -> None:
        self.preview.setVisible(point >= 0)
        if point >= 0 and (layout := self.layout_):
            modality = sides(layout.outcome.direction)[point >= layout.queries]
            self.preview.show_card(
                figures.item_card(layout.outcome.dataset, layout.rows[point], modality)
            )
            at, size = self.plot.mapFromGlobal(QCursor.pos()), self.preview.size()
            x = at.x() + 12 if at.x() < self.plot.width() / 2 else at.x() - 12 - size.width()
            self.preview.move(
                QPoint(max(0, x), max(0, min(at.y(), self.plot.height() - size.height())))
            )

    def _ask(self, point: int) -> None:
        if layout := self.layout_:
            (self.session.ask if point < layout.queries else self.session.follow)(
                int(layout.rows[point])
            )

    def _lasso(self, inside: Array) -> None:
        if layout := self.layout_:
            rows = layout.rows[: layout.queries][inside[: layout.queries]]
            self.session.selected.emit(Selection("in the loop", rows) if len(rows) else None)


class ConfusionTab(Tab):
    extra = "confusion"

    def __init__(self, session: Session, thumbnails: Thumbnails) -> None:
        super().__init__(session, thumbnails)
        self.figure = FigureView("Class confusion", titles=False)
        self._drawn: View | None = None
        key = (
            f"The share of each class's top {CONFUSION_TOP} results that falls in each class. "
            "Click a cell for those queries."
        )
        self.setLayout(column((self.figure, 1), Text(key, quiet=True), margin=6))
        self.figure.cell_clicked.connect(self._select)

    def draw(self, view: View) -> None:
        if not view.outcome:
            self.figure.show_figure(None)
        elif isinstance(view.extra, Confusion):
            self._drawn = view
            self.figure.show_figure(figures.confusion(view.extra, view.outcome))

    def _select(self, panel: int, found: int, asked: int) -> None:
        if (view := self._drawn) and (outcome := view.outcome):
            chosen = outcome.judge.query_labels[:, asked] & (view.extra.by_query[:, found] > 0)
            title = f"{view.dataset.classes[asked]} finding {view.dataset.classes[found]}"
            self.session.selected.emit(Selection(title, outcome.partition.queries[chosen]))


class ChangesTab(Tab):
    def __init__(self, session: Session, thumbnails: Thumbnails) -> None:
        super().__init__(session, thumbnails)
        self.grids = [
            CardGrid(f"Queries that {verb} most", thumbnails) for verb in ("gained", "lost")
        ]
        self.titles = [Text(scale=1.1), Text(scale=1.1)]
        self.rows: list[Array] = [np.empty(0), np.empty(0)]
        sides_ = [
            (column(title, (grid, 1)), 1)
            for title, grid in zip(self.titles, self.grids, strict=True)
        ]
        key = Text("Each query's change in AP from the pinned run, largest first.", quiet=True)
        self.setLayout(column((row(*sides_), 1), key, margin=6))
        for side, grid in enumerate(self.grids):
            grid.picked.connect(lambda at, side=side: session.ask(int(self.rows[side][at])))

    def draw(self, view: View) -> None:
        outcome, pinned = view.outcome, view.pinned
        change = outcome.measures.ap - pinned.measures.ap if outcome and pinned else np.empty(0)
        for side, (sign, verb) in enumerate(((1, "gained"), (-1, "lost"))):
            order = np.argsort(-sign * change)[: (sign * change > 5e-4).sum()]
            self.rows[side] = outcome.partition.queries[order] if outcome else order
            self.titles[side].setText(f"{len(order):,} {verb}")
            self.grids[side].empty_text = (
                "Move a slider or change the method." if pinned else "Pin a run first."
            )

            def card(
                at: int, rows: Array = self.rows[side], changes: Array = change[order]
            ) -> Card:
                found = figures.item_card(view.dataset, rows[at], sides(view.request.direction)[0])
                return replace(found, note=f"{changes[at]:+.2f}".replace("-", "−"))

            self.grids[side].show_cards(len(order), card)
