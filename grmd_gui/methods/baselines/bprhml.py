"""Heterogeneous metric learning by Bayesian personalised ranking."""

from dataclasses import dataclass

import numpy as np

from grmd_gui.common.arrays import Array, Direction
from grmd_gui.methods.core.classes import between
from grmd_gui.methods.core.descent import Gradient, TripletMethod
from grmd_gui.methods.core.parameters import number
from grmd_gui.methods.core.solvers import joint


@dataclass(frozen=True)
class Bprhml(TripletMethod):
    """Learns a metric from ranked triplets in both directions, under a class graph.

    log(1 + exp(‖a − b‖² − ‖a − e‖²)) + (ω/n)·tr(OᵀLO), with L = I − ½[P, P; P, P].
    """

    name, title, source, fidelity = "bprhml", "BPRHML", "Deng, Du and Shen, 2013", "reconstructed"
    directed = False

    omega: float = number(0.01, 1e-5, 10, "ω", "Higher keeps each class compact.")

    def gradient(self, X: Array, Y: Array, S: Array, direction: Direction) -> Gradient:
        both = np.hstack([X, Y])
        graph = 2 * self.omega / len(X) * (joint(X.T @ X, Y.T @ Y) - between(S, both, both) / 2)
        graph = graph.astype(np.float32)

        def gradient(U: Array, V: Array, i: Array, j: Array, k: Array) -> tuple[Array, Array]:
            U_i2t, V_i2t = _one_way(X[i], Y[j], Y[k], U, V)
            V_t2i, U_t2i = _one_way(Y[i], X[j], X[k], V, U)
            smooth = graph @ np.vstack([U, V])
            return (U_i2t + U_t2i) / 2 + smooth[: len(U)], (V_i2t + V_t2i) / 2 + smooth[len(U) :]

        return gradient


def _one_way(x: Array, near: Array, far: Array, U: Array, V: Array) -> tuple[Array, Array]:
    a, b, e = x @ U, near @ V, far @ V
    t = ((a - b) ** 2 - (a - e) ** 2).sum(axis=1, keepdims=True)
    twice_h = (1 + np.tanh(t / 2)) / len(x)
    return x.T @ (twice_h * (e - b)), near.T @ (twice_h * (b - a)) - far.T @ (twice_h * (e - a))
