"""The runs tried so far, to name, pin and return to."""

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from grmd_gui.methods.settings import Settings
from grmd_gui.reports.figures import TITLES
from grmd_gui.ui.state.history import Run
from grmd_gui.ui.state.state import State
from grmd_gui.ui.widgets.controls import Text, button, named, tooltip
from grmd_gui.ui.widgets.icons import icon
from grmd_gui.ui.widgets.layout import column, row
from grmd_gui.ui.widgets.style import SMALL


class HistoryPanel(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self.state, self.session = state, state.session
        self._runs: list[Run] = []
        self.list = named(QTreeWidget(), "Runs")
        self.list.setRootIsDecorated(False)
        self.list.setHeaderLabels(["Run", "MAP", "Earlier"])
        self.list.headerItem().setToolTip(
            2, tooltip("Before the data, its encoders or its split changed.")
        )
        self.list.header().setStretchLastSection(False)
        self.list.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.list.setEditTriggers(QTreeWidget.EditTrigger.NoEditTriggers)
        self.list.setWordWrap(True)
        self.source = Text(scale=SMALL, quiet=True)
        self.go = button(
            "Return to", self.return_to, "Put the sliders back where this run had them."
        )
        self.pin = button("Pin", self._pin, "Measure every change against this run.")
        self.rename = button("Name…", self.start_naming)
        self.setLayout(column(self.source, (self.list, 1), row(self.go, self.pin, self.rename)))
        self.list.itemActivated.connect(self.return_to)
        self.list.itemChanged.connect(self._named)
        state.history.changed.connect(self._show)

    def _current(self) -> Run | None:
        return self._runs[self.list.currentIndex().row()] if self.list.currentItem() else None

    def return_to(self) -> None:
        if run := self._current():
            self.state.editor.use(run.ranker)

    def start_naming(self) -> None:
        if self._current():
            self.list.editItem(self.list.currentItem(), 0)

    def _pin(self) -> None:
        if run := self._current():
            self.state.history.pin(
                None if run.ranker == self.session.request.pinned else run.ranker
            )

    def _named(self, item: QTreeWidgetItem) -> None:
        self._runs[self.list.indexOfTopLevelItem(item)].rename(item.text(0).strip())
        QTimer.singleShot(0, self, self.state.history.changed.emit)  # once editing ends

    def _show(self) -> None:
        if self.list.state() == QTreeWidget.State.EditingState:
            return
        session, request = self.session, self.session.request
        evaluation = session.view and session.view.evaluation
        self._runs = self.state.history.runs[::-1]
        if evaluation:
            self.source.setText(
                f"{TITLES[evaluation.direction]}; {evaluation.partition.description}"
            )
            self.list.headerItem().setText(1, evaluation.headline.name)
        with QSignalBlocker(self.list):
            self.list.clear()
            self.list.hideColumn(2)
            for run in self._runs:
                value = run.score_like(evaluation) if evaluation else None
                earlier = run.earlier_score_like(evaluation) if evaluation else None
                if earlier is not None:
                    self.list.showColumn(2)
                label, changes = run.ranker.settings.method.label(), _changes(run.ranker.settings)
                title = f"{label}: {', '.join(changes) or 'defaults'}"
                title = run.ranker.path.name if run.ranker.path else title
                texts = [
                    run.name or title,
                    "" if value is None else f"{value:.3f}",
                    "" if earlier is None else f"{earlier:.3f}",
                ]
                item = QTreeWidgetItem(self.list, texts)
                if run.ranker == request.pinned:
                    item.setIcon(0, icon("pin"))
                item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
                item.setToolTip(0, tooltip(run.name, label, *changes))
                if run.ranker == request.ranker:
                    self.list.setCurrentItem(item)


def _changes(settings: Settings) -> list[str]:
    """What tells a run from the method's defaults."""
    if not settings.method.parameters() or settings.is_default:
        return []
    if settings.preset:
        return [f"{settings.preset} preset"]
    parameters, changes = settings.method.parameters(), []
    for side, name, value in settings.differences():
        where = f" ({side.upper()})" if side else ""
        changes.append(f"{parameters[name].symbol} {value}{where}")
    return changes
