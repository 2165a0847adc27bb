"""Each item's class probabilities, from models that never saw it or its near-copies."""

from dataclasses import dataclass

import numpy as np

from grmd_gui.common.arrays import Array, Matrix, blocks, dense, unit_rows
from grmd_gui.common.progress import track
from grmd_gui.data.splits import stratified_places
from grmd_gui.methods.calibrated.calibration import best_ridge, calibrate
from grmd_gui.methods.calibrated.kernel_ridge import kernel_ridge
from grmd_gui.methods.core.classes import is_exclusive
from grmd_gui.methods.core.steps import apply

FITTED = 10_000  # a larger set is sampled, and the rest are predicted as new items
LANDMARKS = 2000
RIDGES = (0.03, 0.1, 0.3, 1.0, 3.0, 10.0)
_LARGEST_GROUP = 50  # leaving one out costs its size cubed, and more are no near-copies


@dataclass(frozen=True, eq=False)
class View:
    """One modality of n items."""

    features: Matrix
    is_present: Array  # (n,) bool

    def rows(self, which: Array) -> Matrix:
        return unit_rows(self.features[which])


def class_chances(views: list[View], labels: Array, groups: Array) -> Array:
    """(n, c), for the items without labels too.

    Each view has a kernel ridge regression onto the labels. Their held-out outputs are calibrated
    together, which also settles how much each view counts.
    """
    labelled = np.flatnonzero(labels.any(axis=1))
    places = stratified_places(labels[labelled], groups[labelled], seed=0)
    fitted = labelled[np.argsort(places, kind="stable")[:FITTED]]
    usable = [view for view in views if view.is_present[fitted].sum() > 1]
    each = [_outputs(view, labels, groups, fitted) for view in track(usable, "Checking labels")]
    outputs = each[0] if len(each) == 1 else np.hstack([(each[0] + each[1]) / 2, each[0] - each[1]])
    targets = labels[fitted].astype(float)
    return apply(calibrate(outputs[fitted], targets, is_exclusive(labels[labelled])), outputs)


def _outputs(view: View, labels: Array, groups: Array, fitted: Array) -> Array:
    """(n, c) centred, so that the zeros of an item without this view favour no class."""
    fitted = fitted[view.is_present[fitted]]
    rows, targets = view.rows(fitted), labels[fitted].astype(float)
    landmarks = rows[np.sort(np.random.default_rng(0).permutation(len(fitted))[:LANDMARKS])]
    width = None  # words are best compared by their dot product
    if isinstance(rows, np.ndarray):
        width = float(dense(landmarks).var(axis=0, dtype=float).sum()) or 1.0
    held, apart = np.arange(len(fitted)), _held_together(groups[fitted])
    regression = kernel_ridge(rows, landmarks, width, targets - targets.mean(axis=0), held, apart)
    weights, held_out = regression.fit(
        best_ridge(regression, RIDGES, targets, is_exclusive(targets))
    )

    outputs = np.zeros(labels.shape, dtype=np.float32)
    outputs[fitted] = held_out
    others = np.setdiff1d(np.flatnonzero(view.is_present), fitted)
    steps = regression.steps(weights)
    for part in track(blocks(len(others), LANDMARKS, 1 << 23), "Predicting"):
        outputs[others[part]] = apply(steps, view.rows(others[part]))
    return outputs


def _held_together(groups: Array) -> Array:
    _, group_of, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    return np.where(sizes[group_of] > _LARGEST_GROUP, len(sizes) + np.arange(len(groups)), group_of)
