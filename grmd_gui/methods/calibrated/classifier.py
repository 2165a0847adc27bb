"""One modality's class probabilities, chosen and calibrated on held-out predictions."""

from dataclasses import dataclass

import numpy as np

from grmd_gui.common.arrays import Array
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
    def __init__(self, regression: KernelRidge, S: Array, held: Array) -> None:
        """`regression` is onto the centred labels S, and predicts the rows `held`."""
        self._regression, self._exclusive, self._labels = regression, is_exclusive(S), S[held]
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
