"""Several methods on the same splits, under one measure."""

import logging
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, TypeAlias

import numpy as np

from grmd_gui.common.arrays import DIRECTIONS, Array, Direction
from grmd_gui.common.errors import Cancelled, InputError, explain
from grmd_gui.common.progress import track
from grmd_gui.data.dataset import Dataset
from grmd_gui.data.splits import Gallery, Split, partition, resplit
from grmd_gui.evaluation.judge import Measures
from grmd_gui.evaluation.significance import holm, paired_p_value
from grmd_gui.methods.grmd.method import Mdcr, Uncoupled
from grmd_gui.methods.settings import Settings
from grmd_gui.models.experiment import Experiment
from grmd_gui.studies.parallel import Workers
from grmd_gui.studies.tuning import tune, validation_folds

Column: TypeAlias = Literal["i2t", "t2i", "average"]
COLUMNS: tuple[Column, ...] = ("i2t", "t2i", "average")
_CRASHED = "Its process ended, most likely for want of memory."
_MOST_NOTICES = 6  # many splits can each have their own


@dataclass(frozen=True)
class Protocol:
    """How every method of a study is scored."""

    split: Split = "test"
    gallery: Gallery | None = None
    splits: int | None = None  # seeded random splits; None for the dataset's own
    top: int | None = None  # MAP@R
    seed: int = 0
    budget: int = 0  # of tuning on validation data, for each method and split

    def experiment(self, dataset: Dataset, live: bool = False) -> Experiment:
        rows = partition(dataset, self.split, self.gallery, self.seed)
        return Experiment(dataset, rows, self.seed, live)

    def tuning_folds(self, dataset: Dataset) -> list[Experiment]:
        return validation_folds(dataset, self.gallery, self.seed, self.split) if self.budget else []


@dataclass(frozen=True, eq=False)
class Run:
    """One method on one split."""

    label: str
    rule: str
    settings: Settings
    rows: Array  # the queries
    measures: dict[Direction, Measures]
    seconds: float

    def ap(self, column: Column) -> Array:
        return np.mean(
            [found.ap for d, found in self.measures.items() if column in (d, "average")], 0
        )


@dataclass(frozen=True, eq=False)
class Entry:
    """One row of the table, holding the runs finished so far, one for each split."""

    name: str
    settings: Settings
    title: str | None = None  # in place of the method's label
    runs: tuple[Run, ...] = ()
    error: str | None = None

    @property
    def done(self) -> list[Run]:
        return [] if self.error else list(self.runs)

    @property
    def label(self) -> str:
        return self.title or (self.runs[0].label if self.runs else self.settings.method.label())

    def mean(self, column: Column) -> float:
        return float(np.mean([run.ap(column).mean() for run in self.done]))

    def sd(self, column: Column) -> float:
        maps = [run.ap(column).mean() for run in self.done]
        return float(np.std(maps, ddof=1)) if len(maps) > 1 else 0.0

    def ap_by_item(self, column: Column) -> dict[int, float]:
        """An item that is a query in several splits counts once, or the tests would overstate."""
        rows = np.concatenate([run.rows for run in self.done])
        sums = np.bincount(rows, np.concatenate([run.ap(column) for run in self.done]))
        items, counts = np.unique(rows, return_counts=True)
        return dict(zip(items.tolist(), sums[items] / counts, strict=True))


@dataclass(frozen=True, eq=False)
class Comparison:
    dataset: Dataset
    protocol: Protocol
    gallery_name: str
    entries: tuple[Entry, ...]
    split_notices: tuple[str, ...] = ()  # on the splits that were scored
    remarks: tuple[str, ...] = ()  # the caller's own, for captions

    @property
    def notices(self) -> list[str]:
        return [*self.split_notices, *self.dataset.reading_notices, *self.remarks]

    @property
    def scored(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.done]

    @property
    def complete(self) -> list[Entry]:
        """The entries that have run on every split, and so can be set against each other."""
        return [entry for entry in self.entries if len(entry.done) == (self.protocol.splits or 1)]

    def best(self, column: Column) -> Entry | None:
        return max(self.complete, key=lambda entry: entry.mean(column), default=None)

    def p_values(self, column: Column) -> dict[str, float]:
        """Each other method against the best: paired t-tests over queries, Holm-corrected."""
        best = self.best(column)
        aps = {e.name: np.array(list(e.ap_by_item(column).values())) for e in self.complete}
        others = {name: ap for name, ap in aps.items() if best and name != best.name}
        raw = [paired_p_value(aps[best.name], ap) for ap in others.values() if best]
        return dict(zip(others, holm(raw), strict=True))


def ablations(settings: Settings) -> list[Entry]:
    """GRMD beside its two ablations in the paper."""
    apart = Settings(*(Uncoupled().changed(settings[side].values()) for side in DIRECTIONS))
    # MDCR is GRMD with no α, which tuning therefore cannot move from 0.
    no_graph = Settings(
        *(
            Mdcr().changed({name: settings[side][name] for name in Mdcr.parameters()})
            for side in DIRECTIONS
        )
    )
    return [
        Entry("grmd", settings),
        Entry("ablation-a", no_graph, "A: no graph term"),
        Entry("ablation-b", apart, "B: no correlation term"),
    ]


def compare(
    dataset: Dataset,
    entries: Sequence[Entry],
    protocol: Protocol,
    workers: Workers = Workers(),  # noqa: B008  (immutable)
    on_update: Callable[[Comparison], None] = lambda comparison: None,
) -> Comparison:
    """`on_update` sees the table as it fills in. A method's failure is kept in its entry."""
    gallery_name = protocol.experiment(dataset).partition.gallery_name
    notices = tuple(_split_notices(dataset, protocol))
    comparison = Comparison(dataset, protocol, gallery_name, tuple(entries), notices)
    on_update(comparison)
    count = (protocol.splits or 1) * len(entries)
    results = _results(dataset, entries, protocol, workers.suited_to(len(dataset), count))
    for row, result in track(results, "Comparing methods", count):
        rows = list(comparison.entries)
        if isinstance(result, str):
            rows[row] = replace(rows[row], error=result)
        else:
            rows[row] = replace(rows[row], runs=(*rows[row].runs, result))
        comparison = replace(comparison, entries=tuple(rows))
        on_update(comparison)
    return comparison


def _dealt(dataset: Dataset, protocol: Protocol) -> Iterator[Dataset]:
    """The dataset under each split that the protocol scores."""
    if protocol.splits:
        yield from (resplit(dataset, protocol.seed + split) for split in range(protocol.splits))
    else:
        yield dataset


def _split_notices(dataset: Dataset, protocol: Protocol) -> Iterator[str]:
    found = Counter(
        notice for data in _dealt(dataset, protocol) for notice in protocol.experiment(data).notices
    )
    for notice, count in found.most_common(_MOST_NOTICES):
        everywhere = count == (protocol.splits or 1)
        yield notice if everywhere else f"In {count} of the {protocol.splits} splits: {notice}"


def _results(
    dataset: Dataset, entries: Sequence[Entry], protocol: Protocol, workers: Workers
) -> Iterator[tuple[int, Run | str]]:
    for data in _dealt(dataset, protocol):
        experiment, folds = protocol.experiment(data), protocol.tuning_folds(data)
        jobs: dict[int, Callable[[], Run | str]] = {}
        for row, entry in enumerate(entries):
            try:
                experiment.require_scalable(entry.settings.method)
            except InputError as error:
                yield row, str(error)
                continue
            for each in (experiment, *folds):  # encode here, so that workers need no files
                each.features(entry.settings.method)
            jobs[row] = partial(_run, experiment, folds, entry.settings, protocol)
        for position, result in workers.run(list(jobs.values()), lambda: _CRASHED):
            yield list(jobs)[position], result


def _run(
    shared: Experiment, folds: list[Experiment], settings: Settings, protocol: Protocol
) -> Run | str:
    try:
        if folds:
            settings = tune(folds, settings, protocol.budget, protocol.top).settings
        # A fresh problem, so that no method's time is flattered by another's preparation.
        experiment = shared.fresh()
        settings.method.warm_up()  # imports are no part of training
        start = time.perf_counter()
        problem = experiment.problem(settings.method)
        spaces = {side: settings[side].space(problem, side) for side in DIRECTIONS}
        seconds = time.perf_counter() - start
        outcomes = [experiment.score(settings[d], spaces[d], d, protocol.top) for d in DIRECTIONS]
    except Cancelled:
        raise
    except Exception as error:
        logging.getLogger(__name__).info("%s failed", settings.method.name, exc_info=True)
        return explain(error)
    measures = {outcome.direction: outcome.measures for outcome in outcomes}
    rule = "/".join(dict.fromkeys(space.rule for space in spaces.values()))
    return Run(outcomes[0].label, rule, settings, experiment.partition.queries, measures, seconds)
