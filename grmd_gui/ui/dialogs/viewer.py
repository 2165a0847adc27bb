"""One item large, with all that is known of it. The arrow keys step through a list."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import QImage, QKeySequence, QPainter, QPaintEvent, QShortcut
from PySide6.QtWidgets import QFormLayout, QWidget

from grmd_gui.common.arrays import Array
from grmd_gui.data.dataset import Dataset
from grmd_gui.data.names import SPLIT_TITLES
from grmd_gui.data.pictures import open_picture
from grmd_gui.reports.plots import Card
from grmd_gui.ui.dialogs import desktop
from grmd_gui.ui.dialogs.base import Dialog
from grmd_gui.ui.state.jobs import Job
from grmd_gui.ui.state.messages import worded
from grmd_gui.ui.state.state import State
from grmd_gui.ui.widgets.controls import Text, button, named
from grmd_gui.ui.widgets.layout import column, holding, row, scroller
from grmd_gui.ui.widgets.style import MARGIN, SMALL, TITLE, colours
from grmd_gui.ui.widgets.thumbnails import as_qimage

_SIDE = 2000  # pixels, at most
_MOST_GROWTH = 4  # a small picture is enlarged no further
_STEPS = {"Left": -1, "Up": -1, "Right": 1, "Down": 1}
_BUTTON_KEYS = ("Ctrl+C", "Ctrl+Shift+C", "Ctrl+Shift+F", "Ctrl+L")  # as in the Result menu


class _Large(QWidget):
    def __init__(self) -> None:
        super().__init__(minimumWidth=200)
        self.image, self.problem = QImage(), ""

    def show_image(self, image: QImage, problem: str = "") -> None:
        self.image, self.problem = image, problem
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colours().track)
            painter.drawText(
                self.rect(), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self.problem
            )
            room = self.size().boundedTo(self.image.size() * _MOST_GROWTH)
            target = QRect(
                self.pos(), self.image.size().scaled(room, Qt.AspectRatioMode.KeepAspectRatio)
            )
            target.moveCenter(self.rect().center())
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(target, self.image)


class Viewer(Dialog):
    """`rows` are the dataset's, and `card` gives the card at a position among them."""

    moved = Signal(int)

    def __init__(
        self,
        parent: QWidget,
        state: State,
        dataset: Dataset,
        rows: Sequence[int] | Array,
        position: int,
        card: Callable[[int], Card] | None = None,
    ) -> None:
        size = parent.window().size() * 0.85
        super().__init__(
            parent,
            dataset.name,
            *((size.width(), size.height()) if dataset.pictures else (560, 420)),
        )
        self._state, self._dataset, self._rows, self._card = state, dataset, rows, card
        self.position = position
        self.picture, self.heading = _Large(), Text("", TITLE)
        self.facts = {name: Text() for name in ("Captions", "Classes", "Split", "Item", "Path")}
        self.done_text = Text("", SMALL, quiet=True)
        self._form = QFormLayout(
            rowWrapPolicy=QFormLayout.RowWrapPolicy.WrapAllRows, verticalSpacing=3
        )
        self._form.setContentsMargins(0, 0, 0, 0)
        for name, text in self.facts.items():
            text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            text.setContentsMargins(0, 0, 0, MARGIN)
            self._form.addRow(Text(name, SMALL, quiet=True), text)
        # Its unseen break points would be copied with it; the button copies it whole.
        self.facts["Path"].setTextInteractionFlags(Qt.TextInteractionFlag.NoTextInteraction)
        self._lay_out()
        for key, step in _STEPS.items():
            QShortcut(QKeySequence(key), self, partial(self.step, step))
        QShortcut(QKeySequence("Space"), self, self.accept)
        for control, key in zip(self.buttons.values(), _BUTTON_KEYS, strict=True):
            if dataset.pictures:
                QShortcut(QKeySequence(key), self, control.click)
        self.step(0)

    def _lay_out(self) -> None:
        self.previous = named(
            button("", partial(self.step, -1), "Previous (←)", picture="back"), "Previous"
        )
        self.next = named(button("", partial(self.step, 1), "Next (→)", picture="next"), "Next")
        acts = {
            "Copy picture": (self._copy_picture, "copy"),
            "Copy path": (self._copy_path, "copy"),
            "Show in folder": (lambda: desktop.reveal(self._path), "folder"),
            "Find pictures like it": (self._find_like, "search"),
        }
        self.buttons = {text: button(text, act, picture=name) for text, (act, name) in acts.items()}
        for widget in (self.picture, *self.buttons.values()):
            widget.setHidden(not self._dataset.pictures)
        area = scroller("About the item")
        area.setWidget(holding(self._form))
        first, second, third, fourth = self.buttons.values()
        steps = row((self.heading, 1), self.previous, self.next)
        side = holding(column(steps, (area, 1), self.done_text, row(first, second), third, fourth))
        if self._dataset.pictures:
            side.setFixedWidth(self.fontInfo().pixelSize() * 27)
        self.setLayout(row((self.picture, 1), side, margin=MARGIN, gap=MARGIN))

    @property
    def _row(self) -> int:
        return int(self._rows[self.position])

    @property
    def _path(self) -> Path:
        assert self._dataset.pictures
        return self._dataset.pictures[self._row]

    def step(self, by: int) -> None:
        position = min(max(self.position + by, 0), len(self._rows) - 1)
        if by and position == self.position:
            return
        self.position = position
        self.previous.setEnabled(position > 0)
        self.next.setEnabled(position < len(self._rows) - 1)
        self.heading.setText(self._heading())
        self.done_text.clear()
        for name, text in self._facts().items():
            self.facts[name].setText(text)
            self._form.setRowVisible(self.facts[name], bool(text))
        if self._dataset.pictures:
            self.picture.show_image(QImage())
            work = partial(_decoded, self._path)
            self.queue.replace(Job("Opening", work, self.picture.show_image, self._show_problem))
        self.moved.emit(position)

    def _show_problem(self, error: Exception) -> None:
        self.picture.show_image(QImage(), worded(error))

    def _heading(self) -> str:
        card = self._card(self.position) if self._card else Card("", "")
        verdict = {True: ", relevant", False: ", not relevant", None: ""}[card.relevant]
        place = f"{self.position + 1:,} of {len(self._rows):,}"
        return place + (", partner" if card.partner else verdict)

    def _facts(self) -> dict[str, str]:
        dataset, row = self._dataset, self._row
        others = np.flatnonzero(dataset.picture_of == dataset.picture_of[row]).tolist()
        captions = (
            [dataset.texts[at] for at in dict.fromkeys([row, *others])] if dataset.texts else []
        )
        path = str(self._path) if dataset.pictures else ""
        return {
            "Captions": "\n\n".join(filter(None, captions))[:20_000],
            "Classes": dataset.label_of(row).replace("|", ", "),
            "Split": SPLIT_TITLES.get(
                dataset.split[row],
                "None: it is searched, but not scored" * bool(dataset.pair_count),
            ),
            "Item": "" if path.endswith(dataset.ids[row]) else dataset.ids[row],
            "Path": path.replace("/", "/\N{ZERO WIDTH SPACE}"),  # so that it wraps
        }

    def _copy_picture(self) -> None:
        if self._dataset.pictures:
            said = partial(self.done_text.setText, "The picture is copied.")
            desktop.copy_picture(self._state, self.queue, self._path, said)

    def _copy_path(self) -> None:
        desktop.copy_text(str(self._path))
        self.done_text.setText("Its path is copied.")

    def _find_like(self) -> None:
        view = self._state.session.view
        if view and view.dataset.ids == self._dataset.ids:
            self._state.browser.find_like(self._row)
        self.accept()


def _decoded(path: Path) -> QImage:
    return as_qimage(open_picture(path, _SIDE // 2), _SIDE)
