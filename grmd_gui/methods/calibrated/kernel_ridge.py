"""Gaussian kernel ridge regression, with every ridge's held-out predictions in closed form."""

import numpy as np

from grmd_gui.common.arrays import Array, Matrix, blocks
from grmd_gui.common.progress import check, track
from grmd_gui.methods.core.neighbours import squared_distances
from grmd_gui.methods.core.steps import Kernel, Linear, Steps


class KernelRidge:
    """Works on features Φ whose columns are orthogonal over the training rows, with ΦΦᵀ = κ + 1.

    That is exact if the landmarks are all the rows, and otherwise Nyström's approximation.
    `held` are the rows to predict, and `groups` say which of them to leave out together.
    """

    def __init__(
        self,
        rows: Matrix,
        landmarks: Array,
        width: float,
        targets: Array,
        held: Array,
        groups: Array,
    ) -> None:
        self._landmarks, self._width = landmarks, width
        values, vectors = np.linalg.eigh(self._kernel(landmarks))
        kept = values > 1e-9 * values[-1]
        values, vectors = values[kept], vectors[:, kept]
        self._to_features = vectors / np.sqrt(values)
        if len(landmarks) == rows.shape[0]:
            self._spectrum, self._held = values, (vectors * np.sqrt(values))[held]
            self._moment = (vectors * np.sqrt(values)).T @ targets
        else:
            gram, moment = 0.0, 0.0
            for part in track(blocks(rows.shape[0], len(landmarks), 1 << 23), "Summing the kernel"):
                block = self._kernel(rows[part])
                gram, moment = gram + block.T @ block, moment + block.T @ targets[part]
            spectrum, turn = np.linalg.eigh(self._to_features.T @ gram @ self._to_features)
            self._spectrum, self._to_features = spectrum.clip(min=0), self._to_features @ turn
            self._held = self._kernel(rows[held]) @ self._to_features
            self._moment = self._to_features.T @ moment
        self._targets = targets[held]
        _, group_of, sizes = np.unique(groups, return_inverse=True, return_counts=True)
        order = np.argsort(group_of, kind="stable")
        self._groups = [
            order[sizes[group_of[order]] == size].reshape(-1, size) for size in np.unique(sizes)
        ]

    def _kernel(self, rows: Matrix) -> Array:
        distances = squared_distances(rows.astype(float), self._landmarks.astype(float))
        return np.exp(distances / -self._width) + 1

    def fit(self, ridge: float, change: Array) -> tuple[Array, Array]:
        """The coefficients, and each held row's prediction by a fit without its group.

        `change` is added to the held rows' targets.
        """
        check()
        shrunk = self._held / (self._spectrum + ridge)
        coefficients = (self._moment + self._held.T @ change) / (self._spectrum + ridge)[:, None]
        targets = self._targets + change
        errors = targets - self._held @ coefficients
        for members in self._groups:
            influence = shrunk[members] @ self._held[members].transpose(0, 2, 1)
            errors[members] = np.linalg.solve(np.eye(members.shape[1]) - influence, errors[members])
        return coefficients, targets - errors

    def steps(self, coefficients: Array) -> Steps:
        weights = self._to_features @ coefficients
        constant = Linear(np.eye(weights.shape[1]), weights.sum(axis=0))
        return Kernel(self._landmarks, self._width, weights), constant
