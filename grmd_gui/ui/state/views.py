"""What the window asks for, and the answer that it draws. All are immutable."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from grmd_gui.common.arrays import Array, Direction, Matrix, Modality
from grmd_gui.data.dataset import Dataset
from grmd_gui.evaluation.task import Relevance, relevance_for
from grmd_gui.features.encoder import Given
from grmd_gui.methods.settings import Settings
from grmd_gui.models.evaluation import Evaluation
from grmd_gui.models.finder import Finder, FreeQuery, Match
from grmd_gui.models.findings import Results
from grmd_gui.models.model import Model
from grmd_gui.models.search import Searcher
from grmd_gui.models.untrained import Unfitted
from grmd_gui.reports.plots import Card
from grmd_gui.studies.protocol import Protocol
from grmd_gui.ui.state.workspace import Workspace

BROWSE = FreeQuery("")  # lists every picture


@dataclass(frozen=True)
class Ranker:
    """What ranks: a method trained on the open data, or a saved model as it is."""

    settings: Settings
    model: Model | None = None
    path: Path | None = None


@dataclass(frozen=True)
class Request:
    workspace: Workspace | None = None
    ranker: Ranker = field(default_factory=lambda: Ranker(Settings.of()))
    protocol: Protocol = field(default_factory=lambda: Protocol("validation"))
    direction: Direction = "i2t"
    query: int | FreeQuery | None = None  # a row of the dataset; None for the split's first
    match: Match = "all"  # for a free query
    right: tuple[int, ...] = ()  # the rows that the user has marked for this query
    wrong: tuple[int, ...] = ()
    pinned: Ranker | None = None
    extra: str = ""  # "map" or "confusion", while that tab is on show
    rough: bool = False  # an estimate will do, where the exact figure is slow

    @property
    def context(self) -> tuple[Any, ...]:
        """While this stays the same, a slightly old answer is still worth showing."""
        ranker, data = self.ranker, self.workspace and self.workspace.token
        return data, ranker.settings.method, ranker.model, self.protocol, self.direction

    def moved_to(self, workspace: Workspace) -> "Request":
        """The same on another reading of the dataset, where its items may have other rows."""
        if not self.workspace or self.workspace is workspace:
            return replace(self, workspace=workspace)
        ids = self.workspace.dataset.ids
        rows = {name: row for row, name in enumerate(workspace.dataset.ids)}

        def moved(old: tuple[int, ...]) -> tuple[int, ...]:
            return tuple(rows[ids[row]] for row in old if ids[row] in rows)

        query = self.query
        if isinstance(query, int):
            query = rows.get(ids[query])
        elif query and isinstance(query.content, int):
            row = rows.get(ids[query.content])
            query = None if row is None else replace(query, content=row)
        right, wrong = moved(self.right), moved(self.wrong)
        return replace(self, workspace=workspace, query=query, right=right, wrong=wrong)


@dataclass(frozen=True, eq=False)
class View:
    request: Request
    finder: Finder
    evaluation: Evaluation | None = None  # None for a collection that can only be searched
    pinned: Evaluation | None = None
    unscored: str = ""  # why there is no evaluation, where the dataset's notices do not say
    unavailable: dict[str, str] = field(default_factory=dict)  # method → what it needs and lacks
    query: Card | None = None
    partner_ranks: Array | None = None  # from 1, if the query is scored
    row: int | None = None  # the query's, unless it is free
    position: int | None = None  # among the split's queries, if it is one of them
    features: Matrix | None = None
    ranking: Results | None = None  # without a `query`, the pictures to browse
    problem: str = ""  # why there is no ranking
    awaits: Modality | None = None  # whose encoder must load before the query is fully answered
    lack: Exception | None = None  # why a search has less to go on than it might
    extra: Any = None

    @property
    def dataset(self) -> Dataset:
        return self.finder.dataset

    @property
    def searcher(self) -> Searcher | None:
        """None where nothing is encoded."""
        return self.finder.searcher

    @property
    def is_an_answer(self) -> bool:
        """False for what merely fills the time until the request can be answered."""
        return not self.awaits if self.dataset.is_checked else self.query is not None

    @property
    def relevance(self) -> Relevance:
        return relevance_for(self.dataset, self.request.protocol.relevance)

    @property
    def shows_pinned(self) -> bool:
        """Whether there is a pinned run, other than the one on show."""
        differs = self.request.pinned != self.request.ranker
        return differs and self.pinned not in (None, self.evaluation)

    @cached_property
    def relevant_ranks(self) -> Array | None:
        """From 0, if the query is scored."""
        if not self.ranking or not self.evaluation or self.position is None:
            return None
        return np.flatnonzero(self.evaluation.relevant(self.position)[self.ranking.order])

    def why_no_search(self, modality: Modality) -> str:
        """Why a typed sentence or a new picture cannot be a query; empty if it can."""
        if modality == "text" and self.dataset.has_words:
            return ""
        if not self.dataset.is_checked and not self.lack:  # its encoders may be ready any moment
            return ""
        if not self.searcher:
            return "The pictures are not encoded, so they can only be browsed."
        if isinstance(self.searcher.collection.encoders[modality], Unfitted):
            return "To search by sentence, choose Model → Encoders → SigLIP 2, or open a model."
        if isinstance(self.searcher.collection.encoders[modality], Given):
            kind = "typed sentences" if modality == "text" else "new pictures"
            return f"The {modality} features are precomputed, so {kind} cannot be searched for."
        return ""
