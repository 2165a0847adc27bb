"""Generalised multiview analysis: GMLDA and GMMFA."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from grmd_gui.common.arrays import MODALITIES, Array, Direction, Modality, blocks
from grmd_gui.common.progress import check
from grmd_gui.methods.core.classes import between
from grmd_gui.methods.core.graphs import roughness
from grmd_gui.methods.core.neighbours import spread, squared_distances
from grmd_gui.methods.core.parameters import number
from grmd_gui.methods.core.problem import Problem, prepared
from grmd_gui.methods.core.solvers import joint, leading, ridged
from grmd_gui.methods.core.standard import GRAPH_PAIRS, Data, Projection, dimensions, ridge, view


@dataclass(frozen=True)
class Gma(Projection):
    """Maximises tr(WᵀAW) with WᵀBW = I, for W = [U; V].

    A = [Aₓ, αCₓᵧ; αCₓᵧᵀ, Aᵧ] and B = blockdiag(Bₓ, gBᵧ) + rI, where Cₓᵧ = XᵀY/n, g = tr Bₓ/tr Bᵧ,
    and r is the ridge times the mean of Bₓ's diagonal.
    """

    source, fidelity = "Sharma et al., 2012", "checked"

    alpha: float = number(
        10.0,
        0.1,
        1000,
        "α",
        "Higher aligns the pairs; lower separates each modality's classes.",
        word="pairing",
    )
    ridge: float = ridge(0.01)
    dimensions: int = dimensions()

    @abstractmethod
    def scatter(self, problem: Problem, modality: Modality) -> tuple[Array, Array]:
        """A, the spread to widen, and B, the spread to narrow."""

    def project(self, data: Data, direction: Direction) -> tuple[Array, Array]:
        X, Y, _ = data.matrices
        (A_x, B_x), (A_y, B_y) = (self.scatter(data.problem, side) for side in MODALITIES)
        size_x, size_y = (max(np.trace(B), 1e-6) for B in (B_x, B_y))
        A = joint(A_x, A_y, self.alpha * X.T @ Y / len(X))
        B = ridged(joint(B_x, size_x / size_y * B_y), self.ridge * size_x / len(B_x))
        _, W = leading(A, B, data.dimension(self.dimensions))
        return W[: len(A_x)], W[len(A_x) :]


@dataclass(frozen=True)
class Gmlda(Gma):
    """Linear discriminant analysis in each modality, with a cross term that aligns the pairs.

    `Gma`'s objective, with the scatter between classes, Aₓ = XᵀPX/n, and that within them,
    Bₓ = Xᵀ(I − P)X/n. P replaces each row by its class mean.
    """

    name, title = "gmlda", "GMLDA"
    directed = False

    def scatter(self, problem: Problem, modality: Modality) -> tuple[Array, Array]:
        X = view(problem, modality, True).fitted
        A = between(problem.targets, X, X) / len(X)
        return A, X.T @ X / len(X) - A


@dataclass(frozen=True)
class Gmmfa(Gma):
    """Marginal Fisher analysis in each modality, with a cross term that aligns the pairs.

    `Gma`'s objective, with Aₓ = XᵀLX on the graph of each item's 20 nearest of other classes, and
    Bₓ the same on its 5 nearest of its own. L is the plain Laplacian over the graph's total weight.
    """

    name, title = "gmmfa", "GMMFA"
    directed = False
    late_imports = ("scipy.sparse",)
    max_pairs = GRAPH_PAIRS

    def scatter(self, problem: Problem, modality: Modality) -> tuple[Array, Array]:
        A = _margins(problem, modality, same_class=False, k=20)
        B = _margins(problem, modality, same_class=True, k=5)
        return A, B


@prepared
def _margins(problem: Problem, modality: Modality, same_class: bool, k: int) -> Array:
    """XᵀLX over the graph's weight, joining each item to its k nearest of that kind."""
    from scipy import sparse

    X, S = view(problem, modality, True).fitted, problem.targets
    edges = []
    for part in blocks(len(X), len(X)):
        check()
        distances = squared_distances(X[part], X)
        shares_a_class = S[part] @ S.T > 0
        distances[shares_a_class != same_class] = np.inf
        np.fill_diagonal(distances[:, part], np.inf)
        found = np.argpartition(distances, min(k, len(X) - 1))[:, :k]
        real = np.isfinite(np.take_along_axis(distances, found, axis=1))
        edges.append(spread(found, real.astype(float), len(X)))
    directed = sparse.vstack(edges)
    graph = directed.maximum(directed.T)
    return roughness(graph, X) / max(graph.sum(), 1)
