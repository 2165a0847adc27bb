"""A reduced basis: each class's solution as a mix of its solutions at a few fixed settings.

In the scaled unknowns of `iteration.py`, a class's column (x, y) minimises

    xᵀ(I + βₐ/wₐ + αM)x − 2λ·xᵀCy + yᵀ(λI + β_b/w_b)y − 2(1 − λ)·xᵀR.

Restricted to x = Xa and y = Yb, for that class's K orthonormal vectors X and Y, every matrix there
shrinks to K×K and can be kept, since the parameters only weigh them. A move is then one system of
size 2K for each class, and does not depend on the path that the slider took.
"""

from collections.abc import Sequence

import numpy as np

from grmd_gui.common.arrays import Array
from grmd_gui.common.progress import track
from grmd_gui.methods.grmd.conjugate import TOLERANCE
from grmd_gui.methods.grmd.equations import Weights
from grmd_gui.methods.grmd.iteration import GraphTerm, Iteration

_FAR_TOLERANCE = 1e-2


class Reduced:
    """Its arrays are (classes, K, ·). It is exact among the `near` settings, and close among the
    `far` ones. A setting that it already solves well enough adds no vector."""

    def __init__(
        self,
        iteration: Iteration,
        M: GraphTerm | None,
        near: Sequence[Weights],
        far: Sequence[Weights],
    ) -> None:
        self._iteration, self._M = iteration, M
        classes, most = iteration.R.shape[1], len(near) + len(far)
        self.size = 0
        self._X, self._MX = np.zeros((2, classes, most, len(iteration.w_a)), np.float32)
        self._Y, self._CX = np.zeros((2, classes, most, len(iteration.w_b)), np.float32)
        # One for each of 1, λ, α, βₐ and β_b.
        self._terms = np.zeros((5, classes, 2 * most, 2 * most))
        self._right = np.zeros((classes, 2 * most, 1))
        settings = [(weights, TOLERANCE) for weights in near]
        settings += [(weights, _FAR_TOLERANCE) for weights in far]
        for weights, tolerance in track(settings, "Preparing the sliders"):
            x, steps = self.solve(weights, tolerance)
            if steps:
                self._add(x, iteration.follower(weights, x))

    def bases(self) -> tuple[Array, Array]:
        """For u and for g."""
        X, Y = self._X[:, : self.size], self._Y[:, : self.size]
        return X / self._iteration.root_a.T, Y / self._iteration.root_b.T

    def mixes(self, weights: Weights) -> tuple[Array, Array]:
        """(classes, K) a and b."""
        used = slice(2 * self.size)  # a's and b's entries alternate
        factors = 1, weights.lam, weights.alpha, weights.query_penalty, weights.gallery_penalty
        matrices = np.tensordot(factors, self._terms, 1)[:, used, used]
        matrices += 1e-12 * np.eye(2 * self.size)  # a class with no items has vectors of zeros
        both = np.linalg.solve(matrices, (1 - weights.lam) * self._right[:, used])
        return both[:, 0::2, 0].astype(np.float32), both[:, 1::2, 0].astype(np.float32)

    def solve(self, weights: Weights, tolerance: float) -> tuple[Array, int]:
        """x to this tolerance, by iterating from the best mix; and the count of steps."""
        system = self._iteration.system(weights, self._M)
        if not self.size:
            return system.solve(tolerance)
        a = self.mixes(weights)[0][:, None]
        x, across, graph = ((a @ V[:, : self.size])[:, 0].T for V in (self._X, self._CX, self._MX))
        return system.solve(tolerance, x, self._iteration.product(weights, x, across, graph))

    def _add(self, x: Array, y: Array) -> None:
        iteration, new = self._iteration, self.size
        x, y = _orthonormal(x.T, self._X[:, :new]), _orthonormal(y.T, self._Y[:, :new])
        self._X[:, new], self._Y[:, new], self._CX[:, new] = x, y, x @ iteration.C
        if self._M:
            self._MX[:, new] = self._M.times(x.T).T
        self.size += 1

        X, Y, CX = (V[:, : self.size] for V in (self._X, self._Y, self._CX))
        of_a, of_b = slice(0, 2 * self.size, 2), slice(1, 2 * self.size, 2)
        new_a, new_b = 2 * new, 2 * new + 1
        one, lam, alpha, query_penalty, gallery_penalty = self._terms
        for term, rows, column, values in (
            (one, of_a, new_a, _products(X, x)),
            (alpha, of_a, new_a, _products(X, self._MX[:, new])),
            (query_penalty, of_a, new_a, _products(X, x / iteration.w_a)),
            (lam, of_b, new_a, -_products(Y, CX[:, new])),
            (lam, of_a, new_b, -_products(CX, y)),
            (lam, of_b, new_b, _products(Y, y)),
            (gallery_penalty, of_b, new_b, _products(Y, y / iteration.w_b)),
        ):
            term[:, rows, column] = term[:, column, rows] = values
        self._right[:, new_a] = _products(x[:, None], iteration.R.T)


def _products(basis: Array, vectors: Array) -> Array:
    """(classes, K) each class's basis times its vector, in the vectors' precision."""
    return (basis @ vectors[..., None])[..., 0]


def _orthonormal(vectors: Array, basis: Array) -> Array:
    """Each class's vector less its part in that class's basis, at unit length; or zero where
    rounding is all that is left."""
    whole = np.linalg.norm(vectors, axis=1, keepdims=True)
    for _ in range(2):  # once is not enough when little is left
        vectors = vectors - (_products(basis, vectors)[:, None] @ basis)[:, 0]
    rest = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors / np.where(rest > 1e-6 * whole, rest, np.inf)
