"""An open dataset, and a memory of what has been computed for it."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import TypeVar

from grmd_gui.common.arrays import Direction
from grmd_gui.common.memo import Memo
from grmd_gui.data.dataset import Dataset
from grmd_gui.data.loading import stamp
from grmd_gui.data.splits import can_train, obstacle
from grmd_gui.evaluation.task import relevance_for
from grmd_gui.methods.core.method import Method
from grmd_gui.models.evaluation import Evaluation
from grmd_gui.models.experiment import Experiment
from grmd_gui.models.model import Model
from grmd_gui.studies.protocol import Protocol

T = TypeVar("T")
LARGE = 50_000  # items, past which only one split is kept prepared
_SMALL = 2000  # items, below which first results come sooner without the sliders' set-up


class Workspace:
    def __init__(self, dataset: Dataset) -> None:
        self.dataset, self.stamp = dataset, stamp(dataset)
        self.obstacle = obstacle(dataset)  # to scoring anything
        self.can_train = not self.obstacle and can_train(dataset)
        large = len(dataset) > LARGE
        self._trainers, self._experiments = Memo(1 if large else 4), Memo(1 if large else 6)
        self._evaluations, self._others = Memo(3 if large else 12), Memo(8)
        self._has_fitted = False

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

    def remembered(self, key: Hashable, compute: Callable[[], T]) -> T:
        """For small things that many requests in a row need, such as a query's features."""
        return self._others.get(key, compute)
