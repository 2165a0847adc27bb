"""An open dataset, and a memory of what has been computed for it."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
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
        self.token = object()  # stands for it in keys, which must not keep its gigabytes alive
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
        self._estimates = Memo(1)
        self._exact: Evaluation | None = None  # the last on show, which estimates start from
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
        self, ranks: Method | Model, protocol: Protocol, direction: Direction
    ) -> Evaluation:
        experiment = self.experiment(protocol)
        if isinstance(ranks, Model):
            run = partial(experiment.run_model, ranks, direction, "window")
        else:
            run = partial(experiment.run, ranks, direction, "window", hurried=True)
        return self._evaluations.get((ranks, protocol, direction), run)

    def evaluation_to_show(
        self, ranks: Method | Model, protocol: Protocol, direction: Direction, rough: bool
    ) -> Evaluation:
        """With `rough`, an estimate where the exact figure is slow, and not known already."""
        key, experiment, last = (ranks, protocol, direction), self.experiment(protocol), self._exact
        if rough and isinstance(ranks, Method) and not self._evaluations.peek(key):
            task = experiment.scorer.tasks[direction]
            is_near = last and last.task is task and type(last.method) is type(ranks)
            if last and is_near and experiment.is_slow(ranks, direction):
                return self._estimates.get(key, partial(experiment.follow, last, ranks))
            if experiment.scorer.sample(direction):
                run = partial(experiment.run, ranks, direction, "window", True, hurried=True)
                return self._estimates.get(key, run)
        self._exact = self.evaluation(ranks, protocol, direction)
        return self._exact

    def get_ready(self, method: Method, protocol: Protocol, direction: Direction) -> None:
        """The slow set-up that makes the method's sliders quick."""
        self.experiment(protocol).get_ready(method, direction)

    def untrained_finder(self) -> Finder:
        """For a collection that can only be searched."""
        if not self._untrained:
            self._untrained = Finder(self.dataset, untrained_searcher(self.dataset))
        return self._untrained

    def remembered(self, key: Hashable, compute: Callable[[], T]) -> T:
        """For small things that many requests in a row need, such as a query's features."""
        return self._others.get(key, compute)
