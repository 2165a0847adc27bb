"""Lets the window's shortcuts work while a text box has the focus."""

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractSpinBox, QApplication, QLineEdit, QWidget

_Key = QKeySequence.StandardKey
_FOR_TYPING = (_Key.Undo, _Key.Redo, _Key.Copy, _Key.Paste, _Key.Cancel)


class ShortcutKeeper(QObject):
    """Qt's text boxes claim some keys for themselves, such as Ctrl+E for the end of the line."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._watch)

    def _watch(self, old: QWidget | None, new: QWidget | None) -> None:
        if isinstance(new, QLineEdit | QAbstractSpinBox) and new.window() is self._window:
            new.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.ShortcutOverride or not isinstance(event, QKeyEvent):
            return False
        if any(map(event.matches, _FOR_TYPING)):
            return False
        keys = QKeySequence(event.keyCombination())
        return any(keys in action.shortcuts() for action in self._window.findChildren(QAction))
