"""Runs what the figures need, each part once and only when asked for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import cast

from grmd_gui.common.arrays import DIRECTIONS, Direction
from grmd_gui.common.errors import InputError
from grmd_gui.data.dataset import Dataset
from grmd_gui.methods.grmd.method import GrmdMethod
from grmd_gui.methods.settings import DEFAULT_PRESET, Settings
from grmd_gui.models.added import Added
from grmd_gui.models.evaluation import Evaluation
from grmd_gui.models.experiment import Experiment
from grmd_gui.models.feedback import Marks
from grmd_gui.models.file import load_model
from grmd_gui.studies import sweeps
from grmd_gui.studies.comparison import ablations, compare
from grmd_gui.studies.insight import PROJECTIONS
from grmd_gui.studies.parallel import Workers
from grmd_gui.studies.protocol import Protocol
from grmd_gui.studies.results import Comparison, Entry
from grmd_gui.studies.tuning import is_tunable, tune


@dataclass(frozen=True, eq=False)
class Shown:
    """One method's evaluation in one direction, as a figure names it."""

    evaluation: Evaluation
    label: str
    ours: bool = False


@dataclass(frozen=True)
class Analysis:
    dataset: Dataset
    entries: Sequence[Entry]
    protocol: Protocol
    directions: Sequence[Direction] = DIRECTIONS
    model: Path | None = None  # a saved model, in place of `entries`
    queries: tuple[str, ...] = ()  # items' ids, for the query figure
    marks: Marks = Marks()  # noqa: RUF009  (immutable)
    workers: Workers = Workers()  # noqa: RUF009  (immutable)
    prepared: Callable[[Protocol], Experiment] | None = None  # the window's, to reuse
    preset: str | None = None  # for GRMD's own figures, where it is not among `entries`
    only_suited: bool = False  # passes over the methods whose needs the data does not meet
    vary: tuple[str, ...] = ()  # for the sensitivity figure, each as typed after --vary
    projection: str = "plane"  # of the map; or "tsne"
    compared: Comparison | None = None  # of `entries`, if it has run already

    def __post_init__(self) -> None:
        if self.projection not in PROJECTIONS:
            known = " or ".join(PROJECTIONS)
            raise InputError(f"The projection must be {known}, not {self.projection!r}.")

    @cached_property
    def comparison(self) -> Comparison:
        return self.compared or self._compare(self.entries, self.only_suited)

    @cached_property
    def suited(self) -> list[Entry]:
        """The entries, less those that are passed over or have failed already."""
        entries = [entry for entry in self.entries if not entry.error]
        if self.only_suited:
            return [e for e in entries if not self.experiment.trainer.why_not(e.settings.method)]
        return entries

    @cached_property
    def shown(self) -> list[Shown]:
        """Each method, or the saved model, in each direction, on the dataset's own split."""
        if self.model:
            model = load_model(self.model)
            evaluations = [self.experiment.run_model(model, side) for side in self.directions]
            return [Shown(found, found.label) for found in evaluations]
        if not self.suited:
            raise InputError("No method is left to draw.")
        return [
            Shown(found, (entry.title or found.label) + entry.variant, entry.ours)
            for entry in self.suited
            for found in self._evaluate(self._tuned(entry.settings))
        ]

    @cached_property
    def swept(self) -> Entry:
        """Whose parameters vary: ours, or else the first. GRMD comes first for its own grids."""

        def order(entry: Entry) -> tuple[bool, ...]:
            method = entry.settings.method
            is_fixed = not method.parameters() or issubclass(method, Added)
            return is_fixed, not entry.ours, bool(self.vary) or method is not GrmdMethod

        entry = min(self.entries, key=order, default=self.grmd)
        if issubclass(entry.settings.method, Added):
            raise InputError(f"{entry.label} is read from a file, so it has no parameters to vary.")
        return entry

    @cached_property
    def sensitivity(self) -> list[sweeps.Sensitivity]:
        return self._sweep(self._tuned(self.swept.settings))

    @cached_property
    def convergence(self) -> list[sweeps.Convergence]:
        return self._iterate(self._tuned(self.grmd.settings))

    @cached_property
    def ablations(self) -> Comparison:
        whole, *others = ablations(self.grmd.settings)
        return self._compare([replace(whole, ours=self.grmd.ours), *others])

    @cached_property
    def grmd(self) -> Entry:
        usual = Entry.of(Settings.of("grmd", self.preset or DEFAULT_PRESET))
        return next((entry for entry in self.entries if entry.settings.method is GrmdMethod), usual)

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

    # Every fit is made by one of the methods below.

    def _compare(self, entries: Sequence[Entry], only_suited: bool = False) -> Comparison:
        return compare(self.dataset, entries, self.protocol, self.workers, only_suited=only_suited)

    def _evaluate(self, settings: Settings) -> list[Evaluation]:
        return [self.experiment.run(settings[side], side) for side in self.directions]

    def _sweep(self, settings: Settings) -> list[sweeps.Sensitivity]:
        return sweeps.sensitivity(self.validation, settings, self.directions, self.vary)

    def _iterate(self, settings: Settings) -> list[sweeps.Convergence]:
        return [
            sweeps.convergence(self.experiment, cast(GrmdMethod, settings[side]), side)
            for side in self.directions
        ]

    def _tuned(self, settings: Settings) -> Settings:
        """Unchanged, unless the protocol asks for tuning."""
        if not self.protocol.budget or not is_tunable(settings):
            return settings
        if settings not in self._tunings:
            folds = self.protocol.tuning_folds(self.dataset)
            found = tune(folds, settings, self.protocol.budget, self.workers)
            self._tunings[settings] = found.settings
        return self._tunings[settings]

    @cached_property
    def _tunings(self) -> dict[Settings, Settings]:
        return {}
