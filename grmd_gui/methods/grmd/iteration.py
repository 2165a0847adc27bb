"""The live solver: conjugate gradients on GRMD's equations in their eigenbases.

It solves (diag(a) + αM − λ·C·diag(d)·Cᵀ)u = (1 − λ)R for all classes at once, without forming
that matrix. Everything is scaled by the eigenvalues first, so that float32 suffices. It always
starts from zero: a warm start would make a result depend on the path that the slider took.
"""

import numpy as np

from grmd_gui.common.arrays import Array
from grmd_gui.common.progress import check

TOLERANCE = 2e-4  # of the relative error, in the system's own norm
_TOP = slice(-64, None)  # the leading directions hold the classes, so are preconditioned exactly
_MOST_STEPS = 2000


def _dots(left: Array, right: Array) -> Array:
    return np.einsum("ij,ij->j", left, right)


class Iteration:
    def __init__(self, w_a: Array, w_b: Array, M: Array | None, C: Array, R: Array) -> None:
        self._w_a, self._w_b = w_a, w_b
        root_a, root_b = np.sqrt(w_a)[:, None], np.sqrt(w_b)
        self._M = None if M is None else (M / root_a / root_a.T).astype(np.float32)
        self._C = np.ascontiguousarray(C / root_a / root_b, dtype=np.float32)
        self._R = (R / root_a).astype(np.float32)
        self._C_squared = self._C**2
        self._graph_diagonal = 0 if self._M is None else self._M.diagonal().copy()

    def solve(self, a: Array, alpha: float, lam: float, d: Array) -> tuple[Array, Array]:
        M, C, top = self._M, self._C, _TOP
        own, pull = (a / self._w_a).astype(np.float32), (lam * d * self._w_b).astype(np.float32)
        inverse = 1 / (own + alpha * self._graph_diagonal - self._C_squared @ pull)[:, None]
        block = np.diag(own[top]) - C[top] * pull @ C[top].T
        block = np.linalg.inv(block if M is None else block + alpha * M[top, top])

        def times(p: Array) -> Array:
            image = own[:, None] * p - C @ (pull[:, None] * (C.T @ p))
            return image if M is None else image + M @ (alpha * p)

        def preconditioned(r: Array) -> Array:
            z = inverse * r
            z[top] = block @ r[top]
            return z

        r = (1 - lam) * self._R
        x, p = np.zeros_like(r), preconditioned(r)
        size = _dots(r, p)
        goal = size * TOLERANCE**2 * (1 - lam) / (1 + 2 * alpha)  # over the condition number
        for _ in range(_MOST_STEPS):
            check()
            image = times(p)
            step = size / _dots(p, image).clip(min=1e-37)
            x += step * p
            r -= step * image
            z = preconditioned(r)
            shrink = _dots(r, z) / size.clip(min=1e-37)
            size = size * shrink
            p = z + shrink * p
            # One more step of the last one's length needs no product, and gains about as much.
            if (size * shrink.clip(max=1) <= goal).all():
                x += step * p
                break
        return x / np.sqrt(self._w_a)[:, None], C.T @ x * (d * np.sqrt(self._w_b))[:, None]
