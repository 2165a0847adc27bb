"""Hands things to the desktop: the clipboard and the file manager."""

import sys
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QProcess, QUrl
from PySide6.QtGui import QDesktopServices, QImage
from PySide6.QtWidgets import QApplication

from grmd_gui.data.pictures import open_picture
from grmd_gui.ui.state.jobs import Job, JobQueue
from grmd_gui.ui.state.state import State
from grmd_gui.ui.widgets.thumbnails import as_qimage

_WHOLE = 100_000  # pixels a side, so that nothing is shrunk


def copy_text(text: str) -> None:
    QApplication.clipboard().setText(text)


def copy_picture(state: State, queue: JobQueue, path: Path, then: Callable[[], None]) -> None:
    """At its full size, upright and in sRGB, which any program can paste."""

    def done(image: QImage) -> None:
        QApplication.clipboard().setImage(image)
        then()

    def work() -> QImage:
        return as_qimage(open_picture(path, _WHOLE), _WHOLE)

    queue.submit(Job("Copying", work, done, state.messages.report))


def reveal(path: Path) -> None:
    """Opens its folder, with the file selected where the system has a way to ask for that."""
    if sys.platform == "win32":
        QProcess.startDetached("explorer", ["/select,", str(path)])
    elif sys.platform == "darwin":
        QProcess.startDetached("open", ["-R", str(path)])
    else:
        QDesktopServices.openUrl(QUrl.fromLocalFile(str(path.parent)))
