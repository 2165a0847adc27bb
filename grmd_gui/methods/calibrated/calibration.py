"""From held-out regression outputs to class probabilities."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from grmd_gui.common.arrays import Array
from grmd_gui.methods.calibrated.kernel_ridge import KernelRidge
from grmd_gui.methods.core.classes import log_loss
from grmd_gui.methods.core.steps import Function, Join, Linear, Standardise, Steps

KNEES = (0.15, 0.35)  # outputs above these may count for more, or for less
MIXING_PENALTY = 0.3
MIXING_CLASSES = 128  # beyond this, a weight for every pair of classes is too many to learn
# What scores by name must take off the log loss: more than luck would, once in a thousand times,
# and a share of it that tells on a ranking. A word that some names have in common takes off less.
NAMES_GAIN, NAMES_SHARE = 5.0, 0.06
_SCALES = np.geomspace(2, 30, 16).tolist()  # from outputs to logits
_MOST_CELLS = 1 << 21  # items × classes to calibrate on


def _prior_logits(S: Array, exclusive: bool) -> Array:
    prior = S.mean(axis=0).clip(1e-4, 1 - 1e-4)
    return np.log(prior if exclusive else prior / (1 - prior))


def best_ridge(
    regression: KernelRidge, ridges: Sequence[float], S: Array, exclusive: bool
) -> float:
    """The one whose held-out outputs for the labels S have the least log loss, at about their best
    temperature."""
    offset = _prior_logits(S, exclusive).astype(np.float32)

    @cache
    def loss(ridge: float) -> float:
        outputs = regression.trial(ridge).astype(np.float32)
        labels = S[: len(outputs)].astype(np.float32)

        @cache
        def at(scale: float) -> float:
            return log_loss(outputs * scale + offset, labels, exclusive)[0]

        return at(_downhill(_SCALES, at))

    return _downhill(ridges, loss)


def _downhill(values: Sequence[float], loss: Callable[[float], float]) -> float:
    """The bottom of a loss that has one valley, by walking from the middle."""
    at = len(values) // 2
    for step in (-1, 1):
        while 0 <= at + step < len(values) and loss(values[at + step]) < loss(values[at]):
            at += step
    return values[at]


def names_help(outputs: Array, by_name: Array, S: Array, exclusive: bool) -> bool:
    """Whether the scores by name add to what the regression knows: a likelihood-ratio test."""
    without = _calibrated(outputs, S, exclusive)[1]
    together = _calibrated(np.hstack([outputs, by_name]), S, exclusive)[1]
    return without - together > max(NAMES_GAIN, NAMES_SHARE * without)


def calibrate(outputs: Array, S: Array, exclusive: bool) -> Steps:
    """Steps from the regression's outputs, and any scores by name after them, to probabilities.

    A logit is a weighted sum of its own class's output, of its excess over each knee and of its
    score by name, plus a bias and a penalised mix of the other classes' outputs.
    """
    return _calibrated(outputs, S, exclusive)[0]


def _calibrated(outputs: Array, S: Array, exclusive: bool) -> tuple[Steps, float]:
    """The steps, and their penalised log loss."""
    from scipy.optimize import minimize

    c = S.shape[1]
    regressed = () if outputs.shape[1] == c else (Linear(np.eye(outputs.shape[1], c)),)
    bends = (
        (*regressed, Standardise.adding(np.full(c, -knee)), Function("relu")) for knee in KNEES
    )
    expand = Join(((), *bends))
    prior = _prior_logits(S, exclusive)
    outputs, S = outputs[: _MOST_CELLS // c], S[: _MOST_CELLS // c]
    terms = expand(outputs).reshape(len(S), -1, c)
    count = terms.shape[1]
    mixed = c if c <= MIXING_CLASSES else 0
    start = np.zeros(count + c + mixed * c)
    start[0] = 6
    start[count : count + c] = prior
    penalties = np.repeat([0.01, 2.0, MIXING_PENALTY], [count, c, mixed * c])

    def parts(flat: Array) -> tuple[Array, Array, Array]:
        return flat[:count], flat[count : count + c], flat[count + c :].reshape(mixed, c)

    def objective(flat: Array) -> tuple[float, Array]:
        shared, bias, mix = parts(flat)
        loss, slope = log_loss(shared @ terms + bias + outputs[:, :mixed] @ mix, S, exclusive)
        slopes = (
            np.einsum("nkc,nc->k", terms, slope),
            slope.sum(axis=0),
            outputs[:, :mixed].T @ slope,
        )
        away = flat - start
        return loss + penalties @ away**2, np.concatenate(slopes, axis=None) + 2 * penalties * away

    best = minimize(objective, start, jac=True, method="L-BFGS-B", options={"maxiter": 100})
    shared, bias, mix = parts(best.x)
    weights = np.kron(shared[:, None], np.eye(c))
    weights[:mixed] += mix
    steps = expand, Linear(weights, bias), Function("softmax" if exclusive else "sigmoid")
    return steps, float(best.fun)
