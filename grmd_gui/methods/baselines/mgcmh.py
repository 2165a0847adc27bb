"""Multi-graph cross-modal hashing."""

from dataclasses import dataclass

import numpy as np

from grmd_gui.common.arrays import Array
from grmd_gui.methods.core.hashing import Hashing, anchor_factors, graph_weights, mixed
from grmd_gui.methods.core.parameters import number
from grmd_gui.methods.core.solvers import latent_target
from grmd_gui.methods.core.standard import Data, task_dimension


@dataclass(frozen=True)
class Mgcmh(Hashing):
    """Binary codes that are smooth on a weighted mix of both modalities' anchor graphs. Uses no
    labels.

    Σₘ wₘ²(‖Z‖² − ‖GₘᵀZ‖²) + μ(‖XU − Z‖² + ‖YV − Z‖² + rn(‖U‖² + ‖V‖²)), with ZᵀZ = nI and
    Σₘ wₘ = 1. GₘGₘᵀ is modality m's anchor graph.
    """

    name, title, source, fidelity = "mgcmh", "MGCMH", "Xie, Zhu and Chen, 2016", "reconstructed"
    needs = ("training pairs",)
    directed = False

    mu: float = number(
        1.0, 0.01, 100, "μ", "Higher suits the codes to the features, lower to graphs.", word="fit"
    )

    def target(self, data: Data) -> tuple[Array, Array, Array]:
        X, Y, _ = data.matrices
        factors, weights = anchor_factors(data.problem), np.full(2, 0.5)
        d = min(self.bits, data.dimension(task_dimension(data.problem)))
        for _ in range(4):
            Z, U, V = latent_target(mixed(factors, weights), X, Y, d, self.mu, self.ridge * len(X))
            weights = graph_weights(factors, Z)
        return Z, U, V
