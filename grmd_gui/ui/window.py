"""The main window: it takes the system's events, and offers the names that scripts use."""

from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QObject, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QMainWindow

from grmd_gui.common.files import bundled
from grmd_gui.ui.commands import opening
from grmd_gui.ui.frame import Frame
from grmd_gui.ui.loop import QtLoop
from grmd_gui.ui.menus import Menus
from grmd_gui.ui.shortcuts import ShortcutKeeper
from grmd_gui.ui.state.state import State
from grmd_gui.ui.state.workspace import Workspace

_LOOK_EVERY = 3000  # milliseconds between two looks for new files


class MainWindow(QMainWindow):
    results_shown = Signal()  # the ranked list and plots show the newest parameters
    closed = Signal()

    def __init__(self, state: State, loop: QtLoop, is_first_start: bool = False) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.setWindowTitle("GRMD Explorer")
        self.setWindowIcon(QIcon(str(bundled("resources") / "icon.svg")))
        loop.setParent(self)
        self.state, self.frame = state, Frame(self, state)
        self.frame.restore(state.memory.saved.layout)
        self.menus = Menus(self.frame, state)
        if is_first_start:
            self.frame.greet()
        self._closing = False
        self._workspace: Workspace | None = None

        ShortcutKeeper(self)
        self._looking = QTimer(self, interval=_LOOK_EVERY)
        self._looking.timeout.connect(state.disk.look)
        self._looking.start()
        self.frame.top.search.installEventFilter(self)
        QApplication.styleHints().colorSchemeChanged.connect(self._follow_system_theme)
        state.session.shown.connect(self._entitle)
        state.session.caught_up.connect(self.results_shown.emit)
        state.opener.unclear.connect(partial(opening.import_dataset, self.frame, state))
        state.opener.interrupted.connect(partial(opening.offer_to_resume, self.frame, state))

    @property
    def current_map(self) -> float | None:
        """The MAP on show; None before the first results."""
        view = self.state.session.view
        return view.evaluation.map if view and view.evaluation else None

    @property
    def current_score(self) -> float | None:
        """The headline figure on show: MAP by class, or Recall@1 by pair."""
        view = self.state.session.view
        return view.evaluation.score if view and view.evaluation else None

    @property
    def is_estimate(self) -> bool:
        """Whether the figures on show are estimates. Exact ones then follow by themselves."""
        view = self.state.session.view
        return bool(view and view.evaluation and view.evaluation.measures.estimated)

    def set_parameter(self, name: str, value: Any) -> None:
        """As moving that slider does, for the direction on show."""
        self.state.editor.set_parameters({name: value})

    def set_split(self, split: str) -> None:
        """As the switch does: "validation" or "test"."""
        self.state.browser.set_protocol(split=split.lower())

    def _follow_system_theme(self) -> None:
        self.frame.set_theme(self.frame.theme)

    def _entitle(self) -> None:
        workspace = self.state.session.workspace
        if workspace and workspace is not self._workspace:
            was = self._workspace  # an edit keeps its watch, and its pictures
            if was and was.dataset.is_checked and was.watch is not workspace.watch:
                self.frame.thumbnails.clear()
            self._workspace = workspace
            self.setWindowTitle(f"{workspace.dataset.name} – GRMD Explorer")

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Pasting a picture works even while the search box has the focus."""
        is_press = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress
        if not is_press or not event.matches(QKeySequence.StandardKey.Paste):  # type: ignore[attr-defined]
            return False
        data = QApplication.clipboard().mimeData()
        if not data or not (data.hasImage() or data.hasUrls()):
            return False
        return opening.take(self.frame, self.state, data)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self.state.disk.look()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.mimeData().hasUrls() or event.mimeData().hasImage():
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if opening.take(self.frame, self.state, event.mimeData()):
            event.acceptProposedAction()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._closing:
            opening.unless_losing(self.frame, self.state, self._shut_down)
        event.setAccepted(self._closing)

    def _shut_down(self) -> None:
        self._closing = True
        self._looking.stop()
        self.state.memory.close(self.frame.saved_layout())
        for loop in self.findChildren(QtLoop):
            loop.close()
        self.closed.emit()
        self.close()
