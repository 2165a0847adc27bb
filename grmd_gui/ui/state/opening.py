"""Reading a dataset and computing its first view, where the user left it. Runs on a worker."""

from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from grmd_gui.common.errors import InputError
from grmd_gui.data.dataset import Dataset, ImportOptions
from grmd_gui.data.loading import load_dataset, location_of
from grmd_gui.methods.settings import Settings
from grmd_gui.models.file import load_model
from grmd_gui.studies.comparison import Protocol
from grmd_gui.ui.state.history import Run
from grmd_gui.ui.state.peeking import Peeking
from grmd_gui.ui.state.places import Place, settings_from
from grmd_gui.ui.state.saved import Saved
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


@dataclass(frozen=True)
class Opened:
    view: View
    runs: list[Run]
    peeking: Peeking
    warnings: list[str]


def source_in(path: Path) -> Source:
    model = load_model(path)
    return Source(model.settings, model, path.expanduser().absolute())


def prepare(opening: Opening, before: Request, saved: Saved) -> Opened:
    """`before` is what the window was showing."""
    last = saved.place(location_of(opening.path))
    options = opening.options or (last.options if last and opening.resume else ImportOptions())
    dataset = opening.dataset or load_dataset(opening.path, **asdict(options))
    place, warnings = saved.place_of(dataset), []
    if place and opening.resume and not opening.options and not last:
        # The same data under another name: it keeps the encoders that were chosen for it.
        chosen = replace(place.options, mapping={})
        dataset = load_dataset(opening.path, **asdict(chosen)) if chosen != options else dataset
    if place and place.fingerprint != dataset.fingerprint and place.options == dataset.options:
        warnings.append(f"{dataset.name} has changed since it was last open, so all is recomputed.")

    workspace, usual = Workspace(dataset), Source(Settings.of())
    request = Request(
        workspace, usual, Protocol("validation", seed=dataset.options.seed), pinned=usual
    )
    if place and opening.resume:
        resumed = _resumed(request, place, warnings, with_model=not opening.model)
        with suppress(InputError):  # what was on show may no longer suit the data
            workspace.answer(resumed)
            request = resumed
    if opening.gallery:
        request = replace(request, protocol=replace(request.protocol, gallery=opening.gallery))
    if opening.settings:
        request = replace(request, source=Source(opening.settings), pinned=Source(opening.settings))
    if opening.model:
        request = _with_model(request, source_in(opening.model))
    elif (
        before.source.model
        and not request.source.model
        and (workspace.obstacle or not before.workspace)
    ):
        # A model that the user opened goes on to data that cannot train its own, or to the first.
        try:
            request = workspace.answer(_with_model(request, before.source)).request
        except InputError as error:
            warnings.append(str(error))
    if workspace.obstacle:
        request = replace(request, direction="t2i", pinned=None)
    runs, peeking = (_runs(place), place.peeking) if place else ([], Peeking())
    return Opened(workspace.answer(request), runs, peeking, warnings)


def _with_model(request: Request, source: Source) -> Request:
    """A saved model has seen its validation items, so it opens on the test split."""
    protocol = replace(request.protocol, split="test")
    return replace(request, source=source, protocol=protocol, pinned=None)


def _resumed(request: Request, place: Place, warnings: list[str], with_model: bool) -> Request:
    assert request.workspace
    ids, pinned = request.workspace.dataset.ids, settings_from(place.pinned)
    source = Source(settings_from(place.settings) or Settings.of())
    if place.model and with_model:
        try:
            source = source_in(Path(place.model))
        except InputError as error:
            warnings.append(f"{error} Its settings were trained on this data instead.")
    protocol = Protocol(place.split, place.gallery, top=place.top, seed=request.protocol.seed)  # type: ignore[arg-type]
    return replace(
        request,
        source=source,
        protocol=protocol,
        direction=place.direction,
        query=ids.index(place.query) if place.query in ids else None,
        pinned=Source(pinned) if pinned else None,
    )


def _runs(place: Place) -> list[Run]:
    """Those that can be returned to. The others stay in the file."""
    runs = []
    for saved in place.runs:
        settings = settings_from(saved.settings)
        source = Source(settings) if settings and not saved.model else None
        if saved.model:
            with suppress(InputError):
                source = source_in(Path(saved.model))
        if source:
            runs.append(Run(source, saved.name, saved.named_at, saved.maps))
    return runs
