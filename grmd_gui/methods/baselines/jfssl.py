"""Joint feature selection and subspace learning."""

from dataclasses import dataclass

from grmd_gui.common.arrays import MODALITIES, Array, Direction
from grmd_gui.methods.core.graphs import roughness
from grmd_gui.methods.core.parameters import number
from grmd_gui.methods.core.solvers import joint, sparse_regression
from grmd_gui.methods.core.standard import Data, Projection, sparsity, view_graph


@dataclass(frozen=True)
class Jfssl(Projection):
    """Regresses both modalities onto the labels, selects features and preserves a joint graph.

    ‖XU − S‖² + ‖YV − S‖² + γ‖[U; V]‖₂,₁ + ω·tr(OᵀLO)

    O = [XU; YV]. L is the plain Laplacian of [Wₓ, SSᵀ; SSᵀ, Wᵧ] over its mean degree, where Wₓ and
    Wᵧ join 10 nearest neighbours with heat weights.
    """

    name, title, source, fidelity = "jfssl", "JFSSL", "Wang et al., 2016", "reconstructed"
    directed = False
    late_imports = ("scipy.sparse",)
    class_axes = True

    gamma: float = sparsity(30.0)
    omega: float = number(
        0.1, 1e-4, 100, "ω", "Higher keeps neighbours and classmates close.", word="smoothness"
    )

    def project(self, data: Data, direction: Direction) -> tuple[Array, Array]:
        X, Y, S = data.matrices
        W_x, W_y = (view_graph(data.problem, side, 10, "heat", pool=False) for side in MODALITIES)
        across = (S @ S.sum(axis=0))[:, None]  # each item's degree towards the other modality
        graph = joint(
            roughness(W_x, X) + X.T @ (across * X),
            roughness(W_y, Y) + Y.T @ (across * Y),
            -(X.T @ S) @ (S.T @ Y),
        )
        mean_degree = across.mean() + (W_x.sum() + W_y.sum()) / (2 * len(X))
        H = joint(X.T @ X, Y.T @ Y) + self.omega / mean_degree * graph
        return sparse_regression(H, X.T @ S, Y.T @ S, self.gamma)
