"""Generalised semi-supervised and structured subspace learning."""

from dataclasses import dataclass

import numpy as np

from grmd_gui.common.arrays import Array, Direction, Modality
from grmd_gui.methods.core.classes import coupling
from grmd_gui.methods.core.graphs import normalised, propagate
from grmd_gui.methods.core.parameters import number
from grmd_gui.methods.core.problem import Problem
from grmd_gui.methods.core.solvers import joint, sparse_regression
from grmd_gui.methods.core.standard import GRAPH_PAIRS, Data, Projection, sparsity, view_graph

ROUNDS = 10


@dataclass(frozen=True)
class Gsssl(Projection):
    """Estimates labels for the unlabelled items while it learns the projections.

    ‖XₐU − Tₓ‖² + ‖YₐV − Tᵧ‖² + β·tr(TᵀLT) + μK(U, V) + γ‖[U; V]‖₂,₁

    Xₐ and Yₐ append the unlabelled items. Each modality's T is the centred labels S₀, and is free
    in those items' rows; its L is the normalised Laplacian of 10 nearest neighbours. K sums
    Pᵢⱼ‖xᵢU − yⱼV‖², where P replaces each row by its class mean. It is minimised over U and V,
    and over T, in turn.
    """

    name, title, source, fidelity = "gsssl", "GSSSL", "Zhang et al., 2018", "reconstructed"
    directed = False
    late_imports = ("scipy.sparse",)
    transductive = class_axes = True
    max_pairs = GRAPH_PAIRS

    beta: float = number(
        1.0, 0.01, 100, "β", "Higher takes estimated labels from the neighbours.", word="smoothness"
    )
    mu: float = number(
        0.1, 0.001, 100, "μ", "Higher pulls a class's images and texts together.", word="alignment"
    )
    gamma: float = sparsity(30.0)

    def project(self, data: Data, direction: Direction) -> tuple[Array, Array]:
        X, Y, S = data.matrices
        X_a, Y_a, S_0 = data.image.everything, data.text.everything, S - S.mean(axis=0)
        H = joint(X_a.T @ X_a, Y_a.T @ Y_a) + self.mu * coupling(S, X, Y)
        U, V = sparse_regression(H, X.T @ S_0, Y.T @ S_0, self.gamma)
        if not data.problem.pool:
            return U, V
        for _ in range(ROUNDS - 1):  # the first was above, with T zero where it is free
            T_x = self._estimated(data.problem, "image", S_0, data.image.pool @ U)
            T_y = self._estimated(data.problem, "text", S_0, data.text.pool @ V)
            U, V = sparse_regression(H, X_a.T @ T_x, Y_a.T @ T_y, self.gamma)
        return U, V

    def _estimated(self, problem: Problem, modality: Modality, S_0: Array, guess: Array) -> Array:
        """[S₀; Tᵤ], where (I + βLᵤᵤ)Tᵤ = `guess` − βLᵤₗS₀: u being the pool, l the rest.

        That sets the gradient in Tᵤ to zero. With L = I − Ŵ and a = β/(1 + β) it reads
        Tᵤ = (1 − a)(I − aŴᵤᵤ)⁻¹(`guess` + βŴᵤₗS₀), which is a propagation among the pool.
        """
        n = len(S_0)
        W = normalised(view_graph(problem, modality, 10, "binary", pool=True))
        W_ul, W_uu = W[n:, :n], W[n:, n:]
        T_u = propagate(W_uu.dot, guess + self.beta * (W_ul @ S_0), self.beta / (1 + self.beta))
        return np.vstack([S_0, T_u])
