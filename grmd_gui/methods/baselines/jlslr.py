"""Joint latent subspace learning and regression."""

from dataclasses import dataclass

from grmd_gui.common.arrays import Array, Direction
from grmd_gui.methods.core.classes import class_factor
from grmd_gui.methods.core.parameters import number
from grmd_gui.methods.core.solvers import latent_target
from grmd_gui.methods.core.standard import Data, Projection, sparsity


@dataclass(frozen=True)
class Jlslr(Projection):
    """Learns a latent space that is smooth on the label graph, and regresses both modalities
    onto it.

    −tr(ZᵀPZ) + μ(‖XU − Z‖² + ‖YV − Z‖² + γ‖[U; V]‖₂,₁), with ZᵀZ = nI

    P replaces each row by its class mean. Z is centred, and has one column fewer than S.
    """

    name, title, source, fidelity = "jlslr", "JLSLR", "Wu, Lin and Zha, 2017", "reconstructed"
    directed = False

    mu: float = number(
        0.5, 0.01, 100, "μ", "Higher suits the space to the features, lower to labels.", word="fit"
    )
    gamma: float = sparsity(100.0)

    def project(self, data: Data, direction: Direction) -> tuple[Array, Array]:
        X, Y, S = data.matrices
        d = S.shape[1] - 1  # the rank of the centred class means
        _, U, V = latent_target(class_factor(S), X, Y, d, self.mu, self.gamma, sparse=True)
        return U, V
