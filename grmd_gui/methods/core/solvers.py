"""Linear-algebra problems that several methods reduce to. W stands for [U; V]."""

from dataclasses import dataclass

import numpy as np

from grmd_gui.common.arrays import Array
from grmd_gui.common.progress import check


def joint(A: Array, B: Array, C: Array | None = None) -> Array:
    """[A, C; Cᵀ, B]."""
    C = np.zeros((len(A), len(B))) if C is None else C
    return np.block([[A, C], [C.T, B]])


def ridged(matrix: Array, amount: float | Array) -> Array:
    """`matrix` with `amount` added to its diagonal."""
    result = matrix.astype(float)
    result[np.diag_indices(len(matrix))] += amount
    return result


def whitener(B: Array) -> Array:
    """R⁻¹, where RᵀR = B."""
    return _lower_inverse(np.linalg.cholesky(B)).T


def _lower_inverse(lower: Array) -> Array:
    """By halves. NumPy has no triangular inverse, and SciPy's holds the interpreter's lock."""
    if len(lower) <= 64:
        return np.linalg.inv(lower)
    half, inverse = len(lower) // 2, np.zeros_like(lower)
    first, second = _lower_inverse(lower[:half, :half]), _lower_inverse(lower[half:, half:])
    inverse[:half, :half], inverse[half:, half:] = first, second
    inverse[half:, :half] = -second @ (lower[half:, :half] @ first)
    return inverse


def signed(W: Array) -> Array:
    """Each column with its largest entry positive, so that results do not depend on LAPACK."""
    return W * np.where(W.max(axis=0) >= -W.min(axis=0), 1, -1)


def leading(A: Array, B: Array, d: int) -> tuple[Array, Array]:
    """The d largest eigenvalues of Aw = λBw, and their vectors, with WᵀBW = I.

    With RᵀR = B and w = R⁻¹z, that is the ordinary symmetric problem R⁻ᵀAR⁻¹z = λz.
    """
    white = whitener(B)
    values, vectors = np.linalg.eigh(white.T @ A @ white)
    return values[::-1][:d], signed(white @ vectors[:, ::-1][:, :d])


def singular(C: Array, d: int) -> tuple[Array, Array, Array]:
    """The d leading left vectors, values and right vectors of C."""
    if C.shape[0] < C.shape[1]:
        right, values, left = singular(C.T, d)
        return left, values, right
    squares, right = np.linalg.eigh(C.T @ C)  # several times quicker than a full SVD
    right, values = signed(right[:, ::-1][:, :d]), np.sqrt(squares[::-1][:d].clip(min=0))
    return C @ right / np.where(values > 1e-7 * values[0], values, np.inf), values, right


@dataclass(frozen=True, eq=False)
class Covariances:
    """All that CCA needs of the items, so that another ridge does not go through them again."""

    xx: Array
    yy: Array
    xy: Array

    @classmethod
    def of(cls, X: Array, Y: Array) -> "Covariances":
        """Of centred X and Y."""
        return cls(X.T @ X / len(X), Y.T @ Y / len(X), X.T @ Y / len(X))

    def canonical(self, r: float, d: int) -> tuple[Array, Array, Array]:
        """Ridge CCA: U, the canonical correlations, and V.

        With RₓᵀRₓ = Cₓₓ + rI and U = Rₓ⁻¹A, and likewise V = Rᵧ⁻¹B, the constraints say that A and
        B are orthonormal. tr(UᵀCₓᵧV) is then largest at the leading singular vectors of
        Rₓ⁻ᵀCₓᵧRᵧ⁻¹.
        """
        white_x, white_y = whitener(ridged(self.xx, r)), whitener(ridged(self.yy, r))
        left, correlations, right = singular(white_x.T @ self.xy @ white_y, d)
        return white_x @ left, correlations, white_y @ right


def canonical(X: Array, Y: Array, r: float, d: int) -> tuple[Array, Array, Array]:
    """Ridge CCA of centred X and Y: U, the canonical correlations, and V."""
    return Covariances.of(X, Y).canonical(r, d)


def row_weights(W: Array) -> Array:
    """The diagonal D with which tr(WᵀDW) stands in for the ℓ2,1 norm."""
    return 1 / (2 * np.sqrt((W**2).sum(axis=1) + 1e-8))


def sparse_regression(H: Array, E: Array, F: Array, gamma: float) -> tuple[Array, Array]:
    """Minimise tr(WᵀHW) − 2 tr(UᵀE) − 2 tr(VᵀF) + γ‖W‖₂,₁ by reweighting.

    A row's norm is at most ‖w‖²/2‖w₀‖ + ‖w₀‖/2, with equality at the last round's w₀. Each round
    minimises that bound, by (H + γD)W = [E; F], so the objective never rises.
    """
    D, right = np.ones(len(H)), np.vstack([E, F])
    for _ in range(20):
        check()
        W = np.linalg.solve(ridged(H, gamma * D), right)
        D = row_weights(W)
    return W[: len(E)], W[len(E) :]


def regression(H: Array, E: Array, F: Array, penalty: float) -> tuple[Array, Array]:
    """The same with the ridge penalty·‖W‖² in place of the ℓ2,1 norm."""
    W = np.linalg.solve(ridged(H, penalty), np.vstack([E, F]))
    return W[: len(E)], W[len(E) :]


def latent_target(
    G: Array, X: Array, Y: Array, d: int, mu: float, gamma: float, sparse: bool = False
) -> tuple[Array, Array, Array]:
    """Minimise −‖GᵀZ‖² + μ(‖XU − Z‖² + ‖YV − Z‖² + γ·penalty) with ZᵀZ = nI; gives Z, U, V.

    G is centred here; otherwise one direction of Z would be constant.

    For a given Z, the best U is (XᵀX + γD)⁻¹XᵀZ, which leaves ‖Z‖² − ‖(XRₓ⁻¹)ᵀZ‖², where
    RₓᵀRₓ = XᵀX + γD; likewise V. So Z is √n times the leading left singular vectors of
    [G, √μ·XRₓ⁻¹, √μ·YRᵧ⁻¹], which are found here from that matrix's Gram matrix.
    """
    stacked = np.hstack([G - G.mean(axis=0), X, Y])
    gram = stacked.T @ stacked
    m, p = G.shape[1], X.shape[1]
    of_x, of_y = slice(m, m + p), slice(m + p, None)
    D = np.ones(len(gram))
    for _ in range(10 if sparse else 1):
        check()
        white, whitened = np.eye(len(gram)), gram.copy()
        for part in (of_x, of_y):
            white[part, part] = np.sqrt(mu) * whitener(ridged(gram[part, part], gamma * D[part]))
            whitened[:, part] = whitened[:, part] @ white[part, part]
            whitened[part] = white[part, part].T @ whitened[part]
        values, vectors = np.linalg.eigh(whitened)
        values, vectors = values[::-1][:d].clip(min=1e-12), signed(vectors[:, ::-1][:, :d])
        mix = white @ vectors * np.sqrt(len(X) / values)  # Z = stacked @ mix
        W = white @ (white.T @ (gram @ mix)) / mu
        D = row_weights(W)
    return stacked @ mix, W[of_x], W[of_y]
