"""An open dataset, the requests that the window makes of it, and their answers. No Qt."""

from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from grmd_gui.common.arrays import Direction, Matrix, Modality, sides
from grmd_gui.common.errors import InputError, NothingToScore
from grmd_gui.common.memo import Memo
from grmd_gui.common.progress import announce
from grmd_gui.data.dataset import Dataset
from grmd_gui.data.loading import stamp
from grmd_gui.data.splits import Split, obstacle
from grmd_gui.features.encoder import Given
from grmd_gui.methods.settings import Settings
from grmd_gui.models.experiment import Experiment
from grmd_gui.models.model import Model
from grmd_gui.models.outcome import Outcome
from grmd_gui.models.search import Collection, Ranking
from grmd_gui.reports.figures import item_card
from grmd_gui.reports.plots import Card
from grmd_gui.studies import insight
from grmd_gui.studies.comparison import Protocol
from grmd_gui.ui.state.wording import worded

LARGE = 50_000  # items, past which only one split is kept prepared


@dataclass(frozen=True)
class Source:
    """What ranks: a method trained on the open data, or a saved model as it is."""

    settings: Settings
    model: Model | None = None
    path: Path | None = None


@dataclass(frozen=True, eq=False)
class FreeQuery:
    """A typed sentence, or a picture or its path."""

    content: Any


@dataclass(frozen=True)
class Request:
    workspace: "Workspace | None" = None
    source: Source = field(default_factory=lambda: Source(Settings.of()))
    protocol: Protocol = field(default_factory=lambda: Protocol("validation"))
    direction: Direction = "i2t"
    query: int | FreeQuery | None = None  # a row of the dataset; None for the split's first
    right: tuple[int, ...] = ()  # the rows that the user has marked for this query
    wrong: tuple[int, ...] = ()
    pinned: Source | None = None
    extra: str = ""  # "map" or "confusion", while that tab is on show
    rough: bool = False  # an estimate of MAP will do, where the exact figure is slow

    @property
    def context(self) -> tuple[Any, ...]:
        """While this stays the same, a slightly old answer is still worth showing."""
        source = self.source
        return self.workspace, source.settings.method, source.model, self.protocol, self.direction


@dataclass(frozen=True, eq=False)
class View:
    request: Request
    dataset: Dataset
    collection: Collection | None  # None where there is no model to rank with
    outcome: Outcome | None = None  # None for a collection that can only be searched
    pinned: Outcome | None = None
    unscored: str = ""  # why there is no outcome
    query: Card | None = None
    row: int | None = None  # the query's, unless it is free
    position: int | None = None  # among the split's queries, if it is one of them
    features: Matrix | None = None
    ranking: Ranking | None = None
    problem: str = ""  # why there is no ranking
    extra: Any = None

    def why_no_search(self, modality: Modality) -> str:
        """Why a typed sentence or a new picture cannot be a query; empty if it can."""
        if not self.collection:
            return "To search these pictures, open a saved model: File → Open model."
        if isinstance(self.collection.encoders[modality], Given):
            kind = "typed sentences" if modality == "text" else "new pictures"
            return f"The {modality} features are precomputed, so {kind} cannot be searched for."
        return ""


class Workspace:
    def __init__(self, dataset: Dataset) -> None:
        self.dataset, self._stamp = dataset, stamp(dataset)
        self.obstacle = obstacle(dataset)
        # Small data shows its first results sooner; the sliders' set-up follows when idle.
        self._hurried = len(dataset) < 2000
        large = len(dataset) > LARGE
        self._experiments, self._outcomes = Memo(1 if large else 4), Memo(3 if large else 12)
        self._queries, self._extras = Memo(4), Memo(2)

    def changed_on_disk(self) -> bool:
        return stamp(self.dataset) != self._stamp

    def experiment(self, protocol: Protocol, split: Split | None = None) -> Experiment:
        key = Protocol(split or protocol.split, protocol.gallery, seed=protocol.seed)
        return self._experiments.get(key, lambda: key.experiment(self.dataset, live=True))

    def outcome(self, source: Source, request: Request, estimate: bool = False) -> Outcome:
        protocol, direction = request.protocol, request.direction
        experiment, method = self.experiment(protocol), source.settings[direction]
        estimate = estimate and experiment.can_estimate

        def run() -> Outcome:
            if source.model:
                return experiment.run_model(source.model, direction, protocol.top)
            if self._hurried:
                self._hurried = False
                return experiment.run_once(method, direction, protocol.top)
            return experiment.run(method, direction, protocol.top, estimate=estimate)

        return self._outcomes.get((source.model or method, protocol, direction, estimate), run)

    def answer(self, request: Request) -> View:
        view = self._with_ranking(self._scored(request))
        if view.ranking and (request.right or request.wrong):
            return replace(view, ranking=view.ranking.with_feedback(request.right, request.wrong))
        return view

    def _scored(self, request: Request) -> View:
        model = request.source.model
        if self.obstacle:
            collection = model.collection(self.dataset) if model else None
            if collection:
                collection.features("image")
            return View(request, self.dataset, collection)  # the dataset's notices say why
        try:
            pinned = self._pinned(request)
            outcome = self.outcome(request.source, request, request.rough)
        except NothingToScore as error:
            assert model
            return View(request, self.dataset, model.collection(self.dataset), unscored=str(error))
        if pinned and not np.array_equal(pinned.partition.queries, outcome.partition.queries):
            pinned = None  # one is a saved model that left some out, so they cannot be compared
        view = View(request, self.dataset, outcome.collection, outcome, pinned)
        if make := {"map": insight.Layout, "confusion": insight.confusion}.get(request.extra):
            extra = self._extras.get((outcome, request.extra), lambda: make(outcome))
            view = replace(view, extra=extra)
        return view

    def _pinned(self, request: Request) -> Outcome | None:
        try:
            return self.outcome(request.pinned, request) if request.pinned else None
        except NothingToScore:
            return None

    def _with_ranking(self, view: View) -> View:
        request, outcome = view.request, view.outcome
        query, (asking, _) = request.query, sides(request.direction)
        if query is None and outcome:
            query = int(outcome.partition.queries[0])
        if not view.collection:
            return replace(view, problem=view.why_no_search(asking))
        if query is None:
            hint = "Type a sentence in the search box to search these pictures."
            return replace(view, problem=view.why_no_search("text") or hint)
        if isinstance(query, FreeQuery):
            shown = {"text" if asking == "text" else "picture": query.content}
            view = replace(view, query=Card("Your query", "", **shown))
            if reason := view.why_no_search(asking):
                return replace(view, problem=reason)
        else:
            view = replace(view, query=item_card(self.dataset, query, asking), row=query)
        try:
            return self._ranked(view, query)
        except InputError as error:
            return replace(view, problem=worded(error))

    def _ranked(self, view: View, query: int | FreeQuery) -> View:
        outcome, collection, direction = view.outcome, view.collection, view.request.direction
        asking, model = sides(direction)[0], view.request.source.model
        assert collection
        if isinstance(query, FreeQuery):
            announce("Searching")
            encode = partial(collection.encode_query, query.content, asking)
            features = self._queries.get((query, collection), encode)
        else:
            features = collection.features(asking)[[query]]
            if outcome:
                position, ranking = outcome.position_of(query), outcome.ranking_for(query)
                return replace(view, position=position, features=features, ranking=ranking)
        if outcome:
            space = outcome.space
        else:
            assert model
            space = model.spaces[direction]
        return replace(
            view, features=features, ranking=collection.search(space, direction, features)
        )
