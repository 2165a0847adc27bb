"""The headline measure as parameters vary, and as Algorithm 1 iterates."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from grmd_gui.common.arrays import DIRECTIONS, Array, Direction
from grmd_gui.common.progress import track
from grmd_gui.methods.core.method import Method
from grmd_gui.methods.core.steps import Linear, fused
from grmd_gui.methods.grmd.method import GrmdMethod
from grmd_gui.methods.settings import Settings
from grmd_gui.models.experiment import Experiment

# The paper's four values, and two more to reach those that it goes on to choose.
GRID = (0.0001, 0.001, 0.01, 0.1, 1.0, 10.0)
VARIED = ("alpha", "beta1", "beta2")
ITERATIONS = 20


@dataclass(frozen=True, eq=False)
class Sensitivity:
    direction: Direction
    rows: str  # the parameter that varies down `scores`
    columns: str
    held: str
    held_at: float
    scores: Array

    def values(self, row: int, column: int) -> dict[str, float]:
        return {self.rows: GRID[row], self.columns: GRID[column], self.held: self.held_at}


@dataclass(frozen=True, eq=False)
class Convergence:
    direction: Direction
    objectives: Array  # after each iteration
    scores: Array
    minimum: float  # the direct solution's objective
    final_score: float


def sweep(
    validation: Experiment,
    method: Method,
    direction: Direction,
    axes: dict[str, Sequence[float]],
) -> Array:
    """The score at every combination of the axes' values. It sets parameters: never on test."""
    assert validation.scorer.partition.split == "validation"
    points = [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]
    scores = [
        validation.run(method.changed(point), direction, "headline", estimate=True).score
        for point in track(points, "Sweeping parameters")
    ]
    return np.reshape(scores, [len(values) for values in axes.values()])


def sensitivity(
    validation: Experiment,
    settings: Settings,
    directions: Sequence[Direction] = DIRECTIONS,
) -> list[Sensitivity]:
    """The paper's grids: two of α, β₁ and β₂ vary while the third stays as `settings` has it."""
    grids = []
    for direction, pair in track(list(product(directions, combinations(VARIED, 2))), "Sensitivity"):
        method, (held,) = settings[direction], set(VARIED) - set(pair)
        scores = sweep(validation, method, direction, dict.fromkeys(pair, GRID))
        grids.append(Sensitivity(direction, *pair, held, method[held], scores))
    return grids


def convergence(experiment: Experiment, method: GrmdMethod, direction: Direction) -> Convergence:
    """Algorithm 1, from rectangular identity matrices."""
    problem, weights = experiment.trainer.problem(GrmdMethod), method.weights(direction)
    searcher = experiment.trainer.prepare(GrmdMethod)
    system = method.equations(problem, direction, diagonal=True)
    constant = method.label_terms(problem, direction)

    def measured(u: Array, g: Array) -> tuple[float, float]:
        space = method.space_of(problem, direction, system, u, g)
        evaluation = experiment.scorer.score(searcher, method, space, direction, "headline")
        return system.objective(weights, u, g) + constant, evaluation.score

    rotation = fused(system.gallery.steps(np.eye(len(system.gallery.gram))))[-1]
    assert isinstance(rotation, Linear)
    start = rotation.matrix.T @ np.eye(len(rotation.matrix), problem.labels.shape[1])
    steps = zip(
        track(range(ITERATIONS), "Algorithm 1"), system.alternate(weights, start), strict=False
    )
    objectives, scores = np.array([measured(u, g) for _, (u, g) in steps]).T
    return Convergence(direction, objectives, scores, *measured(*system.solve_directly(weights)))
