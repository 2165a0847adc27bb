"""The Review tab: what is probably wrong in the data, and one key to mend each."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QHideEvent, QKeyEvent, QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QApplication, QCheckBox, QMenu, QStackedWidget, QTabBar

from grmd_gui.data.editing import can_edit
from grmd_gui.data.edits import Changes
from grmd_gui.ui.dialogs import files
from grmd_gui.ui.dialogs.mending import CaptionDialog, LabelDialog
from grmd_gui.ui.dialogs.viewer import Viewer
from grmd_gui.ui.panels.review_detail import Detail, Entry
from grmd_gui.ui.panels.review_texts import EMPTY, LISTS, Wording, on_effect
from grmd_gui.ui.panels.tab import Tab
from grmd_gui.ui.state import suspects
from grmd_gui.ui.state.reviewer import TEST_IS_SPARED
from grmd_gui.ui.state.state import State
from grmd_gui.ui.state.suspects import KINDS, Kind, Suspect
from grmd_gui.ui.state.views import View
from grmd_gui.ui.widgets.cards import CardGrid
from grmd_gui.ui.widgets.controls import Elided, Switch, Text, button, menu_button, named, tooltip
from grmd_gui.ui.widgets.layout import column, holding, row
from grmd_gui.ui.widgets.style import MARGIN, SMALL, TITLE
from grmd_gui.ui.widgets.thumbnails import Thumbnails

KEYS = {
    "A": ("Accept", "Take the suggestion. Of duplicates, keep the first and leave out the rest."),
    "K": ("Keep", "It is right as the files have it."),
    "L": ("Label", "Choose its label."),
    "C": ("Caption", "Write its caption."),
    "X": ("Leave out", "From training, scores and searches. Again, to bring it back."),
    "U": ("Undo", "Take back the last edit. Shift+U makes it again."),
}
_UNDO, _REDO = QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo


class ReviewTab(Tab):
    def __init__(self, state: State, thumbnails: Thumbnails) -> None:
        super().__init__(state, thumbnails)
        self.mending, self.reviewer = state.mending, state.reviewer
        self.kind: Kind = "labels"
        self.suspects: list[Suspect] = []
        self._positions = dict.fromkeys(KINDS, 0)
        self._is_chosen = False  # whether the user has picked a list for this review

        self.switch = Switch("What to review", {str(kind): LISTS[kind] for kind in KINDS})
        self.list, self.detail = CardGrid("Suspects", thumbnails, Entry), Detail(thumbnails)
        self.message = Text(quiet=True)
        self.again = button("Review again", self.reviewer.start)
        self.test_too = named(QCheckBox("Accept suggestions for test items too"), "Test items too")
        self.test_too.setToolTip(tooltip(TEST_IS_SPARED))
        self.score = Elided("The score before and after the edits", scale=TITLE)
        self.remark = Elided("About the edits", lines=2, scale=SMALL, quiet=True)
        self._add_keys()
        self._lay_out()

        self.switch.chosen.connect(self.show_list)
        self.list.picked.connect(self.go_to)
        self.list.reached.connect(self.go_to)
        self.list.viewed.connect(self._view)
        self.detail.moved.connect(self._enable_keys)
        self.test_too.clicked.connect(self._offer_test)
        self.reviewer.listed.connect(self._start_over)
        self.reviewer.scored.connect(self.refresh)
        self.mending.changed.connect(self._show_suspects)
        self.session.queue.changed.connect(self.refresh)
        self._start_over()

    def _add_keys(self) -> None:
        """They work wherever the focus is, while this tab is on show and nothing is being typed."""
        acts = self.accept, self.keep, self.ask_label, self.ask_caption, self.leave_out, self.undo
        self.buttons = {}
        for (key, (text, tip)), act in zip(KEYS.items(), acts, strict=True):
            kind = "primary" if key == "A" else ""
            self.buttons[key] = button(f"{text} ({key})", act, tip, kind=kind)
            self.buttons[key].setFocusPolicy(Qt.FocusPolicy.TabFocus)
            QShortcut(QKeySequence(key), self, act).setAutoRepeat(key == "U")
        QShortcut(QKeySequence("Shift+U"), self, self.redo)
        QShortcut(QKeySequence("N"), self, self._show_next_list)
        self._arrows = []
        for key, step in (("Left", -1), ("Right", 1)):
            arrow = QShortcut(QKeySequence(key), self.list, partial(self.detail.step_copy, step))
            arrow.setContext(Qt.ShortcutContext.WidgetShortcut)
            self._arrows.append(arrow)

    def _lay_out(self) -> None:
        more, menu = menu_button("More"), QMenu(self)
        menu.addAction("&Review again, with the edits", self.reviewer.start)
        self._export = menu.addAction("&Export the corrected table…", self.ask_export)
        self._discard = menu.addAction("&Take back every edit…", self._ask_discard)
        more.setMenu(menu)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.list.setFixedWidth(self.fontInfo().pixelSize() * 16)
        self._pages = QStackedWidget()
        self._pages.addWidget(
            holding(column(None, self.message, row(None, self.again, None), None))
        )
        self._pages.addWidget(holding(row(self.list, (column((self.detail, 1), self.test_too), 1))))
        policy = self.test_too.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.test_too.setSizePolicy(policy)
        self.setLayout(
            column(
                row(self.switch, None, more),
                (self._pages, 1),
                row(*((widget, 1) for widget in self.buttons.values()), gap=MARGIN // 2),
                column(self.score, self.remark, gap=0),
            )
        )

    @property
    def suspect(self) -> Suspect | None:
        return self.suspects[self._positions[self.kind]] if self.suspects else None

    def show_list(self, kind: Kind) -> None:
        self.kind, self._is_chosen = kind, True
        self._show_suspects()
        self.list.setFocus()

    def _show_next_list(self) -> None:
        offered = [kind for kind in KINDS if not self.switch.buttons[kind].isHidden()]
        self.show_list(offered[(offered.index(self.kind) + 1) % len(offered)])

    def go_to(self, position: int) -> None:
        self.state.messages.say("")  # what was said of the last entry
        self._positions[self.kind] = position
        self._show_suspects()

    def accept(self) -> None:
        if self.suspect and self.reviewer.accept(self.suspect):
            self._move_on()

    def keep(self) -> None:
        if self.suspect:
            self.mending.make(self.suspect.keeping(self.mending.edits))
            self._move_on()

    def leave_out(self) -> None:
        if self.suspect:
            changes = suspects.leaving_out(self.detail.rows, self.mending.edits)
            if self.mending.make(changes) and any(changes.values()) and self.kind != "duplicates":
                self._move_on()

    def ask_label(self) -> None:
        dataset, view = self.mending.original, self.session.view
        if self.suspect and dataset and view and can_edit(dataset, "label"):
            first, edits = self.detail.rows[0], self.mending.edits
            label = suspects.label_now(dataset, edits, first)
            classes = list(dict.fromkeys([*dataset.classes, *view.dataset.classes]))
            dialog = LabelDialog(self, self._picture(first), self.thumbnails, label, classes)
            rows = suspects.sharing_label(dataset, edits, first)
            self._ask(dialog, partial(suspects.relabelling, dataset, rows))

    def ask_caption(self) -> None:
        dataset = self.mending.original
        if self.suspect and dataset and can_edit(dataset, "caption"):
            first = self.detail.rows[0]
            caption = suspects.caption_now(dataset, self.mending.edits, first)
            dialog = CaptionDialog(self, self._picture(first), self.thumbnails, caption)
            self._ask(dialog, partial(suspects.recaptioning, dataset, first))

    def undo(self) -> None:
        self._return_to(self.mending.undo())

    def redo(self) -> None:
        self._return_to(self.mending.redo())

    def ask_export(self) -> None:
        files.save_corrected(self, self.state)

    def draw(self, view: View) -> None:
        is_busy = self.mending.is_busy or bool(self.session.queue.jobs)
        score, remark = on_effect(view, self.mending.edits, self.reviewer.effect, is_busy)
        self.score.setText(score)
        self.remark.setText(remark)
        self.update()  # new data may have emptied the store of thumbnails

    def _picture(self, row: int) -> Path | None:
        dataset = self.mending.original
        return dataset.pictures[row] if dataset and dataset.pictures else None

    def _ask(self, dialog: LabelDialog | CaptionDialog, changes: Callable[[str], Changes]) -> None:
        dataset, suspect = self.mending.original, self.suspect

        def save(value: str) -> None:
            if self.mending.original is not dataset:
                self.state.messages.warn("The data was read again meanwhile, so nothing was saved.")
                return
            self.mending.make(changes(value))
            if suspect and suspect == self.suspect and suspect.edits_in(self.mending.edits):
                self._move_on()

        dialog.saved.connect(save)
        dialog.open()

    def _ask_discard(self) -> None:
        def discard() -> None:
            self.mending.make(dict.fromkeys(self.mending.edits))

        text = "This takes back every edit to these items, those of earlier days too."
        files.confirm(self, text, "Take back", discard)

    def _offer_test(self, offered: bool) -> None:
        self.reviewer.mends_test = offered
        self._enable_keys()
        self.list.setFocus()

    def _view(self, position: int) -> None:
        view, suspect = self.session.view, self.suspect
        if not view or not suspect or view.dataset.as_read is not self.mending.original:
            return
        if self.kind == "duplicates":
            rows = suspect.rows
            viewer = Viewer(self, self.state, view.dataset, rows, rows.index(self.detail.rows[0]))
        else:
            rows = tuple(each.rows[0] for each in self.suspects)
            viewer = Viewer(self, self.state, view.dataset, rows, position)
            viewer.moved.connect(self.go_to)
        viewer.open()

    def _move_on(self) -> None:
        if self.kind != "edited":  # where a settled entry goes, or rises to the top
            self.go_to(self._positions[self.kind] + 1)

    def _return_to(self, changes: Changes) -> None:
        """Shows the entry that was changed, in this list if it is there."""
        rows = {row for row, _ in changes}
        for kind in (self.kind, *KINDS):
            for position, suspect in enumerate(self.reviewer.suspects(kind)):
                if not rows.isdisjoint(suspect.rows):
                    self.kind = kind
                    return self.go_to(position)

    def _start_over(self) -> None:
        self._positions = dict.fromkeys(KINDS, 0)
        if not self.reviewer.found:
            self._is_chosen = False
        elif not self._is_chosen or not self.reviewer.suspects(self.kind):
            self.kind = next(filter(self.reviewer.suspects, KINDS), "duplicates")
        self.test_too.setChecked(self.reviewer.mends_test)
        self._show_suspects()
        if self.hasFocus() and self.suspects:
            self.list.setFocus()

    def _show_suspects(self) -> None:
        lists = {kind: self.reviewer.suspects(kind) for kind in KINDS}
        for kind, found in lists.items():
            control, is_always_there = self.switch.buttons[kind], kind in ("duplicates", "edited")
            control.setText(f"{LISTS[kind][0]} {len(found):,}" if found else LISTS[kind][0])
            control.setVisible(bool(found) or is_always_there or kind == self.kind)
        self.switch.show_value(self.kind)
        self.suspects = shown = lists[self.kind]
        position = self._positions[self.kind] = max(
            0, min(self._positions[self.kind], len(shown) - 1)
        )
        if shown and self.mending.original:
            wording = Wording(self.mending.original, self.mending.edits)
            self.list.show_cards(len(shown), lambda at: wording.entry(shown[at]))
            self.list.mark(position)
            self.list.go_to(position)
            self.detail.show_suspect(shown[position], wording)
        else:
            self.list.show_cards(0, None)
            self.message.setText(self._why_empty())
            self.again.setVisible(bool(self.reviewer.problem))
        self._pages.setCurrentIndex(bool(shown))
        self._enable_keys()
        self.refresh()

    def _why_empty(self) -> str:
        reviewer = self.reviewer
        if not self.mending.original:
            return "The review starts once the pictures have been read."
        if reviewer.found or self.kind == "edited":
            return " ".join([EMPTY[self.kind], *(reviewer.found.notices if reviewer.found else ())])
        return reviewer.problem or "Checking every item against the others…"

    def _enable_keys(self) -> None:
        suspect, dataset, edits = self.suspect, self.mending.original, self.mending.edits
        enabled = dict.fromkeys(KEYS, False) | {"U": bool(self.mending.past)}
        concerns_test = False
        if suspect and dataset:
            offer = suspect.accepting(dataset, {})
            concerns_test = suspect.concerns_test(dataset)
            enabled |= {
                "A": bool(offer) and not self.reviewer.is_spared(suspect),
                "K": True,
                "L": can_edit(dataset, "label"),
                "C": can_edit(dataset, "caption"),
                "X": True,
            }
        for key, control in self.buttons.items():
            control.setEnabled(enabled[key])
        is_out = bool(suspect) and (self.detail.rows[0], "left out") in edits
        self.buttons["X"].setText("Put back (X)" if is_out else "Leave out (X)")
        self.buttons["K"].setText("Restore (K)" if self.kind == "edited" else "Keep (K)")
        self.test_too.setVisible(concerns_test)
        self._export.setEnabled(dataset is not None)
        self._discard.setEnabled(bool(edits))
        for arrow in self._arrows:
            arrow.setEnabled(self.kind == "duplicates")

    def showEvent(self, event: QShowEvent) -> None:
        self.reviewer.set_wanted(True)
        super().showEvent(event)
        if not event.spontaneous() and not isinstance(QApplication.focusWidget(), QTabBar):
            (self.list if self.suspects else self).setFocus()

    def hideEvent(self, event: QHideEvent) -> None:
        self.reviewer.set_wanted(False)

    def event(self, event: QEvent) -> bool:
        """With the focus here, the usual keys undo edits, and not parameters."""
        is_key = event.type() in (QEvent.Type.ShortcutOverride, QEvent.Type.KeyPress)
        if is_key and isinstance(event, QKeyEvent) and any(map(event.matches, (_UNDO, _REDO))):
            if event.type() == QEvent.Type.KeyPress:
                (self.undo if event.matches(_UNDO) else self.redo)()
            event.accept()
            return True
        return super().event(event)
