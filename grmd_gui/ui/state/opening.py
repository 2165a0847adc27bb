"""Reading a dataset and computing its first view, where the user left it. Runs on a worker."""

from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from grmd_gui.common.errors import InputError
from grmd_gui.data.dataset import Dataset, ImportOptions
from grmd_gui.data.loading import load_dataset, location_of
from grmd_gui.data.splits import Gallery
from grmd_gui.evaluation.task import Relevance
from grmd_gui.methods.settings import Settings
from grmd_gui.models.file import load_model
from grmd_gui.models.needs import default_method
from grmd_gui.studies.protocol import Protocol
from grmd_gui.ui.state.answers import answer
from grmd_gui.ui.state.history import Run
from grmd_gui.ui.state.peeking import Looks
from grmd_gui.ui.state.places import Place, settings_from
from grmd_gui.ui.state.saved import Saved
from grmd_gui.ui.state.views import Ranker, Request, View
from grmd_gui.ui.state.workspace import Workspace


@dataclass(frozen=True)
class Opening:
    path: str
    options: ImportOptions | None = None  # None: as last time
    model: Path | None = None
    settings: Settings | None = None
    gallery: Gallery | None = None
    relevance: Relevance | None = None
    resume: bool = False  # return to the method, parameters and query last used with this data
    dataset: Dataset | None = None  # if it has been read already


@dataclass(frozen=True)
class Opened:
    view: View
    runs: list[Run]
    looks: Looks
    warnings: list[str]


def ranker_in(path: Path) -> Ranker:
    model = load_model(path)
    return Ranker(model.settings, model, path.expanduser().absolute())


def first_request(workspace: Workspace) -> Request:
    """The default method, on Validation where there is one."""
    dataset = workspace.dataset
    usual = Ranker(Settings.of("grmd" if workspace.obstacle else default_method(dataset)))
    protocol = Protocol("validation" if workspace.can_train else "test", seed=dataset.options.seed)
    return Request(workspace, usual, protocol, pinned=usual)


def with_model(request: Request, ranker: Ranker) -> Request:
    """A saved model has seen its validation items, so it opens on the test split."""
    return replace(request, ranker=ranker, protocol=replace(request.protocol, split="test"))


def prepare(opening: Opening, before: Request, saved: Saved) -> Opened:
    """`before` is what the window was showing."""
    dataset, place = _read(opening, saved)
    warnings = []
    last = saved.place(dataset.source)
    if last and last.has_changed_to(dataset):
        warnings.append(f"{dataset.name} has changed since it was last open, so all is recomputed.")
    workspace = Workspace(dataset)
    request = first_request(workspace)
    if place and opening.resume:
        resumed = _resumed(request, place, warnings, with_its_model=not opening.model)
        with suppress(InputError):  # what was on show may no longer suit the data
            request = answer(resumed).request
    request = _as_asked(request, opening)
    # A model that the user opened goes on to data that cannot train its own, or to the first.
    wants_model = not workspace.can_train or not before.workspace
    if before.ranker.model and wants_model and not request.ranker.model:
        try:
            request = answer(replace(with_model(request, before.ranker), pinned=None)).request
        except InputError as error:
            warnings.append(str(error))
    if workspace.obstacle:
        request = replace(request, direction="t2i", pinned=None)
    runs, looks = (_runs(place), place.looks) if place else ([], Looks())
    return Opened(answer(request), runs, looks, warnings)


def _read(opening: Opening, saved: Saved) -> tuple[Dataset, Place | None]:
    last = saved.place(location_of(opening.path))
    options = opening.options or (last.options if last and opening.resume else ImportOptions())
    dataset = opening.dataset or load_dataset(opening.path, **asdict(options))
    place = saved.place_of(dataset)
    if place and opening.resume and not opening.options and not last:
        # The same data under another name keeps the encoders that were chosen for it.
        chosen = replace(place.options, mapping={})
        if chosen != options:
            dataset = load_dataset(opening.path, **asdict(chosen))
    return dataset, place


def _as_asked(request: Request, opening: Opening) -> Request:
    protocol = request.protocol
    if opening.relevance:
        protocol = replace(protocol, relevance=opening.relevance, gallery=None)
    request = replace(
        request, protocol=replace(protocol, gallery=opening.gallery or protocol.gallery)
    )
    if opening.settings:
        request = replace(request, ranker=Ranker(opening.settings), pinned=Ranker(opening.settings))
    if opening.model:
        request = replace(with_model(request, ranker_in(opening.model)), pinned=None)
    return request


def _resumed(request: Request, place: Place, warnings: list[str], with_its_model: bool) -> Request:
    assert request.workspace
    ids, pinned = request.workspace.dataset.ids, settings_from(place.pinned)
    ranker = Ranker(settings_from(place.settings) or request.ranker.settings)
    if place.model and with_its_model:
        try:
            ranker = ranker_in(Path(place.model))
        except InputError as error:
            warnings.append(f"{error} Its settings were trained on this data instead.")
    scoring: dict[str, Any] = {
        "split": place.split,
        "gallery": place.gallery,
        "relevance": place.relevance,
    }
    return replace(
        request,
        ranker=ranker,
        protocol=replace(request.protocol, cutoffs=(place.top,) if place.top else (), **scoring),
        direction=place.direction,
        query=ids.index(place.query) if place.query in ids else None,
        pinned=Ranker(pinned) if pinned else None,
    )


def _runs(place: Place) -> list[Run]:
    """Those that can be returned to. The others stay in the file."""
    runs = []
    for saved in place.runs:
        settings, ranker = settings_from(saved.settings), None
        if saved.model:
            with suppress(InputError):
                ranker = ranker_in(Path(saved.model))
        elif settings:
            ranker = Ranker(settings)
        if ranker:
            runs.append(Run(ranker, saved.name, saved.named_at, saved.scores))
    return runs
