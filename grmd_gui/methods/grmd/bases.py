"""One modality's features in coordinates that make GRMD's equations small.

For the scaled features A (n, p), the objective sees U only through AU and ‖U‖². Any part of U
outside the span of A's rows adds to the second and not to the first, so U = Qu, where Q is an
orthonormal basis that covers that span. Then AU = Zu with Z = AQ, and ‖U‖ = ‖u‖: the same problem,
in at most min(n, p) coordinates.

    basis           from                    Z       Q
    plain, n ≥ p                            A       I
    plain, n < p    AAᵀ = ZZᵀ (Cholesky)    Z       AᵀZ⁻ᵀ
    eigen, n ≥ p    AᵀA = E·diag(w)·Eᵀ      AE      E
    eigen, n < p    AAᵀ = E·diag(w)·Eᵀ      E·√w    AᵀE/√w
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from grmd_gui.common.arrays import Array, Matrix, Modality, blocks, dense
from grmd_gui.common.limits import require_memory
from grmd_gui.common.progress import announce, check
from grmd_gui.methods.core import graphs
from grmd_gui.methods.core.neighbours import EXACT_UP_TO, Neighbourhoods
from grmd_gui.methods.core.problem import Problem, prepared
from grmd_gui.methods.core.scales import require_distinct_directions, require_ordinary_scale
from grmd_gui.methods.core.standard import require_room_to_standardise
from grmd_gui.methods.core.steps import UNIT, Function, Linear, Standardise, Step, Steps

SCALINGS = ("unit", "none", "standardise")


@dataclass(frozen=True, eq=False)
class Basis:
    """Coordinates Z = `rows` @ `rotation` of the scaled features A, with ZZᵀ = AAᵀ."""

    rows: Matrix
    rotation: Array | None
    gram: Array  # ZᵀZ; just its diagonal in an eigenbasis
    # Every fit shares these steps, so the features' pass through them is remembered between fits.
    entry: Steps
    weights: Callable[[Array], Array]  # for coefficients u, the matrix from there to Z·u

    def steps(self, u: Array) -> Steps:
        return *self.entry, Linear(self.weights(u))

    def moment(self, other: Callable[[slice], Matrix]) -> Array:
        """ZᵀT in float64, where `other` gives blocks of T's rows."""
        total = _moment(self.rows, other)
        return total if self.rotation is None else self.rotation.T @ total

    def roughness(self, L: graphs.Graph) -> Array:
        """ZᵀLZ."""
        announce("Preparing the graph term")
        if self.rows.shape[0] > EXACT_UP_TO:  # in blocks, and without a float64 copy of the rows
            L = L.astype(self.rows.dtype)
            return self.turned(self.moment(lambda part: L[part] @ self.rows))
        if self.gram.ndim == 1:  # an eigenbasis has its scales apart, so float32 is enough
            return _between(self.single, L.astype(np.float32))
        return _between(self.rows, L)

    @cached_property
    def single(self) -> Array:
        """Z in float32."""
        rows = _single(self.rows)
        return rows if self.rotation is None else rows @ _single(self.rotation)

    def turned(self, moment: Array) -> Array:
        """Tᵀ·`rows` → TᵀZ."""
        return moment if self.rotation is None else moment @ self.rotation


def _between(rows: Matrix, L: graphs.Graph) -> Array:
    """`rows`ᵀ·L·`rows`, summed in L's precision. It is symmetric, so half of it is copied."""
    rows, width = rows.astype(L.dtype, copy=False), rows.shape[1]
    result = np.empty((width, width))
    for part in blocks(width, 1, 256):
        check()
        lower = dense(rows[:, part.start :].T @ (L @ rows[:, part]))
        result[part.start :, part], result[part, part.start :] = lower, lower.T
    return result


def _moment(rows: Matrix, other: Callable[[slice], Matrix] | None = None) -> Array:
    """`rows`ᵀT in float64, where `other` gives blocks of T's rows; without it, T is `rows`."""
    total = None
    for part in blocks(rows.shape[0], min(4096, rows.shape[1]), 1 << 23):
        check()
        block = rows[part].astype(np.float64, copy=False)
        product = dense(block.T @ (block if other is None else other(part)))
        if total is None:
            total = product
        else:
            total += product
    return np.asarray(total)


@prepared
def scaler(problem: Problem, modality: Modality, scaling: str) -> Step:
    items = problem.items(modality)
    if scaling == "standardise":
        require_room_to_standardise(items, modality)
        return Standardise.fit(items.through(()))
    if scaling == "unit":
        require_distinct_directions(items, modality)
        return UNIT
    require_ordinary_scale(items, modality)
    return Function("identity")


def scaled(problem: Problem, modality: Modality, scaling: str) -> Matrix:
    return problem.items(modality).through((scaler(problem, modality, scaling),))


@prepared
def basis(problem: Problem, modality: Modality, scaling: str, diagonal: bool) -> Basis:
    """With `diagonal`, the eigenbasis, less null directions: slower to make, quick to refit in."""
    make = partial(_basis, problem, modality, scaling, diagonal)
    return problem.borrower.get(("basis", modality, scaling, diagonal), make)


def _basis(problem: Problem, modality: Modality, scaling: str, diagonal: bool) -> Basis:
    announce(f"Preparing the {modality} features")
    scale, A = scaler(problem, modality, scaling), scaled(problem, modality, scaling)
    n, p = A.shape
    require_memory(24 * min(n, p) ** 2, f"Solving for {n:,} items with {p:,} {modality} features")
    if n >= p:
        gram = _moment(A)
        if diagonal:
            w, E = _spectrum(gram)
            return Basis(A, E, w, (scale, Linear(_single(E))), _single)
        return Basis(A, None, gram, (scale,), np.asarray)

    if diagonal:
        require_memory(8 * n * p, f"Live tuning with {p:,} {modality} features")
    given, A = A, A.astype(np.float64, copy=False)
    gram = dense(A @ A.T)
    if diagonal:
        w, E = _spectrum(gram)
        # Q's columns are sums that cancel down to √w, which float32 can follow only so far.
        rows = _single(given) if w[0] > 1e-7 * w[-1] else A
        Q = np.asarray(rows.T @ (E / np.sqrt(w)).astype(rows.dtype))
        return Basis(E * np.sqrt(w), None, w, (scale, Linear(_single(Q))), _single)
    # Repeated rows make AAᵀ singular; the nudge is far below any penalty.
    gram[np.diag_indices(n)] *= 1 + 1e-11
    gram[np.diag_indices(n)] += 1e-30
    Z = np.linalg.cholesky(gram)
    return Basis(Z, None, Z.T @ Z, (scale,), lambda u: A.T @ _back_substituted(Z, u))


def _spectrum(gram: Array) -> tuple[Array, Array]:
    """The eigenvalues, ascending, and their vectors, less null directions."""
    w, E = np.linalg.eigh(gram)
    rank = max(1, int(np.count_nonzero(w > 1e-13 * w[-1])))
    return w[-rank:].clip(min=1e-30), E[:, -rank:]


def _single(values: Matrix) -> Matrix:
    return values.astype(np.float32, copy=False)


def _back_substituted(lower: Array, right: Array) -> Array:
    """L⁻ᵀ·`right`, by blocks. SciPy's triangular solver would hold the interpreter's lock."""
    result = np.zeros_like(right)
    for part in reversed(blocks(len(lower), 1, 128)):
        rest = right[part] - lower[part.stop :, part].T @ result[part.stop :]
        result[part] = np.linalg.solve(lower[part, part].T, rest)
    return result


@prepared
def _neighbourhoods(
    problem: Problem, modality: Modality, scaling: str, reach: int
) -> Neighbourhoods:
    return Neighbourhoods(scaled(problem, modality, scaling), reach)


@prepared
def laplacian(problem: Problem, modality: Modality, scaling: str, k: int) -> graphs.Graph:
    """The normalised Laplacian of the binary graph of k nearest neighbours."""
    # An exact search costs the same however far it reaches, so it reaches past the next few k.
    if len(problem.labels) > EXACT_UP_TO:
        reach = k
    elif k <= 50:
        reach = 50
    else:
        reach = max(k, 200)
    found, distances = _neighbourhoods(problem, modality, scaling, reach).nearest(k)
    return graphs.laplacian(graphs.graph_of(found, distances))
