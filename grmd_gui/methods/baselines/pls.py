"""Partial least squares."""

from dataclasses import dataclass

import numpy as np

from grmd_gui.common.arrays import Direction, blocks, dense
from grmd_gui.methods.core.method import Method
from grmd_gui.methods.core.problem import Problem
from grmd_gui.methods.core.solvers import singular
from grmd_gui.methods.core.space import Space
from grmd_gui.methods.core.standard import DENSE_PAIRS, dimensions, ranking
from grmd_gui.methods.core.steps import Linear, Standardise


@dataclass(frozen=True)
class Pls(Method):
    """The orthonormal directions along which paired items covary most. Uses no labels.

    Maximises tr(UᵀXᵀYV): the leading singular vectors of XᵀY. Nothing is inverted, so wide
    features are not reduced, and the images need no standardised copy.
    """

    name, title, source, fidelity = "pls", "PLS", "Rosipal and Krämer, 2005", "textbook"
    directed = False
    max_pairs = DENSE_PAIRS

    dimensions: int = dimensions()
    ranking: str = ranking("cosine")

    def fit(self, problem: Problem, direction: Direction) -> Space:
        X, Y = problem.images.through(()), problem.texts.through(())
        image, text = Standardise.fit(X), Standardise.fit(Y)
        mean = image.mean.astype(X.dtype)
        cross = sum(
            (dense(X[part]) - mean).T @ text(Y[part]).astype(X.dtype) for part in blocks(*X.shape)
        )
        wanted = self.dimensions or max(problem.labels.shape[1], 10)
        U, values, V = singular(cross / image.deviation[:, None], wanted)
        rank = max(1, int(np.sum(values > 1e-5 * values[0])))
        steps = (image, Linear(U[:, :rank])), (text, Linear(V[:, :rank]))
        return Space(*steps, self.ranking).ranked_by(self.ranking, problem)
