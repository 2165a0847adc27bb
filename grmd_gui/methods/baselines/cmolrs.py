"""Cross-modal online low-rank similarity learning."""

from dataclasses import dataclass

import numpy as np

from grmd_gui.common.arrays import Array, Direction
from grmd_gui.methods.core.descent import Gradient, TripletMethod
from grmd_gui.methods.core.parameters import number
from grmd_gui.methods.core.standard import ranking


@dataclass(frozen=True)
class Cmolrs(TripletMethod):
    """Learns a low-rank bilinear score from triplets with an adaptive margin.

    With z = yⱼ − yₖ: max(0, β(α‖z‖ + (1 − α)‖sⱼ − sₖ‖₁) − (xU)·(zV)).
    """

    name, title, source, fidelity = "cmolrs", "CMOLRS", "Wu et al., 2017", "checked"

    alpha: float = number(
        0.5, 0, 1, "α", "Higher sets the margin by features, lower by labels.", "linear"
    )
    beta: float = number(1.0, 0.01, 100, "β", "Higher demands a wider margin.")
    decay: float = number(0.003, 1e-6, 1, "ε", "Higher guards against overfitting.")
    ranking: str = ranking("dot")

    def gradient(self, X: Array, Y: Array, S: Array, direction: Direction) -> Gradient:
        way = 1 if direction == "i2t" else -1
        queries, gallery = (X, Y)[::way]

        def gradient(U: Array, V: Array, i: Array, j: Array, k: Array) -> tuple[Array, Array]:
            P, G = (U, V)[::way]
            x, z = queries[i], gallery[j] - gallery[k]
            apart = np.abs(S[j] - S[k]).sum(axis=1)
            margin = self.beta * (self.alpha * np.linalg.norm(z, axis=1) + (1 - self.alpha) * apart)
            a, b = x @ P, z @ G
            active = (margin > (a * b).sum(axis=1))[:, None] / np.float32(-len(i))
            on_query, on_gallery = x.T @ (active * b), z.T @ (active * a)
            return (on_query, on_gallery) if way == 1 else (on_gallery, on_query)

        return gradient
