"""GRMD's equations solved through the features themselves, with no matrix of their width squared.

It gives a large problem's first results while the eigenbases are being made, and it is the only
solver for sparse features that are too wide for those.

With the query modality's features A and projection P, and the gallery's B and G, conjugate
gradients solves both equations together, for W = [P; G]:

    Aᵀ((I + αL)AP − λBG) + βₐP = (1 − λ)AᵀS
    λBᵀ(BG − AP) + β_bG = 0

**The preconditioner** solves that system exactly among each modality's directions of largest
variance. In all other directions it takes the variance to be one number, the `rest`.
"""

from dataclasses import dataclass

import numpy as np

from grmd_gui.common.arrays import Array, Matrix, blocks, dense
from grmd_gui.methods.core.components import orthonormal
from grmd_gui.methods.core.graphs import Graph
from grmd_gui.methods.core.solvers import joint, ridged
from grmd_gui.methods.grmd.conjugate import System
from grmd_gui.methods.grmd.equations import Weights

_LEAST_AXES, _MOST_AXES = 24, 384
_WORTHWHILE = 40  # the greatest rest/penalty at which it beats waiting for the eigenbases


@dataclass(frozen=True, eq=False)
class Leading:
    """One modality's features, and about their directions of largest variance."""

    rows: Matrix
    axes: Array  # (width, r) orthonormal
    along: Array  # (n, r) the rows' coordinates
    gram: Array  # (r, r) of those
    rest: float  # about the greatest variance outside the axes
    peak: float  # and the greatest of all

    @classmethod
    def of(cls, rows: Matrix) -> "Leading":
        """From some of the rows, by one step of subspace iteration."""
        count, width = rows.shape
        # Sparse rows are quick to multiply by, so for them further steps cost less than axes do.
        wanted = int(np.clip(rows.size / width / 16, _LEAST_AXES, _MOST_AXES))
        if width <= wanted:
            axes = np.eye(width)
        else:
            drawn = np.random.default_rng(0).permutation(count)[:wanted]
            axes = orthonormal(dense(rows[drawn]).T).astype(rows.dtype)
            axes = orthonormal(rows.T @ orthonormal(rows @ axes).astype(rows.dtype))
        axes = axes.astype(rows.dtype)
        along = (rows @ axes).astype(float)
        gram = along.T @ along
        variances = np.linalg.eigvalsh(gram).clip(min=0).tolist()
        return cls(rows, axes, along, gram, variances[0] * (width > wanted), variances[-1])

    def forth(self, coefficients: Array) -> Array:
        return self.rows @ coefficients.astype(self.rows.dtype, copy=False)

    def back(self, values: Array) -> Array:
        return self.rows.T @ values.astype(self.rows.dtype, copy=False)

    def suits(self, penalty: float) -> bool:
        """Whether few steps will do, and float32 has the digits for them."""
        return self.rest < _WORTHWHILE * penalty and self.peak < 1e6 * penalty


class MatrixFree:
    def __init__(self, query: Leading, gallery: Leading, S: Array) -> None:
        self.query, self.gallery, self._S = query, gallery, S
        self._cross = query.along.T @ gallery.along
        self._type = np.result_type(query.rows.dtype, gallery.rows.dtype)
        self._of_query = slice(query.rows.shape[1])
        self._of_gallery = slice(query.rows.shape[1], None)
        self.last: Array | None = None  # W, as a start for the next rough solve

    def suits(self, weights: Weights) -> bool:
        is_mild = weights.condition < 30
        penalties = weights.query_penalty, weights.gallery_penalty
        return is_mild and self.query.suits(penalties[0]) and self.gallery.suits(penalties[1])

    def solve(
        self, weights: Weights, L: Graph | None, tolerance: float, start: Array | None = None
    ) -> tuple[Array, Array]:
        """P and G. L is None where there is no graph."""
        width = self.query.rows.shape[1] + self.gallery.rows.shape[1]
        W = np.empty((width, self._S.shape[1]), self._type)
        inverse = self._leading_inverse(weights, L)
        L = None if L is None else L.astype(self._type)
        for classes in blocks(W.shape[1], width, 1 << 21):
            system = self._system(weights, L, inverse, self._S[:, classes])
            W[:, classes], _ = system.solve(tolerance, None if start is None else start[:, classes])
        self.last = W
        return W[self._of_query], W[self._of_gallery]

    def _leading_inverse(self, weights: Weights, L: Graph | None) -> Array:
        query, gallery, lam = self.query, self.gallery, weights.lam
        on_query = ridged(query.gram, max(weights.query_penalty, 1e-13 * query.peak))
        if L is not None:
            on_query += weights.alpha * query.along.T @ (L @ query.along)
        on_gallery = ridged(lam * gallery.gram, max(weights.gallery_penalty, 1e-13 * gallery.peak))
        return np.linalg.inv(joint(on_query, on_gallery, -lam * self._cross)).astype(self._type)

    def _system(self, weights: Weights, L: Graph | None, inverse: Array, S: Array) -> System:
        query, gallery, lam = self.query, self.gallery, weights.lam
        of_query, of_gallery, count = self._of_query, self._of_gallery, query.axes.shape[1]
        rest_a = (1 + weights.alpha) * query.rest + weights.query_penalty
        rest_b = lam * gallery.rest + weights.gallery_penalty

        def times(W: Array) -> Array:
            AP, BG = query.forth(W[of_query]), gallery.forth(W[of_gallery])
            pulled = AP - lam * BG
            if L is not None:
                pulled += weights.alpha * (L @ AP)
            product = np.empty_like(W)
            product[of_query] = query.back(pulled) + weights.query_penalty * W[of_query]
            product[of_gallery] = gallery.back(lam * (BG - AP))
            product[of_gallery] += weights.gallery_penalty * W[of_gallery]
            return product

        def preconditioned(r: Array) -> Array:
            inside = np.vstack([query.axes.T @ r[of_query], gallery.axes.T @ r[of_gallery]])
            solved = inverse @ inside
            z = np.empty_like(r)
            z[of_query] = query.axes @ (solved[:count] - inside[:count] / rest_a)
            z[of_query] += r[of_query] / rest_a
            z[of_gallery] = gallery.axes @ (solved[count:] - inside[count:] / rest_b)
            z[of_gallery] += r[of_gallery] / rest_b
            return z

        right = np.zeros((query.rows.shape[1] + gallery.rows.shape[1], S.shape[1]), self._type)
        right[of_query] = query.back((1 - lam) * S)
        spread = max(rest_a / weights.query_penalty, rest_b / weights.gallery_penalty)
        return System(times, preconditioned, right, spread / (1 - lam))
