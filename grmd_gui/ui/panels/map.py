"""The Map tab: the shared space on a plane."""

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QCursor

from grmd_gui.common.arrays import Array, sides
from grmd_gui.reports import figures
from grmd_gui.reports.cards import TOP_RESULTS, item_card
from grmd_gui.reports.plots import COLOURS, Scatter
from grmd_gui.studies.insight import Layout
from grmd_gui.ui.panels.tab import Tab
from grmd_gui.ui.state.browser import Selection
from grmd_gui.ui.state.state import State
from grmd_gui.ui.state.views import View
from grmd_gui.ui.widgets.cards import CardView
from grmd_gui.ui.widgets.controls import Text
from grmd_gui.ui.widgets.figure import Legend
from grmd_gui.ui.widgets.layout import column
from grmd_gui.ui.widgets.map import MapPlot
from grmd_gui.ui.widgets.style import SMALL
from grmd_gui.ui.widgets.thumbnails import Thumbnails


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
        self.setLayout(column(self.legend, (self.plot, 1), Text(key, SMALL, quiet=True)))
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

    def let_go(self) -> None:
        self.layout_ = None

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
