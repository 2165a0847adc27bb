"""What the process must do differently while any window is open."""

import gc
import logging
import logging.handlers
import sys
from collections.abc import Callable
from contextlib import suppress

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from grmd_gui.common.files import state_folder
from grmd_gui.features.downloading import downloads
from grmd_gui.features.runner import runner


class Host:
    """`stop` leaves everything as `start` found it."""

    def __init__(self, is_busy: Callable[[], bool]) -> None:
        self._is_busy = is_busy

    def start(self) -> None:
        # The window's thread retakes the interpreter's lock after each call to Qt, and would
        # otherwise wait 5 ms for a busy worker every time.
        self._interval, self._running = sys.getswitchinterval(), True
        QTimer.singleShot(0, self._hurry)  # not yet: it would only slow the imports
        # A collection that starts in a worker would destroy Qt objects on the wrong thread.
        self._collected, self._may_freeze = gc.isenabled(), gc.get_freeze_count() == 0
        gc.disable()
        self._collector, self._rounds = QTimer(interval=200), 0
        self._collector.timeout.connect(self._collect)
        if self._collected:
            self._collector.start()
        runner.apart = downloads.ask_first = True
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
        if self._running:
            sys.setswitchinterval(0.0002)

    def _collect(self) -> None:
        """Searching everything for cycles stalls the window, so waits until the user is away and
        nothing is running."""
        self._rounds += 1
        if self._rounds == 1 and self._may_freeze:  # thawing would thaw the host's objects too
            gc.freeze()  # the modules just imported, which would take longest to search
        elif self._rounds > 600 and not QApplication.activeWindow() and not self._is_busy():
            self._rounds = 1
            gc.collect()
        else:
            gc.collect(0 if self._rounds % 20 else 1)

    def stop(self) -> None:
        self._running = False
        sys.setswitchinterval(self._interval)
        self._collector.stop()
        if self._collected:
            if self._may_freeze:
                gc.unfreeze()
            gc.collect()  # or earlier windows would be frozen again with the next
            gc.enable()
        runner.stop()
        downloads.ask_first = False
        logging.getLogger("grmd_gui").removeHandler(self._log)
        self._log.close()
