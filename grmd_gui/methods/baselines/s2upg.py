"""Semi-supervised learning with unified patch graph regularisation."""

from dataclasses import dataclass

import numpy as np

from grmd_gui.common.arrays import Array, Direction
from grmd_gui.methods.core.method import Method
from grmd_gui.methods.core.neighbours import neighbours, spread
from grmd_gui.methods.core.parameters import AUTO, number
from grmd_gui.methods.core.pooling import vote
from grmd_gui.methods.core.problem import Problem, prepared
from grmd_gui.methods.core.solvers import joint, sparse_regression
from grmd_gui.methods.core.space import VOTERS, Space
from grmd_gui.methods.core.standard import GRAPH_PAIRS, Data, rounded, with_choices
from grmd_gui.methods.core.steps import Linear, Parts, Steps, fused

EDGE = 101  # an item and its 100 nearest
WHOLE_WEIGHT = {"i2t": 5, "t2i": 1}  # of the whole items' score, beside that of their patches


@dataclass(frozen=True)
class S2upg(Method):
    """Label regression under one hypergraph over both modalities, with patches (picture quadrants
    and sentences) where the data has them. Scored by the neighbour vote.

    ‖XU − S‖² + ‖YV − S‖² + γ‖[U; V]‖₂,₁ + ω·tr(OᵀLO)

    O holds the projections of all items, labelled or not. Each, with its 100 nearest, is one
    hyperedge. With the incidence matrix Γ and the degrees Δ, L = I − Δ^(−½)ΓΓᵀΔ^(−½)/101. It is
    fitted without L, and then twice with the L of the fit before. An item with patches is fitted
    as the average of its own features and its patches' mean.
    """

    name, title, source, fidelity = "s2upg", "S2UPG", "Peng et al., 2016", "checked"
    late_imports = ("scipy.sparse",)
    transductive = uses_patches = True
    max_pairs = GRAPH_PAIRS

    gamma: float | str = number(
        AUTO, 0.01, 3000, "γ", "Higher drops more features; too high drops them all. Auto is half "
        "the square root of the number of pairs.", typical=20.0, word="sparsity",
    )  # fmt: skip
    omega: float = number(
        0.01, 1e-4, 100, "ω", "Higher keeps each hyperedge's items close.", word="smoothness"
    )

    def fit(self, problem: Problem, direction: Direction) -> Space:
        gamma = self._gamma(problem)
        return with_choices(self._space(problem, direction, gamma), self, gamma=gamma)

    def _gamma(self, problem: Problem) -> float:
        """A feature stays if its pull on the residuals exceeds γ. By chance, that grows as √n."""
        if not isinstance(self.gamma, str):
            return self.gamma
        return rounded(len(problem.labels) ** 0.5 / 2, self, "gamma")

    def _space(self, problem: Problem, direction: Direction, gamma: float) -> Space:
        image, text = _votes(problem, gamma, self.omega)
        if problem.parts == 1:
            return Space(image, text, "vote", class_axes=True)
        # The dot product of [√w·whole, mean patch] is w·whole score + mean patch-to-patch score.
        mix = np.zeros((problem.parts, 2))
        mix[0, 0] = np.sqrt(WHOLE_WEIGHT[direction])
        mix[1:, 1] = 1 / (problem.parts - 1)
        join = Linear(np.kron(mix, np.eye(problem.labels.shape[1])))
        image, text = ((Parts(problem.parts, steps), join) for steps in (image, text))
        return Space(image, text, "vote", class_axes=True)


@prepared
def _votes(problem: Problem, gamma: float, omega: float) -> tuple[Steps, Steps]:
    """For each modality, the steps from an item or a patch to its class probabilities."""
    data, S, n = Data.of(problem), problem.targets, len(problem.labels)
    parts_x, parts_y = (
        side.everything.reshape(len(side.everything), problem.parts, -1)
        for side in (data.image, data.text)
    )
    X_a, Y_a = _averaged(parts_x), _averaged(parts_y)
    X, Y = X_a[:n], Y_a[:n]
    H = joint(X.T @ X, Y.T @ Y)
    U, V = sparse_regression(H, X.T @ S, Y.T @ S, gamma)
    both = np.block([[X_a, np.zeros_like(Y_a)], [np.zeros_like(X_a), Y_a]])
    for _ in range(2):
        graph = _hypergraph_term(both, both @ np.vstack([U, V]))
        U, V = sparse_regression(H + omega * graph, X.T @ S, Y.T @ S, gamma)
    points = np.vstack([parts_x[:n] @ U, parts_y[:n] @ V]).reshape(-1, S.shape[1])
    voting = vote(problem, points, np.vstack([S, S]).repeat(problem.parts, axis=0), VOTERS)
    # Fused here, because saving does not look inside `Parts`.
    image, text = fused((*data.image.steps, Linear(U))), fused((*data.text.steps, Linear(V)))
    return (*image, voting), (*text, voting)


def _averaged(parts: Array) -> Array:
    """(items, parts, p) → (items, p): halfway from each item to the mean of any patches."""
    whole, patches = parts[:, 0], parts[:, 1:]
    if patches.shape[1] == 0:
        return whole
    return (whole + patches.mean(axis=1)) / 2


def _hypergraph_term(features: Array, nodes: Array) -> Array:
    """`features`ᵀ·L·`features`, for the hypergraph of `nodes`, without forming L."""
    nearest, _ = neighbours(nodes, EDGE - 1)
    members = np.column_stack([np.arange(len(nodes)), nearest])
    edges = spread(members, np.ones(members.shape), len(nodes))  # Γᵀ
    sums = edges @ (features / np.sqrt(edges.sum(axis=0))[:, None])
    return features.T @ features - sums.T @ sums / members.shape[1]
