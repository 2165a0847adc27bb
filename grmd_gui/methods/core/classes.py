"""Class structure: means, same-class graphs and classifiers. None forms an n×n matrix."""

import numpy as np

from grmd_gui.common.arrays import Array, softmax
from grmd_gui.common.progress import check
from grmd_gui.methods.core.solvers import joint
from grmd_gui.methods.core.steps import Function, Linear, Steps

_NEVER = 30.0  # the logit of a class that training never saw
_STOPPING = {"maxiter": 300, "maxls": 50, "gtol": 1e-4, "ftol": 1e-14}


def is_exclusive(S: Array) -> bool:
    return bool((S.sum(axis=1) == 1).all())


def shares(S: Array) -> Array:
    """Each item's labels, scaled to sum to 1."""
    return S / S.sum(axis=1, keepdims=True).clip(min=1)


def class_factor(S: Array) -> Array:
    """F such that P = FFᵀ replaces each row by its class mean."""
    return shares(S) / np.sqrt(shares(S).sum(axis=0).clip(min=1e-12))


def between(S: Array, X: Array, Y: Array) -> Array:
    """XᵀPY."""
    F = class_factor(S)
    return (X.T @ F) @ (F.T @ Y)


def coupling(S: Array, X: Array, Y: Array) -> Array:
    """H with tr(WᵀHW) = Σᵢⱼ Pᵢⱼ‖xᵢU − yⱼV‖²."""
    return joint(X.T @ X, Y.T @ Y, -between(S, X, Y))


def class_roughness(S: Array, X: Array) -> Array:
    """XᵀLX, for the normalised Laplacian that joins all distinct items of a class."""
    own = (S**2).sum(axis=1)
    degrees = S @ S.sum(axis=0) - own
    spread = X * np.where(degrees > 0, 1 / np.sqrt(degrees.clip(min=1e-12)), 0)[:, None]
    sums = S.T @ spread
    return X.T @ X - sums.T @ sums + spread.T @ (own[:, None] * spread)


def log_loss(logits: Array, S: Array, exclusive: bool) -> tuple[float, Array]:
    """The total over the items, and its gradient."""
    if exclusive:
        chances = softmax(logits)
        return -float(np.vdot(S, np.log(chances + 1e-30))), chances - S
    return float((np.logaddexp(0, logits) - S * logits).sum()), (1 + np.tanh(logits / 2)) / 2 - S


def logistic(X: Array, S: Array, strength: float = 1.0, exclusive: bool | None = None) -> Steps:
    """Steps from X to class probabilities: multinomial, or one binary model for each label.

    The penalty is ‖weights‖²/2C, where C is 1 for up to 32 columns and 0.01 beyond, divided by
    `strength`. This is scikit-learn's objective and stopping rule; its own fit swaps the process's
    warning filters, which is not safe while another thread works.
    """
    penalty = strength * (1 if X.shape[1] <= 32 else 100)
    weights = np.zeros((X.shape[1], S.shape[1]))
    offsets = np.where(S.all(axis=0), _NEVER, -_NEVER)
    varied = np.flatnonzero(S.any(axis=0) & ~S.all(axis=0))
    exclusive = is_exclusive(S) if exclusive is None else exclusive
    multinomial = exclusive and len(varied) > 2
    for columns in [varied] if multinomial else varied[:, None]:
        weights[:, columns], offsets[columns] = _fitted(X, S[:, columns], penalty, multinomial)
    return Linear(weights, offsets), Function("softmax" if multinomial else "sigmoid")


def _fitted(X: Array, S: Array, penalty: float, multinomial: bool) -> tuple[Array, Array]:
    from scipy.optimize import minimize

    S, shape = S.astype(float), (X.shape[1] + 1, S.shape[1])  # the last row holds the offsets

    def objective(flat: Array) -> tuple[float, Array]:
        check()
        weights, offsets = flat.reshape(shape)[:-1], flat.reshape(shape)[-1]
        loss, slope = log_loss(X @ weights + offsets, S, multinomial)
        loss += penalty / 2 * float((weights**2).sum())
        gradient = np.vstack([(slope.T @ X).T + penalty * weights, slope.sum(axis=0)])
        return loss / len(X), gradient.ravel() / len(X)

    start = np.zeros(shape).ravel()
    found = minimize(objective, start, jac=True, method="L-BFGS-B", options=_STOPPING).x
    return found.reshape(shape)[:-1], found.reshape(shape)[-1]
