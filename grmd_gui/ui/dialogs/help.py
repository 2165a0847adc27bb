"""The manual and the shortcuts."""

import re
from collections.abc import Iterable
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QAction, QKeySequence, QTextCharFormat, QTextCursor, QTextDocument
from PySide6.QtWidgets import QListWidget, QTextBrowser, QTreeWidget, QTreeWidgetItem, QWidget

from grmd_gui.common.files import bundled
from grmd_gui.ui.dialogs.base import Dialog
from grmd_gui.ui.widgets.controls import button, named
from grmd_gui.ui.widgets.layout import column, row
from grmd_gui.ui.widgets.style import MARGIN, colours

_FIRST_PAGES = ("window.md", "search.md", "review.md", "data.md")
_OTHER_KEYS = {
    "Results": {
        "Arrow keys": "Move among the results; with Shift, select a run",
        "Space": "Show the item large; the arrow keys then step through the list",
        "Enter, or a double click": "Search with the result",
        "Ctrl+click, Ctrl+A": "Select one more, or all; with Shift, a run",
    }
}


class Manual(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Manual", 1000, 680)
        found = {page.name: page for page in sorted(bundled("docs").glob("*.md"))}
        self._pages = [
            found[name] for name in dict.fromkeys([*_FIRST_PAGES, *found]) if name in found
        ]
        self.list, self.text = named(QListWidget(), "Pages"), named(QTextBrowser(), "The page")
        self.list.addItems([_title(page) for page in self._pages])
        self.list.setFixedWidth(self.list.sizeHintForColumn(0) + 2 * MARGIN)
        self.text.setOpenExternalLinks(True)
        self.text.document().setDocumentMargin(MARGIN)
        self.setLayout(row(self.list, (self.text, 1), margin=MARGIN))
        self.list.currentRowChanged.connect(self._turn_to)
        self.text.sourceChanged.connect(self._follow_link)
        self.list.setCurrentRow(0)

    def _turn_to(self, position: int) -> None:
        url = QUrl.fromLocalFile(str(self._pages[position]))
        if url.fileName() != self.text.source().fileName():
            self.text.setSource(url, QTextDocument.ResourceType.MarkdownResource)

    def _follow_link(self, url: QUrl) -> None:
        self._colour_links()
        names = [page.name for page in self._pages]
        if url.fileName() in names:
            self.list.setCurrentRow(names.index(url.fileName()))

    def _colour_links(self) -> None:
        """Qt takes their colour from the application's palette, and not from the style sheet."""
        document, ink = self.text.document(), QTextCharFormat()
        ink.setForeground(colours().accent)
        for number in range(document.blockCount()):
            block = document.findBlockByNumber(number)
            for run in block.textFormats():
                if run.format.isAnchor():
                    cursor = QTextCursor(document)
                    cursor.setPosition(block.position() + run.start)
                    cursor.setPosition(cursor.position() + run.length, cursor.MoveMode.KeepAnchor)
                    cursor.mergeCharFormat(ink)


def _title(page: Path) -> str:
    return page.read_text("utf-8").partition("\n")[0].removeprefix("# ")


class Shortcuts(Dialog):
    """Read from the menus, so that it cannot go out of date."""

    def __init__(self, parent: QWidget, menus: Iterable[QAction]) -> None:
        super().__init__(parent, "Shortcuts", 760, 620)
        self.list = named(QTreeWidget(columnCount=2), "Shortcuts")
        self.list.setHeaderHidden(True)
        self.list.setRootIsDecorated(False)
        from grmd_gui.ui.panels.review import KEYS

        mending = {key: ": ".join(texts) for key, texts in KEYS.items()}
        groups = _OTHER_KEYS | {"Review": mending | {"N": "The next list"}}
        groups |= {_plain(menu): _keys_in(menu) for menu in menus}
        for title, keys in groups.items():
            group = QTreeWidgetItem(self.list, [title])
            group.setForeground(0, colours().accent)
            group.addChildren([QTreeWidgetItem(list(pair)) for pair in keys.items()])
        self.list.expandAll()
        self.list.resizeColumnToContents(0)
        self.setLayout(column(self.list, row(None, button("Close", self.accept)), margin=MARGIN))


def _keys_in(action: QAction) -> dict[str, str]:
    keys = {}
    if not action.shortcut().isEmpty():
        keys[action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)] = _plain(action)
    for inner in action.menu().actions() if action.menu() else ():  # type: ignore[attr-defined]
        keys |= _keys_in(inner)
    return keys


def _plain(action: QAction) -> str:
    return re.sub("&(.)", r"\1", action.text()).rstrip("…")
