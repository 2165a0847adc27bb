"""One modality's class probabilities, chosen and calibrated on held-out predictions."""

from dataclasses import dataclass

import numpy as np

from grmd_gui.common.arrays import Array, Matrix, dense
from grmd_gui.methods.calibrated.calibration import best_loss, calibrate
from grmd_gui.methods.calibrated.kernel_ridge import KernelRidge
from grmd_gui.methods.core.classes import is_exclusive
from grmd_gui.methods.core.steps import Steps, apply

RIDGES = (0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0)


@dataclass(frozen=True, eq=False)
class Probabilities:
    steps: Steps
    held_out: Array  # for the held rows, from fits that did not see them


class Classifier:
    def __init__(
        self, rows: Matrix, S: Array, landmarks: Array, held: Array, groups: Array
    ) -> None:
        points = dense(rows[landmarks]).astype(np.float32)
        width = (
            float(points.var(axis=0, dtype=float).sum()) or 1.0
        )  # half the mean squared distance
        self._exclusive, self._labels = is_exclusive(S), S[held]
        self._regression = KernelRidge(rows, points, width, S - S.mean(axis=0), held, groups)
        self._ridge = min(RIDGES, key=self._loss)

    def _loss(self, ridge: float) -> float:
        _, outputs = self._regression.fit(ridge, np.zeros_like(self._labels))
        return best_loss(outputs, self._labels, self._exclusive)

    def fit(self, teacher: Array | None = None, trust: float = 0.0) -> Probabilities:
        """The targets move by `trust` towards the other modality's probabilities, `teacher`."""
        change = trust * ((self._labels if teacher is None else teacher) - self._labels)
        coefficients, outputs = self._regression.fit(self._ridge, change)
        calibration = calibrate(outputs, self._labels, self._exclusive)
        steps = *self._regression.steps(coefficients), *calibration
        return Probabilities(steps, apply(calibration, outputs))
