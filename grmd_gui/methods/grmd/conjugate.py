"""Preconditioned conjugate gradients (Hestenes and Stiefel, 1952), for all classes at once.

For Ax = b with the preconditioner P and the residual r, call rᵀP⁻¹r the size of r. The squared
relative error in A's norm is at most the condition number of P⁻¹A × r's size/b's size. Callers
give an estimate of that number, and tests hold the result against a direct solve.

SciPy's `cg` takes one column at a time, and so would read each matrix once for every class.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from grmd_gui.common.arrays import Array
from grmd_gui.common.progress import check

Map: TypeAlias = Callable[[Array], Array]
TOLERANCE = 2e-4  # of the relative error, in the system's own norm
ROUGH = 3e-2  # the same, while a slider moves
_MOST_STEPS = 5000
_TINY = 1e-37  # keeps a column that is solved exactly from dividing 0 by 0


@dataclass(frozen=True, eq=False)
class System:
    times: Map  # by A
    preconditioned: Map  # by P⁻¹
    right: Array  # b
    condition: float  # about that of P⁻¹A

    def solve(
        self, tolerance: float, start: Array | None = None, product: Array | None = None
    ) -> tuple[Array, int]:
        """x, and how many steps it took. `product` is A·`start`, if that is known."""
        # x is the solution so far, r its residual and p the search direction: a column a class.
        x, r = np.zeros_like(self.right), self.right.copy()
        p = self.preconditioned(r)
        size = dots(r, p)
        goal = size * tolerance**2 / self.condition
        if start is not None:
            x += start
            r -= self.times(start) if product is None else product
            p = self.preconditioned(r)
            size = dots(r, p)
            # As below, a last step needs no product. Steepest descent's bound gives its gain.
            if (size * ((self.condition - 1) / (self.condition + 1)) ** 2 <= goal).all():
                return x + p, 0
        for count in range(1, _MOST_STEPS):
            check()
            Ap = self.times(p)
            step = size / dots(p, Ap).clip(min=_TINY)
            x += step * p
            r -= step * Ap
            z = self.preconditioned(r)
            shrink = dots(r, z) / size.clip(min=_TINY)
            size = size * shrink
            p = z + shrink * p
            # One more step of the last one's length needs no product, and gains about as much.
            if (size * shrink.clip(max=1) <= goal).all():
                return x + step * p, count
        return x, _MOST_STEPS


def dots(left: Array, right: Array) -> Array:
    """The dot product of each column with its counterpart."""
    return np.einsum("ij,ij->j", left, right)
