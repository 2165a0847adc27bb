"""What the hashing methods share: anchor graphs, their weights, and binary codes."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from grmd_gui.common.arrays import MODALITIES, Array, Direction, softmax
from grmd_gui.methods.core.clusters import cluster
from grmd_gui.methods.core.method import Method
from grmd_gui.methods.core.neighbours import nearest, spread
from grmd_gui.methods.core.parameters import number
from grmd_gui.methods.core.problem import Problem, prepared
from grmd_gui.methods.core.space import Space
from grmd_gui.methods.core.standard import DENSE_PAIRS, Data, ridge, view
from grmd_gui.methods.core.steps import Function, Linear


@prepared
def anchor_factors(problem: Problem) -> list[Array]:
    """For each modality G (n, anchors), which stands for the graph Ŵ = GGᵀ."""
    factors = []
    for modality in MODALITIES:
        X = view(problem, modality, True).fitted
        centres = cluster(X, 300, problem.seed)
        found, distances = nearest(centres, X, 5)
        weights = softmax(-(distances**2) / (np.mean(distances**2) or 1))
        G = spread(found, weights, len(centres)).toarray()
        sums = G.sum(axis=0)
        factors.append(G[:, sums > 0] / np.sqrt(sums[sums > 0]))
    return factors


def graph_weights(factors: list[Array], Z: Array) -> Array:
    """Weights summing to 1, each inverse to Z's roughness on that graph."""
    inverse = [1 / max((Z**2).sum() - ((G.T @ Z) ** 2).sum(), 1e-12) for G in factors]
    return np.array(inverse) / sum(inverse)


def mixed(factors: list[Array], weights: Array) -> Array:
    return np.hstack([weight * G for weight, G in zip(weights, factors, strict=True)])


@dataclass(frozen=True)
class Hashing(Method):
    """Rotates a real target onto the corners of a cube, and ranks by Hamming distance.

    The rotation R minimises ‖B − ZR‖² by iterative quantisation. For a given R the best codes are
    B = sign(ZR); for given codes the best R is ΦΨᵀ, from the singular vectors of ZᵀB = ΦΣΨᵀ.
    """

    max_pairs = DENSE_PAIRS
    late_imports = ("sklearn.cluster",)

    bits: int = number(32, 4, 256, "Bits", "Longer codes rank more finely.", tuned=False)
    ridge: float = ridge(0.1)

    @abstractmethod
    def target(self, data: Data) -> tuple[Array, Array, Array]:
        """Z, with at most `bits` columns, and the U and V that predict it."""

    def fit(self, problem: Problem, direction: Direction) -> Space:
        data = Data.of(problem)
        Z, U, V = self.target(data)
        R = np.linalg.qr(problem.rng().normal(size=(self.bits, Z.shape[1])))[0].T
        for _ in range(50):
            left, _, right = np.linalg.svd(Z.T @ np.where(Z @ R >= 0, 1, -1), full_matrices=False)
            R = left @ right
        sign = Function("sign")
        return data.space((Linear(U @ R), sign), (Linear(V @ R), sign), "hamming")
