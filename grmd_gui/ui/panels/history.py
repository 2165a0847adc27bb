"""The runs tried so far, to name, pin and return to."""

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from grmd_gui.reports.figures import TITLES, measure_name
from grmd_gui.ui.state.history import Run
from grmd_gui.ui.state.session import Session
from grmd_gui.ui.widgets.basics import Text, button, column, named, row, tooltip


class HistoryPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._runs: list[Run] = []
        self.list = named(QTreeWidget(), "Runs")
        self.list.setRootIsDecorated(False)
        self.list.setUniformRowHeights(True)
        self.list.setHeaderLabels(["Run", "MAP", "Earlier", ""])
        self.list.headerItem().setToolTip(2, tooltip("Before the data or its encoders changed."))
        self.list.header().setStretchLastSection(False)
        self.list.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.list.setEditTriggers(QTreeWidget.EditTrigger.NoEditTriggers)
        self.source = Text(quiet=True)
        self.go = button(
            "Return to", self.return_to, "Put the sliders back where this run had them."
        )
        self.pin = button("Pin", self._pin, "Measure every change against this run.")
        self.rename = button("Name…", self.start_naming)
        self.setLayout(
            column(self.source, (self.list, 1), row(self.go, self.pin, self.rename), margin=6)
        )
        self.list.itemActivated.connect(self.return_to)
        self.list.itemChanged.connect(self._named)
        session.history_changed.connect(self._show)

    def _current(self) -> Run | None:
        return self._runs[self.list.currentIndex().row()] if self.list.currentItem() else None

    def return_to(self) -> None:
        if run := self._current():
            self.session.use(run.source)

    def start_naming(self) -> None:
        if self._current():
            self.list.editItem(self.list.currentItem(), 0)

    def _pin(self) -> None:
        if run := self._current():
            self.session.pin(None if run.source == self.session.request.pinned else run.source)

    def _named(self, item: QTreeWidgetItem) -> None:
        self._runs[self.list.indexOfTopLevelItem(item)].rename(item.text(0).strip())
        QTimer.singleShot(0, self.session, self.session.history_changed.emit)  # once editing ends

    def _show(self) -> None:
        if self.list.state() == QTreeWidget.State.EditingState:
            return
        session, request = self.session, self.session.request
        outcome = session.view and session.view.outcome
        self._runs = session.history.runs[::-1]
        if outcome:
            self.source.setText(f"{TITLES[outcome.direction]}; {outcome.partition.description}")
            self.list.headerItem().setText(1, measure_name(outcome.top))
        with QSignalBlocker(self.list):
            self.list.clear()
            self.list.hideColumn(2)
            for run in self._runs:
                value = run.map_like(outcome) if outcome else None
                earlier = run.earlier_map_like(outcome) if outcome else None
                if earlier is not None:
                    self.list.showColumn(2)
                method = run.source.settings[request.direction]
                values = [f"{p.label} {method[name]}" for name, p in method.parameters().items()]
                title = (
                    run.source.path.name
                    if run.source.path
                    else f"{method.label()}: {', '.join(values[:4])}"
                )
                texts = [
                    run.name or title,
                    "" if value is None else f"{value:.3f}",
                    "" if earlier is None else f"{earlier:.3f}",
                    "pinned" if run.source == request.pinned else "",
                ]
                item = QTreeWidgetItem(self.list, texts)
                item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
                item.setToolTip(0, tooltip(run.name, method.label(), *values))
                if run.source == request.source:
                    self.list.setCurrentItem(item)
