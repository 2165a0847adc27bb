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
from grmd_gui.models.file import load_model
from grmd_gui.models.outcome import Outcome
from grmd_gui.reports import figures, tables
from grmd_gui.reports.commands import command
from grmd_gui.reports.plots import Card, Figure
from grmd_gui.studies import insight, sweeps
from grmd_gui.studies.comparison import Comparison, Entry, Protocol, ablations, compare
from grmd_gui.studies.parallel import Workers

PAPER = ("pr", "per-class", "sensitivity", "convergence", "ablation")
KINDS = (*PAPER, "confusion", "map", "query")


@dataclass(frozen=True)
class Study:
    dataset: Dataset
    methods: Sequence[Settings]
    protocol: Protocol
    directions: Sequence[Direction] = DIRECTIONS
    model: Path | None = None  # a saved model, in place of `methods`
    query: str | None = None  # an item's id
    workers: Workers = Workers()  # noqa: RUF009  (immutable)
    prepared: Callable[[Protocol], Experiment] | None = None  # the window's, to reuse
    preset: str | None = None  # for GRMD's own figures, where it is not among `methods`

    def figure(self, kind: str) -> Figure:
        if kind not in KINDS:
            raise InputError(f"There is no figure {kind!r}. Choose from {', '.join(KINDS)}.")
        if kind in ("pr", "per-class"):
            return self.overview(kind, None if self.model else self.comparison)
        return self.signed(getattr(self, f"_{kind}")())

    def signed(self, figure: Figure) -> Figure:
        """The figure, with the command that makes it again."""
        options = {
            "--only": figure.name,
            "--direction": len(self.directions) == 1 and self.directions[0],
            "--model": self.model,
            "--query": figure.name == "query" and self.query,
            "-o": "figures",
        }
        words = [
            word for option, value in options.items() if value for word in (option, str(value))
        ]
        methods = () if self.model else self.methods
        methods = [self._grmd] if figure.name in PAPER[2:] else methods
        return replace(
            figure, command=command("figures", self.dataset, methods, self.protocol, *words)
        )

    def search(self, query: Card) -> str:
        """The command nearest to a free query. It fits on all the training data."""
        words = ["--text", query.text] if query.picture is None else ["--image", str(query.picture)]
        words += ["--model", str(self.model)] if self.model else []
        protocol = Protocol(seed=self.protocol.seed)
        return command("search", self.dataset, () if self.model else self.methods, protocol, *words)

    def overview(self, kind: str, comparison: Comparison | None) -> Figure:
        """PR curves or per-class bars, of a comparison or else of the saved model."""
        curves: figures.Curves
        if comparison:
            if not comparison.scored:
                raise InputError(comparison.entries[0].error or "No method has finished.")
            curves, caption = figures.curves_of(comparison), tables.source_of(comparison)
        else:
            outcomes = self._outcomes(self.methods[0])
            curves = {outcomes[0].label: {found.direction: [found.measures] for found in outcomes}}
            caption = figures.caption_of(outcomes[0])
        if kind == "pr":
            return self.signed(figures.precision_recall(curves, self.directions, caption))
        classes, top = self.dataset.classes, self.protocol.top
        return self.signed(figures.per_class(curves, self.directions, classes, top, caption))

    @cached_property
    def comparison(self) -> Comparison:
        entries = [Entry(settings.method.name, settings) for settings in self.methods]
        return compare(self.dataset, entries, self.protocol, self.workers)

    @cached_property
    def grids(self) -> list[sweeps.Sensitivity]:
        return sweeps.sensitivity(self._validation, self._grmd, self.protocol.top)

    @cached_property
    def _grmd(self) -> Settings:
        usual = Settings.of("grmd", self.preset or DEFAULT_PRESET)
        return next((found for found in self.methods if found.method is Grmd), usual)

    @cached_property
    def _experiment(self) -> Experiment:
        return (
            self.prepared(self.protocol)
            if self.prepared
            else self.protocol.experiment(self.dataset)
        )

    @cached_property
    def _validation(self) -> Experiment:
        protocol = replace(self.protocol, split="validation")
        return self.prepared(protocol) if self.prepared else protocol.experiment(self.dataset, True)

    def _caption(self, experiment: Experiment) -> str:
        source = f"GRMD on {self.dataset.name}: {experiment.partition.description}."
        return " ".join([source, *self.dataset.notices])

    def _outcomes(self, settings: Settings) -> list[Outcome]:
        if self.model:
            model = load_model(self.model)
            return [
                self._experiment.run_model(model, d, self.protocol.top) for d in self.directions
            ]
        return [self._experiment.run(settings[d], d, self.protocol.top) for d in self.directions]

    def _sensitivity(self) -> Figure:
        caption = f"{figures.measure_name(self.protocol.top)} of {self._caption(self._validation)}"
        return figures.sensitivity(self.grids, self.protocol.top, caption)

    def _convergence(self) -> Figure:
        top, runs = self.protocol.top, []
        for direction in self.directions:
            method = cast(Grmd, self._grmd[direction])
            runs.append(sweeps.convergence(self._experiment, method, direction, top))
        return figures.convergence(runs, top, self._caption(self._experiment))

    def _ablation(self) -> Figure:
        protocol = replace(self.protocol, budget=0)
        comparison = compare(self.dataset, ablations(self._grmd), protocol, self.workers)
        return figures.ablation(comparison, tables.source_of(comparison))

    def _confusion(self) -> Figure:
        outcomes = self._outcomes(self.methods[0])
        return _joined([figures.confusion(insight.confusion(found), found) for found in outcomes])

    def _map(self) -> Figure:
        outcomes = self._outcomes(self.methods[0])
        return _joined([figures.shared_space(insight.Layout(found)) for found in outcomes])

    def _query(self) -> Figure:
        rows = self._experiment.partition
        ids = [self.dataset.ids[row] for row in rows.queries]
        if self.query not in (None, *ids):
            raise InputError(f"{self.query!r} is not a {rows.split} query; one that is: {ids[0]}")
        outcomes = [found for settings in self.methods for found in self._outcomes(settings)]
        position = ids.index(self.query) if self.query else 0
        panels = [figures.query_results(found, position) for found in outcomes]
        caption = " ".join([f"{self.dataset.name}: {rows.description}.", *outcomes[0].notices()])
        return Figure("query", tuple(panels), f"{caption} {figures.MARKS}")


def _joined(parts: list[Figure]) -> Figure:
    return replace(parts[0], panels=tuple(panel for part in parts for panel in part.panels))
