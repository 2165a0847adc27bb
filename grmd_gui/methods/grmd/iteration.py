"""The live solver: conjugate gradients on GRMD's equations in their eigenbases.

**The system.** In eigenbases ZₐᵀZₐ = diag(wₐ) and Z_bᵀZ_b = diag(w_b), so the second equation of
`equations.py` gives g = diag(d)·Cᵀu, with d = λ/(λw_b + β_b). With a = wₐ + βₐ, the first becomes

    (diag(a) + αM − λ·C·diag(d)·Cᵀ)u = (1 − λ)R.

It is solved for all classes at once, without forming that matrix.

**Scaling.** The eigenvalues span more orders of magnitude than float32 has digits. So the unknowns
are x = √wₐ·u and y = √w_b·g, and M, C and R are divided by √wₐ or √w_b along their axes:

    Ax = (1 − λ)R,    A = diag(own) + αM − C·diag(pull)·Cᵀ,    own = a/wₐ,    pull = λ·d·w_b.

M and C are then what bases with orthonormal columns would give. M's eigenvalues lie in [0, 2], as
a normalised Laplacian's do, and C's singular values are at most 1. Since own ≥ 1 and pull < λ,

    (1 − λ)·diag(own) ⪯ A ⪯ (1 + 2α)·diag(own).

A is therefore positive definite, and against diag(own) its condition number is at most
κ = (1 + 2α)/(1 − λ), whatever the data.

**The preconditioner** keeps more of A than diag(own): its diagonal, and its whole block for the
directions of largest variance. Those hold the classes, so that is where the modalities couple.
"""

from dataclasses import dataclass

import numpy as np

from grmd_gui.common.arrays import Array
from grmd_gui.methods.core.graphs import Graph
from grmd_gui.methods.grmd.conjugate import Map, System
from grmd_gui.methods.grmd.equations import Weights

_TOP = slice(-64, None)  # the directions of largest variance, since eigenvalues ascend


@dataclass(frozen=True, eq=False)
class GraphTerm:
    """The scaled M."""

    times: Map
    diagonal: Array | float
    top: Array

    @classmethod
    def formed(cls, M: Array, w_a: Array) -> "GraphTerm":
        root = np.sqrt(w_a)
        M = (M / root[:, None] / root).astype(np.float32)
        return cls(M.__matmul__, M.diagonal().copy(), M[_TOP, _TOP])

    @classmethod
    def applied(cls, Z: Array, L: Graph, w_a: Array) -> "GraphTerm":
        """Through the items, which is slower for each product but needs no set-up.

        Directions of small variance are about as rough as noise, for which M's diagonal is L's: 1.
        """
        root, L = np.sqrt(w_a).astype(np.float32)[:, None], L.astype(np.float32)
        top = Z[:, _TOP] / root[_TOP].T
        return cls(lambda x: Z.T @ (L @ (Z @ (x / root))) / root, 1.0, top.T @ (L @ top))


class Iteration:
    """The scaled C and R, which no slider changes."""

    def __init__(self, w_a: Array, w_b: Array, C: Array, R: Array) -> None:
        self.w_a, self.w_b = w_a, w_b
        self.root_a, self.root_b = np.sqrt(w_a)[:, None], np.sqrt(w_b)[:, None]
        self.C = np.ascontiguousarray(C / self.root_a / self.root_b.T, dtype=np.float32)
        self.R = (R / self.root_a).astype(np.float32)
        self._C_squared = self.C**2
        self.last: Array | None = None  # x, as a start for the next rough solve

    def system(self, weights: Weights, M: GraphTerm | None) -> System:
        """For x. M is None where there is no graph."""
        own, pull = self._diagonals(weights)
        diagonal = own - self._C_squared @ pull
        C_top = self.C[_TOP]
        block = np.diag(own[_TOP]) - (C_top * pull) @ C_top.T
        if M:
            diagonal += weights.alpha * M.diagonal
            block += weights.alpha * M.top
        inverse_diagonal, inverse_block = 1 / diagonal[:, None], np.linalg.inv(block)

        def preconditioned(r: Array) -> Array:
            z = inverse_diagonal * r
            z[_TOP] = inverse_block @ r[_TOP]
            return z

        def times(x: Array) -> Array:
            return self.product(weights, x, self.C.T @ x, M.times(x) if M else None)

        return System(times, preconditioned, (1 - weights.lam) * self.R, weights.condition)

    def product(self, weights: Weights, x: Array, across: Array, graph: Array | None) -> Array:
        """Ax, from Cᵀx and Mx."""
        own, pull = self._diagonals(weights)
        product = own[:, None] * x - self.C @ (pull[:, None] * across)
        if graph is not None:
            product += weights.alpha * graph
        return product

    def follower(self, weights: Weights, x: Array) -> Array:
        """y."""
        return (self.C.T @ x) * self._share(weights).astype(np.float32)[:, None]

    def coefficients(self, weights: Weights, x: Array) -> tuple[Array, Array]:
        """u and g."""
        return x / self.root_a, self.follower(weights, x) / self.root_b

    def _diagonals(self, weights: Weights) -> tuple[Array, Array]:
        """`own` and `pull`."""
        own, pull = 1 + weights.query_penalty / self.w_a, weights.lam * self._share(weights)
        return own.astype(np.float32), pull.astype(np.float32)

    def _share(self, weights: Weights) -> Array:
        """d·w_b."""
        return weights.lam * self.w_b / (weights.lam * self.w_b + weights.gallery_penalty)
