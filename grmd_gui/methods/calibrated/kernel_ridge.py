"""Kernel ridge regression, with its held-out predictions in closed form."""

from abc import ABC, abstractmethod

import numpy as np

from grmd_gui.common.arrays import Array, Matrix, blocks, dense
from grmd_gui.common.memo import Memo
from grmd_gui.common.progress import check, track
from grmd_gui.methods.core.neighbours import squared_distances
from grmd_gui.methods.core.solvers import ridged, whitener
from grmd_gui.methods.core.steps import Kernel, Linear, Standardise, Steps

_TRIAL_ROWS, _TRIAL_PER_CLASS = 1000, 20  # that an exact regression tries a ridge on
_TRIAL_CELLS = 1 << 21  # rows × classes, for an approximate one


def kernel_ridge(
    rows: Matrix,
    landmarks: Matrix,
    width: float | None,
    targets: Array,
    held: Array,
    groups: Array,
    as_new: Matrix | None = None,
) -> "KernelRidge":
    """The kernel is κ + 1, where κ is Gaussian, or with no `width` the dot product.

    `held` are the rows to predict, in a random order, and `groups` say which of them to leave out
    together. `as_new` are their features as they would be had training never seen them, if those
    differ.
    """
    if landmarks.shape[0] == rows.shape[0] == len(held):
        return Exact(landmarks[held], width, targets[held], groups, as_new)
    return Nystrom(rows, landmarks, width, targets, held, groups, as_new)


class KernelRidge(ABC):
    def __init__(self, landmarks: Matrix, width: float | None, groups: Array) -> None:
        self._landmarks, self._width, self._groups = landmarks, width, groups

    @abstractmethod
    def fit(self, ridge: float, change: Array | None = None) -> tuple[Array, Array]:
        """The landmarks' weights, and each held row's prediction by a fit without its group.

        `change` is added to the held rows' targets.
        """

    @abstractmethod
    def trial(self, ridge: float) -> Array:
        """Such predictions for the first held rows: enough of them to choose the ridge by."""

    def steps(self, weights: Array) -> Steps:
        """Those of the dot product hold no landmarks."""
        if self._width is None:
            return (Linear(self._landmarks.T @ weights, weights.sum(axis=0)),)
        constant = Standardise.adding(weights.sum(axis=0))
        return Kernel(self._landmarks, self._width, weights), constant

    def _kernel(self, rows: Matrix | None = None) -> Array:
        """Between `rows`, or else the landmarks, and the landmarks."""
        landmarks = self._landmarks.astype(float)
        # NumPy halves the work for an array times its own transpose.
        rows = landmarks if rows is None else rows.astype(float)
        if self._width is None:
            return dense(rows @ landmarks.T) + 1
        kernel = squared_distances(rows, landmarks)
        kernel /= -self._width
        np.exp(kernel, out=kernel)
        kernel += 1
        return kernel


class Exact(KernelRidge):
    """Every row is a landmark, and is held out in turn.

    With H = (K + ridge·I)⁻¹ and targets T, the weights are W = HT. Leaving a group G out is the
    same as changing its targets by the −E that makes its own weights 0:

        W′ = W − H[:, G]·E,    E = H[G, G]⁻¹·W[G].

    Its rows are then predicted as T[G] − E; or a row whose kernel values are k, as kW′.

    The best ridge is about the ratio of noise to signal, which does not depend on the number of
    rows. So it is chosen on some of them, and the whole kernel is inverted only once.
    """

    def __init__(
        self,
        rows: Matrix,
        width: float | None,
        targets: Array,
        groups: Array,
        as_new: Matrix | None,
    ) -> None:
        super().__init__(rows, width, groups)
        self._K, self._targets = self._kernel(), targets
        self._asked = None if as_new is None else self._kernel(as_new)
        self._roots = Memo(4)

    def fit(self, ridge: float, change: Array | None = None) -> tuple[Array, Array]:
        return self._fit(ridge, self._targets if change is None else self._targets + change)

    def trial(self, ridge: float) -> Array:
        count = max(_TRIAL_ROWS, _TRIAL_PER_CLASS * self._targets.shape[1])
        return self._fit(ridge, self._targets[:count])[1]

    def _fit(self, ridge: float, targets: Array) -> tuple[Array, Array]:
        """On the first rows, as many as there are `targets`."""
        check()
        n = len(targets)
        root = self._roots.get((ridge, n), lambda: whitener(ridged(self._K[:n, :n], ridge)))
        weights = root @ (root.T @ targets)  # H is root·rootᵀ
        asked = None if self._asked is None else self._asked[:n, :n]
        predictions = targets.copy() if asked is None else asked @ weights
        seen = None if asked is None else asked @ root
        for members in _by_size(self._groups[:n]):
            own = root[members]  # (groups, size, n)
            errors = np.linalg.solve(own @ own.transpose(0, 2, 1), weights[members])
            if seen is not None:
                errors = seen[members] @ own.transpose(0, 2, 1) @ errors
            predictions[members] -= errors
        return weights, predictions


class Nystrom(KernelRidge):
    """Works on features Φ whose columns are orthogonal over the training rows, with ΦΦᵀ the kernel.

    That is exact if the landmarks span the rows, and otherwise Nyström's approximation. With the
    landmarks' kernel K = RᵀR, the features are Φ = kernel(rows, landmarks)·R⁻¹. Turning them
    by the eigenvectors of ΦᵀΦ makes that matrix a diagonal, the spectrum, so that no ridge needs a
    solve of its own.
    """

    def __init__(
        self,
        rows: Matrix,
        landmarks: Matrix,
        width: float | None,
        targets: Array,
        held: Array,
        groups: Array,
        as_new: Matrix | None,
    ) -> None:
        super().__init__(landmarks, width, groups)
        K = self._kernel()
        whiten = whitener(ridged(K, 1e-9 * K.trace()))  # repeated landmarks make K singular
        gram, moment = 0.0, 0.0
        for part in track(blocks(rows.shape[0], len(whiten), 1 << 22), "Summing the kernel"):
            block = self._kernel(rows[part])
            gram += block.T @ block
            moment += block.T @ targets[part]
        spectrum, turn = np.linalg.eigh(whiten.T @ gram @ whiten)
        self._spectrum, self._to_features = spectrum.clip(min=0), whiten @ turn
        self._moment = self._to_features.T @ moment
        self._held = self._features(rows[held])
        self._asked = self._held if as_new is None else self._features(as_new)
        self._targets = targets[held]

    def fit(self, ridge: float, change: Array | None = None) -> tuple[Array, Array]:
        moment, targets = self._moment, self._targets
        if change is not None:
            moment, targets = moment + self._held.T @ change.astype(np.float32), targets + change
        coefficients = moment / (self._spectrum + ridge)[:, None]
        return self._to_features @ coefficients, self._held_out(ridge, coefficients, targets)

    def trial(self, ridge: float) -> Array:
        coefficients = self._moment / (self._spectrum + ridge)[:, None]
        count = _TRIAL_CELLS // self._targets.shape[1]
        return self._held_out(ridge, coefficients, self._targets[:count])

    def _features(self, rows: Matrix) -> Array:
        """Their scales lie apart, so float32 holds them well."""
        parts = blocks(rows.shape[0], len(self._to_features))
        return np.vstack(
            [self._kernel(rows[part]) @ self._to_features for part in parts], dtype="f"
        )

    def _held_out(self, ridge: float, coefficients: Array, targets: Array) -> Array:
        """For the first held rows, as many as there are `targets`.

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
        n, is_as_new = len(targets), self._asked is not self._held
        diagonal = (self._spectrum + ridge).astype(np.float32)  # of A
        coefficients = coefficients.astype(np.float32)
        fitted = self._held[:n] @ coefficients
        residuals = targets - fitted
        predictions = (self._asked[:n] @ coefficients if is_as_new else fitted).astype(float)
        for members in _by_size(self._groups[:n]):
            G = self._held[members]  # (groups, size, features)
            pull = (G / diagonal).transpose(0, 2, 1)  # A⁻¹Gᵀ
            influence = G @ pull
            errors = np.linalg.inv(np.eye(members.shape[1]) - influence) @ residuals[members]
            if is_as_new:
                influence = self._asked[members] @ pull
            predictions[members] -= influence @ errors
        return predictions


def _by_size(groups: Array) -> list[Array]:
    """For each size of group, (groups, size) the positions of those groups' members."""
    _, group_of, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    order = np.argsort(group_of, kind="stable")
    size_of = sizes[group_of[order]]
    return [order[size_of == size].reshape(-1, size) for size in np.unique(sizes)]
