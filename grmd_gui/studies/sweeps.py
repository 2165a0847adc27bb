"""The headline measure as parameters vary, and as Algorithm 1 iterates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product

import numpy as np

from grmd_gui.common.arrays import DIRECTIONS, Array, Direction
from grmd_gui.common.progress import track
from grmd_gui.methods.core.method import Method
from grmd_gui.methods.core.parameters import Value
from grmd_gui.methods.core.steps import Linear, fused
from grmd_gui.methods.grmd.method import GrmdMethod
from grmd_gui.methods.settings import Settings
from grmd_gui.models.experiment import Experiment
from grmd_gui.studies.varying import Varied, in_order, plans

# The paper's four values, and two more to reach those that it goes on to choose.
GRID = (0.0001, 0.001, 0.01, 0.1, 1.0, 10.0)
VARIED = ("alpha", "beta1", "beta2")
ITERATIONS = 20


@dataclass(frozen=True, eq=False)
class Sensitivity:
    direction: Direction
    method: Method  # with the values in use
    varied: tuple[Varied, ...]  # along each axis of `scores`
    scores: Array
    held: tuple[str, ...] = ()  # fixed parameters that are worth naming

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(found.parameter.name for found in self.varied)

    @property
    def present(self) -> list[int | None]:
        """Along each axis, the position of the value in use, if it is there."""
        used = zip(self.varied, map(self.method.__getitem__, self.names), strict=True)
        return [
            found.values.index(value) if value in found.values else None for found, value in used
        ]

    def values(self, *positions: int) -> dict[str, Value]:
        """Every parameter's, at one position along each axis."""
        chosen = zip(self.varied, positions, strict=True)
        return self.method.values() | {
            found.parameter.name: found.values[at] for found, at in chosen
        }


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
    axes: Mapping[str, Sequence[Value]],
) -> Array:
    """The score at every combination of the axes' values. It sets parameters: never on test."""
    assert validation.scorer.partition.split == "validation"
    validation.get_ready(method, direction)
    points = [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]
    scores = [
        validation.run(method.changed(point), direction, "headline", estimate=True).score
        for point in track(points, "Sweeping parameters")
    ]
    return np.reshape(scores, [len(values) for values in axes.values()])


def trace(
    validation: Experiment, method: Method, direction: Direction, name: str, count: int
) -> Array:
    """Rough scores at `count` even steps along one slider."""
    assert validation.scorer.partition.split == "validation"
    validation.get_ready(method, direction)
    values = map(method.parameters()[name].at, np.linspace(0, 1, count))
    return np.array(
        [validation.rough_score(method.changed({name: value}), direction) for value in values]
    )


def sensitivity(
    validation: Experiment,
    settings: Settings,
    directions: Sequence[Direction] = DIRECTIONS,
    vary: Sequence[str] = (),
) -> list[Sensitivity]:
    """Each of `vary` (see `varying.plans`) in the first direction, and then in the second.

    With none, GRMD has its paper's grids: two of α, β₁ and β₂ vary while the third stays.
    """
    are_grids = settings.method is GrmdMethod and not vary
    if are_grids:
        parameters = GrmdMethod.parameters()
        axes = [Varied(parameters[name], GRID) for name in VARIED]
        planned: list[tuple[Varied, ...]] = list(combinations(axes, 2))
    else:
        used = [settings[direction] for direction in directions]
        planned = [
            tuple(_through(used, varied) for varied in plan)
            for plan in plans(settings.method, vary)
        ]
    found = []
    for direction, plan in track(list(product(directions, planned)), "Sensitivity"):
        values = {varied.parameter.name: varied.values for varied in plan}
        scores = sweep(validation, settings[direction], direction, values)
        held = tuple(name for name in VARIED if are_grids and name not in values)
        found.append(Sensitivity(direction, settings[direction], plan, scores, held))
    return found


def _through(used: Sequence[Method], varied: Varied) -> Varied:
    """With the values in use among its own, unless the user has listed those."""
    if varied.chosen:
        return varied
    values = [*varied.values, *(method[varied.parameter.name] for method in used)]
    return replace(varied, values=in_order(values))


def convergence(experiment: Experiment, method: GrmdMethod, direction: Direction) -> Convergence:
    """Algorithm 1, from rectangular identity matrices."""
    problem, weights = experiment.trainer.problem(GrmdMethod), method.weights(direction)
    searcher = experiment.trainer.prepare(GrmdMethod)
    system = method.equations(problem, direction, diagonal=True)
    constant = method.label_terms(problem, direction)

    def measured(u: Array, g: Array) -> tuple[float, float]:
        space = method.space_of(problem, direction, system.query.steps(u), system.gallery.steps(g))
        evaluation = experiment.scorer.score(searcher, method, space, direction, "headline")
        return system.objective(weights, u, g) + constant, evaluation.score

    rotation = fused(system.gallery.steps(np.eye(len(system.gallery.gram))))[-1]
    assert isinstance(rotation, Linear)
    start = rotation.matrix.T @ np.eye(len(rotation.matrix), problem.labels.shape[1])
    steps = zip(
        track(range(ITERATIONS), "Algorithm 1"), system.alternate(weights, start), strict=False
    )
    objectives, scores = np.array([measured(u, g) for _, (u, g) in steps]).T
    return Convergence(direction, objectives, scores, *measured(*system.solve(weights)))
