"""An open dataset, the requests that the window makes of it, and their answers. No Qt."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from grmd_gui.common.arrays import Direction, Matrix, sides
from grmd_gui.common.errors import InputError
from grmd_gui.common.memo import Memo
from grmd_gui.data.dataset import Dataset
from grmd_gui.data.loading import stamp
from grmd_gui.data.splits import Split, obstacle
from grmd_gui.methods.settings import Settings
from grmd_gui.models.experiment import Experiment
from grmd_gui.models.model import Model
from grmd_gui.models.outcome import Outcome
from grmd_gui.models.search import Collection, Ranking
from grmd_gui.reports.figures import item_card
from grmd_gui.reports.plots import Card
from grmd_gui.studies import insight
from grmd_gui.studies.comparison import Protocol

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
    collection: Collection
    outcome: Outcome | None  # None for a collection that can only be searched
    pinned: Outcome | None
    query: Card | None = None
    row: int | None = None  # the query's, unless it is free
    position: int | None = None  # among the split's queries, if it is one of them
    features: Matrix | None = None
    ranking: Ranking | None = None
    problem: str = ""  # why there is no ranking
    extra: Any = None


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
        model = request.source.model
        if self.obstacle and not model:
            raise InputError(f"{self.obstacle} To search it, open a saved model first.")
        if self.obstacle and model:
            collection = model.collection(self.dataset)
            collection.features("image")
            view = View(request, self.dataset, collection, None, None)
        else:
            pinned = self.outcome(request.pinned, request) if request.pinned else None
            outcome = self.outcome(request.source, request, request.rough)
            view = View(request, self.dataset, outcome.collection, outcome, pinned)
            if make := {"map": insight.Layout, "confusion": insight.confusion}.get(request.extra):
                extra = self._extras.get((outcome, request.extra), lambda: make(outcome))
                view = replace(view, extra=extra)
        view = self._with_ranking(view)
        if view.ranking and (request.right or request.wrong):
            return replace(view, ranking=view.ranking.with_feedback(request.right, request.wrong))
        return view

    def _with_ranking(self, view: View) -> View:
        request, outcome, collection = view.request, view.outcome, view.collection
        query, (asking, _), model = request.query, sides(request.direction), request.source.model
        if query is None:
            if not outcome:
                return replace(view, problem="Type a sentence above to search these pictures.")
            query = int(outcome.partition.queries[0])
        try:
            if isinstance(query, FreeQuery):
                shown = {"text" if asking == "text" else "picture": query.content}
                view = replace(view, query=Card("Your query", "", **shown))
                features = self._queries.get(
                    (query, collection), lambda: collection.encode_query(query.content, asking)
                )
            else:
                view = replace(view, query=item_card(self.dataset, query, asking), row=query)
                features = collection.features(asking)[[query]]
                if outcome and len(found := np.flatnonzero(outcome.partition.queries == query)):
                    ranking = outcome.ranking(position := int(found[0]))
                    return replace(view, position=position, features=features, ranking=ranking)
            space = outcome.space if outcome else model.spaces[request.direction]  # type: ignore[union-attr]
            ranking = collection.search(space, request.direction, features)
        except InputError as error:
            return replace(view, problem=str(error))
        return replace(view, features=features, ranking=ranking)
