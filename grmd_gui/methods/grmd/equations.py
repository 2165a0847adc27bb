"""GRMD's normal equations, and their direct and alternating solutions.

With the query modality's coordinates Zₐ and the gallery's Z_b (`bases.py`), either direction's
objective (Wang, Ji, Kong and Zhang, 2020) is

    λ‖Zₐu − Z_b·g‖² + (1 − λ)‖Zₐu − S‖² + α·tr(uᵀZₐᵀLZₐu) + βₐ‖u‖² + β_b‖g‖².

It is strictly convex, so its minimum (u, g) is where the gradients in u and in g are zero:

    (ZₐᵀZₐ + αM + βₐI)u = λCg + (1 − λ)R        M = ZₐᵀLZₐ,  C = ZₐᵀZ_b,  R = ZₐᵀS
    (λZ_bᵀZ_b + β_bI)g = λCᵀu
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from grmd_gui.common.arrays import Array, Direction, sides
from grmd_gui.methods.core.problem import Problem, prepared
from grmd_gui.methods.grmd import bases


@dataclass(frozen=True)
class Weights:
    lam: float
    alpha: float
    query_penalty: float
    gallery_penalty: float

    @property
    def condition(self) -> float:
        """The bound κ that `iteration.py` derives."""
        return (1 + 2 * self.alpha) / (1 - self.lam)


@dataclass(frozen=True, eq=False)
class Equations:
    query: bases.Basis
    gallery: bases.Basis
    M: Array | None  # None where α = 0 makes the graph needless
    C: Array
    R: Array

    def solve(self, weights: Weights) -> tuple[Array, Array]:
        """u and g: substitute g into the first equation, and factorise."""
        follow = self._follow(weights)
        matrix = self._query_matrix(weights)
        matrix -= weights.lam * (self.C @ follow)
        u = np.linalg.solve(matrix, (1 - weights.lam) * self.R)
        return u, follow @ u

    def alternate(self, weights: Weights, g: Array) -> Iterator[tuple[Array, Array]]:
        """The paper's Algorithm 1, which solves each equation in turn: from the gallery
        coefficients `g`, and without end."""
        follow = self._follow(weights)
        inverse = np.linalg.inv(self._query_matrix(weights))
        while True:
            u = inverse @ (weights.lam * (self.C @ g) + (1 - weights.lam) * self.R)
            g = follow @ u
            yield u, g

    def objective(self, weights: Weights, u: Array, g: Array) -> float:
        """In an eigenbasis, and less the terms in S alone. Multiplied out, that is

        tr(uᵀ((ZₐᵀZₐ + αM + βₐI)u − 2λCg − 2(1 − λ)R)) + tr(gᵀ(λZ_bᵀZ_b + β_bI)g).
        """
        lam = weights.lam
        on_query = (self.query.gram + weights.query_penalty)[:, None] * u
        on_query -= 2 * lam * (self.C @ g) + 2 * (1 - lam) * self.R
        if self.M is not None:
            on_query += weights.alpha * (self.M @ u)
        on_gallery = (lam * self.gallery.gram + weights.gallery_penalty)[:, None] * g
        return float(np.vdot(u, on_query) + np.vdot(g, on_gallery))

    def _query_matrix(self, weights: Weights) -> Array:
        return _shifted(self.query.gram, weights.query_penalty, self.M, weights.alpha)

    def _follow(self, weights: Weights) -> Array:
        """The matrix that takes u to the best g."""
        lam, gram = weights.lam, self.gallery.gram
        if gram.ndim == 1:
            return (lam / (lam * gram + weights.gallery_penalty))[:, None] * self.C.T
        return np.linalg.solve(_shifted(lam * gram, weights.gallery_penalty), lam * self.C.T)


def _shifted(gram: Array, penalty: float, graph: Array | None = None, alpha: float = 0) -> Array:
    """gram + α·graph + penalty·I."""
    matrix = np.diag(gram) if gram.ndim == 1 else gram.copy()
    if graph is not None:
        matrix += alpha * graph
    # Unscaled features can be so large that the penalty alone would be lost in rounding.
    matrix[np.diag_indices_from(matrix)] += np.maximum(penalty, 1e-13 * matrix.diagonal())
    return matrix


@prepared
def equations(
    problem: Problem, direction: Direction, scaling: str, k: int | None, diagonal: bool
) -> Equations:
    """`k` is None for no graph; `diagonal` asks for eigenbases."""
    asking, answering = sides(direction)
    query = bases.basis(problem, asking, scaling, diagonal)
    gallery = bases.basis(problem, answering, scaling, diagonal)
    M = None
    if k is not None:
        M = query.roughness(bases.laplacian(problem, asking, scaling, k))
    C = _cross(problem, scaling, diagonal)
    if direction == "t2i":
        C = C.T
    R = query.moment(lambda part: problem.targets[part])
    return Equations(query, gallery, M, C, R)


@prepared
def _cross(problem: Problem, scaling: str, diagonal: bool) -> Array:
    """C for I2T; T2I's is its transpose."""
    images, texts = (bases.basis(problem, side, scaling, diagonal) for side in sides("i2t"))
    return texts.turned(images.moment(lambda part: texts.rows[part]))
