"""Collaborative representation for cross-modal retrieval."""

from dataclasses import dataclass

import numpy as np

from grmd_gui.common.arrays import MODALITIES, Array, Direction, Modality, unit_rows
from grmd_gui.methods.core.classes import coupling
from grmd_gui.methods.core.parameters import number
from grmd_gui.methods.core.problem import Problem, prepared
from grmd_gui.methods.core.solvers import joint, regression, ridged
from grmd_gui.methods.core.standard import Data, Projection, ridge, view


@dataclass(frozen=True)
class Crcmr(Projection):
    """Codes each item over a learned dictionary, then aligns the codes of each class.

    ‖JₓU − S‖² + ‖JᵧV − S‖² + μK(U, V) + rn(‖U‖² + ‖V‖²)

    J holds the codes. K sums Pᵢⱼ‖row i of JₓU − row j of JᵧV‖², where P replaces each row by its
    class mean.
    """

    name, title, source, fidelity = "crcmr", "CRCMR", "Shang et al., 2018", "reconstructed"
    directed = False
    class_axes = True

    mu: float = number(
        0.5, 0.001, 100, "μ", "Higher pulls a class's images and texts together.", word="alignment"
    )
    ridge: float = ridge(0.1)
    atoms: int = number(
        256, 4, 512, "Atoms", "A larger dictionary keeps more detail and noise. It never has more "
        "atoms than there are features.",
    )  # fmt: skip

    def project(self, data: Data, direction: Direction) -> tuple[Array, Array]:
        X, Y, S = data.matrices
        code_x, code_y = (_coder(data.problem, side, self.atoms) for side in MODALITIES)
        J_x, J_y = X @ code_x, Y @ code_y
        H = joint(J_x.T @ J_x, J_y.T @ J_y) + self.mu * coupling(S, J_x, J_y)
        U, V = regression(H, J_x.T @ S, J_y.T @ S, self.ridge * len(X))
        return code_x @ U, code_y @ V


@prepared
def _coder(problem: Problem, modality: Modality, atoms: int) -> Array:
    """Θᵀ(ΘΘᵀ + I)⁻¹, for the Θ that minimises ‖X − JΘ‖² + ‖J‖² with row norms up to 1.

    That matrix takes X to the best J for a given Θ. Given J, each atom in turn moves to its
    least-squares value and then back into the unit ball (Mairal, Bach, Ponce and Sapiro, 2010).
    """
    X = view(problem, modality, True).fitted
    first = problem.rng().permutation(len(X))[: min(atoms, X.shape[1])]
    theta = unit_rows(X[first])

    def coder() -> Array:
        return np.linalg.solve(ridged(theta @ theta.T, 1), theta).T

    for _ in range(10):
        J = X @ coder()
        JJ, JX = J.T @ J, J.T @ X
        for j in np.flatnonzero(JJ.diagonal() > 1e-12):
            theta[j] += (JX[j] - JJ[j] @ theta) / JJ[j, j]
            theta[j] /= max(1.0, float(np.linalg.norm(theta[j])))
    return coder()
