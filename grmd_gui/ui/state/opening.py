"""Reading a dataset and computing its first view, where the user left it. Runs on a worker."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from grmd_gui.common.errors import InputError
from grmd_gui.data.dataset import SEPARATE_ENCODERS, SHARED_ENCODER, Dataset, ImportOptions
from grmd_gui.data.loading import SAMPLE, Listing, location_of, read_listing, with_stored_edits
from grmd_gui.data.splits import Gallery
from grmd_gui.evaluation.task import Relevance
from grmd_gui.methods.settings import Settings
from grmd_gui.models.added import Added
from grmd_gui.models.file import load_model
from grmd_gui.models.finder import FreeQuery
from grmd_gui.models.model import Model
from grmd_gui.models.needs import default_method
from grmd_gui.studies.protocol import Protocol
from grmd_gui.ui.state.answers import answer
from grmd_gui.ui.state.glancing import is_worth_a_glance
from grmd_gui.ui.state.history import Run
from grmd_gui.ui.state.peeking import Looks
from grmd_gui.ui.state.places import Place
from grmd_gui.ui.state.resuming import ranker_in, resumed, runs_of
from grmd_gui.ui.state.saved import Saved
from grmd_gui.ui.state.views import BROWSE, Ranker, Request, View
from grmd_gui.ui.state.workspace import Workspace, is_lack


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
    continues: bool = False  # it is the collection on show, so the query and settings stay
    keeps_model: bool = True  # whether a saved model that was in use goes on
    glanced: bool = False  # a first look at it has been shown
    added: tuple[type[Added], ...] = ()  # the user's results, to offer beside the methods


@dataclass(frozen=True)
class Opened:
    view: View
    runs: list[Run]
    looks: Looks
    warnings: list[str]
    rest: Opening | None = None  # if `view` is only a glance, what opens the whole
    model: Model | None = None  # and the saved model whose encoders that will use
    added: tuple[type[Added], ...] = ()


def first_request(workspace: Workspace) -> Request:
    """The default method, on Validation where there is one."""
    dataset = workspace.dataset
    usual = Ranker(Settings.of("zero-shot" if workspace.obstacle else default_method(dataset)))
    protocol = Protocol("validation" if workspace.can_train else "test", seed=dataset.options.seed)
    request = Request(workspace, usual, protocol, pinned=usual)
    if dataset.pictures and 2 * dataset.pair_count < dataset.picture_count:  # mostly uncaptioned
        return replace(request, query=BROWSE, direction="t2i")
    return request


def with_model(request: Request, ranker: Ranker) -> Request:
    """A saved model, or added results, have seen the validation items; so they open on Test."""
    return replace(request, ranker=ranker, protocol=replace(request.protocol, split="test"))


def prepare(opening: Opening, before: Request, saved: Saved) -> Opened:
    """`before` is what the window was showing."""
    is_in_use = opening.continues and before.workspace and before.workspace.is_encoded
    dataset = opening.dataset
    if not dataset:
        listing = _listing(opening, saved)
        if not (opening.glanced or is_in_use):
            dataset = listing.at_once()
            if opened := _glanced(opening, before, saved, listing, dataset):
                return opened
        if not dataset or not dataset.is_checked:
            dataset = listing.checked()
    place = saved.place_of(dataset)
    if place and opening.resume and not opening.options and not saved.place(dataset.source):
        dataset = _with_encoders_of(place, dataset)
    dataset, warnings = dataset.as_read, []
    try:
        mended = with_stored_edits(dataset)
    except InputError as error:
        mended, warnings = dataset, [str(error)]
    if mended.edits:
        with suppress(InputError):  # without its edits, it opens so that they can be taken back
            return _opened(opening, before, saved, Workspace(mended))
    try:
        opened = _opened(opening, before, saved, Workspace(dataset))
        return replace(opened, warnings=[*warnings, *opened.warnings])
    except InputError as error:
        if is_in_use or not is_lack(error):
            raise
        request = _unencoded(before, opening, Workspace(mended, error))
        return Opened(answer(request), [], Looks(), warnings)


def _listing(opening: Opening, saved: Saved) -> Listing:
    last = saved.place(location_of(opening.path)) if opening.resume else None
    if opening.options:
        return read_listing(opening.path, opening.options)
    if not last:
        # The sample brings its features under the best encoder, so that needs no download.
        encoder = SHARED_ENCODER if opening.resume and opening.path == SAMPLE else None
        return read_listing(opening.path, ImportOptions({}, encoder, encoder))
    listing = read_listing(opening.path, last.options)
    if last.is_format_1 and SHARED_ENCODER in listing.encoders:  # its defaults were the others
        image, text = SEPARATE_ENCODERS
        return replace(
            listing, options=replace(last.options, image_encoder=image, text_encoder=text)
        )
    return listing


def _with_encoders_of(place: Place, dataset: Dataset) -> Dataset:
    """The same data under another name keeps the encoders that were chosen for it."""
    chosen = replace(place.options, mapping={})
    if chosen == dataset.options or dataset.source == SAMPLE:
        return dataset
    return read_listing(dataset.source, chosen).checked()


def _glanced(
    opening: Opening, before: Request, saved: Saved, listing: Listing, dataset: Dataset
) -> Opened | None:
    model = None
    place = saved.place(dataset.source) if opening.resume else None
    if place and place.model:
        with suppress(InputError):
            model = load_model(place.model)
    if not before.workspace or not dataset.caption_count:
        model = model or before.ranker.model
    if opening.model:
        model = load_model(opening.model)
    model = model if opening.keeps_model else None
    if not is_worth_a_glance(dataset, model):
        return None
    workspace = Workspace(listing.glance() if dataset.is_checked else dataset)
    view = answer(_unencoded(before, opening, workspace))
    return Opened(view, [], Looks(), [], replace(opening, glanced=True), model)


def _unencoded(before: Request, opening: Opening, workspace: Workspace) -> Request:
    """Nothing is trained or scored yet. A model that may be wanted is held on to."""
    if opening.continues:
        return replace(before.moved_to(workspace), pinned=None)
    request = Request(workspace, match=before.match)
    is_wanted = not before.workspace or not workspace.dataset.caption_count
    return replace(request, ranker=before.ranker) if before.ranker.model and is_wanted else request


def _opened(opening: Opening, before: Request, saved: Saved, workspace: Workspace) -> Opened:
    dataset, warnings = workspace.dataset, []
    place, last = saved.place_of(dataset), saved.place(dataset.source)
    if last and last.has_changed_to(dataset) and not (opening.continues and not opening.glanced):
        warnings.append(
            f"{dataset.name} has changed since it was last open, so its scores are recomputed."
        )
    request = replace(first_request(workspace), match=before.match)
    usual = request.ranker
    if place and place.settings and opening.resume:
        last_shown = resumed(request, place, warnings, opening.keeps_model and not opening.model)
        with suppress(InputError):  # what was on show may no longer suit the data
            request = answer(last_shown).request
    if opening.continues and _is_at_default(before):  # which other data or encoders may change
        request = replace(request, ranker=usual, pinned=usual)
    request = _as_asked(request, opening)
    # A model that the user opened goes on to data that cannot train its own, or to the first.
    was_scored = before.workspace and before.workspace.is_encoded
    wants_model = opening.keeps_model and not (workspace.can_train and was_scored)
    if before.ranker.model and wants_model and not request.ranker.model:
        try:
            request = answer(replace(with_model(request, before.ranker), pinned=None)).request
        except InputError as error:
            warnings.append(str(error))
    if workspace.obstacle:
        request = replace(request, direction="t2i", query=None, pinned=None)
    if opening.continues and isinstance(before.query, FreeQuery):
        old = before.moved_to(workspace)
        marks: dict[str, Any] = {"right": old.right, "wrong": old.wrong}
        request = replace(request, query=old.query, direction=old.direction, **marks)
    runs, looks = (runs_of(place), place.looks) if place else ([], Looks())
    return Opened(answer(request), runs, looks, warnings, added=opening.added)


def _is_at_default(request: Request) -> bool:
    if not request.workspace or not request.workspace.is_encoded:
        return False
    return request.ranker == request.pinned == first_request(request.workspace).ranker


def _as_asked(request: Request, opening: Opening) -> Request:
    protocol = request.protocol
    if opening.relevance:
        protocol = replace(protocol, relevance=opening.relevance, gallery=None)
    request = replace(
        request, protocol=replace(protocol, gallery=opening.gallery or protocol.gallery)
    )
    if opening.settings:
        request = replace(request, ranker=Ranker(opening.settings), pinned=Ranker(opening.settings))
    elif opening.added and not opening.added[0].is_per_split():
        request = with_model(request, Ranker(Settings.of(opening.added[0])))
    if opening.model:
        request = replace(with_model(request, ranker_in(opening.model)), pinned=None)
    return request
