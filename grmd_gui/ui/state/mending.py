"""The user's edits to the open dataset: kept on disk as they are made, trained on, and undone."""

from dataclasses import dataclass
from functools import partial

from grmd_gui.data.dataset import Dataset
from grmd_gui.data.edit_store import store_changes, stored_edits
from grmd_gui.data.editing import edited
from grmd_gui.data.edits import Changes, Edits, changing, with_changes
from grmd_gui.ui.state.events import Event
from grmd_gui.ui.state.jobs import Job, Loop
from grmd_gui.ui.state.messages import Messages
from grmd_gui.ui.state.session import Session


@dataclass(frozen=True)
class Step:
    changes: Changes
    reverse: Changes


class Mending:
    """`edits` change at once. The file follows, and then the session's workspace."""

    def __init__(self, loop: Loop, session: Session, messages: Messages) -> None:
        self._session, self._messages, self._queue = session, messages, loop.queue()
        self.original: Dataset | None = None  # as read; None until its pictures are checked
        self.edits: Edits = {}
        self.past: list[Step] = []
        self.future: list[Step] = []
        self.changed = Event()
        self.opened = Event()  # `original` has changed
        self._stored: Edits = {}  # as last seen on disk
        self._asked: Edits = {}  # those that the session was last given
        session.requested.connect(self._follow)

    @property
    def is_busy(self) -> bool:
        return bool(self._queue.jobs)

    def make(self, changes: Changes) -> bool:
        """One step to undo. False if it changes nothing, or would leave nothing."""
        changes = {key: edit for key, edit in changes.items() if edit != self.edits.get(key)}
        if not changes or self.original is None:
            return False
        left_out = sum(field == "left out" for _, field in with_changes(self.edits, changes))
        if left_out == len(self.original):
            self._messages.say("At least one item must stay.")
            return False
        self.past.append(Step(changes, {key: self.edits.get(key) for key in changes}))
        self.future = []
        self._apply(changes)
        return True

    def undo(self) -> Changes:
        """What it changed; likewise `redo`."""
        if not self.past:
            return {}
        self.future.append(step := self.past.pop())
        self._apply(step.reverse)
        return step.reverse

    def redo(self) -> Changes:
        if not self.future:
            return {}
        self.past.append(step := self.future.pop())
        self._apply(step.changes)
        return step.changes

    def look(self) -> None:
        """Takes in what other windows have edited."""
        if self.original is not None and not self._queue.jobs:
            self._submit({})

    def _apply(self, changes: Changes) -> None:
        self.edits = with_changes(self.edits, changes)
        self._submit(changes)
        self.changed.emit()

    def _submit(self, changes: Changes) -> None:
        original, asked = self.original, self._asked
        assert original is not None

        def work() -> tuple[Edits, Dataset | None]:
            if changes:
                store_changes(original, changes)
            stored = stored_edits(original)
            is_known = not changes and changing(stored) == asked
            return stored, None if is_known else edited(original, stored)

        failed = partial(self._failed, original, changes)
        done = partial(self._done, original)
        self._queue.submit(Job("Keeping the edits", work, done, failed, saves=bool(changes)))

    def _done(self, original: Dataset, result: tuple[Edits, Dataset | None]) -> None:
        workspace = self._session.workspace
        if original is not self.original or not workspace:
            return
        self._stored, dataset = result
        if self._queue.jobs:  # a later step will bring more
            return
        is_news = self.edits != self._stored or dataset is not None
        self.edits, self._asked = self._stored, changing(self._stored)
        if dataset is not None and dataset.edits != workspace.dataset.edits:
            self._session.change(workspace=workspace.holding(dataset), rough=True)
        if is_news:
            self.changed.emit()

    def _failed(self, original: Dataset, changes: Changes, error: Exception) -> None:
        """An edit that could not be kept is not shown as made. Opening has told of a bad file."""
        if not changes:
            return
        self._messages.report(error)
        if original is self.original:
            self.edits, self.past, self.future = self._stored, [], []
            self.changed.emit()

    def _follow(self) -> None:
        workspace = self._session.workspace
        dataset = workspace.dataset if workspace and workspace.dataset.is_checked else None
        original = dataset and dataset.as_read
        if original is self.original:
            return
        if not original or not self.original or original.fingerprint != self.original.fingerprint:
            self.past, self.future = [], []  # their rows may be other items now
        self.original = original
        self.edits = self._stored = self._asked = dataset.edits if dataset else {}
        self.opened.emit()
        if original:
            self._submit({})
