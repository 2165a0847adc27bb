"""Starting the window, from the command line or from a script."""

import logging
import logging.handlers
import os
import signal
import sys
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from grmd_gui.data.dataset import ImportOptions
from grmd_gui.data.splits import Gallery
from grmd_gui.evaluation.task import Relevance
from grmd_gui.methods.settings import Settings
from grmd_gui.models.added import added
from grmd_gui.ui.host import Host
from grmd_gui.ui.loop import QtLoop
from grmd_gui.ui.state.opening import Opening
from grmd_gui.ui.state.state import State

if TYPE_CHECKING:
    from grmd_gui.ui.window import MainWindow

_open_windows: list["MainWindow"] = []


def _is_busy() -> bool:
    loops = (loop for window in _open_windows for loop in window.findChildren(QtLoop))
    return any(queue.jobs for loop in loops for queue in loop.queues)


_host = Host(_is_busy)


def open_window(
    path: str | os.PathLike[str] | None = None,
    model: str | os.PathLike[str] | None = None,
    *,
    options: ImportOptions | None = None,
    settings: Settings | None = None,
    gallery: Gallery | None = None,
    relevance: Relevance | None = None,
    add: Mapping[str, str | os.PathLike[str]] | None = None,
) -> "MainWindow":
    """Show the window and return at once, using the running QApplication if there is one.

    Without `path` it returns to where it was left, or opens the sample. The keywords
    are as `grmd open` takes them.
    """
    if path is not None and Path(path).suffix.lower() == ".grmd":
        path, model = None, path
    chosen = Opening(
        os.fspath(path or ""), options, Path(model) if model else None, settings, gallery, relevance
    )
    chosen = replace(chosen, added=tuple(added(name, file) for name, file in (add or {}).items()))
    _start_qt()
    if not _open_windows:
        _host.start()
    loop = QtLoop()
    state = State(loop)
    try:
        is_first_start = path is None and not state.memory.saved.last
        if path is None:
            state.opener.reopen(chosen)
        else:
            state.opener.open(chosen)
        # Imported only now, so that the data loads meanwhile.
        from grmd_gui.ui.window import MainWindow

        window = MainWindow(state, loop, is_first_start)
    except BaseException:
        loop.close()
        if not _open_windows:
            _host.stop()
        raise
    _open_windows.append(window)
    window.closed.connect(lambda: _forget(window))
    window.show()
    return window


def _start_qt() -> None:
    if not QApplication.instance():
        QApplication(["grmd"]).setDesktopFileName("grmd")


def _forget(window: "MainWindow") -> None:
    _open_windows.remove(window)
    if not _open_windows:
        _host.stop()


def run(refuse: Callable[[str], None], path: str | None, model: Path | None, **choices: Any) -> int:
    """The whole application. `refuse` is told if Qt can open no display."""

    def on_message(kind: QtMsgType, context: Any, text: str) -> None:
        if kind != QtMsgType.QtFatalMsg:
            return print(text, file=sys.stderr)
        try:
            refuse("Qt can open no display; the README lists the system libraries that it needs.")
        finally:
            os._exit(2)  # Qt aborts if this returns

    qInstallMessageHandler(on_message)
    _start_qt()
    qInstallMessageHandler(None)
    window = open_window(path, model, **choices)

    def unexpected(kind: type[BaseException], error: BaseException, trace: Any) -> None:
        logging.getLogger(__name__).error("The window failed", exc_info=error)
        window.state.messages.report(error)

    sys.excepthook = unexpected
    signal.signal(signal.SIGINT, lambda *_: window.close())
    return QApplication.exec()
