"""Semi-supervised semantic factorisation hashing."""

from dataclasses import dataclass

import numpy as np

from grmd_gui.common.arrays import Array
from grmd_gui.methods.core.hashing import Hashing, anchor_factors, graph_weights, mixed
from grmd_gui.methods.core.parameters import number
from grmd_gui.methods.core.solvers import latent_target, ridged
from grmd_gui.methods.core.standard import Data


@dataclass(frozen=True)
class S3fh(Hashing):
    """Spreads labels to unlabelled training pairs over anchor graphs, and turns them into binary
    codes.

    −‖FᵀZ‖² + μ(‖XU − Z‖² + ‖YV − Z‖² + rn(‖U‖² + ‖V‖²)), with ZᵀZ = nI

    F holds the known and the propagated labels, centred and with a largest singular value of 1.
    """

    name, title, source, fidelity = "s3fh", "S3FH", "Wang et al., 2017", "reconstructed"
    directed = False
    late_imports = ("scipy.sparse",)

    mu: float = number(
        0.5, 0.01, 100, "μ", "Higher suits the codes to the features, lower to labels.", word="fit"
    )
    labelled: float = number(
        1.0, 0.05, 1, "Labelled", "The share of training pairs whose labels are used; the rest "
        "are estimated.", "linear", tuned=False,
    )  # fmt: skip

    def target(self, data: Data) -> tuple[Array, Array, Array]:
        X, Y, S = data.matrices
        known_count = max(1, round(self.labelled * len(S)))
        hidden = data.problem.rng().permutation(len(S))[known_count:]
        F = S.copy()
        if len(hidden):
            F[hidden] = 0
            spread_out = self._propagated(anchor_factors(data.problem), F)[hidden]
            F[hidden] = spread_out / spread_out.sum(axis=1, keepdims=True).clip(min=1e-30)
        F -= F.mean(axis=0)
        largest = np.linalg.norm(F, 2)
        if largest > 0:
            F /= largest
        d = min(self.bits, S.shape[1] - 1)
        return latent_target(F, X, Y, d, self.mu, self.ridge * len(X))

    def _propagated(self, factors: list[Array], known: Array, a: float = 0.9) -> Array:
        """(1 − a)(I − aGGᵀ)⁻¹F₀, with the graphs' weights learnt.

        By Woodbury's identity (I − aGGᵀ)⁻¹ = I + G(I/a − GᵀG)⁻¹Gᵀ, whose inverse has only a row for
        each anchor.
        """
        weights = np.full(2, 0.5)
        for _ in range(3):
            G = mixed(factors, weights / np.linalg.norm(weights))
            F = (1 - a) * (known + G @ np.linalg.solve(ridged(-G.T @ G, 1 / a), G.T @ known))
            weights = graph_weights(factors, F)
        return F.clip(min=0)
