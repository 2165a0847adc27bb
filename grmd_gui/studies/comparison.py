"""Runs several methods on the same splits."""

import logging
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import chain

from grmd_gui.common.arrays import DIRECTIONS
from grmd_gui.common.errors import Cancelled, explain
from grmd_gui.common.progress import track
from grmd_gui.data.dataset import Dataset
from grmd_gui.data.splits import random_splits
from grmd_gui.methods.grmd.method import Mdcr, Uncoupled
from grmd_gui.methods.settings import Settings
from grmd_gui.models import needs
from grmd_gui.models.added import Added
from grmd_gui.models.experiment import Experiment
from grmd_gui.studies.parallel import Workers
from grmd_gui.studies.protocol import Protocol
from grmd_gui.studies.results import Comparison, Entry, SplitResult, Summary
from grmd_gui.studies.store import Runs, Store
from grmd_gui.studies.tuning import is_tunable, tune

__all__ = ["Entry", "Protocol", "ablations", "check_added", "compare"]

_CRASHED = "Its process ended, most likely for want of memory."
_MOST_NOTICES = 6  # many splits can each have their own


def ablations(settings: Settings) -> list[Entry]:
    """GRMD beside its two ablations in the paper."""
    values = settings.values()
    uncoupled = Settings(*(Uncoupled().changed(values[side]) for side in DIRECTIONS))
    for side in DIRECTIONS:  # MDCR is GRMD with no graph, so tuning cannot bring that back
        del values[side]["alpha"], values[side]["k"]
    return [
        Entry("grmd", settings),
        Entry("ablation-a", Settings.from_values(Mdcr.name, values), "A: no graph term"),
        Entry("ablation-b", uncoupled, "B: no correlation term"),
    ]


def compare(
    dataset: Dataset,
    entries: Sequence[Entry],
    protocol: Protocol,
    workers: Workers = Workers(),  # noqa: B008  (immutable)
    on_update: Callable[[Comparison], None] = lambda comparison: None,
    only_suited: bool = False,
    store: Store | None = None,
    is_checked: bool = False,
) -> Comparison:
    """`on_update` sees the table as it fills in. A method's failure is kept in its entry.

    With `only_suited`, a method whose needs the data does not meet has no entry, and is listed as
    `unavailable`. With a `store`, only the runs that it lacks are made. `is_checked` says that
    the caller has run `check_added`.
    """
    if not is_checked:
        check_added(dataset, entries, protocol)
    experiments = _experiments(dataset, protocol)
    first, unavailable = next(experiments), {}
    if only_suited:
        reasons = {
            e.name: needs.why_not(e.settings.method, first.trainer.encodings) for e in entries
        }
        unavailable = {name: reason for name, reason in reasons.items() if reason}
        entries = [entry for entry in entries if entry.name not in unavailable]
    gallery_name, notices = first.scorer.partition.gallery_name, _split_notices(dataset, protocol)
    comparison = Comparison(
        dataset, protocol, gallery_name, tuple(entries), notices, (), unavailable
    )
    on_update(comparison)
    count = (protocol.splits or 1) * len(entries)
    workers = workers.suited_to(len(dataset), count)
    results = (
        result
        for experiment in chain([first], experiments)
        for result in _results(experiment, entries, protocol, workers, store)
    )
    for row, result in track(results, "Comparing methods", count):
        rows = list(comparison.entries)
        if isinstance(result, str):
            rows[row] = replace(rows[row], error=result)
        else:
            rows[row] = replace(rows[row], results=(*rows[row].results, result))
        comparison = replace(comparison, entries=tuple(rows))
        on_update(comparison)
    return comparison


def _experiments(dataset: Dataset, protocol: Protocol) -> Iterator[Experiment]:
    """One for each split that the protocol scores."""
    return map(protocol.experiment, random_splits(dataset, protocol.splits, protocol.seed))


def check_added(dataset: Dataset, entries: Sequence[Entry], protocol: Protocol) -> list[str]:
    """A file that does not fit is refused before anything is trained. Returns what could not be
    checked."""
    added = [entry.settings.i2t for entry in entries if isinstance(entry.settings.i2t, Added)]
    doubts = []
    for experiment in _experiments(dataset, protocol) if added else ():
        for method in added:
            contents = experiment.trainer.contents(type(method))
            method.space_from(contents, "i2t")
            doubts.append(method.doubt(contents))
    return list(dict.fromkeys(filter(None, doubts)))


def _split_notices(dataset: Dataset, protocol: Protocol) -> tuple[str, ...]:
    counts = Counter[str]()
    for experiment in _experiments(dataset, protocol):
        counts.update(experiment.scorer.notices)
    splits = protocol.splits or 1
    return tuple(
        notice if count == splits else f"In {count} of the {splits} splits: {notice}"
        for notice, count in counts.most_common(_MOST_NOTICES)
    )


def _results(
    experiment: Experiment,
    entries: Sequence[Entry],
    protocol: Protocol,
    workers: Workers,
    store: Store | None,
) -> Iterator[tuple[int, SplitResult | str]]:
    """Each entry's row, with its result or else why it has none."""
    folds = cache(partial(protocol.tuning_folds, experiment.trainer.dataset))
    runs = Runs(store, experiment, protocol)
    jobs: dict[int, Callable[[], SplitResult | str]] = {}
    for row, entry in enumerate(entries):
        settings = entry.settings
        if reason := experiment.trainer.why_not(settings.method):
            yield row, reason
        elif issubclass(settings.method, Added):  # workers may not have its file
            yield row, replace(_result(experiment, settings), seconds=None)
        elif found := runs.result(settings):
            yield row, found
        else:
            tuned = runs.tuned(settings) if protocol.budget and is_tunable(settings) else settings
            own_folds = [] if tuned else folds()
            for each in (experiment, *own_folds):  # encode here, so that workers need no files
                each.trainer.prepare(settings.method)
            jobs[row] = partial(_attempt, experiment, own_folds, tuned or settings, protocol.budget)
    for position, result in workers.run(list(jobs.values()), lambda: _CRASHED) if jobs else ():
        row = list(jobs)[position]
        if not isinstance(result, str):
            runs.keep(entries[row].settings, result)
        yield row, result


def _attempt(
    experiment: Experiment, folds: list[Experiment], settings: Settings, budget: int
) -> SplitResult | str:
    try:
        return _result(experiment, tune(folds, settings, budget).settings if folds else settings)
    except Cancelled:
        raise
    except Exception as error:
        logging.getLogger(__name__).info("%s failed", settings.method.name, exc_info=True)
        return explain(error)


def _result(shared: Experiment, settings: Settings) -> SplitResult:
    # A fresh trainer, so that no method's time is flattered by another's preparation.
    trainer = shared.trainer.fresh()
    trainer.prepare(settings.method)
    settings.method.warm_up()  # imports are no part of training
    start = time.perf_counter()
    spaces = {side: trainer.fit(settings[side], side) for side in DIRECTIONS}
    seconds = time.perf_counter() - start + trainer.borrower.seconds
    searcher = shared.trainer.prepare(settings.method)
    found = {
        side: shared.scorer.score(searcher, settings[side], spaces[side], side)
        for side in DIRECTIONS
    }
    summaries = {side: Summary.of(evaluation) for side, evaluation in found.items()}
    rule = "/".join(dict.fromkeys(space.rule for space in spaces.values()))
    return SplitResult(found["i2t"].label, rule, settings, summaries, seconds)
