"""From held-out regression outputs to class probabilities."""

import numpy as np

from grmd_gui.common.arrays import Array
from grmd_gui.methods.core.classes import log_loss
from grmd_gui.methods.core.steps import Function, Join, Linear, Steps

KNEES = (0.15, 0.35)  # outputs above these may count for more, or for less
MIXING_PENALTY = 0.3
MIXING_CLASSES = 128  # beyond this, a weight for every pair of classes is too many to learn


def _prior_logits(S: Array, exclusive: bool) -> Array:
    prior = S.mean(axis=0).clip(1e-4, 1 - 1e-4)
    return np.log(prior if exclusive else prior / (1 - prior))


def best_loss(outputs: Array, S: Array, exclusive: bool) -> float:
    """The log loss at about the best temperature: a quick way to rank candidates."""
    offset = _prior_logits(S, exclusive)
    return min(
        log_loss(outputs * scale + offset, S, exclusive)[0] for scale in np.geomspace(2, 30, 16)
    )


def calibrate(outputs: Array, S: Array, exclusive: bool) -> Steps:
    """Steps from the regression's outputs to probabilities.

    A logit is a weighted sum of its own class's output and of its excess over each knee, plus
    a bias and a penalised mix of the other classes' outputs.
    """
    from scipy.optimize import minimize

    c = S.shape[1]
    bends = ((Linear(np.eye(c), np.full(c, -knee)), Function("relu")) for knee in KNEES)
    expand = Join(((), *bends))
    terms = expand(outputs).reshape(len(S), -1, c)
    count = terms.shape[1]
    mixed = c if c <= MIXING_CLASSES else 0
    start = np.zeros(count + c + mixed * c)
    start[0] = 6
    start[count : count + c] = _prior_logits(S, exclusive)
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

    shared, bias, mix = parts(
        minimize(objective, start, jac=True, method="L-BFGS-B", options={"maxiter": 100}).x
    )
    weights = np.kron(shared[:, None], np.eye(c))
    weights[:mixed] += mix
    return expand, Linear(weights, bias), Function("softmax" if exclusive else "sigmoid")
