"""Asking for an item's label or caption, beside its picture. Enter saves."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent, QTextCursor
from PySide6.QtWidgets import (
    QApplication,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QPlainTextEdit,
    QWidget,
)

from grmd_gui.data.text import tidy
from grmd_gui.ui.dialogs.base import Dialog
from grmd_gui.ui.widgets.cards import PictureView
from grmd_gui.ui.widgets.controls import Text, button, named
from grmd_gui.ui.widgets.layout import Part, column, row
from grmd_gui.ui.widgets.style import MARGIN, SMALL
from grmd_gui.ui.widgets.thumbnails import Thumbnails

_ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
_MOVES = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)
_NAME = Qt.ItemDataRole.UserRole
_MOST_LISTED = 300


class _Asking(Dialog):
    saved = Signal(str)

    def __init__(
        self, parent: QWidget, title: str, picture: Path | None, thumbnails: Thumbnails
    ) -> None:
        super().__init__(parent, title, 680 if picture else 380, 380)
        self._picture = PictureView("The item's picture", thumbnails)
        self._picture.show_picture(picture)

    def value(self) -> str:
        raise NotImplementedError

    def save(self) -> None:
        self.saved.emit(self.value())
        self.accept()

    def _lay_out(self, editor: QWidget, hint: str, *parts: Part) -> None:
        buttons = row(
            None, button("Cancel", self.reject), button("Save", self.save, kind="primary")
        )
        side = column(*parts, Text(hint, SMALL, quiet=True), buttons)
        self.setLayout(row((self._picture, 1), (side, 1), margin=MARGIN, gap=MARGIN))
        self._picture.setVisible(self._picture.picture is not None)
        editor.installEventFilter(self)
        editor.setFocus()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.KeyPress and isinstance(event, QKeyEvent):
            return self._take(event)
        return False

    def _take(self, event: QKeyEvent) -> bool:
        if event.key() in _ENTER:
            self.save()
        return event.key() in _ENTER


class CaptionDialog(_Asking):
    def __init__(
        self, parent: QWidget, picture: Path | None, thumbnails: Thumbnails, caption: str
    ) -> None:
        super().__init__(parent, "Edit the caption", picture, thumbnails)
        self.editor = named(QPlainTextEdit(tabChangesFocus=True), "Caption")
        self.editor.setPlainText(caption)
        self.editor.moveCursor(QTextCursor.MoveOperation.End)
        hint = "Enter saves. With no caption, it is neither trained on nor scored."
        self._lay_out(self.editor, hint, (self.editor, 1))

    def value(self) -> str:
        return self.editor.toPlainText()


class LabelDialog(_Asking):
    """The list holds the classes that match what is typed after the last "|"."""

    def __init__(
        self,
        parent: QWidget,
        picture: Path | None,
        thumbnails: Thumbnails,
        label: str,
        classes: Sequence[str],
    ) -> None:
        super().__init__(parent, "Edit the label", picture, thumbnails)
        self._label, self._classes = label, classes
        self.editor = named(QLineEdit(placeholderText="Type a class's name"), "Label")
        self.list = named(QListWidget(), "Classes")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        hint = "↑ and ↓ choose, and Enter saves. For several classes, put | between them."
        self._lay_out(self.editor, hint, self.editor, (self.list, 1))
        self.editor.textChanged.connect(self._offer)
        self.list.itemDoubleClicked.connect(self.save)
        self.editor.setText(label if "|" in label else "")
        self._offer()

    def value(self) -> str:
        *earlier, _ = self.editor.text().split("|")
        chosen = self.list.currentItem()
        return "|".join([*earlier, chosen.data(_NAME)] if chosen else earlier) or self._label

    def _offer(self) -> None:
        typed = tidy(self.editor.text().rpartition("|")[2])
        sought = typed.casefold()
        names = [name for name in self._classes if sought in name.casefold()]
        names.sort(key=lambda name: (name.casefold() != sought, name.casefold().find(sought) > 0))
        options = {name: name for name in names[:_MOST_LISTED]}
        if typed and sought not in map(str.casefold, names):
            options[typed] = f"New class: {typed}"
        self.list.clear()
        for name, text in options.items():
            QListWidgetItem(text, self.list).setData(_NAME, name)
        if typed:
            self.list.setCurrentRow(0)
        elif not self.editor.text() and self._label in options:
            self.list.setCurrentRow(list(options).index(self._label))

    def _take(self, event: QKeyEvent) -> bool:
        if event.key() in _MOVES:
            QApplication.sendEvent(self.list, event)
            return True
        return super()._take(event)
