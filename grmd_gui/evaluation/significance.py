"""Paired tests over queries."""

from collections.abc import Sequence

import numpy as np

from grmd_gui.common.arrays import Array


def paired_p_value(first: Array, second: Array) -> float:
    """Two-sided paired t-test on two methods' AP for the same queries."""
    from scipy.special import stdtr

    differences = first - second
    if len(differences) < 2 or not differences.any():
        return 1.0
    error = differences.std(ddof=1) / np.sqrt(len(differences))
    statistic = abs(differences.mean()) / error if error else np.inf
    return float(2 * stdtr(len(differences) - 1, -statistic))


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down adjustment, in the order given."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1).tolist()
