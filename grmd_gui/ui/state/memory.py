"""Writes down where the user is, so that the next window can return there."""

import sys
import time
from collections.abc import Callable
from copy import deepcopy

from grmd_gui.ui.state.events import Event
from grmd_gui.ui.state.history import History
from grmd_gui.ui.state.jobs import Job, Loop
from grmd_gui.ui.state.messages import Messages
from grmd_gui.ui.state.peeking import Peeking
from grmd_gui.ui.state.places import Place, SavedRun, plain_settings, sketch_of
from grmd_gui.ui.state.saved import Saved
from grmd_gui.ui.state.session import Session


class Memory:
    def __init__(
        self, loop: Loop, session: Session, history: History, peeking: Peeking, messages: Messages
    ) -> None:
        self._session, self._history, self._peeking = session, history, peeking
        self._messages, self._queue = messages, loop.queue()
        self.saved, self.recent_changed = Saved.read(), Event()
        self._written: tuple[str, Place] | None = None
        self._sketches: dict[str, list[int]] = {}
        history.changed.connect(self.remember)
        peeking.changed.connect(self.remember)

    def remember(self) -> None:
        if not (workspace := self._session.workspace):
            return
        if not workspace.is_encoded:  # so its settings and runs are not in use
            source, options = workspace.dataset.source, workspace.dataset.options
            return self._change(lambda saved: saved.put_options(source, options))
        source, place = workspace.dataset.source, self._place()
        if (source, place) != self._written:
            self._written = source, place
            self._change(lambda saved: saved.put(source, place))

    def reader(self) -> Callable[[], Saved]:
        """Reads the file, which other windows may have changed, with this one's place in it too:
        that may still be on its way."""
        self.remember()
        latest = self._written

        def read() -> Saved:
            saved = Saved.read()
            if latest:
                saved.put(*latest)
            return saved

        return read

    def note(self, path: str, is_dataset: bool = False) -> None:
        """Add a file to the recent ones."""

        def note(saved: Saved) -> None:
            saved.note(path)
            if is_dataset:
                saved.last = path

        note(self.saved)
        self._change(note)
        self.recent_changed.emit()

    def close(self, layout: dict[str, str]) -> None:
        """The window that closes last is the one to return to."""
        workspace = self._session.workspace

        def leave(saved: Saved) -> None:
            saved.layout = layout
            if workspace:
                saved.last = workspace.dataset.source

        self._written = None
        self.remember()
        self._change(leave)
        self._queue.close(wait=True)

    def _place(self) -> Place:
        request = self._session.request
        assert request.workspace
        dataset = request.workspace.dataset.as_read  # edits are no change to its files
        protocol, pinned = request.protocol, request.pinned
        if dataset.fingerprint not in self._sketches:
            self._sketches = {dataset.fingerprint: sketch_of(dataset)}
        is_chosen = request.ranker.model or not request.workspace.obstacle
        return Place(
            options=dataset.options,
            fingerprint=dataset.fingerprint,
            sketch=self._sketches[dataset.fingerprint],
            settings=plain_settings(request.ranker.settings) if is_chosen else {},
            model=str(request.ranker.path) if request.ranker.path else None,
            pinned=plain_settings(pinned.settings) if pinned and not pinned.model else None,
            runs=[
                SavedRun.of(run) for run in self._history.runs if run.name or not run.ranker.model
            ],
            direction=request.direction,
            split=protocol.split,
            gallery=protocol.gallery,
            top=protocol.cutoffs[0] if protocol.cutoffs else None,
            relevance=protocol.relevance,
            query=dataset.ids[request.query] if isinstance(request.query, int) else None,
            looks=deepcopy(self._peeking.looks),
        )

    def _change(self, change: Callable[[Saved], None]) -> None:
        def work() -> None:
            if "filelock" not in sys.modules:  # importing it now would stall the first paint
                time.sleep(0.2)
            with Saved.changing() as saved:
                change(saved)

        def failed(error: Exception) -> None:
            self._written = None
            self._messages.say(str(error))

        self._queue.submit(Job("Remembering", work, lambda _: None, failed, saves=True))
