"""An open dataset, and a memory of what has been computed for it."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import TypeVar

from grmd_gui.common.arrays import Direction, Modality
from grmd_gui.common.errors import UnclearInput
from grmd_gui.common.memo import Memo
from grmd_gui.data.changes import Watch
from grmd_gui.data.dataset import Dataset
from grmd_gui.data.splits import can_train, obstacle
from grmd_gui.evaluation.task import relevance_for
from grmd_gui.features import neural
from grmd_gui.features.downloading import DownloadNeeded
from grmd_gui.methods.core.method import Method
from grmd_gui.models.evaluation import Evaluation
from grmd_gui.models.experiment import Experiment
from grmd_gui.models.finder import Finder
from grmd_gui.models.model import Model
from grmd_gui.models.search import Searcher
from grmd_gui.models.untrained import untrained_searcher
from grmd_gui.studies.protocol import Protocol

T = TypeVar("T")
LARGE = 50_000  # items, past which only one split is kept prepared
_SMALL = 2000  # items, below which first results come sooner without the sliders' set-up
_UNENCODED = "Scores need every picture to be encoded."


def is_lack(error: Exception) -> bool:
    """Whether an encoder failed only for want of a download, or of the neural extra."""
    is_extra = isinstance(error, UnclearInput) and not neural.is_installed()
    return is_extra or isinstance(error, DownloadNeeded)


class Workspace:
    """With a `lack` its encoders cannot run, so only its captions can be searched."""

    def __init__(
        self, dataset: Dataset, lack: Exception | None = None, unedited: "Workspace | None" = None
    ) -> None:
        self.dataset, self.lack = dataset, lack
        if dataset.original and not unedited:
            unedited = Workspace(dataset.original, lack)
        self.unedited: Workspace | None = unedited  # if its dataset has edits
        self.watch: Watch = unedited.watch if unedited else Watch(dataset)
        self.is_encoded = dataset.is_checked and not lack
        self.so_far: Searcher | None = None  # what has been encoded of a glance
        self.pictures_done = 0
        self.failures: dict[Modality, Exception] = {}  # why a free query cannot be encoded
        self.obstacle = obstacle(dataset) if self.is_encoded else _UNENCODED  # to scoring anything
        self.can_train = not self.obstacle and can_train(dataset)
        large = len(dataset) > LARGE
        self._trainers, self._experiments = Memo(1 if large else 4), Memo(1 if large else 6)
        self._evaluations, self._others = Memo(3 if large else 12), Memo(8)
        self._has_fitted = False
        self._untrained: Finder | None = None

    def holding(self, dataset: Dataset) -> "Workspace":
        """For the same files with other edits, or with none."""
        unedited = self.unedited or self
        return Workspace(dataset, self.lack, unedited) if dataset.edits else unedited

    def experiment(self, protocol: Protocol) -> Experiment:
        """On the dataset's own split, and ready for quick refits."""
        relevance = relevance_for(self.dataset, protocol.relevance)
        scored = replace(protocol, relevance=relevance, splits=None, budget=0)
        fitted = replace(scored, cutoffs=())
        trainer = self._trainers.get(fitted, lambda: fitted.trainer(self.dataset, live=True))
        return self._experiments.get((scored, trainer), lambda: scored.experiment_with(trainer))

    def evaluation(
        self,
        ranks: Method | Model,
        protocol: Protocol,
        direction: Direction,
        estimate: bool = False,
    ) -> Evaluation:
        experiment = self.experiment(protocol)
        estimate = estimate and experiment.scorer.sample(direction) is not None

        def run() -> Evaluation:
            if isinstance(ranks, Model):
                return experiment.run_model(ranks, direction, "window")
            once = len(self.dataset) < _SMALL and not self._has_fitted
            self._has_fitted = True
            return experiment.run(ranks, direction, "window", estimate, once)

        return self._evaluations.get((ranks, protocol, direction, estimate), run)

    def untrained_finder(self) -> Finder:
        """For a collection that can only be searched."""
        if not self._untrained:
            self._untrained = Finder(self.dataset, untrained_searcher(self.dataset))
        return self._untrained

    def remembered(self, key: Hashable, compute: Callable[[], T]) -> T:
        """For small things that many requests in a row need, such as a query's features."""
        return self._others.get(key, compute)
