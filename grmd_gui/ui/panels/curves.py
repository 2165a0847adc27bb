"""The bottom dock: PR curves and per-class MAP."""

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QSplitter, QWidget

from grmd_gui.ui.state.exports import curves
from grmd_gui.ui.state.session import Session
from grmd_gui.ui.widgets.basics import column
from grmd_gui.ui.widgets.figure import FigureView


class CurvePanel(QWidget):
    class_clicked = Signal(int)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._drawn: object = None
        self._dataset: object = None
        self.pr, self.bars = (
            FigureView("Precision–recall", False),
            FigureView("MAP by class", False),
        )
        splitter = QSplitter(childrenCollapsible=False)
        splitter.addWidget(self.pr)
        splitter.addWidget(self.bars)
        splitter.setSizes([350, 650])
        self.setLayout(column(splitter, margin=4))
        self.bars.cell_clicked.connect(lambda _, position, __: self.class_clicked.emit(position))
        session.shown.connect(self._show)

    def _show(self) -> None:
        view = self.session.view
        assert view
        if view.dataset is not self._dataset:
            # New data rebuilds every panel, which is too much for one frame; so the plots wait.
            self._dataset = view.dataset
            QTimer.singleShot(100, self, self._show)
        elif (view.outcome, view.pinned) != self._drawn:
            self._drawn = view.outcome, view.pinned
            pr, bars = curves(view) if view.outcome else (None, None)
            self.pr.show_figure(pr)
            self.bars.show_figure(bars)
