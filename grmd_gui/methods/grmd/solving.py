"""Which solver answers a fit, and the set-up that makes refits quick.

the fit is                                      solver
a single one                                    direct (`equations.py`)
one of many                                     `iteration.py`, from `reduced.py` once ready
waited for, and the eigenbases are not ready    `matrix_free.py`; direct if small
of sparse features too wide for the others      `matrix_free.py`
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from grmd_gui.common.arrays import DIRECTIONS, MODALITIES, Direction, Modality, sides
from grmd_gui.common.memo import Memo
from grmd_gui.common.progress import announce
from grmd_gui.methods.core.graphs import Graph
from grmd_gui.methods.core.neighbours import EXACT_UP_TO
from grmd_gui.methods.core.problem import Problem, if_prepared, prepared
from grmd_gui.methods.core.steps import Linear, Mix, Options, Steps
from grmd_gui.methods.grmd import bases
from grmd_gui.methods.grmd.conjugate import ROUGH, TOLERANCE
from grmd_gui.methods.grmd.equations import Weights, equations
from grmd_gui.methods.grmd.iteration import GraphTerm, Iteration
from grmd_gui.methods.grmd.matrix_free import Leading, MatrixFree
from grmd_gui.methods.grmd.reduced import Reduced

_DIRECT_BELOW = 300  # coordinates, below which iterating gains nothing
_SLOW_FROM = 700  # coordinates, from which an eigenbasis is worth not waiting for
_LONG_FROM = 2500  # and from which it takes several seconds
_SPARSE_UP_TO = 3000  # coordinates, past which a sparse modality gets no basis
_FEW_ITEMS = 2000  # for which a direct solve is quicker than any set-up
_MOST_CELLS = 1 << 24  # classes × coordinates × vectors, for a reduced basis
_SPARSE_TOLERANCE = 1e-6  # where it stands in for the direct solve


@dataclass(frozen=True)
class Shape:
    """What the sliders leave alone. `k` is None for no graph."""

    direction: Direction
    scaling: str
    k: int | None


@dataclass(frozen=True, eq=False)
class _Ready:
    """A reduced basis, with its vectors for u and for g as the columns of a step."""

    reduced: Reduced
    query: Options
    gallery: Options


def solution(problem: Problem, shape: Shape, weights: Weights) -> tuple[Steps, Steps]:
    """The query modality's steps, and the gallery's."""
    if _is_too_wide(problem, shape):
        return _free(problem, shape, weights, TOLERANCE if problem.live else _SPARSE_TOLERANCE)
    if not problem.live:
        return _direct(problem, shape, weights, diagonal=False)
    if _is_early(problem, shape):
        _fitted_early(problem).add(shape)
        if _suits_matrix_free(problem, shape, weights):
            return _free(problem, shape, weights, TOLERANCE)
        if len(problem.labels) < _FEW_ITEMS:
            return _direct(problem, shape, weights, diagonal=False)
    if _is_small(problem, shape):
        return _direct(problem, shape, weights, diagonal=True)
    return _iterated(problem, shape, weights, TOLERANCE)


def rough_solution(problem: Problem, shape: Shape, weights: Weights) -> tuple[Steps, Steps] | None:
    """Close to it, and far quicker; None where it would not be."""
    if ready := _readied(problem).peek(shape):
        a, b = ready.reduced.mixes(weights)
        query, gallery = _eigenbases(problem, shape)
        return _mixed(query, ready.query, Mix(a)), _mixed(gallery, ready.gallery, Mix(b))
    if not problem.hurried:  # the ways below depend on the path that led here
        return None
    if _is_too_wide(problem, shape):
        return _free(problem, shape, weights, ROUGH)
    if _is_early(problem, shape):
        is_suited = _suits_matrix_free(problem, shape, weights)
        return _free(problem, shape, weights, ROUGH) if is_suited else None
    return None if _is_small(problem, shape) else _iterated(problem, shape, weights, ROUGH)


def get_ready(
    problem: Problem, shape: Shape, near: Sequence[Weights], far: Sequence[Weights]
) -> None:
    """Make the eigenbases, the graph term and a reduced basis for these settings."""
    if _is_too_wide(problem, shape):
        return
    iteration = _iteration(problem, shape.direction, shape.scaling)
    if _is_small(problem, shape):
        return
    M = _graph_term(problem, shape) if shape.k else None
    coordinates = max(len(iteration.w_a), len(iteration.w_b))
    if problem.labels.shape[1] * coordinates * (len(near) + len(far)) > _MOST_CELLS:
        return

    def ready() -> _Ready:
        reduced = Reduced(iteration, M, near, far)
        query, gallery = (
            Options(vectors.reshape(-1, vectors.shape[-1]).T.astype(np.float32))
            for vectors in reduced.bases()
        )
        return _Ready(reduced, query, gallery)

    _readied(problem).get(shape, ready)


def _mixed(basis: bases.Basis, options: Options, mix: Mix) -> Steps:
    """Items keep their pass through the `options` only if that is narrower than their features."""
    coordinates, count = options.matrix.shape
    return (*basis.entry, options, mix) if count < coordinates else basis.steps(mix(options.matrix))


def _coordinates(problem: Problem, modality: Modality) -> int:
    return min(len(problem.labels), problem.items(modality).width)


def _is_too_wide(problem: Problem, shape: Shape) -> bool:
    return shape.scaling != "standardise" and any(
        problem.items(side).is_sparse and _coordinates(problem, side) > _SPARSE_UP_TO
        for side in MODALITIES
    )


def _is_early(problem: Problem, shape: Shape) -> bool:
    """Whether to do without the eigenbases. If they take only a second, just the first fit does:
    one short wait is better than a drag of slow solves."""
    is_ready = any(if_prepared(problem, _iteration, side, shape.scaling) for side in DIRECTIONS)
    is_long = max(_coordinates(problem, side) for side in MODALITIES) >= _LONG_FROM
    return problem.hurried and not is_ready and (is_long or not _fitted_early(problem))


def _is_small(problem: Problem, shape: Shape) -> bool:
    return all(len(basis.gram) < _DIRECT_BELOW for basis in _eigenbases(problem, shape))


def _suits_matrix_free(problem: Problem, shape: Shape, weights: Weights) -> bool:
    """Where the items far outnumber the coordinates, passes over them cost more than a basis."""
    least = max(_SLOW_FROM, min(len(problem.labels) / 4, _LONG_FROM))
    is_slow = max(_coordinates(problem, side) for side in MODALITIES) >= least
    return is_slow and _matrix_free(problem, shape.direction, shape.scaling).suits(weights)


def _direct(
    problem: Problem, shape: Shape, weights: Weights, diagonal: bool
) -> tuple[Steps, Steps]:
    system = equations(problem, shape.direction, shape.scaling, shape.k, diagonal)
    u, g = system.solve(weights)
    return system.query.steps(u), system.gallery.steps(g)


def _iterated(
    problem: Problem, shape: Shape, weights: Weights, tolerance: float
) -> tuple[Steps, Steps]:
    """Only a rough solve starts from the last one, so no exact one depends on the slider's path."""
    iteration = _iteration(problem, shape.direction, shape.scaling)
    query, gallery = _eigenbases(problem, shape)
    if ready := _readied(problem).peek(shape):
        x, _ = ready.reduced.solve(weights, tolerance)
    else:
        system = iteration.system(weights, _quickest_graph_term(problem, shape, query))
        x, _ = system.solve(tolerance, iteration.last if tolerance == ROUGH else None)
    if problem.hurried:
        iteration.last = x
    u, g = iteration.coefficients(weights, x)
    return query.steps(u), gallery.steps(g)


def _free(
    problem: Problem, shape: Shape, weights: Weights, tolerance: float
) -> tuple[Steps, Steps]:
    solver = _matrix_free(problem, shape.direction, shape.scaling)
    L = _laplacian(problem, shape) if shape.k else None
    P, G = solver.solve(weights, L, tolerance, solver.last if tolerance == ROUGH else None)
    query, gallery = (bases.scaler(problem, side, shape.scaling) for side in sides(shape.direction))
    return (query, Linear(P)), (gallery, Linear(G))


def _quickest_graph_term(problem: Problem, shape: Shape, query: bases.Basis) -> GraphTerm | None:
    """Forming M costs a product with each coordinate; a solve without it, ten with each class."""
    if not shape.k:
        return None
    items, classes = problem.labels.shape
    is_quicker = items <= EXACT_UP_TO and 10 * classes < len(query.gram)
    if problem.hurried and is_quicker and not if_prepared(problem, _graph_term, shape):
        return GraphTerm.applied(query.single, _laplacian(problem, shape), query.gram)
    return _graph_term(problem, shape)


def _laplacian(problem: Problem, shape: Shape) -> Graph:
    assert shape.k
    return bases.laplacian(problem, sides(shape.direction)[0], shape.scaling, shape.k)


def _eigenbases(problem: Problem, shape: Shape) -> tuple[bases.Basis, bases.Basis]:
    asking, answering = sides(shape.direction)
    query = bases.basis(problem, asking, shape.scaling, True)
    return query, bases.basis(problem, answering, shape.scaling, True)


@prepared
def _iteration(problem: Problem, direction: Direction, scaling: str) -> Iteration:
    system = equations(problem, direction, scaling, None, True)
    return Iteration(system.query.gram, system.gallery.gram, system.C, system.R)


@prepared
def _graph_term(problem: Problem, shape: Shape) -> GraphTerm:
    query, L = _eigenbases(problem, shape)[0], _laplacian(problem, shape)
    return GraphTerm.formed(query.roughness(L), query.gram)


@prepared
def _fitted_early(problem: Problem) -> set[Shape]:
    return set()


@prepared
def _readied(problem: Problem) -> Memo:
    return Memo(3)


@prepared
def _leading(problem: Problem, modality: Modality, scaling: str) -> Leading:
    announce(f"Preparing the {modality} features")
    rows = bases.scaled(problem, modality, scaling)
    return Leading.of(
        rows.astype(np.float32 if isinstance(rows, np.ndarray) else float, copy=False)
    )


@prepared
def _matrix_free(problem: Problem, direction: Direction, scaling: str) -> MatrixFree:
    query, gallery = (_leading(problem, side, scaling) for side in sides(direction))
    return MatrixFree(query, gallery, problem.targets)
