"""The bottom dock: a curve and bars that suit the task, beside the pinned run's."""

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QSplitter, QWidget

from grmd_gui.evaluation.measures import RANKS
from grmd_gui.reports.catalogue import usual_overviews
from grmd_gui.reports.figures import RANK_BANDS, rank_bands
from grmd_gui.ui.state.browser import Selection
from grmd_gui.ui.state.exports import overview
from grmd_gui.ui.state.state import State
from grmd_gui.ui.widgets.figure import FigureView
from grmd_gui.ui.widgets.layout import column


class CurvePanel(QWidget):
    class_clicked = Signal(int)

    def __init__(self, state: State) -> None:
        super().__init__()
        self.state, self.session = state, state.session
        self._drawn: object = None
        self._dataset: object = None
        self.curve, self.bars = FigureView("Curve", titles=False), FigureView("Bars", titles=False)
        splitter = QSplitter(childrenCollapsible=False)
        splitter.addWidget(self.curve)
        splitter.addWidget(self.bars)
        splitter.setSizes([350, 650])
        self.setLayout(column(splitter, margin=4))
        self.bars.cell_clicked.connect(lambda _, position, __: self._pick(position))
        self.session.shown.connect(self._show)

    def _show(self) -> None:
        view = self.session.view
        assert view
        if view.dataset is not self._dataset:
            # New data rebuilds every panel, which is too much for one frame; so the plots wait.
            self._dataset = view.dataset
            QTimer.singleShot(100, self, self._show)
        elif (view.evaluation, view.pinned) != self._drawn:
            self._drawn = view.evaluation, view.pinned
            kinds = usual_overviews(view.dataset, view.relevance)
            for plot, kind in zip((self.curve, self.bars), kinds, strict=True):
                plot.show_figure(overview(view, kind) if view.evaluation else None)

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
