"""The few operations from which every trained method's embedding is built.

Saving, loading and answering new queries are therefore written once, for steps.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from grmd_gui.common.archive import storable
from grmd_gui.common.arrays import Array, Matrix, blocks, dense, softmax, stacked, unit_rows
from grmd_gui.methods.core.hubs import hubness
from grmd_gui.methods.core.neighbours import nearest, spread, squared_distances


class Step(ABC):
    @abstractmethod
    def __call__(self, rows: Matrix) -> Matrix: ...


Steps: TypeAlias = tuple[Step, ...]

_FUNCTIONS: dict[str, Callable[[Matrix], Matrix]] = {
    "identity": lambda rows: rows,
    "dense": dense,
    "unit": unit_rows,
    "root-unit": lambda rows: unit_rows((rows * (rows > 0)) ** 0.5),
    "relu": lambda rows: rows.clip(min=0),
    "tanh": np.tanh,
    "sigmoid": lambda rows: (1 + np.tanh(rows / 2)) / 2,
    "softmax": softmax,
    "sign": lambda rows: np.where(rows >= 0, 1.0, -1.0),
}


@storable
@dataclass(frozen=True)
class Function(Step):
    name: str

    def __call__(self, rows: Matrix) -> Matrix:
        return _FUNCTIONS[self.name](rows)


UNIT = Function("unit")


@storable
@dataclass(frozen=True, eq=False)
class Standardise(Step):
    mean: Array
    deviation: Array

    @classmethod
    def fit(cls, rows: Matrix) -> "Standardise":
        parts = blocks(rows.shape[0], rows.shape[1], 1 << 17)
        mean = sum(dense(rows[part]).sum(axis=0, dtype=float) for part in parts) / rows.shape[0]
        # float64's own squares can leave its range, so they are taken in units of a power of two.
        unit = np.ones(rows.shape[1])
        if rows.dtype == np.float64:
            peaks = np.maximum(dense(rows.max(axis=0)), -dense(rows.min(axis=0))).ravel()
            unit = np.ldexp(1.0, np.frexp(peaks)[1])
        centred = ((dense(rows[part]) - mean) / unit for part in parts)
        squares = sum(np.einsum("ij,ij->j", block, block) for block in centred)
        deviation = unit * np.sqrt(squares / rows.shape[0])
        # A feature that is constant in training has no scale, so it counts for nothing.
        return cls(np.asarray(mean), np.where(deviation > 1e-12 * np.abs(mean), deviation, np.inf))

    @classmethod
    def adding(cls, offset: Array) -> "Standardise":
        return cls(-offset, np.ones(len(offset)))

    def __call__(self, rows: Matrix) -> Array:
        centred = dense(rows) - self.mean
        return np.divide(centred, self.deviation, out=centred)


@storable
@dataclass(frozen=True, eq=False)
class Merge(Step):
    """Sums of columns: `columns` lists their positions, in runs that begin at `starts`."""

    columns: Array
    starts: Array

    def __call__(self, rows: Matrix) -> Matrix:
        listed = rows[:, self.columns]
        if isinstance(listed, np.ndarray):
            return np.add.reduceat(listed, self.starts, axis=1)
        from scipy.sparse import csr_array

        places = np.arange(len(self.columns))
        runs = np.searchsorted(self.starts, places, side="right") - 1
        return listed @ csr_array((np.ones(len(places), listed.dtype), (places, runs)))


@storable
@dataclass(frozen=True, eq=False)
class Linear(Step):
    matrix: Array
    offset: Array | None = None

    def __call__(self, rows: Matrix) -> Array:
        product = rows.astype(self.matrix.dtype, copy=False) @ self.matrix
        return product if self.offset is None else product + self.offset


class Options(Linear):
    """Its result is stored column by column, which `Mix` reads five times as fast. Never saved."""

    def __call__(self, rows: Matrix) -> Array:
        return (self.matrix.T @ rows.astype(self.matrix.dtype, copy=False).T).T


@dataclass(frozen=True, eq=False)
class Mix(Step):
    """Each output as a mix of its own K inputs, by the (outputs, K) `shares`. Never saved."""

    shares: Array

    def __call__(self, rows: Matrix) -> Array:
        return (self.shares[:, None] @ rows.T.reshape(*self.shares.shape, -1))[:, 0].T


@storable
@dataclass(frozen=True, eq=False)
class Adapt(Step):
    """row + row·down·up + offset, at unit length: a change of low rank."""

    down: Array
    up: Array
    offset: Array

    def __call__(self, rows: Matrix) -> Array:
        rows = rows.astype(self.down.dtype, copy=False)
        changed = rows @ self.down @ self.up
        changed += rows
        changed += self.offset
        return unit_rows(changed)


@storable
@dataclass(frozen=True, eq=False)
class Hubness(Step):
    """One column: the mean of the 2nd to 17th best cosines against `bank`.

    The best is left out because for a training item it is its own partner, which makes no hub.
    """

    bank: Array

    def __call__(self, rows: Matrix) -> Array:
        return hubness(rows, self.bank, skip=1)[:, None]


@storable
@dataclass(frozen=True, eq=False)
class Kernel(Step):
    """exp(−‖row − landmark‖² / width), times `weights`."""

    landmarks: Array
    width: float
    weights: Array

    def __call__(self, rows: Matrix) -> Array:
        distances = squared_distances(
            *(v.astype(float, copy=False) for v in (rows, self.landmarks))
        )
        return np.exp(distances / -self.width) @ self.weights


@storable
@dataclass(frozen=True, eq=False)
class Vote(Step):
    """The average of `values` at the `count` nearest `points`, weighted by 1/(1 + exp distance).

    With `exact`, a row that is itself one of the points keeps that point's value.
    """

    points: Array
    values: Array
    count: int
    exact: bool = False

    def __call__(self, rows: Matrix) -> Array:
        found, distances = nearest(self.points, rows, self.count)
        weights = softmax(-np.logaddexp(0, distances))
        if self.exact:
            same = distances < 1e-4
            known = same.any(axis=1)
            weights[known] = same[known] / same[known].sum(axis=1, keepdims=True)
        return spread(found, weights.astype(self.values.dtype), len(self.points)) @ self.values


@storable
@dataclass(frozen=True, eq=False)
class Join(Step):
    """The outputs of several chains of steps, side by side."""

    branches: tuple[Steps, ...]

    def __call__(self, rows: Matrix) -> Array:
        return np.hstack([dense(apply(branch, rows)) for branch in self.branches])


@storable
@dataclass(frozen=True, eq=False)
class Parts(Step):
    """`steps` applied to each of `count` equal runs of columns."""

    count: int
    steps: Steps

    def __call__(self, rows: Matrix) -> Array:
        parts = dense(rows).reshape(rows.shape[0] * self.count, -1)
        return apply(self.steps, parts).reshape(rows.shape[0], -1)


def apply(steps: Steps, features: Matrix, rows: Array | None = None) -> Matrix:
    """`features`, or their `rows`, through `steps`, in blocks so that nothing is copied whole."""
    count = features.shape[0] if rows is None else len(rows)

    def passed(part: slice) -> Matrix:
        block = features[part if rows is None else rows[part]]
        for step in steps:
            block = step(block)
        return block

    parts = blocks(count, max(2048, features.shape[1]), 1 << 24) or [slice(0)]
    first = passed(parts[0])
    if len(parts) == 1:
        return first
    if not isinstance(first, np.ndarray):
        return stacked([first, *map(passed, parts[1:])])
    result = np.empty_like(first, shape=(count, first.shape[1]))
    for part in parts:
        result[part] = passed(part) if part.start else first
    return result


def fused(steps: Steps) -> Steps:
    """The same map, with each run of linear steps multiplied out."""
    if len(steps) > 1 and isinstance(steps[-2], Options):  # mixed first, it is far narrower
        steps = (*steps[:-2], Linear(steps[-1](steps[-2].matrix)))
    result: list[Step] = []
    for step in steps:
        if result and isinstance(step, Linear) and isinstance(before := result[-1], Linear):
            offset = step.offset if before.offset is None else step(before.offset[None])[0]
            result[-1] = type(step)(before.matrix @ step.matrix, offset)
        else:
            result.append(step)
    return tuple(result)
