"""One modality's class probabilities, chosen and calibrated on held-out predictions."""

from dataclasses import dataclass

import numpy as np

from grmd_gui.common.arrays import Array
from grmd_gui.methods.calibrated.calibration import best_ridge, calibrate, names_help
from grmd_gui.methods.calibrated.kernel_ridge import KernelRidge
from grmd_gui.methods.core.classes import is_exclusive
from grmd_gui.methods.core.steps import Join, Linear, Steps, apply

RIDGES = (0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0)


@dataclass(frozen=True, eq=False)
class Probabilities:
    steps: Steps
    held_out: Array  # for the held rows, from fits that did not see them


class Classifier:
    def __init__(self, regression: KernelRidge, S: Array, held: Array) -> None:
        """`regression` is onto the centred labels S, and predicts the rows `held`."""
        self._regression, self._exclusive, self._labels = regression, is_exclusive(S), S[held]
        self._ridge = best_ridge(regression, RIDGES, self._labels, self._exclusive)
        self._by_name: tuple[Linear, Array] | None = None

    def offer_names(self, step: Linear, held_rows: Array) -> bool:
        """Takes the scores by name that `step` gives as a second input, if they help."""
        _, outputs = self._regression.fit(self._ridge)
        scores = step(held_rows)
        if names_help(outputs, scores, self._labels, self._exclusive):
            self._by_name = step, scores
        return self._by_name is not None

    def fit(self, teacher: Array | None = None, trust: float = 0.0) -> Probabilities:
        """The targets move by `trust` towards the other modality's probabilities, `teacher`."""
        change = None if teacher is None else trust * (teacher - self._labels)
        weights, outputs = self._regression.fit(self._ridge, change)
        steps = self._regression.steps(weights)
        if self._by_name:
            step, scores = self._by_name
            steps, outputs = (Join((steps, (step,))),), np.hstack([outputs, scores])
        calibration = calibrate(outputs, self._labels, self._exclusive)
        return Probabilities((*steps, *calibration), apply(calibration, outputs))
