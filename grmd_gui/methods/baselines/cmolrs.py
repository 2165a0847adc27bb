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

    I2T: max(0, β(α‖z‖ + (1 − α)‖sⱼ − sₖ‖₁) − (xU)·(zV)) + ε(‖U‖² + ‖V‖²)

    The first term is a mean over triplets, with z = yⱼ − yₖ: text j shares a label with the image
    x, and text k shares none. T2I swaps the modalities.
    """

    name, title, source, fidelity = "cmolrs", "CMOLRS", "Wu et al., 2017", "checked"

    alpha: float = number(
        0.5,
        0,
        1,
        "α",
        "Higher sets the margin by features, lower by labels.",
        "linear",
        word="by features",
    )
    beta: float = number(1.0, 0.01, 100, "β", "Higher demands a wider margin.", word="margin")
    ranking: str = ranking("dot")

    def gradient(self, X: Array, Y: Array, S: Array, direction: Direction) -> Gradient:
        def gradient(U: Array, V: Array, i: Array, j: Array, k: Array) -> tuple[Array, Array]:
            apart = np.abs(S[j] - S[k]).sum(axis=1)
            if direction == "i2t":
                return self._one_way(X[i], Y[j] - Y[k], apart, U, V)
            on_V, on_U = self._one_way(Y[i], X[j] - X[k], apart, V, U)
            return on_U, on_V

        return gradient

    def _one_way(self, x: Array, z: Array, apart: Array, U: Array, V: Array) -> tuple[Array, Array]:
        """The mean hinge's gradients, for queries x under U and differences z under V.

        A triplet short of its margin gives −xᵀ(zV) and −zᵀ(xU); the others give nothing.
        """
        margin = self.beta * (self.alpha * np.linalg.norm(z, axis=1) + (1 - self.alpha) * apart)
        a, b = x @ U, z @ V
        is_short = (a * b).sum(axis=1) < margin
        slope = np.where(is_short[:, None], np.float32(-1 / len(x)), np.float32(0))
        return x.T @ (slope * b), z.T @ (slope * a)
