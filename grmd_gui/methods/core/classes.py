"""Class structure: means, same-class graphs and classifiers. None forms an n×n matrix."""

import warnings

import numpy as np

from grmd_gui.common.arrays import Array
from grmd_gui.common.learners import learning
from grmd_gui.methods.core.solvers import joint
from grmd_gui.methods.core.steps import Function, Linear, Steps

_NEVER = 30.0  # the logit of a class that training never saw
_ROUNDS, _STEPS = 3, 100  # a classifier's fit can be cancelled between rounds of steps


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
    """H with tr(WᵀHW) = Σᵢⱼ Pᵢⱼ‖xᵢU − yⱼV‖².

    P's rows and columns sum to 1, so that is ‖XU‖² + ‖YV‖² − 2 tr(UᵀXᵀPYV).
    """
    return joint(X.T @ X, Y.T @ Y, -between(S, X, Y))


def class_roughness(S: Array, X: Array) -> Array:
    """XᵀLX, for the normalised Laplacian that joins all distinct items of a class.

    The graph is SSᵀ less its diagonal O. With degrees Δ and Z = Δ^(−½)X, XᵀLX is then
    XᵀX − (SᵀZ)ᵀ(SᵀZ) + ZᵀOZ.
    """
    own = (S**2).sum(axis=1)
    degrees = S @ S.sum(axis=0) - own
    spread = X * np.where(degrees > 0, 1 / np.sqrt(degrees.clip(min=1e-12)), 0)[:, None]
    sums = S.T @ spread
    return X.T @ X - sums.T @ sums + spread.T @ (own[:, None] * spread)


def log_loss(logits: Array, S: Array, exclusive: bool) -> tuple[float, Array]:
    """The total over the items, and its gradient."""
    if exclusive:
        logits = logits - logits.max(axis=1, keepdims=True)
        slope = np.exp(logits)
        totals = slope.sum(axis=1, keepdims=True)
        slope /= totals
        slope -= S
        return float(np.log(totals).sum() - np.vdot(S, logits)), slope
    return float((np.logaddexp(0, logits) - S * logits).sum()), (1 + np.tanh(logits / 2)) / 2 - S


def logistic(X: Array, S: Array, strength: float = 1.0, exclusive: bool | None = None) -> Steps:
    """Steps from X to class probabilities: multinomial, or one binary model for each label.

    scikit-learn's C is 1 for up to 32 columns and 0.01 beyond, divided by `strength`.
    """
    C = (1 if X.shape[1] <= 32 else 0.01) / strength
    weights = np.zeros((X.shape[1], S.shape[1]))
    offsets = np.where(S.all(axis=0), _NEVER, -_NEVER)
    varied = np.flatnonzero(S.any(axis=0) & ~S.all(axis=0))
    exclusive = is_exclusive(S) if exclusive is None else exclusive
    if exclusive and len(varied) > 2:
        weights[:, varied], offsets[varied] = _fitted(X, S.argmax(axis=1), C)
        return Linear(weights, offsets), Function("softmax")
    for column in varied:
        weights[:, [column]], offsets[[column]] = _fitted(X, S[:, column] > 0, C)
    return Linear(weights, offsets), Function("sigmoid")


def _fitted(X: Array, classes: Array, C: float) -> tuple[Array, Array]:
    """The weights and the offsets, with a column for each class; with two classes, just one."""
    with learning():
        from sklearn.linear_model import LogisticRegression

    X = X.astype(np.float32)  # twice as quick, and far finer than the solver's tolerance
    model = LogisticRegression(C=C, max_iter=_STEPS, warm_start=True)
    for _ in range(_ROUNDS):
        with learning():
            # It takes many small classes for a sign of numbers given by mistake; these are not.
            warnings.filterwarnings("ignore", "The number of unique classes", UserWarning)
            model.fit(X, classes)
        if model.n_iter_.max() < _STEPS:
            break
    return model.coef_.T, model.intercept_
