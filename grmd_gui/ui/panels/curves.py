"""Under the sliders: a curve and bars that suit the task, beside the pinned run's."""

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLabel, QWidget

from grmd_gui.common.arrays import Array
from grmd_gui.evaluation.measures import RANKS
from grmd_gui.reports.catalogue import usual_overviews
from grmd_gui.reports.overviews import RANK_BANDS, rank_bands
from grmd_gui.reports.plots import Bars, Lines
from grmd_gui.ui.state.browser import Selection
from grmd_gui.ui.state.exports import overview
from grmd_gui.ui.state.state import State
from grmd_gui.ui.widgets.bar_list import BarList
from grmd_gui.ui.widgets.controls import Text, button
from grmd_gui.ui.widgets.curve import Curve
from grmd_gui.ui.widgets.layout import column, holding, row
from grmd_gui.ui.widgets.style import SMALL, TIGHT, colours, sized


class CurvePanel(QWidget):
    class_clicked = Signal(int)

    def __init__(self, state: State) -> None:
        super().__init__()
        self.state, self.session = state, state.session
        self._drawn: object = None
        self._sorted: tuple[object, Array] = None, np.empty(0, dtype=int)
        self.curve, self.bars = Curve(), BarList()
        self.titles = Text(wrap=False), Text(wrap=False)
        self.key = QLabel(textFormat=Qt.TextFormat.RichText)
        self.sort = button("Best first", self._reverse, "Sort the other way.", kind="flat")
        for widget in (self.key, self.sort):
            widget.setFont(sized(self.font(), SMALL))
        for title in self.titles:
            title.setFont(sized(self.font(), SMALL, bold=True))
        heading = row(self.titles[1], None, self.sort)
        heading.addStrut(self.sort.sizeHint().height())
        self.plots = holding(
            column(
                row(self.titles[0], None, self.key),
                (self.curve, 3),
                heading,
                (self.bars, 5),
                gap=TIGHT // 2,
            )
        )
        self.setLayout(column(self.plots))
        self.bars.clicked.connect(self._pick)
        self.session.shown.connect(self._show)

    def _show(self) -> None:
        view = self.session.view
        assert view
        if (view.evaluation, view.pinned) == self._drawn:
            return
        self._drawn = view.evaluation, view.pinned
        if not view.evaluation:
            self.curve.show_panel(None)
            return self.bars.show_panel(None, np.empty(0, dtype=int))
        kinds = usual_overviews(view.dataset, view.relevance)
        curve, bars = (overview(view, kind).panels[0] for kind in kinds)
        assert isinstance(curve, Lines) and isinstance(bars, Bars)
        by_class = view.dataset.has_labels
        self.titles[0].setText(
            "Precision and recall" if kinds[0] == "pr" else "Partner in the top K"
        )
        self.titles[1].setText(
            f"{bars.y_label} by class" if by_class else "Queries by partner's rank"
        )
        self.sort.setVisible(by_class)
        self.key.setText(_key() if len(curve.series) > 1 else "")
        if self._sorted[0] != view.request.context:  # the bars keep their places during a drag
            places = np.argsort(-bars.series[0].values, kind="stable")
            self._sorted = view.request.context, places if by_class else np.sort(places)
        self.curve.show_panel(curve)
        self.bars.show_panel(bars, self._order())

    def _order(self) -> Array:
        is_reversed = self.sort.isVisibleTo(self) and self.sort.text() == "Worst first"
        return self._sorted[1][::-1] if is_reversed else self._sorted[1]

    def _reverse(self) -> None:
        self.sort.setText("Worst first" if self.sort.text() == "Best first" else "Best first")
        if bars := self.bars.panel:
            self._sorted = self._sorted[0], np.argsort(-bars.series[0].values, kind="stable")
            self.bars.show_panel(bars, self._order())
            self.bars.verticalScrollBar().setValue(0)

    def _pick(self, position: int) -> None:
        """List a bar's queries."""
        view = self.session.view
        if not view or not view.evaluation:
            return
        if view.dataset.has_labels:
            return self.class_clicked.emit(position)
        chosen = rank_bands(view.evaluation.measures.arrays[RANKS]) == position
        title = f"partner at rank {list(RANK_BANDS.values())[position]}"
        self.state.browser.selected.emit(
            Selection(title, view.evaluation.task.queries.rows[chosen])
        )


def _key() -> str:
    ink = colours()
    now, pinned = (f'<span style="color: {c.name()}">' for c in (ink.accent, ink.pinned))
    return f"{now}━</span> now &nbsp;{pinned}╍</span> pinned"
