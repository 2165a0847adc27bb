"""Paired tests. The captions of one picture are not independent, so the unit is the group."""

from collections.abc import Sequence

import numpy as np

from grmd_gui.common.arrays import Array

LEVEL = 0.05


def group_means(values: Array, groups: Array) -> Array:
    """The mean of the values of each distinct group, in the groups' sorted order."""
    _, which, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    return np.bincount(which, values) / sizes


def paired_p_value(first: Array, second: Array) -> float:
    """Two-sided paired t-test on two methods' values for the same groups."""
    from scipy.special import stdtr  # `scipy.stats` takes a second to import

    differences = first - second
    if len(differences) < 2 or np.allclose(differences, 0, rtol=0, atol=1e-12):
        return 1.0
    if np.allclose(differences, differences[0], rtol=1e-9, atol=0):  # no variance to divide by
        return 0.0
    t = differences.mean() / differences.std(ddof=1) * len(differences) ** 0.5
    return float(2 * stdtr(len(differences) - 1, -abs(t)))


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down adjustment, in the order given."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1).tolist()
