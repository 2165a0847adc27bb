"""Partial least squares."""

from dataclasses import dataclass

import numpy as np

from grmd_gui.common.arrays import Array, Direction, blocks
from grmd_gui.methods.core.partners import picture_count
from grmd_gui.methods.core.problem import Problem
from grmd_gui.methods.core.solvers import singular
from grmd_gui.methods.core.space import Space
from grmd_gui.methods.core.standard import (
    Data,
    Projection,
    task_dimension,
    task_dimensions,
    with_choices,
)
from grmd_gui.methods.core.steps import Linear

_NOISE = 3


@dataclass(frozen=True)
class Pls(Projection):
    """The orthonormal directions along which paired items covary most. Uses no labels.

    Maximises tr(UᵀXᵀYV): the leading singular vectors of XᵀY. Nothing is inverted, so wide
    features are not reduced, and the images need no standardised copy.

    To find partners, a direction with covariance s is weighted by √s/(s + 3/pictures). That evens
    out the strong directions, which would drown the rest, and fades those that chance could give.
    """

    name, title, source, fidelity = "pls", "PLS", "Rosipal and Krämer, 2005", "textbook"
    needs = ("training pairs",)
    directed = False
    reduces = False

    dimensions: int | str = task_dimensions()

    def fit(self, problem: Problem, direction: Direction) -> Space:
        data = Data.for_task(problem, self.reduces)
        U, V = self.project(data, direction)
        space = data.space((Linear(U),), (Linear(V),), self.ranking, self.class_axes)
        return with_choices(space, self, dimensions=U.shape[1])

    def project(self, data: Data, direction: Direction) -> tuple[Array, Array]:
        problem, image, text = data.problem, data.image.standardise, data.text.standardise
        X, Y = problem.images.through(()), problem.texts.through(data.text.merging)
        cross = np.zeros((X.shape[1], Y.shape[1]), X.dtype)
        for part in blocks(*X.shape):
            cross += image(X[part]).astype(X.dtype).T @ text(Y[part]).astype(X.dtype)
        U, values, V = singular(cross.astype(float), task_dimension(problem, self.dimensions))
        rank = max(1, int(np.sum(values > 1e-5 * values[0])))
        U, V = U[:, :rank], V[:, :rank]
        if problem.by_class:
            return U, V
        covariances = values[:rank] / X.shape[0]
        weights = np.sqrt(covariances) / (covariances + _NOISE / picture_count(problem))
        return U * weights, V * weights
