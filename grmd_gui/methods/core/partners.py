"""What the label-free methods choose when the task is to find the partner, not its class.

A class is told by a few strong directions. One item is told from the next by many weak ones, so
these methods keep many, and let each count by how far it can be trusted.
"""

import numpy as np

from grmd_gui.common.arrays import Array, unit_rows
from grmd_gui.common.progress import check
from grmd_gui.methods.core.components import principal_axes
from grmd_gui.methods.core.problem import Problem
from grmd_gui.methods.core.solvers import Covariances
from grmd_gui.methods.core.steps import Standardise

COMPONENTS = 512  # wider features are reduced to this many
_DIMENSIONS = 256
_LOUDEST = 3  # times the median feature's deviation
_STRENGTHS = (1.0, 0.3, 3.0, 0.1, 10.0)  # the ridge times the pictures; the first wins ties
_SEARCHED, _JUDGED = 3000, 400  # the pairs that the ridge is chosen on, and the pictures held out


def gently(standardise: Standardise) -> Standardise:
    """Centring, at a total variance of 1, that shrinks only the features which would drown others.

    Giving all the same deviation would magnify the noise in rare words and near-empty bins.
    """
    varied = standardise.deviation[np.isfinite(standardise.deviation)]
    if not len(varied):
        return standardise
    floor = _LOUDEST * np.median(varied)
    total = np.linalg.norm(varied / varied.clip(min=floor))
    return Standardise(standardise.mean, total * standardise.deviation.clip(min=floor))


def picture_count(problem: Problem) -> int:
    """A picture's captions, and near-copies, count once."""
    return len(np.unique(problem.near_copies))


def partner_dimension(problem: Problem) -> int:
    if not problem.has_words:
        return _DIMENSIONS
    # Axes that span all the captions would give their words back by elimination.
    return int(np.clip(picture_count(problem) // 4, 10, _DIMENSIONS))


def weighted_canonical(covariances: Covariances, r: float, d: int) -> tuple[Array, Array]:
    """CCA's U and V, with each direction weighted by its correlation."""
    U, correlations, V = covariances.canonical(r, d)
    return U * correlations, V * correlations


def partner_ridge(problem: Problem, X: Array, Y: Array) -> float:
    """The ridge with which `weighted_canonical` best finds held-out training partners.

    X and Y are centred, with a total variance near 1. The best ridge then falls about as
    1/pictures, so its strength can be chosen on a sample's leading components.
    """
    rows = np.argsort(problem.near_copies, kind="stable")[:_SEARCHED]
    _, firsts, picture_of = np.unique(
        problem.near_copies[rows], return_index=True, return_inverse=True
    )
    merits = np.zeros(len(_STRENGTHS))
    if len(firsts) >= 20:  # with fewer, the choice would be luck
        X, Y = (Z[rows] @ principal_axes(Z[rows], _DIMENSIONS) for Z in (X, Y))
        folds = np.array_split(np.arange(len(firsts)), 5)
        for held in folds[: 1 + _JUDGED // len(folds[0])]:
            rest = ~np.isin(picture_of, held)
            rest_x, rest_y = X[rest], Y[rest]
            mean_x, mean_y = rest_x.mean(axis=0), rest_y.mean(axis=0)
            images, texts = X[firsts[held]] - mean_x, Y[firsts[held]] - mean_y
            covariances = Covariances.of(rest_x - mean_x, rest_y - mean_y)
            for position, strength in enumerate(_STRENGTHS):
                check()
                ridge = strength / (len(firsts) - len(held))
                U, V = weighted_canonical(covariances, ridge, _DIMENSIONS)
                merits[position] += _reciprocal_ranks(images @ U, texts @ V)
    return float(f"{_STRENGTHS[merits.argmax()] / picture_count(problem):.3g}")


def _reciprocal_ranks(images: Array, texts: Array) -> float:
    """The sum, over both directions, of 1/the partner's rank: steadier than Recall@1."""
    cosines = unit_rows(images) @ unit_rows(texts).T
    own = cosines.diagonal()
    ranks = np.append((cosines >= own[:, None]).sum(axis=1), (cosines >= own).sum(axis=0))
    return float((1 / ranks).sum())
