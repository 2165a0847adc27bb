"""The live solver: conjugate gradients on GRMD's equations in their eigenbases.

It solves (diag(a) + αM − λ·C·diag(d)·Cᵀ)u = (1 − λ)R without forming that matrix. Everything is
scaled by the eigenvalues first, so that float32 suffices, and held with one class in each row.
"""

import numpy as np

from grmd_gui.common.arrays import Array
from grmd_gui.common.progress import check

TOLERANCE = 1e-4
_MOST_STEPS = 2000


def _dots(left: Array, right: Array) -> Array:
    return np.einsum("ij,ij->i", left, right)[:, None]


class Iteration:
    def __init__(self, w_a: Array, w_b: Array, M: Array | None, C: Array, R: Array) -> None:
        self._w_a, self._w_b = w_a, w_b
        root_a, root_b = np.sqrt(w_a), np.sqrt(w_b)
        self._M = None if M is None else (M / root_a / root_a[:, None]).astype(np.float32)
        self._C = np.ascontiguousarray(C / root_b / root_a[:, None], dtype=np.float32)
        self._C_squared = self._C**2
        self._R = np.ascontiguousarray(R.T / root_a, dtype=np.float32)

    def solve(self, a: Array, alpha: float, lam: float, d: Array) -> tuple[Array, Array]:
        M, C = self._M, self._C
        diagonal = (a / self._w_a).astype(np.float32)
        pull = (lam * d * self._w_b).astype(np.float32)
        inverse = 1 / (
            diagonal - self._C_squared @ pull + (0 if M is None else alpha * M.diagonal())
        )
        r = (1 - lam) * self._R
        x = np.zeros_like(r)
        p = z = inverse * r
        size = _dots(r, z)
        goal = size * TOLERANCE**2
        self.steps = 0
        for _ in range(_MOST_STEPS):
            if (size <= goal).all():
                break
            check()
            self.steps += 1
            image = diagonal * p - (p @ C * pull) @ C.T
            if M is not None:
                image += alpha * (p @ M)
            step = size / _dots(p, image).clip(min=1e-37)
            x += step * p
            r -= step * image
            z = inverse * r
            before, size = size, _dots(r, z)
            p = z + size / before.clip(min=1e-37) * p
        return (x / np.sqrt(self._w_a)).T, (x @ C * (d * np.sqrt(self._w_b))).T
