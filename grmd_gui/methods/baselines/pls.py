"""Partial least squares."""

from dataclasses import dataclass

import numpy as np

from grmd_gui.common.arrays import Array, Direction, blocks
from grmd_gui.methods.core.solvers import singular
from grmd_gui.methods.core.standard import Data, Projection, dimensions, wanted_dimension


@dataclass(frozen=True)
class Pls(Projection):
    """The orthonormal directions along which paired items covary most. Uses no labels.

    Maximises tr(UᵀXᵀYV): the leading singular vectors of XᵀY. Nothing is inverted, so wide
    features are not reduced, and the images need no standardised copy.
    """

    name, title, source, fidelity = "pls", "PLS", "Rosipal and Krämer, 2005", "textbook"
    needs = ("training pairs",)
    directed = False
    reduces = False

    dimensions: int = dimensions()

    def project(self, data: Data, direction: Direction) -> tuple[Array, Array]:
        problem, image, text = data.problem, data.image.standardise, data.text.standardise
        X, Y = problem.images.through(()), problem.texts.through(data.text.merging)
        cross = sum(
            image(X[part]).astype(X.dtype).T @ text(Y[part]).astype(X.dtype)
            for part in blocks(*X.shape)
        )
        wanted = wanted_dimension(problem, self.dimensions)
        U, values, V = singular(cross.astype(float), wanted)
        rank = max(1, int(np.sum(values > 1e-5 * values[0])))
        return U[:, :rank], V[:, :rank]
