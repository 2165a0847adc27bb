"""Runs what the figures need, each part once and only when asked for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import cast

from grmd_gui.common.arrays import DIRECTIONS, Direction
from grmd_gui.data.dataset import Dataset
from grmd_gui.methods.grmd.method import GrmdMethod
from grmd_gui.methods.settings import DEFAULT_PRESET, Settings
from grmd_gui.models.evaluation import Evaluation
from grmd_gui.models.experiment import Experiment
from grmd_gui.models.feedback import Marks
from grmd_gui.models.file import load_model
from grmd_gui.studies import sweeps
from grmd_gui.studies.comparison import ablations, compare
from grmd_gui.studies.parallel import Workers
from grmd_gui.studies.protocol import Protocol
from grmd_gui.studies.results import Comparison, Entry
from grmd_gui.studies.tuning import is_tunable, tune


@dataclass(frozen=True)
class Analysis:
    dataset: Dataset
    entries: Sequence[Entry]
    protocol: Protocol
    directions: Sequence[Direction] = DIRECTIONS
    model: Path | None = None  # a saved model, in place of `entries`
    query: str | None = None  # an item's id
    marks: Marks = Marks()  # noqa: RUF009  (immutable)
    workers: Workers = Workers()  # noqa: RUF009  (immutable)
    prepared: Callable[[Protocol], Experiment] | None = None  # the window's, to reuse
    preset: str | None = None  # for GRMD's own figures, where it is not among `entries`
    only_suited: bool = False  # passes over the methods whose needs the data does not meet

    @property
    def methods(self) -> list[Settings]:
        return [entry.settings for entry in self.entries]

    @cached_property
    def comparison(self) -> Comparison:
        return compare(
            self.dataset, self.entries, self.protocol, self.workers, only_suited=self.only_suited
        )

    @cached_property
    def evaluations(self) -> list[Evaluation]:
        """Each method, or the saved model, in each direction, on the dataset's own split."""
        experiment, methods = self.experiment, self.methods
        if self.model:
            model = load_model(self.model)
            return [experiment.run_model(model, side) for side in self.directions]
        if self.only_suited:
            methods = [found for found in methods if not experiment.trainer.why_not(found.method)]
        return [
            experiment.run(settings[side], side)
            for settings in map(self._tuned, methods)
            for side in self.directions
        ]

    @cached_property
    def sensitivity(self) -> list[sweeps.Sensitivity]:
        return sweeps.sensitivity(self.validation, self._tuned_grmd, self.directions)

    @cached_property
    def convergence(self) -> list[sweeps.Convergence]:
        return [
            sweeps.convergence(self.experiment, cast(GrmdMethod, self._tuned_grmd[side]), side)
            for side in self.directions
        ]

    @cached_property
    def ablations(self) -> Comparison:
        return compare(self.dataset, ablations(self.grmd), self.protocol, self.workers)

    @cached_property
    def grmd(self) -> Settings:
        usual = Settings.of("grmd", self.preset or DEFAULT_PRESET)
        return next((found for found in self.methods if found.method is GrmdMethod), usual)

    @cached_property
    def experiment(self) -> Experiment:
        if self.prepared:
            return self.prepared(self.protocol)
        return self.protocol.experiment(self.dataset)

    @cached_property
    def validation(self) -> Experiment:
        protocol = replace(self.protocol, split="validation")
        if self.prepared:
            return self.prepared(protocol)
        return protocol.experiment(self.dataset, live=True)

    @cached_property
    def _tuned_grmd(self) -> Settings:
        return self._tuned(self.grmd)

    def _tuned(self, settings: Settings) -> Settings:
        """Unchanged, unless the protocol asks for tuning."""
        if not self.protocol.budget or not is_tunable(settings):
            return settings
        folds = self.protocol.tuning_folds(self.dataset)
        return tune(folds, settings, self.protocol.budget, self.workers).settings
