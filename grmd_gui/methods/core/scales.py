"""Refusing features whose differences a method's scaling would lose."""

import numpy as np

from grmd_gui.common.arrays import Modality, dense, row_peaks, unit_rows
from grmd_gui.common.errors import InputError
from grmd_gui.methods.core.problem import FeatureRows

_ADVICE = "or use GRMD with --set scaling=standardise"


def are_nearly_parallel(items: FeatureRows, within: float) -> bool:
    """Whether different rows, at unit length, all agree `within` this share of a usual value."""
    rows = dense(items.sample(64)).astype(float)
    rows = rows[rows.any(axis=1)]
    if len(rows) < 2 or rows.shape[1] == 1 or (rows == rows[0]).all():
        return False
    return bool(np.ptp(unit_rows(rows), axis=0).max() < within * rows.shape[1] ** -0.5)


def require_distinct_directions(items: FeatureRows, modality: Modality) -> None:
    if are_nearly_parallel(items, within=2e-3):  # closer rows are misranked in float32
        raise InputError(
            f"The {modality} features are all alike once scaled to unit length, as happens when a "
            f"large constant is added. Subtract each feature's mean, {_ADVICE}."
        )


def require_ordinary_scale(items: FeatureRows, modality: Modality) -> None:
    """For features that are used unscaled."""
    peak = float(row_peaks(items.through(())).max())
    if peak and not 1e-12 < peak < 1e12:
        raise InputError(
            f"The {modality} features reach {peak:.3g}; unscaled, that must be between 1e-12 and "
            f"1e12. Rescale them, {_ADVICE}."
        )
    require_distinct_directions(items, modality)
