"""The live solver: conjugate gradients on GRMD's equations in their eigenbases.

**The system.** In eigenbases ZₐᵀZₐ = diag(wₐ) and Z_bᵀZ_b = diag(w_b), so the second equation of
`equations.py` gives g = diag(d)·Cᵀu, with d = λ/(λw_b + β_b). With a = wₐ + βₐ, the first becomes

    (diag(a) + αM − λ·C·diag(d)·Cᵀ)u = (1 − λ)R.

It is solved for all classes at once, without forming that matrix.

**Scaling.** The eigenvalues span more orders of magnitude than float32 has digits. So the unknown
is x = √wₐ·u, and M, C and R are divided by √wₐ or √w_b along each axis that has one:

    Ax = (1 − λ)R,    A = diag(own) + αM − C·diag(pull)·Cᵀ,    own = a/wₐ,    pull = λ·d·w_b.

M and C are then what bases with orthonormal columns would give. M's eigenvalues lie in [0, 2], as
a normalised Laplacian's do, and C's singular values are at most 1. Since own ≥ 1 and pull < λ,

    (1 − λ)·diag(own) ⪯ A ⪯ (1 + 2α)·diag(own).

A is therefore positive definite, and against diag(own) its condition number is at most
κ = (1 + 2α)/(1 − λ), whatever the data.

**The preconditioner** P keeps more of A than diag(own): its diagonal, and its whole block for the
directions of largest variance. Those hold the classes, so that is where the modalities couple.

**Stopping.** With the residual r and size = rᵀP⁻¹r, the squared relative error in A's norm is at
most the condition number of P⁻¹A × size/(the first size). κ stands in for that number, so the
goal is the first size × TOLERANCE²/κ. That is an estimate; tests hold it against a direct solve.

It always starts from zero: a warm start would make a result depend on the path that the slider
took.
"""

import numpy as np

from grmd_gui.common.arrays import Array
from grmd_gui.common.progress import check

TOLERANCE = 2e-4  # of the relative error, in the system's own norm
_TOP = slice(-64, None)  # the directions of largest variance, since eigenvalues ascend
_MOST_STEPS = 2000
_TINY = 1e-37  # keeps a column that is solved exactly from dividing 0 by 0


def _dots(left: Array, right: Array) -> Array:
    """The dot product of each column with its counterpart."""
    return np.einsum("ij,ij->j", left, right)


class Iteration:
    """The scaled M, C and R, which no slider changes. M is None where there is no graph."""

    def __init__(self, w_a: Array, w_b: Array, M: Array | None, C: Array, R: Array) -> None:
        self._w_a, self._w_b = w_a, w_b
        root_a, root_b = np.sqrt(w_a)[:, None], np.sqrt(w_b)
        self._M = None if M is None else (M / root_a / root_a.T).astype(np.float32)
        self._C = np.ascontiguousarray(C / root_a / root_b, dtype=np.float32)
        self._R = (R / root_a).astype(np.float32)
        self._C_squared = self._C**2
        self._graph_diagonal = 0 if self._M is None else self._M.diagonal().copy()

    def solve(self, a: Array, alpha: float, lam: float, d: Array) -> tuple[Array, Array]:
        """u and g, by preconditioned conjugate gradients (Hestenes and Stiefel, 1952)."""
        M, C = self._M, self._C
        own = (a / self._w_a).astype(np.float32)
        pull = (lam * d * self._w_b).astype(np.float32)
        inverse_diagonal, inverse_block = self._preconditioner(own, alpha, pull)

        def times_A(p: Array) -> Array:
            product = own[:, None] * p - C @ (pull[:, None] * (C.T @ p))
            if M is not None:
                product += M @ (alpha * p)
            return product

        def preconditioned(r: Array) -> Array:
            z = inverse_diagonal[:, None] * r
            z[_TOP] = inverse_block @ r[_TOP]
            return z

        # x is the solution so far, r its residual and p the search direction: a column a class.
        r = (1 - lam) * self._R
        x = np.zeros_like(r)
        p = preconditioned(r)
        size = _dots(r, p)
        goal = size * TOLERANCE**2 * (1 - lam) / (1 + 2 * alpha)
        for _ in range(_MOST_STEPS):
            check()
            Ap = times_A(p)
            step = size / _dots(p, Ap).clip(min=_TINY)
            x += step * p
            r -= step * Ap
            z = preconditioned(r)
            shrink = _dots(r, z) / size.clip(min=_TINY)
            size = size * shrink
            p = z + shrink * p
            # One more step of the last one's length needs no product, and gains about as much.
            next_size = size * shrink.clip(max=1)
            if (next_size <= goal).all():
                x += step * p
                break
        u = x / np.sqrt(self._w_a)[:, None]
        g = (C.T @ x) * (d * np.sqrt(self._w_b))[:, None]
        return u, g

    def _preconditioner(self, own: Array, alpha: float, pull: Array) -> tuple[Array, Array]:
        """The inverses of A's diagonal, and of its block for the top directions."""
        diagonal = own + alpha * self._graph_diagonal - self._C_squared @ pull
        C_top = self._C[_TOP]
        block = np.diag(own[_TOP]) - (C_top * pull) @ C_top.T
        if self._M is not None:
            block += alpha * self._M[_TOP, _TOP]
        return 1 / diagonal, np.linalg.inv(block)
