"""Parameter search by cross-validation inside the training split, for the headline measure."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from grmd_gui.common.arrays import DIRECTIONS, Array, Direction
from grmd_gui.common.progress import check, track
from grmd_gui.evaluation.measures import Measure
from grmd_gui.evaluation.significance import LEVEL, paired_p_value
from grmd_gui.methods.core.method import Method
from grmd_gui.methods.core.parameters import Parameter
from grmd_gui.methods.settings import Settings
from grmd_gui.models.experiment import Experiment
from grmd_gui.studies.parallel import Workers

COMPARISON_BUDGET = 20  # settings tried for each direction, where every method of a table is tuned
# A first round explores the whole range; the others close in on the best so far, by steps that
# shrink between these shares of each slider.
_SPREADS = 0.2, 0.05
_FEWEST_ROUNDS, _ROUND = 3, 12  # and the trials in each, if the budget allows more rounds
Trial = tuple[Direction, Method]


@dataclass(frozen=True, repr=False)
class Tuning:
    settings: Settings
    measure: Measure
    scores: dict[Direction, float]  # mean over the folds
    start_scores: dict[Direction, float]
    folds: int

    def __repr__(self) -> str:
        gain = f"validation {self.measure.name} {self.start_score:.3f} → {self.score:.3f}"
        return f"<Tuning of {self.settings.method.label()}: {gain}>"

    @property
    def score(self) -> float:
        return float(np.mean(list(self.scores.values())))

    @property
    def start_score(self) -> float:
        return float(np.mean(list(self.start_scores.values())))


def tune(
    folds: Sequence[Experiment],
    start: Settings,
    budget: int | None = None,
    workers: Workers = Workers(1),  # noqa: B008  (immutable)
) -> Tuning:
    """The best settings found for each direction. `start` is among those tried, and wins ties.

    By pair it also wins unless the gain is significant. A recall is a count of hits, so coarse that
    the best of many settings is often only the luckiest.
    """
    for fold in folds:
        assert fold.scorer.partition.split == "validation"
        fold.trainer.prepare(start.method)
    workers = workers.suited_to(len(folds[0].trainer.dataset), len(folds))
    if start.method.quick and workers == Workers():  # each process would prepare every fold
        workers = Workers(1)
    rng, size = np.random.default_rng(folds[0].trainer.seed), len(_tuned(start.i2t))
    scores: dict[Trial, float] = {}

    def best(direction: Direction) -> Method:
        trials = [trial for trial in scores if trial[0] == direction]
        return max(trials, key=scores.__getitem__)[1]

    others = (budget or start.method.budget) - 1
    exploring = math.ceil(others / 4)
    spreads = np.geomspace(*_SPREADS, max(_FEWEST_ROUNDS, (others - exploring) // _ROUND))
    counts = [exploring, *map(len, np.array_split(range(others - exploring), len(spreads)))]
    for round_, count in enumerate(track(counts, "Tuning")):
        if round_ == 0:
            trials = [(side, start[side]) for side in DIRECTIONS]
            for positions in _spread_out(count, size, rng):
                trials += [(side, _moved_to(start[side], positions)) for side in DIRECTIONS]
        else:
            moves = rng.normal(0, spreads[round_ - 1], (count, size))
            trials = [(side, _moved_by(best(side), move)) for move in moves for side in DIRECTIONS]
        new = [trial for trial in dict.fromkeys(trials) if trial not in scores]
        scores |= _mean_scores(folds, partial(_rough_scores, start), new, workers)
    winners = {side: best(side) for side in DIRECTIONS}
    if start.method.quick:  # its scores so far may be rough
        finalists = [(side, settings[side]) for settings in (start, winners) for side in DIRECTIONS]
        scores = _mean_scores(folds, _exact_scores, finalists, workers)
        winners = {side: best(side) for side in DIRECTIONS}
    if folds[0].scorer.relevance == "pair":
        for side in track(DIRECTIONS, "Testing the gain"):
            if not _differ(folds, side, winners[side], start[side]):
                winners[side] = start[side]
    return Tuning(
        settings=Settings(winners["i2t"], winners["t2i"]),
        measure=folds[0].scorer.headline,
        scores={side: scores[side, winners[side]] for side in DIRECTIONS},
        start_scores={side: scores[side, start[side]] for side in DIRECTIONS},
        folds=len(folds),
    )


def is_tunable(settings: Settings) -> bool:
    return bool(_tuned(settings.i2t))


def _differ(
    folds: Sequence[Experiment], direction: Direction, first: Method, second: Method
) -> bool:
    """Whether a paired test over the folds' pictures tells two settings apart."""

    def by_group(method: Method) -> Array:
        runs = (fold.run(method, direction, "headline") for fold in folds)
        return np.concatenate([run.by_group() for run in runs])

    return first != second and paired_p_value(by_group(first), by_group(second)) < LEVEL


def _spread_out(count: int, size: int, rng: np.random.Generator) -> Array:
    """(count, size) positions from 0 to 1."""
    from scipy.stats import qmc

    return (
        qmc.LatinHypercube(size, rng=rng).random(count) if count and size else np.empty((0, size))
    )


def _tuned(method: Method) -> list[Parameter]:
    return [parameter for parameter in method.parameters().values() if parameter.tuned]


def _moved_to(method: Method, positions: Array) -> Method:
    """The method with its tuned parameters' sliders at these positions."""
    placed = zip(_tuned(method), positions.clip(0, 1).tolist(), strict=True)
    return method.changed(
        {parameter.name: parameter.at(position) for parameter, position in placed}
    )


def _moved_by(method: Method, move: Array) -> Method:
    positions = [parameter.position(method[parameter.name]) for parameter in _tuned(method)]
    return _moved_to(method, positions + move)


def _mean_scores(
    folds: Sequence[Experiment],
    score: Callable[[Experiment, list[Trial]], list[float]],
    trials: list[Trial],
    workers: Workers,
) -> dict[Trial, float]:
    if not trials:
        return {}
    jobs = [partial(score, fold, trials) for fold in folds]
    by_fold = dict(track(workers.run(jobs), "Scoring folds", len(jobs)))
    means = np.mean([by_fold[position] for position in sorted(by_fold)], axis=0)
    return dict(zip(trials, means.tolist(), strict=True))


def _exact_scores(fold: Experiment, trials: list[Trial]) -> list[float]:
    return [fold.run(method, side, "headline", estimate=True).score for side, method in trials]


def _rough_scores(start: Settings, fold: Experiment, trials: list[Trial]) -> list[float]:
    for direction in DIRECTIONS:
        fold.trainer.get_ready(start[direction], direction)
    scores = []
    for direction, method in trials:
        check()
        try:
            scores.append(fold.rough_score(method, direction))
        except np.linalg.LinAlgError:  # an extreme setting; the search moves on
            scores.append(0.0)
    return scores
