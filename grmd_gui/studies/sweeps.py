"""MAP as parameters vary, and as Algorithm 1 iterates."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from grmd_gui.common.arrays import DIRECTIONS, Array, Direction
from grmd_gui.common.progress import track
from grmd_gui.methods.core.method import Method
from grmd_gui.methods.core.steps import Linear, fused
from grmd_gui.methods.grmd.method import Grmd
from grmd_gui.methods.settings import Settings
from grmd_gui.models.experiment import Experiment

# The paper's four values, and two more to reach those that it goes on to choose.
GRID = (0.0001, 0.001, 0.01, 0.1, 1.0, 10.0)
VARIED = ("alpha", "beta1", "beta2")
ITERATIONS = 20


@dataclass(frozen=True, eq=False)
class Sensitivity:
    direction: Direction
    rows: str  # the parameter that varies down `maps`
    columns: str
    held: str
    held_at: float
    maps: Array

    def values(self, row: int, column: int) -> dict[str, float]:
        return {self.rows: GRID[row], self.columns: GRID[column], self.held: self.held_at}


@dataclass(frozen=True, eq=False)
class Convergence:
    direction: Direction
    objectives: Array  # after each iteration
    maps: Array
    minimum: float  # the direct solution's objective
    final_map: float


def sweep(
    validation: Experiment,
    method: Method,
    direction: Direction,
    axes: dict[str, Sequence[float]],
    top: int | None = None,
) -> Array:
    """MAP at every combination of the axes' values. These set parameters, so never on test data."""
    assert validation.partition.split == "validation"
    points = [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]
    maps = [
        validation.run(
            method.changed(point), direction, top, curve=False, estimate=True
        ).measures.map
        for point in track(points, "Sweeping parameters")
    ]
    return np.reshape(maps, [len(values) for values in axes.values()])


def sensitivity(
    validation: Experiment,
    settings: Settings,
    top: int | None = None,
    directions: Sequence[Direction] = DIRECTIONS,
) -> list[Sensitivity]:
    """The paper's grids: two of α, β₁ and β₂ vary while the third stays as `settings` has it."""
    grids = []
    for direction, pair in track(list(product(directions, combinations(VARIED, 2))), "Sensitivity"):
        method, (held,) = settings[direction], set(VARIED) - set(pair)
        maps = sweep(validation, method, direction, dict.fromkeys(pair, GRID), top)
        grids.append(Sensitivity(direction, *pair, held, method[held], maps))
    return grids


def convergence(
    experiment: Experiment, method: Grmd, direction: Direction, top: int | None = None
) -> Convergence:
    """Algorithm 1, from rectangular identity matrices."""
    problem, weights = experiment.problem(Grmd), method.weights(direction)
    system = method.equations(problem, direction, diagonal=True)
    constant = method.label_terms(problem, direction)

    def measured(u: Array, g: Array) -> tuple[float, float]:
        space = method.space_of(problem, direction, system, u, g)
        outcome = experiment.score(method, space, direction, top, curve=False)
        return system.objective(weights, u, g) + constant, outcome.measures.map

    rotation = fused(system.gallery.steps(np.eye(len(system.gallery.gram))))[-1]
    assert isinstance(rotation, Linear)
    start = rotation.matrix.T @ np.eye(len(rotation.matrix), problem.labels.shape[1])
    steps = zip(
        track(range(ITERATIONS), "Algorithm 1"), system.alternate(weights, start), strict=False
    )
    objectives, maps = np.array([measured(u, g) for _, (u, g) in steps]).T
    return Convergence(direction, objectives, maps, *measured(*system.solve_directly(weights)))
