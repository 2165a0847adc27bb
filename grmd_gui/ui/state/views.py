"""What the window asks for, and the answer that it draws. All are immutable."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from grmd_gui.common.arrays import Direction, Matrix, Modality
from grmd_gui.data.dataset import Dataset
from grmd_gui.evaluation.task import Relevance, relevance_for
from grmd_gui.features.encoder import Given
from grmd_gui.methods.settings import Settings
from grmd_gui.models.evaluation import Evaluation
from grmd_gui.models.model import Model
from grmd_gui.models.search import Ranking, Searcher
from grmd_gui.reports.plots import Card
from grmd_gui.studies.protocol import Protocol
from grmd_gui.ui.state.workspace import Workspace


@dataclass(frozen=True)
class Ranker:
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
    workspace: Workspace | None = None
    ranker: Ranker = field(default_factory=lambda: Ranker(Settings.of()))
    protocol: Protocol = field(default_factory=lambda: Protocol("validation"))
    direction: Direction = "i2t"
    query: int | FreeQuery | None = None  # a row of the dataset; None for the split's first
    right: tuple[int, ...] = ()  # the rows that the user has marked for this query
    wrong: tuple[int, ...] = ()
    pinned: Ranker | None = None
    extra: str = ""  # "map" or "confusion", while that tab is on show
    rough: bool = False  # an estimate will do, where the exact figure is slow

    @property
    def context(self) -> tuple[Any, ...]:
        """While this stays the same, a slightly old answer is still worth showing."""
        ranker = self.ranker
        return self.workspace, ranker.settings.method, ranker.model, self.protocol, self.direction


@dataclass(frozen=True, eq=False)
class View:
    request: Request
    dataset: Dataset
    searcher: Searcher | None  # None where there is nothing to rank with
    evaluation: Evaluation | None = None  # None for a collection that can only be searched
    pinned: Evaluation | None = None
    unscored: str = ""  # why there is no evaluation, where the dataset's notices do not say
    unavailable: dict[str, str] = field(default_factory=dict)  # method → what it needs and lacks
    query: Card | None = None
    row: int | None = None  # the query's, unless it is free
    position: int | None = None  # among the split's queries, if it is one of them
    features: Matrix | None = None
    ranking: Ranking | None = None
    problem: str = ""  # why there is no ranking
    extra: Any = None

    @property
    def relevance(self) -> Relevance:
        return relevance_for(self.dataset, self.request.protocol.relevance)

    @property
    def shows_pinned(self) -> bool:
        """Whether there is a pinned run, other than the one on show."""
        differs = self.request.pinned != self.request.ranker
        return differs and self.pinned not in (None, self.evaluation)

    def why_no_search(self, modality: Modality) -> str:
        """Why a typed sentence or a new picture cannot be a query; empty if it can."""
        if not self.searcher:
            return "To search these pictures, open a saved model: File → Open model."
        if isinstance(self.searcher.collection.encoders[modality], Given):
            kind = "typed sentences" if modality == "text" else "new pictures"
            return f"The {modality} features are precomputed, so {kind} cannot be searched for."
        return ""
