"""Runs what each figure needs and builds it, for `grmd figures` and for the window."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import cast

from grmd_gui.common.arrays import DIRECTIONS, Direction
from grmd_gui.common.errors import InputError
from grmd_gui.data.dataset import Dataset
from grmd_gui.methods.grmd.method import Grmd
from grmd_gui.methods.settings import DEFAULT_PRESET, Settings
from grmd_gui.models.experiment import Experiment
from grmd_gui.models.feedback import Marks, row_of
from grmd_gui.models.file import load_model
from grmd_gui.models.outcome import Outcome
from grmd_gui.reports import figures, tables
from grmd_gui.reports.commands import Command, Word, command
from grmd_gui.reports.plots import Figure
from grmd_gui.studies import insight, sweeps
from grmd_gui.studies.comparison import Comparison, Entry, Protocol, ablations, compare
from grmd_gui.studies.parallel import Workers
from grmd_gui.studies.tuning import tune

OF_GRMD = ("sensitivity", "convergence", "ablation")
PAPER = ("pr", "per-class", *OF_GRMD)
KINDS = (*PAPER, "confusion", "map", "query")
OVER_SPLITS = ("pr", "per-class", "ablation")  # the others show the dataset's own split
MEASURED = ("per-class", *OF_GRMD, "query")  # these show AP, and so heed MAP@R


@dataclass(frozen=True)
class Study:
    dataset: Dataset
    methods: Sequence[Settings]
    protocol: Protocol
    directions: Sequence[Direction] = DIRECTIONS
    model: Path | None = None  # a saved model, in place of `methods`
    query: str | None = None  # an item's id
    marks: Marks = Marks()  # noqa: RUF009  (immutable)
    workers: Workers = Workers()  # noqa: RUF009  (immutable)
    prepared: Callable[[Protocol], Experiment] | None = None  # the window's, to reuse
    preset: str | None = None  # for GRMD's own figures, where it is not among `methods`

    def figure(self, kind: str) -> Figure:
        if kind in ("pr", "per-class"):
            return self.overview(kind, None if self.model else self.comparison)
        return replace(getattr(self, f"_{kind}")(), commands=(self.command(kind),))

    def command(self, kind: str, folder: str = "figures") -> Command:
        """What makes that figure again, with only the options that act on it."""
        protocol, methods = self.protocol, self.methods
        if kind not in OVER_SPLITS:
            protocol = replace(protocol, splits=None)
        if kind not in MEASURED and not protocol.budget:
            protocol = replace(protocol, top=None)
        words: list[Word] = ["--only", kind]
        if len(self.directions) == 1:
            words += ["--direction", self.directions[0]]
        if kind in OF_GRMD:
            methods = [self._grmd]
        elif self.model:
            methods = ()
            words += ["--model", self.model]
        if kind == "query" and self.query:
            words += ["--query", self.query, *self.marks.options()]
        return command("figures", self.dataset, methods, protocol, *words, "-o", folder)

    def overview(self, kind: str, comparison: Comparison | None) -> Figure:
        """PR curves or per-class bars, of a comparison or else of the saved model."""
        curves: figures.Curves
        if comparison:
            curves, caption = figures.curves_of(comparison), _caption_of(comparison)
        else:
            outcomes = self._outcomes
            curves = {outcomes[0].label: {found.direction: [found.measures] for found in outcomes}}
            caption = figures.caption_of(outcomes[0])
        if kind == "pr":
            figure = figures.precision_recall(curves, self.directions, caption)
        else:
            classes, top = self.dataset.classes, self.protocol.top
            figure = figures.per_class(curves, self.directions, classes, top, caption)
        return replace(figure, commands=(self.command(kind),))

    @cached_property
    def comparison(self) -> Comparison:
        entries = [Entry(settings.method.name, settings) for settings in self.methods]
        return compare(self.dataset, entries, self.protocol, self.workers)

    @cached_property
    def grids(self) -> list[sweeps.Sensitivity]:
        top = self.protocol.top
        return sweeps.sensitivity(self._validation, self._tuned_grmd, top, self.directions)

    @cached_property
    def _grmd(self) -> Settings:
        usual = Settings.of("grmd", self.preset or DEFAULT_PRESET)
        return next((found for found in self.methods if found.method is Grmd), usual)

    @cached_property
    def _tuned_grmd(self) -> Settings:
        return self._tuned(self._grmd)

    def _tuned(self, settings: Settings) -> Settings:
        """Unchanged, unless the protocol asks for tuning."""
        if not self.protocol.budget:
            return settings
        folds = self.protocol.tuning_folds(self.dataset)
        return tune(folds, settings, self.protocol.budget, self.protocol.top, self.workers).settings

    @cached_property
    def _experiment(self) -> Experiment:
        if self.prepared:
            return self.prepared(self.protocol)
        return self.protocol.experiment(self.dataset)

    @cached_property
    def _validation(self) -> Experiment:
        protocol = replace(self.protocol, split="validation")
        if self.prepared:
            return self.prepared(protocol)
        return protocol.experiment(self.dataset, live=True)

    @cached_property
    def _outcomes(self) -> list[Outcome]:
        """Each method, or the saved model, in each direction."""
        experiment, top = self._experiment, self.protocol.top
        if self.model:
            model = load_model(self.model)
            return [experiment.run_model(model, side, top) for side in self.directions]
        return [
            experiment.run(settings[side], side, top)
            for settings in map(self._tuned, self.methods)
            for side in self.directions
        ]

    def _caption(self, subject: str, description: str, notices: Sequence[str]) -> str:
        budget = self.protocol.budget
        tuned = f"; tuned on validation data with {budget} trials" if budget else ""
        return " ".join([f"{subject}{self.dataset.name}: {description}{tuned}.", *notices])

    def _grmd_caption(self, experiment: Experiment) -> str:
        notices = [*experiment.notices, *self.dataset.reading_notices]
        return self._caption("GRMD on ", experiment.partition.description, notices)

    def _sensitivity(self) -> Figure:
        top = self.protocol.top
        caption = f"{figures.measure_name(top)} of {self._grmd_caption(self._validation)}"
        return figures.sensitivity(self.grids, top, caption)

    def _convergence(self) -> Figure:
        top, runs = self.protocol.top, []
        for direction in self.directions:
            method = cast(Grmd, self._tuned_grmd[direction])
            runs.append(sweeps.convergence(self._experiment, method, direction, top))
        return figures.convergence(runs, top, self._grmd_caption(self._experiment))

    def _ablation(self) -> Figure:
        comparison = compare(self.dataset, ablations(self._grmd), self.protocol, self.workers)
        return figures.ablation(comparison, self.directions, _caption_of(comparison))

    def _confusion(self) -> Figure:
        outcomes = self._outcomes
        return self._joined([figures.confusion(insight.confusion(one), one) for one in outcomes])

    def _map(self) -> Figure:
        return self._joined([figures.shared_space(insight.Layout(one)) for one in self._outcomes])

    def _joined(self, parts: list[Figure]) -> Figure:
        """One panel for each outcome; where methods differ, its title names its own."""
        first, panels = self._outcomes[0], [part.panels[0] for part in parts]
        description = first.partition.description
        if len(self.methods) > 1:
            panels = [
                replace(panel, title=f"{outcome.label}, {panel.title.lower()}")
                for panel, outcome in zip(panels, self._outcomes, strict=True)
            ]
        else:
            description += f"; {first.label}, {first.space.rule} ranking"
        caption = self._caption("", description, first.notices())
        return replace(parts[0], panels=tuple(panels), caption=caption)

    def _query(self) -> Figure:
        first = self._outcomes[0]
        row = row_of(self.dataset, self.query) if self.query else int(first.partition.queries[0])
        panels = tuple(
            figures.query_results(outcome, row, self.marks.applied(outcome.ranking_for(row)))
            for outcome in self._outcomes
        )
        if first.position_of(row) is None:
            caption = self._caption("", "every item is ranked, and none is scored", ())
        else:
            caption = self._caption("", first.partition.description, first.notices())
        marked = f" {figures.RERANKED}" if self.marks else ""
        return Figure("query", panels, f"{caption} {figures.MARKS}{marked}")


def _caption_of(comparison: Comparison) -> str:
    """A method that failed is missing from the figure, so the caption says why."""
    failures = tables.failures(comparison)
    if not comparison.scored:
        raise InputError(" ".join(failures) or "No method has finished.")
    return " ".join([tables.source_of(comparison), *failures])
