"""Starting the window, from the command line or from a script."""

import gc
import logging
import logging.handlers
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QTimer, QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from grmd_gui.common.files import state_folder
from grmd_gui.data.dataset import ImportOptions
from grmd_gui.data.splits import Gallery
from grmd_gui.features import neural
from grmd_gui.methods.settings import Settings
from grmd_gui.ui.state.documents import Documents
from grmd_gui.ui.state.opening import Opening
from grmd_gui.ui.state.session import Session

if TYPE_CHECKING:
    from grmd_gui.ui.window import MainWindow

_open_windows: list["MainWindow"] = []


def open_window(
    path: str | os.PathLike[str] | None = None,
    model: str | os.PathLike[str] | None = None,
    *,
    options: ImportOptions | None = None,
    settings: Settings | None = None,
    gallery: Gallery | None = None,
) -> "MainWindow":
    """Show the window and return at once, using the running QApplication if there is one.

    Without `path` it returns to where it was left, or opens the sample. `options`, `settings` and
    `gallery` are as `grmd open` takes them.
    """
    if path is not None and Path(path).suffix.lower() == ".grmd":
        path, model = None, path
    chosen = Opening(
        os.fspath(path or ""), options, Path(model) if model else None, settings, gallery
    )
    _start_qt()
    if not _open_windows:
        _host.start()
    documents = Documents(Session())
    try:
        if path is None:
            documents.reopen(chosen)
        else:
            documents.open(chosen)
        # Imported only now, so that the data loads meanwhile.
        from grmd_gui.ui.window import MainWindow

        window = MainWindow(documents)
    except BaseException:
        documents.session.close()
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


class _Host:
    """What the process must do differently while any window is open."""

    def start(self) -> None:
        # The window's thread retakes the interpreter's lock after each call to Qt, and would
        # otherwise wait 5 ms for a busy worker every time.
        self._interval = sys.getswitchinterval()
        QTimer.singleShot(0, self._hurry)  # not yet: it would only slow the imports
        # A collection that starts in a worker would destroy Qt objects on the wrong thread.
        self._collected, self._may_freeze = gc.isenabled(), gc.get_freeze_count() == 0
        gc.disable()
        self._collector, self._rounds = QTimer(interval=200), 0
        self._collector.timeout.connect(self._collect)
        if self._collected:
            self._collector.start()
        neural.runner.apart = True
        self._log: logging.Handler = logging.NullHandler()
        with suppress(OSError):
            state_folder().mkdir(parents=True, exist_ok=True)
            file = state_folder() / "grmd.log"
            self._log = logging.handlers.RotatingFileHandler(
                file, "a", 10**6, 1, "utf-8", delay=True
            )
        self._log.setFormatter(logging.Formatter("%(asctime)s %(name)s: %(message)s"))
        logging.getLogger("grmd_gui").addHandler(self._log)

    def _hurry(self) -> None:
        if _open_windows:
            sys.setswitchinterval(0.0002)

    def _collect(self) -> None:
        """Searching everything for cycles stalls the window, so waits until the user is away."""
        self._rounds += 1
        if self._rounds == 1 and self._may_freeze:  # thawing would thaw the host's objects too
            gc.freeze()  # the modules just imported, which would take longest to search
        elif self._rounds > 600 and not QApplication.activeWindow():
            self._rounds = 1
            gc.collect()
        else:
            gc.collect(0 if self._rounds % 20 else 1)

    def stop(self) -> None:
        sys.setswitchinterval(self._interval)
        self._collector.stop()
        if self._collected:
            if self._may_freeze:
                gc.unfreeze()
            gc.collect()  # or earlier windows would be frozen again with the next
            gc.enable()
        neural.runner.stop()
        logging.getLogger("grmd_gui").removeHandler(self._log)
        self._log.close()


_host = _Host()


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
        window.session.report(error)

    sys.excepthook = unexpected
    signal.signal(signal.SIGINT, lambda *_: window.close())
    return QApplication.exec()
