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

    log(1 + exp(‖a − b‖² − ‖a − e‖²)) + (ω/n)·tr(OᵀLO) + ε(‖U‖² + ‖V‖²)

    The first term is a mean over both directions' triplets: a query a, an item b that shares a
    label with it and an item e that shares none, all projected. O = [XU; YV], and
    L = I − ½[P, P; P, P], where P replaces each row by its class mean.
    """

    name, title, source, fidelity = "bprhml", "BPRHML", "Deng, Du and Shen, 2013", "reconstructed"
    directed = False

    omega: float = number(0.01, 1e-5, 10, "ω", "Higher keeps each class compact.", word="tightness")

    def gradient(self, X: Array, Y: Array, S: Array, direction: Direction) -> Gradient:
        both = np.hstack([X, Y])
        # The graph term is quadratic in W = [U; V], so its gradient is `graph` @ W.
        graph = 2 * self.omega / len(X) * (joint(X.T @ X, Y.T @ Y) - between(S, both, both) / 2)
        graph = graph.astype(np.float32)

        def gradient(U: Array, V: Array, i: Array, j: Array, k: Array) -> tuple[Array, Array]:
            U_i2t, V_i2t = _one_way(X[i], Y[j], Y[k], U, V)
            V_t2i, U_t2i = _one_way(Y[i], X[j], X[k], V, U)
            smooth = graph @ np.vstack([U, V])
            on_U = (U_i2t + U_t2i) / 2 + smooth[: len(U)]
            on_V = (V_i2t + V_t2i) / 2 + smooth[len(U) :]
            return on_U, on_V

        return gradient


def _one_way(x: Array, near: Array, far: Array, U: Array, V: Array) -> tuple[Array, Array]:
    """The mean of log(1 + exp t)'s gradients, for queries x under U and a gallery under V.

    Its slope in t is h = 1/(1 + exp(−t)), and t's in a, b and e are 2(e − b), 2(b − a) and
    −2(e − a). 2h = 1 + tanh(t/2), which cannot overflow.
    """
    a, b, e = x @ U, near @ V, far @ V
    t = ((a - b) ** 2 - (a - e) ** 2).sum(axis=1, keepdims=True)
    twice_h = (1 + np.tanh(t / 2)) / len(x)
    on_U = x.T @ (twice_h * (e - b))
    on_V = near.T @ (twice_h * (b - a)) - far.T @ (twice_h * (e - a))
    return on_U, on_V
