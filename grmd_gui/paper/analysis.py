"""An analysis whose fits go through a study's store."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial
from typing import Any

from grmd_gui.common.arrays import Direction
from grmd_gui.data.splits import random_splits
from grmd_gui.methods.settings import Settings
from grmd_gui.models.added import Added
from grmd_gui.models.evaluation import Evaluation
from grmd_gui.models.experiment import Experiment
from grmd_gui.studies import sweeps
from grmd_gui.studies.analysis import Analysis
from grmd_gui.studies.comparison import compare
from grmd_gui.studies.results import Comparison, Entry
from grmd_gui.studies.store import Runs, Store
from grmd_gui.studies.tuning import is_tunable, tune
from grmd_gui.studies.varying import Varied


@dataclass(frozen=True, kw_only=True)
class StoredAnalysis(Analysis):
    """With random splits, a figure of one split shows the first: the user's own results exist for
    those alone."""

    store: Store

    @cached_property
    def experiment(self) -> Experiment:
        first = next(random_splits(self.dataset, self.protocol.splits, self.protocol.seed))
        return self.protocol.experiment(first)

    @cached_property
    def validation(self) -> Experiment:
        protocol = replace(self.protocol, split="validation")
        return protocol.experiment(self.experiment.trainer.dataset, live=True)

    @cached_property
    def _runs(self) -> Runs:
        return Runs(self.store, self.experiment, self.protocol)

    def _compare(self, entries: Sequence[Entry], only_suited: bool = False) -> Comparison:
        return compare(self.dataset, entries, self.protocol, self.workers, store=self.store)

    def _tuned(self, settings: Settings) -> Settings:
        if not self.protocol.budget or not is_tunable(settings):
            return settings
        tuned = self._runs.tuned(settings)
        if not tuned:
            folds = self.protocol.tuning_folds(self.experiment.trainer.dataset)
            tuned = tune(folds, settings, self.protocol.budget, self.workers).settings
            self._runs.keep_tuned(settings, tuned)
        return tuned

    def _evaluate(self, settings: Settings) -> list[Evaluation]:
        if issubclass(settings.method, Added):
            return super()._evaluate(settings)
        return [self._evaluation(settings, direction) for direction in self.directions]

    def _evaluation(self, settings: Settings, direction: Direction) -> Evaluation:
        trainer, method = self.experiment.trainer, settings[direction]
        space = self._runs.remembered(
            settings, ("space", direction), lambda: trainer.fit(method, direction).compact()
        )
        searcher = trainer.prepare(settings.method)
        return self.experiment.scorer.score(searcher, method, space, direction)

    def _sweep(self, settings: Settings) -> list[sweeps.Sensitivity]:
        sweep, parameters = partial(super()._sweep, settings), settings.method.parameters()

        def plain() -> list[Any]:
            return [
                (s.direction, [(v.parameter.name, v.values) for v in s.varied], s.scores, s.held)
                for s in sweep()
            ]

        found, what = [], ("sweep", self.vary, tuple(self.directions))
        for direction, axes, scores, held in self._runs.remembered(settings, what, plain):
            varied = tuple(Varied(parameters[name], values) for name, values in axes)
            found.append(sweeps.Sensitivity(direction, settings[direction], varied, scores, held))
        return found

    def _iterate(self, settings: Settings) -> list[sweeps.Convergence]:
        iterate, what = partial(super()._iterate, settings), ("iterate", tuple(self.directions))
        runs = self._runs.remembered(settings, what, lambda: list(map(asdict, iterate())))
        return [sweeps.Convergence(**run) for run in runs]
