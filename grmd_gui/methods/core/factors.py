"""Non-negative matrix factorisation.

scikit-learn's swaps the process's warning filters, which is not safe while another thread works.
"""

import numpy as np

from grmd_gui.common.arrays import Array
from grmd_gui.common.progress import check


def nonnegative_factors(M: Array, count: int) -> tuple[Array, Array]:
    """T (n, count) and B (count, m) without negative values that minimise ‖M − TB‖², by
    alternating least squares on one column at a time (Cichocki and Phan, 2009)."""
    T, B = _start(M, count)
    for _ in range(200):
        check()
        _improve(T, B @ B.T, M @ B.T)
        _improve(B.T, T.T @ T, M.T @ T)
    return T, B


def _improve(factor: Array, gram: Array, moment: Array) -> None:
    """Sets each column in turn to its best value, given the other factor's products."""
    for column in np.flatnonzero(gram.diagonal()):
        step = (moment[:, column] - factor @ gram[column]) / gram[column, column]
        factor[:, column] = (factor[:, column] + step).clip(min=0)


def _start(M: Array, count: int) -> tuple[Array, Array]:
    """The larger of the positive and negative parts of each singular pair, with M's mean in place
    of zeros (Boutsidis and Gallopoulos, 2008)."""
    left, values, right = np.linalg.svd(M, full_matrices=False)
    T, B = np.zeros((len(M), count), order="F"), np.zeros((count, M.shape[1]))
    for j in range(count):
        parts = [((sign * left[:, j]).clip(0), (sign * right[j]).clip(0)) for sign in (1, -1)]
        u, v = max(parts, key=lambda part: np.linalg.norm(part[0]) * np.linalg.norm(part[1]))
        balance = np.linalg.norm(v) / np.linalg.norm(u)
        T[:, j], B[j] = u * np.sqrt(values[j] * balance), v * np.sqrt(values[j] / balance)
    T[T < 1e-6], B[B < 1e-6] = M.mean(), M.mean()
    return T, B
