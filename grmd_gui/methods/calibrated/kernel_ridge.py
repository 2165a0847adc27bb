"""Kernel ridge regression, with every ridge's held-out predictions in closed form."""

import numpy as np

from grmd_gui.common.arrays import Array, Matrix, blocks, dense
from grmd_gui.common.progress import check, track
from grmd_gui.methods.core.neighbours import squared_distances
from grmd_gui.methods.core.steps import Kernel, Linear, Steps


class KernelRidge:
    """Works on features Φ whose columns are orthogonal over the training rows, with ΦΦᵀ = κ + 1.

    That is exact if the landmarks span the rows, and otherwise Nyström's approximation. κ is
    Gaussian, or with no `width` the dot product, whose steps hold no landmarks.

    `held` are the rows to predict, and `groups` say which of them to leave out together.
    `as_new` are their features as they would be had training never seen them, if those differ.

    With the landmarks' kernel K = QΛQᵀ, Nyström's features are Φ = κ(rows, landmarks)·QΛ^(−½).
    Turning them by the eigenvectors of ΦᵀΦ makes that matrix a diagonal, the spectrum, so that no
    ridge needs a solve of its own. If every row is a landmark, Φ = QΛ^½ is so already.
    """

    def __init__(
        self,
        rows: Matrix,
        landmarks: Matrix,
        width: float | None,
        targets: Array,
        held: Array,
        groups: Array,
        as_new: Matrix | None = None,
    ) -> None:
        self._landmarks, self._width = landmarks, width
        values, vectors = np.linalg.eigh(self._kernel())
        kept = values > 1e-9 * values[-1]
        values, vectors = values[kept], vectors[:, kept]
        self._to_features = vectors / np.sqrt(values)
        if landmarks.shape[0] == rows.shape[0]:
            features = vectors * np.sqrt(values)
            self._spectrum, self._held, self._moment = values, features[held], features.T @ targets
        else:
            gram, moment = 0.0, 0.0
            for part in track(blocks(rows.shape[0], len(vectors), 1 << 23), "Summing the kernel"):
                block = self._kernel(rows[part])
                gram += block.T @ block
                moment += block.T @ targets[part]
            spectrum, turn = np.linalg.eigh(self._to_features.T @ gram @ self._to_features)
            self._spectrum, self._to_features = spectrum.clip(min=0), self._to_features @ turn
            self._held = self._kernel(rows[held]) @ self._to_features
            self._moment = self._to_features.T @ moment
        self._asked = self._held if as_new is None else self._kernel(as_new) @ self._to_features
        self._targets = targets[held]
        self._groups = _by_size(groups)

    def _kernel(self, rows: Matrix | None = None) -> Array:
        """κ + 1 between `rows`, or else the landmarks, and the landmarks."""
        landmarks = self._landmarks.astype(float)
        # NumPy halves the work for an array times its own transpose.
        rows = landmarks if rows is None else rows.astype(float)
        if self._width is None:
            return dense(rows @ landmarks.T) + 1
        return np.exp(squared_distances(rows, landmarks) / -self._width) + 1

    def fit(self, ridge: float, change: Array) -> tuple[Array, Array]:
        """The coefficients, and each held row's prediction by a fit without its group.

        `change` is added to the held rows' targets.

        With A = ΦᵀΦ + ridge·I and targets T, the coefficients are W = A⁻¹ΦᵀT. Without a group
        whose rows are G and whose targets are S, they are the W′ that solves

            (A − GᵀG)W′ = ΦᵀT − GᵀS.

        Call the errors that we want E = S − GW′. The equation then reads AW′ = AW − GᵀE, so

            W′ = W − A⁻¹GᵀE.

        Putting that back into E gives E = (S − GW) + GA⁻¹GᵀE, a system of the group's size:

            E = (I − GA⁻¹Gᵀ)⁻¹(S − GW).

        For one row, that is the familiar residual/(1 − leverage). A row φ, as it is asked, is
        predicted as φW′ = φW − φA⁻¹GᵀE.
        """
        check()
        diagonal = self._spectrum + ridge  # of A
        coefficients = (self._moment + self._held.T @ change) / diagonal[:, None]
        residuals = self._targets + change - self._held @ coefficients
        predictions = self._asked @ coefficients
        for members in self._groups:
            G = self._held[members]  # (groups, size, features)
            pull = (G / diagonal).transpose(0, 2, 1)  # A⁻¹Gᵀ
            influence = G @ pull
            errors = np.linalg.solve(np.eye(members.shape[1]) - influence, residuals[members])
            if self._asked is not self._held:
                influence = self._asked[members] @ pull
            predictions[members] -= influence @ errors
        return coefficients, predictions

    def steps(self, coefficients: Array) -> Steps:
        weights = self._to_features @ coefficients
        if self._width is None:
            return (Linear(self._landmarks.T @ weights, weights.sum(axis=0)),)
        constant = Linear(np.eye(weights.shape[1]), weights.sum(axis=0))
        return Kernel(self._landmarks, self._width, weights), constant


def _by_size(groups: Array) -> list[Array]:
    """For each size of group, (groups, size) the positions of those groups' members."""
    _, group_of, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    order = np.argsort(group_of, kind="stable")
    size_of = sizes[group_of[order]]
    return [order[size_of == size].reshape(-1, size) for size in np.unique(sizes)]
