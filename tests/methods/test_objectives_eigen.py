"""The methods that are generalised eigenproblems, against SciPy's solution of each."""

import numpy as np
from scipy.linalg import block_diag, eig
from scipy.spatial.distance import cdist, pdist

from grmd_gui.methods.baselines.cca import Cca
from grmd_gui.methods.baselines.gma import Gmlda, Gmmfa
from grmd_gui.methods.baselines.jgrhml import ConstrainedJgrhml
from grmd_gui.methods.baselines.kcca import Kcca
from grmd_gui.methods.baselines.tv_cca import TvCca
from tests.methods.textbook import (
    Case,
    assert_same_space,
    binary_graph,
    cca,
    class_laplacian,
    class_means,
    distances_to_others,
    leading,
    plain_laplacian,
    single_and_multiple,
)


def test_cca():
    case = Case.drawn()
    U, _, V = cca(case.X, case.Y, 0.4, 3)
    space = Cca(ridge=0.4, dimensions=3).fit(case.problem, "i2t")
    assert_same_space(case.projections(space), (U, V))


def centred_kernel(rows, n, width):
    """Every row against the first n, in a feature space that is centred on those."""
    reach = width * np.median(pdist(rows[:n], "sqeuclidean"))
    K = np.exp(-cdist(rows, rows[:n], "sqeuclidean") / reach)
    return (K - K[:n].mean(axis=0)) @ (np.eye(n) - 1 / n)


def test_kcca():
    """By the dual problem, (Kₓ + nrI)a·ρ = Kᵧb and (Kᵧ + nrI)b·ρ = Kₓa."""
    case = Case.drawn()
    n, zero = case.n, np.zeros((case.n, case.n))
    all_x, all_y = centred_kernel(case.X_all, n, 0.6), centred_kernel(case.Y_all, n, 0.6)
    K_x, K_y = all_x[:n], all_y[:n]
    values, vectors = eig(
        np.block([[zero, K_y], [K_x, zero]]), block_diag(K_x, K_y) + n * 0.02 * np.eye(2 * n)
    )
    duals = np.split(vectors[:, np.argsort(-values.real)[:3]].real, 2)
    expected = []
    for everything, K, dual in zip((all_x, all_y), (K_x, K_y), duals, strict=True):
        variances = np.diag(dual.T @ (K @ K / n + 0.02 * K) @ dual)
        expected.append(everything @ dual / np.sqrt(variances))
    space = Kcca(ridge=0.02, width=0.6, dimensions=3).fit(case.problem, "i2t")
    assert_same_space(case.embedded(space), expected, 1e-4)


@single_and_multiple
def test_tv_cca(several):
    case = Case.drawn(several=several)
    views = case.X, case.Y, case.S
    ridge = 0.2 * np.eye(6 + 5 + 3)
    total = np.cov(np.hstack(views).T, bias=True)
    within = block_diag(*(np.cov(view.T, bias=True) for view in views))
    values, W = leading(total + ridge, within + ridge, 4)
    U, V, _ = np.split(W * values**2.5, [6, 11])
    space = TvCca(ridge=0.2, power=2.5, dimensions=4).fit(case.problem, "i2t")
    assert_same_space(case.projections(space), (U, V))


def assert_multiview(method, case, scatter):
    """`scatter` gives a modality's A, the spread to widen, and B, the spread to narrow."""
    (A_x, B_x), (A_y, B_y) = scatter(case.X), scatter(case.Y)
    cross = 0.7 * case.X.T @ case.Y / case.n
    A = np.block([[A_x, cross], [cross.T, A_y]])
    B = block_diag(B_x, np.trace(B_x) / np.trace(B_y) * B_y) + 0.3 * np.trace(B_x) / 6 * np.eye(11)
    _, W = leading(A, B, 3)
    space = method(alpha=0.7, ridge=0.3, dimensions=3).fit(case.problem, "i2t")
    assert_same_space(case.projections(space), np.split(W, [6]))


@single_and_multiple
def test_gmlda(several):
    case = Case.drawn(several=several)
    P = class_means(case.S)

    def scatter(rows):
        return rows.T @ P @ rows / case.n, rows.T @ (np.eye(case.n) - P) @ rows / case.n

    assert_multiview(Gmlda, case, scatter)


@single_and_multiple
def test_gmmfa(several):
    case = Case.drawn(several=several)
    same_class = case.S @ case.S.T > 0

    def margin(rows, allowed, k):
        W = binary_graph(np.where(allowed, distances_to_others(rows), np.inf), k)
        return rows.T @ plain_laplacian(W) @ rows / W.sum()

    def scatter(rows):
        return margin(rows, ~same_class, 20), margin(rows, same_class, 5)

    assert_multiview(Gmmfa, case, scatter)


def test_constrained_jgrhml():
    case = Case.drawn(p=14, q=12)
    n, S = case.n, case.S
    sizes = S @ S.sum(axis=0)  # of each text's class
    z = np.where(S @ S.T > 0, 1 / sizes, -1 / (n - sizes))
    pairs = plain_laplacian(np.block([[0 * z, z], [z.T, 0 * z]]))  # gives Σᵢⱼ zᵢⱼ‖aᵢ − bⱼ‖²
    both = block_diag(case.X, case.Y)
    H = both.T @ (pairs + 0.6 * class_laplacian(np.vstack([S, S]))) @ both + 9 * np.eye(26)
    _, W = leading(-H, both.T @ both + 0.01 * n * np.eye(26), 10)
    space = ConstrainedJgrhml(omega=0.6, lam=9).fit(case.problem, "i2t")
    assert_same_space(case.projections(space), np.split(W, [14]))
