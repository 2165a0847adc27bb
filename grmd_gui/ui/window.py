"""The main window: it lays out the panels, and offers the names that scripts use."""

from typing import Any

from PySide6.QtCore import QByteArray, QEvent, QObject, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QDockWidget, QMainWindow, QTabWidget, QWidget

from grmd_gui.common.errors import InputError
from grmd_gui.common.files import bundled
from grmd_gui.ui.commands import Commands
from grmd_gui.ui.menus import Menus
from grmd_gui.ui.panels.curves import CurvePanel
from grmd_gui.ui.panels.history import HistoryPanel
from grmd_gui.ui.panels.parameters import ParameterPanel
from grmd_gui.ui.panels.queries import QueryPanel
from grmd_gui.ui.panels.results import ResultsPanel
from grmd_gui.ui.panels.status import Activity
from grmd_gui.ui.panels.tabs import Tabs
from grmd_gui.ui.shortcuts import ShortcutKeeper
from grmd_gui.ui.state.documents import Documents
from grmd_gui.ui.state.session import Session
from grmd_gui.ui.theme import THEMES, apply_theme
from grmd_gui.ui.widgets.basics import Banner, button_for, column, holding
from grmd_gui.ui.widgets.thumbnails import Thumbnails

_AREA = Qt.DockWidgetArea
# These tabs take the room of the docks that they have no use for.
_SET_ASIDE = {
    "Map": ("Plots",),
    "Confusion": ("Plots",),
    "Compare": ("Plots", "Parameters", "History"),
    "Experiments": ("Plots", "Queries"),
}


class MainWindow(QMainWindow):
    results_shown = Signal()  # the ranked list and plots show the newest parameters
    closed = Signal()

    def __init__(self, documents: Documents) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.setWindowTitle("GRMD Explorer")
        self.setWindowIcon(QIcon(str(bundled("resources") / "icon.svg")))
        self.documents, self.session = documents, documents.session
        session: Session = self.session
        session.setParent(self)
        self.theme, self._closing, self._aside = "system", False, list[QDockWidget]()
        self._workspace: object = None

        self.thumbnails, self.banner, self.activity = Thumbnails(self), Banner(), Activity(session)
        self.queries, self.results = (
            QueryPanel(session, self.thumbnails),
            ResultsPanel(session, self.thumbnails),
        )
        self.parameters, self.history, self.curves = (
            ParameterPanel(session),
            HistoryPanel(session),
            CurvePanel(session),
        )
        self.tabs = Tabs(session, self.thumbnails, self.results)
        self.setCentralWidget(holding(column(self.banner, (self.tabs, 1))))
        self.statusBar().addPermanentWidget(self.activity)
        panels = {
            "Queries": self.queries,
            "Parameters": self.parameters,
            "History": self.history,
            "Plots": self.curves,
        }
        self.docks = {title: _dock(title, panel, self) for title, panel in panels.items()}
        self.commands = Commands(self)
        ShortcutKeeper(self)
        self.menus = menus = Menus(self)
        for action, text in (
            (menus.tune, "Auto-tune"),
            (menus.pin, "Pin"),
            (menus.undo, "Undo"),
            (menus.reset, "Reset"),
        ):
            widget = button_for(action, text)
            widget.setMinimumWidth(widget.fontMetrics().horizontalAdvance(text) + 14)
            self.parameters.buttons.addWidget(widget, len(text) + 2)

        self.curves.class_clicked.connect(self.queries.filter_class)
        self.tabs.currentChanged.connect(self._make_room)
        self.queries.search.installEventFilter(self)
        self.queries.search.returnPressed.connect(
            lambda: self.tabs.title == "Map" or self.tabs.open("Results")
        )
        session.shown.connect(self._entitle)
        session.caught_up.connect(self.results_shown)
        session.warned.connect(self.banner.say)
        session.said.connect(lambda text: self.statusBar().showMessage(text, 15_000))
        self._restore()

    @property
    def current_map(self) -> float | None:
        """The MAP on show; None before the first results."""
        view = self.session.view
        return view.outcome.measures.map if view and view.outcome else None

    def set_parameter(self, name: str, value: Any) -> None:
        """As moving that slider does, for the direction on show."""
        self.session.set_parameters({name: value})

    def set_split(self, split: str) -> None:
        """As the switch does: "validation" or "test"."""
        if split.lower() not in ("validation", "test"):
            raise InputError(f'The split is "validation" or "test", not {split!r}.')
        self.session.set_protocol(split=split.lower())

    def set_theme(self, name: str) -> None:
        self.theme = name
        apply_theme(name)
        self.menus.refresh()

    def arrange(self) -> None:
        self.setCorner(Qt.Corner.BottomLeftCorner, _AREA.LeftDockWidgetArea)
        self.setCorner(Qt.Corner.BottomRightCorner, _AREA.RightDockWidgetArea)
        self.setTabPosition(_AREA.RightDockWidgetArea, QTabWidget.TabPosition.South)
        queries, parameters, history, plots = self.docks.values()
        areas = (
            _AREA.LeftDockWidgetArea,
            _AREA.RightDockWidgetArea,
            _AREA.RightDockWidgetArea,
            _AREA.BottomDockWidgetArea,
        )
        for dock, area in zip(self.docks.values(), areas, strict=True):
            dock.setFloating(False)
            self.addDockWidget(area, dock)
            dock.show()
        self.tabifyDockWidget(parameters, history)
        parameters.raise_()
        self.resizeDocks([queries, parameters], [262, 286], Qt.Orientation.Horizontal)
        self.resizeDocks([plots], [max(215, self.height() * 3 // 10)], Qt.Orientation.Vertical)

    def focus_search(self) -> None:
        self.docks["Queries"].show()
        self.queries.search.setFocus()
        self.queries.search.selectAll()

    def name_run(self) -> None:
        self.docks["History"].show()
        self.docks["History"].raise_()
        self.history.start_naming()

    def export_current(self) -> None:
        title = self.tabs.title
        if title in ("Compare", "Experiments"):
            self.tabs.pages[title].ask_export()
        else:
            self.commands.export_figure(title.lower() if title in ("Map", "Confusion") else "query")

    def _make_room(self) -> None:
        wanted = [self.docks[title] for title in _SET_ASIDE.get(self.tabs.title, ())]
        self._put_back([dock for dock in self._aside if dock not in wanted])
        for dock in wanted:
            if not dock.isHidden() and not dock.isFloating():
                self._aside.append(dock)
                dock.hide()

    def _put_back(self, docks: list[QDockWidget]) -> None:
        self._aside = [dock for dock in self._aside if dock not in docks]
        for dock in docks:
            dock.show()
        for dock in reversed(docks):
            dock.raise_()

    def _entitle(self) -> None:
        if (workspace := self.session.workspace) and workspace is not self._workspace:
            if self._workspace:
                self.thumbnails.clear()
            self._workspace = workspace
            self.setWindowTitle(f"{workspace.dataset.name} – GRMD Explorer")
            self.session.said.emit("; ".join(workspace.dataset.summary()[:2]))

    def _restore(self) -> None:
        layout, room = self.documents.saved.layout, self.screen().availableSize()
        self.resize(
            min(1440, max(1280, room.width() * 4 // 5)), min(900, max(720, room.height() * 4 // 5))
        )
        self.arrange()
        if layout.get("geometry") and layout.get("docks"):
            self.restoreGeometry(QByteArray.fromHex(layout["geometry"].encode()))
            self.restoreState(QByteArray.fromHex(layout["docks"].encode()))
        if layout.get("theme") in THEMES.keys() - {"system"}:
            self.set_theme(layout["theme"])

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Pasting a picture works even while the search box has the focus."""
        if (
            isinstance(event, QKeyEvent)
            and event.type() == QEvent.Type.KeyPress
            and event.matches(QKeySequence.StandardKey.Paste)
        ):
            data = QApplication.clipboard().mimeData()
            return bool(data and (data.hasImage() or data.hasUrls()) and self.commands.take(data))
        return False

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self.documents.look_for_changes()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.mimeData().hasUrls() or event.mimeData().hasImage():
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if self.commands.take(event.mimeData()):
            event.acceptProposedAction()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._closing:
            self.commands.unless_losing(self._shut_down)
        event.setAccepted(self._closing)

    def _shut_down(self) -> None:
        self._closing = True
        self._put_back(self._aside)
        layout = {
            "geometry": bytes(self.saveGeometry().toHex().data()).decode(),
            "docks": bytes(self.saveState().toHex().data()).decode(),
            "theme": self.theme,
        }
        self.documents.close(layout)
        self.session.close()
        self.closed.emit()
        self.close()


def _dock(title: str, panel: QWidget, window: QMainWindow) -> QDockWidget:
    dock = QDockWidget(title, window)
    dock.setObjectName(title)
    dock.setWidget(panel)
    return dock
