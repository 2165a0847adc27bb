"""The panels, and where each stands in the main window."""

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtWidgets import (
    QDockWidget,
    QMainWindow,
    QSizePolicy,
    QSplitter,
    QStackedWidget,
)

from grmd_gui.data.dataset import Dataset
from grmd_gui.ui.loop import queue_for
from grmd_gui.ui.panels.curves import CurvePanel
from grmd_gui.ui.panels.history import HistoryPanel
from grmd_gui.ui.panels.parameters import ParameterPanel
from grmd_gui.ui.panels.queries import QueryPanel
from grmd_gui.ui.panels.results import ResultsPanel
from grmd_gui.ui.panels.status import Activity
from grmd_gui.ui.panels.tabs import Tabs
from grmd_gui.ui.panels.top_bar import TopBar
from grmd_gui.ui.state.state import State
from grmd_gui.ui.widgets.cards import USUAL_SIZE
from grmd_gui.ui.widgets.controls import Banner, Elided
from grmd_gui.ui.widgets.layout import column, holding, scroller
from grmd_gui.ui.widgets.style import GAP, MARGIN, SMALL, THEMES, TIGHT, apply_theme
from grmd_gui.ui.widgets.thumbnails import Thumbnails

PANES = ("Queries", "Parameters", "Plots")  # that the user may hide
_FIRST_HINT = (
    "Try typing “winter sports” in the search box. Or pick a query on the left, drag a slider on "
    "the right, and watch its results change. File → Open folder takes your own pictures."
)


class Frame:
    def __init__(self, window: QMainWindow, state: State) -> None:
        self.window, self._session, self.theme = window, state.session, "system"
        self.hidden: set[str] = set()
        self.thumbnails, self.activity = Thumbnails(window), Activity(state)
        self.banner, self.hint = Banner(), Banner(is_hint=True)
        self.errands = queue_for(window)  # small jobs, which must not wait behind long ones
        self.top = TopBar(state)
        self.queries = QueryPanel(state, self.thumbnails)
        self.results = ResultsPanel(state, self.thumbnails)
        self.tabs = Tabs(state, self.thumbnails, self.results)
        self.parameters = ParameterPanel(state)
        self.curves, self.history = CurvePanel(state), HistoryPanel(state)
        self.summary = Elided("About the data", scale=SMALL, quiet=True)
        self._summarised: Dataset | None = None
        self._lay_out()

        self.curves.class_clicked.connect(self.queries.filter_class)
        self.top.search.returnPressed.connect(self._show_results)
        state.session.shown.connect(self._follow_view)
        state.messages.warned.connect(self.banner.say)
        state.messages.offered.connect(self.banner.say)
        state.messages.said.connect(lambda text: window.statusBar().showMessage(text, 15_000))

    def _lay_out(self) -> None:
        self.lower = QStackedWidget()  # the plots, or History in their place
        self.lower.addWidget(self.curves)
        self.lower.addWidget(self.history)
        # It takes what room is left, so that a notice above it brings no second scroll bar.
        self.lower.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self.lower.setMinimumHeight(self._ems(16))
        self.model = scroller("The model")
        self.model.setWidget(holding(column(self.parameters, (self.lower, 1), margin=MARGIN)))
        self.model.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.model.setMinimumWidth(self._ems(25))
        centre = column(self.banner, self.hint, (self.tabs, 1), gap=TIGHT)
        centre.setContentsMargins(MARGIN, TIGHT, GAP, TIGHT)
        self.splitter = QSplitter(childrenCollapsible=False, handleWidth=1)
        for widget in (self.queries, holding(centre, "centre"), self.model):
            self.splitter.addWidget(widget)
        self.splitter.setStretchFactor(1, 1)
        rule = holding(column(), "rule")
        rule.setFixedHeight(1)
        self.window.setCentralWidget(holding(column(self.top, rule, (self.splitter, 1), gap=0)))
        bar = self.window.statusBar()
        bar.setSizeGripEnabled(False)
        bar.setContentsMargins(GAP, 0, GAP, 0)
        bar.addWidget(self.summary, 1)
        bar.addPermanentWidget(self.activity)

    def arrange(self) -> None:
        """As at the first start."""
        self.hidden = set()
        self.results.sizer.setValue(USUAL_SIZE)
        self._show_panes()
        self._share_width()

    def show_pane(self, title: str, shown: bool = True) -> None:
        self.hidden = self.hidden - {title} if shown else self.hidden | {title}
        self._show_panes()

    def shows_pane(self, title: str) -> bool:
        return title not in self.hidden

    def show_history(self, shown: bool = True) -> None:
        self.lower.setCurrentWidget(self.history if shown else self.curves)
        self.show_pane("Parameters")

    def set_theme(self, name: str) -> None:
        self.theme = name
        apply_theme(self.window, name)

    def restore(self, layout: dict[str, str]) -> None:
        room = self.window.screen().availableSize()
        width, height = room.width() * 4 // 5, room.height() * 4 // 5
        self.window.resize(min(1440, max(1280, width)), min(900, max(720, height)))
        self.set_theme(layout["theme"] if layout.get("theme") in THEMES else "system")
        if layout.get("geometry"):
            self.window.restoreGeometry(_bytes(layout["geometry"]))
        self._share_width()
        if layout.get("panes"):
            self.splitter.restoreState(_bytes(layout["panes"]))
        if layout.get("size", "").isdecimal():
            self.results.sizer.setValue(min(int(layout["size"]), self.results.sizer.maximum()))
        self.hidden = set(layout.get("hidden", "").split()) | _closed_docks(layout.get("docks", ""))
        self._show_panes()

    def saved_layout(self) -> dict[str, str]:
        return {
            "geometry": _hex(self.window.saveGeometry()),
            "panes": _hex(self.splitter.saveState()),
            "hidden": " ".join(sorted(self.hidden)),
            "size": str(self.results.sizer.value()),
            "theme": self.theme,
        }

    def greet(self) -> None:
        self.hint.say(_FIRST_HINT)

    def _ems(self, count: float) -> int:
        return round(count * self.window.fontInfo().pixelSize())

    def _share_width(self) -> None:
        left, right = self._ems(20), self._ems(28.5)
        self.splitter.setSizes([left, self.window.width() - left - right, right])

    def _show_results(self) -> None:
        self.hint.hide()
        if self.tabs.title != "Map":  # which shows a search too
            self.tabs.open("Results")

    def _follow_view(self) -> None:
        assert self._session.view
        self._show_panes()
        if (dataset := self._session.view.dataset) is not self._summarised:
            if self._summarised and self._summarised.source != dataset.source:
                self.hint.hide()
            self._summarised = dataset
            self.summary.setText(_summary(dataset))

    def _show_panes(self) -> None:
        """They follow the data and the user, and never the tab."""
        view, workspace = self._session.view, self._session.workspace
        is_scored = not view or view.evaluation is not None
        has_model = is_scored or bool(workspace and not workspace.obstacle)
        has_plots = is_scored and "Plots" not in self.hidden
        self.queries.setVisible(is_scored and "Queries" not in self.hidden)
        self.model.setVisible(has_model and "Parameters" not in self.hidden)
        self.curves.plots.setVisible(has_plots)


def _summary(dataset: Dataset) -> str:
    counts = {"pictures": dataset.picture_count, "captions": dataset.caption_count}
    if dataset.pictures is None and dataset.picture_count == len(dataset):
        counts = {"pairs": dataset.pair_count}
    counts["classes"] = len(dataset.classes) if dataset.has_labels else 0
    counts["left out"] = len(dataset) - int(dataset.is_kept.sum())
    return " · ".join(f"{count:,} {name}" for name, count in counts.items() if count)


def _closed_docks(state: str) -> set[str]:
    """Window state format 1 holds the panes as docks, in Qt's own bytes."""
    if not state:
        return set()
    window = QMainWindow()
    docks = [QDockWidget(title, window) for title in PANES]
    for dock in docks:
        dock.setObjectName(dock.windowTitle())
        window.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, dock)
        dock.show()
    window.restoreState(_bytes(state))
    return {dock.objectName() for dock in docks if dock.isHidden()}


def _bytes(text: str) -> QByteArray:
    return QByteArray.fromHex(text.encode())


def _hex(data: QByteArray) -> str:
    return bytes(data.toHex().data()).decode()
