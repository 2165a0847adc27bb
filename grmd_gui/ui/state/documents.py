"""Opening datasets and models, saving models, and remembering where the user was."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from grmd_gui.common.errors import Cancelled, UnclearInput
from grmd_gui.common.guard import Guard
from grmd_gui.data.loading import SAMPLE
from grmd_gui.models.file import write_model
from grmd_gui.reports.writing import Written
from grmd_gui.ui.state.history import History
from grmd_gui.ui.state.lane import Job, Lane
from grmd_gui.ui.state.opening import Opened, Opening, prepare, source_in
from grmd_gui.ui.state.places import Place, SavedRun, plain_settings, sketch_of
from grmd_gui.ui.state.saved import Saved
from grmd_gui.ui.state.session import Session
from grmd_gui.ui.state.workspace import Request, Source


class Documents(QObject):
    unclear = Signal(object, object)  # the Opening, and the UnclearInput that stopped it
    interrupted = Signal(object)  # the Opening that was cancelled
    recent_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.session, self.saved = session, Saved.read()
        self._writer = Lane(self)
        self._saved_source: Source | None = None
        self._remembered: tuple[str, Place] | None = None
        self._sketch: list[int] = []
        self._stale = ""
        session.history_changed.connect(self.remember)

    def reopen(self, choices: Opening) -> None:
        """The last dataset, or else the sample."""
        last = self.saved.last or SAMPLE
        if last != SAMPLE and not Path(last).exists():
            message = f"{last} is no longer there, so the sample was opened."
            QTimer.singleShot(0, self, partial(self.session.warned.emit, message))
            last = SAMPLE
        self.open(replace(choices, path=last, resume=True))

    def open(self, opening: Opening) -> None:
        """The open work stays until the new data has been read, encoded and trained on."""
        self.remember()
        before, latest = self.session.request, self._remembered

        def work() -> Opened:
            saved = Saved.read()  # other windows may have written since this one started
            if latest:  # and this one's last change may still be on its way
                saved.put(*latest)
            return prepare(opening, before, saved)

        def failed(error: Exception) -> None:
            if isinstance(error, Cancelled):
                return self.interrupted.emit(opening)
            if isinstance(error, UnclearInput):
                self.unclear.emit(opening, error)
            self.session.report(error)

        title = f"Opening {Path(opening.path).name}"
        self.session.opening.replace(Job(title, work, partial(self._opened, before), failed))

    def _opened(self, before: Request, opened: Opened) -> None:
        session, view, history = self.session, opened.view, History()
        request, peeking = view.request, opened.peeking
        self.remember()
        if not session.workspace:  # controls that were moved while the first dataset loaded
            moved = {k: v for k, v in vars(session.request).items() if v != getattr(before, k)}
            request = replace(request, **moved)
        history.runs = opened.runs
        history.record(request.pinned or request.source, request.pinned)
        self._note(view.dataset.source, reopen=True)
        self._saved_source, self._sketch = None, sketch_of(view.dataset)
        if opened.warnings:
            session.warned.emit(" ".join(opened.warnings))
        session.begin(view, replace(request, extra=session.request.extra), history, peeking)

    def open_model(self, path: Path) -> None:
        """A saved model has seen its validation items, so it opens on the test split."""
        before = self.session.request

        def work() -> Source:
            source = source_in(path)
            if before.workspace:
                protocol = replace(before.protocol, split="test")
                before.workspace.answer(
                    replace(before, source=source, protocol=protocol, query=None)
                )
            return source

        def done(source: Source) -> None:
            self._note(str(source.path))
            self.session.use(source)
            self.session.set_protocol(split="test")
            if not self.session.workspace:
                self.session.said.emit(f"{path.name} is open. Now open the data to search with it.")

        self.session.opening.submit(Job(f"Opening {path.name}", work, done, self.session.report))

    def model_writer(self, path: Path) -> Callable[[Guard], Written]:
        """Refits on all the training data, whichever split is on show."""
        request = self.session.request
        source, workspace = request.source, request.workspace

        def write(guard: Guard) -> Written:
            guard.check([path])
            model = source.model
            if not model:
                assert workspace
                model = workspace.experiment(request.protocol, "test").model(source.settings)
            write_model(model, path, guard)
            self.session.jobs.post(done)
            return Written([path], [])

        def done() -> None:
            self._saved_source = source
            self._note(str(path))

        return write

    def at_risk(self) -> str | None:
        """Why the model on show could not be made again if it were discarded now."""
        source, workspace = self.session.request.source, self.session.workspace
        if not workspace or source == self._saved_source:
            return None
        if source.path:
            return None if source.path.exists() else f"Its file, {source.path}, is gone."
        if not workspace.obstacle and workspace.changed_on_disk():
            return f"{workspace.dataset.source} has changed or gone since it was trained."
        return None

    def look_for_changes(self) -> None:
        """Says once if the open dataset's files have changed."""
        workspace = self.session.workspace

        def done(changed: bool) -> None:
            if changed and workspace and workspace is self.session.workspace:
                self._stale = workspace.dataset.fingerprint
                name = workspace.dataset.name
                self.session.warned.emit(
                    f"{name} has changed on disk. File → Reload reads it again."
                )

        if workspace and workspace.dataset.fingerprint != self._stale:
            self._writer.submit(
                Job("Looking", workspace.changed_on_disk, done, self.session.report)
            )

    def remember(self) -> None:
        session, request = self.session, self.session.request
        if not request.workspace:
            return
        dataset, protocol, pinned = request.workspace.dataset, request.protocol, request.pinned
        place = Place(
            options=dataset.options,
            fingerprint=dataset.fingerprint,
            sketch=self._sketch,
            settings=plain_settings(session.settings),
            model=str(request.source.path) if request.source.path else None,
            pinned=plain_settings(pinned.settings) if pinned and not pinned.model else None,
            runs=[
                SavedRun.of(run) for run in session.history.runs if run.name or not run.source.model
            ],
            direction=request.direction,
            split=protocol.split,
            gallery=protocol.gallery,
            top=protocol.top,
            query=dataset.ids[request.query] if isinstance(request.query, int) else None,
            peeking=deepcopy(session.peeking),
        )
        if (dataset.source, place) != self._remembered:
            self._remembered = dataset.source, place
            self._change(lambda saved: saved.put(dataset.source, place))

    def close(self, layout: dict[str, str]) -> None:
        workspace = self.session.workspace

        def leave(saved: Saved) -> None:
            saved.layout = layout
            saved.last = workspace.dataset.source if workspace else saved.last

        self._remembered = None  # the window that closes last is the one to return to
        self.remember()
        self._change(leave)
        self._writer.close(wait=True)

    def _note(self, path: str, reopen: bool = False) -> None:
        def note(saved: Saved) -> None:
            saved.note(path)
            saved.last = path if reopen else saved.last

        note(self.saved)
        self._change(note)
        self.recent_changed.emit()

    def _change(self, change: Callable[[Saved], None]) -> None:
        def work() -> None:
            with Saved.changing() as saved:
                change(saved)

        def failed(error: Exception) -> None:
            self._remembered = None
            self.session.said.emit(str(error))

        self._writer.submit(Job("Remembering", work, lambda _: None, failed, saves=True))
