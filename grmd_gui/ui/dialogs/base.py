"""What the dialogs share."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from grmd_gui.ui.loop import queue_for


class Dialog(QDialog):
    """Has a worker of its own, which stops when the dialog closes."""

    def __init__(self, parent: QWidget, title: str, width: int, height: int) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(width, height)
        self.queue = queue_for(self)

    def done(self, result: int) -> None:
        self.queue.close()
        super().done(result)
