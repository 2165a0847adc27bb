"""Opening datasets and models, saving models, and returning to where the user was."""

from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from grmd_gui.common.errors import InputError, UnclearInput
from grmd_gui.data.dataset import Dataset, ImportOptions
from grmd_gui.data.loading import SAMPLE, load_dataset, location_of
from grmd_gui.methods.settings import Settings
from grmd_gui.models.file import load_model, save_model
from grmd_gui.studies.comparison import Protocol
from grmd_gui.ui.state.history import History
from grmd_gui.ui.state.lane import Job, Lane
from grmd_gui.ui.state.saved import Place, Saved
from grmd_gui.ui.state.session import Session
from grmd_gui.ui.state.workspace import Request, Source, View, Workspace


@dataclass(frozen=True)
class Opening:
    path: str
    options: ImportOptions | None = None  # None: as last time
    model: Path | None = None
    settings: Settings | None = None
    gallery: Any = None
    resume: bool = False  # return to the method, parameters and query last used with this data
    dataset: Dataset | None = None  # if it has been read already


class Documents(QObject):
    unclear = Signal(object, object)  # the Opening, and the UnclearInput that stopped it
    recent_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.session, self.saved = session, Saved.read()
        self._writer = Lane(self)
        self._saved_source: Source | None = None
        self._stale = ""
        session.history_changed.connect(self.remember)

    def reopen(self, **more: Any) -> None:
        """The last dataset, or else the sample."""
        last = self.saved.last or SAMPLE
        if last != SAMPLE and not Path(last).exists():
            message = f"{last} is no longer there, so the sample was opened."
            QTimer.singleShot(0, self, partial(self.session.warned.emit, message))
            last = SAMPLE
        self.open(Opening(last, resume=True, **more))

    def open(self, opening: Opening) -> None:
        """The open work stays until the new data has been read, encoded and trained on."""
        self.remember()
        before = self.session.request

        def failed(error: Exception) -> None:
            if isinstance(error, UnclearInput):
                self.unclear.emit(opening, error)
            self.session.report(error)

        work = partial(_prepare, opening, before, self.saved)
        title = f"Opening {Path(opening.path).name}"
        self.session.opening.replace(Job(title, work, partial(self._opened, before), failed))

    def _opened(self, before: Request, result: tuple[View, Place | None, list[str]]) -> None:
        view, place, warnings = result
        request = view.request
        session, history = self.session, History()
        self.remember()
        peeked = bool(place and place.peeked)
        if not session.workspace:  # controls that were moved while the first dataset loaded
            moved = {k: v for k, v in vars(session.request).items() if v != getattr(before, k)}
            request, peeked = replace(request, **moved), peeked or session.peeked
        history.runs = place.runs if place else []
        history.record(request.pinned or request.source, request.pinned)
        self.saved.last = view.dataset.source
        self._note(self.saved.last)
        self._saved_source = None
        if warnings:
            session.warned.emit(" ".join(warnings))
        session.begin(view, replace(request, extra=session.request.extra), history, peeked)

    def open_model(self, path: Path) -> None:
        """A saved model has seen its validation items, so it opens on the test split."""
        before = self.session.request

        def work() -> Source:
            source = _source_in(path)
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

        self.session.opening.submit(Job(f"Opening {path.name}", work, done, self.session.report))

    def save_model(self, path: Path) -> None:
        """Refits on all the training data, whichever split is on show."""
        request = self.session.request
        source, workspace = request.source, request.workspace
        if not workspace:
            return

        def work() -> None:
            model = source.model or workspace.experiment(request.protocol, "test").model(
                source.settings
            )
            save_model(model, path)

        def done(_: None) -> None:
            self._saved_source = source
            self._note(str(path))
            self.session.said.emit(f"Saved the model to {path}")

        self.session.jobs.submit(
            Job("Saving the model", work, done, self.session.report, saves=True)
        )

    def at_risk(self) -> str | None:
        """Why the model on show could not be made again if it were discarded now."""
        source, workspace = self.session.request.source, self.session.workspace
        if not workspace or source == self._saved_source:
            return None
        if source.path:
            return None if source.path.exists() else f"Its file, {source.path}, is gone."
        if workspace.changed_on_disk():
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
        source = None
        if request.workspace:
            dataset, protocol, pinned = request.workspace.dataset, request.protocol, request.pinned
            self.saved.places[source := dataset.source] = Place(
                options=dataset.options,
                fingerprint=dataset.fingerprint,
                settings=session.settings,
                model=request.source.path,
                pinned=pinned.settings if pinned and not pinned.model else None,
                runs=session.history.runs,
                direction=request.direction,
                split=protocol.split,
                gallery=protocol.gallery,
                top=protocol.top,
                query=dataset.ids[request.query] if isinstance(request.query, int) else None,
                peeked=session.peeked,
            ).plain()
        write = partial(replace(self.saved, places=dict(self.saved.places)).write, source)
        self._writer.submit(
            Job("Saving", write, lambda _: None, lambda e: session.said.emit(str(e)), saves=True)
        )

    def close(self) -> None:
        self.remember()
        self._writer.close(wait=True)

    def _note(self, path: str) -> None:
        self.saved.note(path)
        self.recent_changed.emit()


def _source_in(path: Path) -> Source:
    model = load_model(path)
    return Source(model.settings, model, path.expanduser().absolute())


def _prepare(
    opening: Opening, before: Request, saved: Saved
) -> tuple[View, Place | None, list[str]]:
    """On the worker: read the data and compute its first view."""
    place, warnings = saved.place(location_of(opening.path)), []
    options = opening.options or (place.options if place and opening.resume else ImportOptions())
    workspace = Workspace(opening.dataset or load_dataset(opening.path, **asdict(options)))
    dataset = workspace.dataset
    source = Source(Settings.of())
    request = Request(workspace, source, Protocol("validation", seed=options.seed), pinned=source)
    if place and (place.fingerprint, place.options) != (dataset.fingerprint, dataset.options):
        place = replace(place, runs=[replace(run, maps={}) for run in place.runs])
        if place.options == dataset.options:
            warnings.append(
                f"{dataset.name} has changed since it was last open, so all is recomputed."
            )
    if place and opening.resume:
        source = Source(place.settings)
        try:
            source = _source_in(place.model) if place.model and not opening.model else source
        except InputError as error:
            warnings.append(f"{error} Its settings were trained on this data instead.")
        resumed = Request(
            workspace,
            source,
            Protocol(place.split, place.gallery, top=place.top, seed=options.seed),  # type: ignore[arg-type]
            place.direction,
            dataset.ids.index(place.query) if place.query in dataset.ids else None,
            pinned=Source(place.pinned) if place.pinned else None,
        )
        with suppress(InputError):  # what was on show may no longer suit the data
            workspace.answer(resumed)
            request = resumed
    if opening.gallery:
        request = replace(request, protocol=replace(request.protocol, gallery=opening.gallery))
    if opening.settings:
        request = replace(request, source=Source(opening.settings), pinned=Source(opening.settings))
    if opening.model:
        protocol = replace(request.protocol, split="test")
        request = replace(request, source=_source_in(opening.model), protocol=protocol, pinned=None)
    elif workspace.obstacle and not request.source.model and before.workspace:
        # Pictures without labels are searched with the model that was on show.
        source = before.source
        model = source.model or before.workspace.experiment(before.protocol, "test").model(
            source.settings
        )
        request = replace(request, source=replace(source, model=model))
    if workspace.obstacle:
        request = replace(request, direction="t2i", pinned=None)
    return workspace.answer(request), place, warnings
