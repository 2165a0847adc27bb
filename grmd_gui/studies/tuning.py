"""Parameter search by cross-validation inside the training split."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from grmd_gui.common.arrays import DIRECTIONS, Direction
from grmd_gui.common.progress import check, track
from grmd_gui.data.dataset import Dataset
from grmd_gui.data.splits import Gallery, Split, tuning_folds
from grmd_gui.methods.core.method import Method
from grmd_gui.methods.settings import Settings
from grmd_gui.models.experiment import Experiment
from grmd_gui.studies.parallel import Workers

BUDGET = 60  # settings tried for each direction
COMPARISON_BUDGET = 20  # the same, where every method of a table is tuned
# A quarter of the budget explores the whole range; the rest closes in on the best so far.
_SPREADS = (None, 0.2, 0.1, 0.05)
Trial = tuple[Direction, Method]


@dataclass(frozen=True)
class Tuning:
    settings: Settings
    maps: dict[Direction, float]  # mean over the folds
    start_maps: dict[Direction, float]
    folds: int

    @property
    def map(self) -> float:
        return float(np.mean(list(self.maps.values())))

    @property
    def start_map(self) -> float:
        return float(np.mean(list(self.start_maps.values())))


def validation_folds(
    dataset: Dataset, gallery: Gallery | None, seed: int, split: Split = "test"
) -> list[Experiment]:
    """To tune on, when the result will be scored on `split`."""
    parts = tuning_folds(dataset, split, gallery, seed)
    return [Experiment(dataset, rows, seed, live=True) for rows in parts]


def tune(
    experiments: Sequence[Experiment],
    start: Settings,
    budget: int = BUDGET,
    top: int | None = None,
    workers: Workers = Workers(1),  # noqa: B008  (immutable)
) -> Tuning:
    """The best settings found for each direction. `start` is among those tried, and wins ties."""
    for experiment in experiments:
        assert experiment.partition.split == "validation"
        experiment.features(start.method)
    workers = workers.suited_to(len(experiments[0].dataset), len(experiments))
    rng = np.random.default_rng(experiments[0].seed)
    size = sum(parameter.tuned for parameter in start.method.parameters().values())
    scores: dict[Trial, float] = {}

    def best(direction: Direction) -> Method:
        return max((trial for trial in scores if trial[0] == direction), key=scores.__getitem__)[1]

    shares = np.array_split(np.arange(budget - 1), len(_SPREADS))
    for spread, share in track(list(zip(_SPREADS, shares, strict=True)), "Tuning"):
        if spread is None:  # a Latin hypercube
            cells = rng.permuted(np.tile(np.arange(len(share)), (size, 1)), axis=1).T
            moves = (cells + rng.random(cells.shape)) / max(1, len(share))
            trials = [(side, start[side]) for side in DIRECTIONS]
            trials += [(side, _placed(start[side], to)) for to in moves for side in DIRECTIONS]
        else:
            moves = rng.normal(0, spread, (len(share), size))
            trials = [(side, _placed(best(side), by, True)) for by in moves for side in DIRECTIONS]
        trials = [trial for trial in dict.fromkeys(trials) if trial not in scores]
        jobs = [partial(_maps, experiment, trials, top) for experiment in experiments if trials]
        found = dict(track(workers.run(jobs), "Scoring folds", len(jobs)))
        for column, trial in enumerate(trials):
            scores[trial] = float(np.mean([found[fold][column] for fold in sorted(found)]))
    return Tuning(
        settings=Settings(*map(best, DIRECTIONS)),
        maps={side: scores[side, best(side)] for side in DIRECTIONS},
        start_maps={side: scores[side, start[side]] for side in DIRECTIONS},
        folds=len(experiments),
    )


def _placed(method: Method, positions: Sequence[float], relative: bool = False) -> Method:
    """The method with its tuned parameters' sliders moved to, or by, these positions."""
    tuned = [parameter for parameter in method.parameters().values() if parameter.tuned]
    values = {}
    for parameter, position in zip(tuned, positions, strict=True):
        origin = parameter.position(method[parameter.name]) if relative else 0
        values[parameter.name] = parameter.at(float(np.clip(origin + position, 0, 1)))
    return method.changed(values)


def _maps(experiment: Experiment, trials: list[Trial], top: int | None) -> list[float]:
    maps = []
    for direction, method in trials:
        check()
        try:
            maps.append(
                experiment.run(method, direction, top, curve=False, estimate=True).measures.map
            )
        except np.linalg.LinAlgError:  # an extreme setting; the search moves on
            maps.append(0.0)
    return maps
