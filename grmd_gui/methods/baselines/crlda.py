"""Cross-modal retrieval with linear discriminant analysis."""

from dataclasses import dataclass

from grmd_gui.common.arrays import Array, Direction
from grmd_gui.methods.core.classes import between
from grmd_gui.methods.core.parameters import number
from grmd_gui.methods.core.solvers import joint, regression
from grmd_gui.methods.core.standard import Data, Projection


@dataclass(frozen=True)
class Crlda(Projection):
    """One model for each direction, with a discriminant term on the text side.

    λ‖XU − YV‖² + (1 − λ)‖Q − S‖² + α·tr(VᵀYᵀ(I − P − ρP)YV) + β(‖U‖² + ‖V‖²)

    Q is XU for I2T and YV for T2I, and P replaces each row by its class mean.
    """

    name, title, source, fidelity = "crlda", "CRLDA", "Qi et al., 2018", "reconstructed"
    class_axes = True

    lam: float = number(
        0.5, 0.01, 0.99, "λ", "Higher favours pairing, lower classes.", "linear", word="pairing"
    )
    alpha: float = number(
        0.5, 0.001, 10, "α", "Higher tightens each class's texts.", word="tightness"
    )
    rho: float = number(
        0.2, 0, 1, "ρ", "Higher pushes the classes' texts apart. It is capped at λ(1 − λ)/α, "
        "beyond which there may be no minimum.", "linear", word="separation",
    )  # fmt: skip
    beta: float = number(200.0, 0.01, 1e5, "β", "Higher guards against overfitting.", word="ridge")

    def project(self, data: Data, direction: Direction) -> tuple[Array, Array]:
        X, Y, S = data.matrices
        lam = self.lam
        # Whatever XU is, the quadratic part of the first two terms is at least λ(1 − λ)‖YV‖², and
        # the third takes away at most αρ‖YV‖². So the cap keeps the objective convex.
        rho = min(self.rho, lam * (1 - lam) / self.alpha)
        N = Y.T @ Y - (1 + rho) * between(S, Y, Y)
        on_x, on_y = (1 - lam, 0.0) if direction == "i2t" else (0.0, 1 - lam)
        H = joint((lam + on_x) * X.T @ X, (lam + on_y) * Y.T @ Y + self.alpha * N, -lam * X.T @ Y)
        return regression(H, on_x * X.T @ S, on_y * Y.T @ S, self.beta)
