"""Normalised discounted cumulative gain."""

import numpy as np

from grmd_gui.common.arrays import Array
from grmd_gui.evaluation.order import ranked


def ndcg(scores: Array, grades: Array, top: int) -> float:
    """Σₖ (2^gradeₖ − 1)/log₂(k + 1) over one ranking's first `top`, against the best order's."""
    gains = 2.0**grades - 1
    discounts = 1 / np.log2(np.arange(min(top, len(gains))) + 2)
    ideal = np.sort(gains)[::-1][:top] @ discounts
    return float(gains[ranked(scores, top)] @ discounts / ideal) if ideal else 0.0
