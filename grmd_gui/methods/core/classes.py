"""Class structure: means, same-class graphs, classifiers and clusters. None forms an n×n matrix."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from grmd_gui.common.arrays import Array
from grmd_gui.common.progress import check
from grmd_gui.methods.core.solvers import joint
from grmd_gui.methods.core.steps import Function, Linear, Steps

_NEVER = 30.0  # the logit of a class that training never saw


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


def logistic(X: Array, S: Array, strength: float = 1.0, exclusive: bool | None = None) -> Steps:
    """Steps from X to class probabilities: multinomial, or one binary model for each label.

    scikit-learn's C is 1 for up to 32 columns and 0.01 beyond, divided by `strength`.
    """
    from sklearn.linear_model import LogisticRegression

    model = LogisticRegression(C=(1 if X.shape[1] <= 32 else 0.01) / strength, max_iter=300)
    weights = np.zeros((X.shape[1], S.shape[1]))
    offsets = np.where(S.all(axis=0), _NEVER, -_NEVER)
    varied = np.flatnonzero(S.any(axis=0) & ~S.all(axis=0))
    exclusive = is_exclusive(S) if exclusive is None else exclusive
    if exclusive and len(varied) > 2:
        quietly(model.fit, X, S.argmax(axis=1))
        weights[:, varied], offsets[varied] = model.coef_.T, model.intercept_
        return Linear(weights, offsets), Function("softmax")
    for column in varied:
        quietly(model.fit, X, S[:, column] > 0)
        weights[:, column], offsets[column] = model.coef_[0], model.intercept_[0]
    return Linear(weights, offsets), Function("sigmoid")


def cluster(X: Array, count: int, seed: int) -> Any:
    """A fitted k-means of at most `count` centres."""
    from sklearn.cluster import KMeans

    return quietly(KMeans(min(count, len(X)), n_init=1, max_iter=50, random_state=seed).fit, X)


def quietly(fit: Callable[..., Any], *data: Array) -> Any:
    """Repeated rows and early stops draw warnings that the user can do nothing about."""
    check()
    with warnings.catch_warnings(action="ignore"):
        return fit(*data)
