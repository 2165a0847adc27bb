"""Joint representation learning."""

from dataclasses import dataclass

from grmd_gui.common.arrays import MODALITIES, Array, Direction, Modality
from grmd_gui.methods.core.graphs import knn_graph, laplacian
from grmd_gui.methods.core.parameters import number
from grmd_gui.methods.core.problem import Problem, prepared
from grmd_gui.methods.core.solvers import joint, sparse_regression
from grmd_gui.methods.core.standard import GRAPH_PAIRS, Data, Projection, ranking, sparsity, view


@dataclass(frozen=True)
class Jrl(Projection):
    """Combines pairing, labels, feature selection and graphs over unlabelled items.

    ‖XU − S‖² + ‖YV − S‖² + λ‖XU − YV‖² + σ·tr(UᵀXₐᵀLₓXₐU + VᵀYₐᵀLᵧYₐV) + γ‖[U; V]‖₂,₁

    Xₐ and Yₐ append the unlabelled items, and each L is the normalised Laplacian of 100 nearest
    neighbours.
    """

    name, title, source, fidelity = "jrl", "JRL", "Zhai, Peng and Xiao, 2014", "checked"
    directed = False
    late_imports = ("scipy.sparse",)
    transductive = class_axes = True
    max_pairs = GRAPH_PAIRS

    lam: float = number(
        1.0, 0.001, 100, "λ", "Higher favours pairing over classes.", word="pairing"
    )
    sigma: float = number(
        1.0, 0.001, 1000, "σ", "Higher keeps neighbours close.", word="smoothness"
    )
    gamma: float = sparsity(30.0)
    ranking: str = ranking("vote")

    def project(self, data: Data, direction: Direction) -> tuple[Array, Array]:
        X, Y, S = data.matrices
        A, B = X.T @ X, Y.T @ Y
        graphs = joint(*(_graph_term(data.problem, side) for side in MODALITIES))
        H = joint(A, B) + self.lam * joint(A, B, -X.T @ Y) + self.sigma * graphs
        return sparse_regression(H, X.T @ S, Y.T @ S, self.gamma)


@prepared
def _graph_term(problem: Problem, modality: Modality) -> Array:
    """XₐᵀLXₐ."""
    X_a = view(problem, modality, True).everything
    return X_a.T @ (laplacian(knn_graph(X_a, 100)) @ X_a)
