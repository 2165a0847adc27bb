"""The methods that learn a latent target, and regress both modalities onto it."""

import numpy as np
import pytest
from scipy.linalg import polar
from scipy.spatial.distance import cdist
from scipy.special import softmax
from sklearn.cluster import KMeans
from sklearn.decomposition import NMF
from sklearn.linear_model import Ridge

from grmd_gui.methods.baselines.cmstl import Cmstl
from grmd_gui.methods.baselines.jlslr import Jlslr
from grmd_gui.methods.baselines.mgcmh import Mgcmh
from grmd_gui.methods.baselines.s3fh import S3fh
from grmd_gui.methods.core.steps import apply
from tests.methods.textbook import (
    Case,
    among_nearest,
    assert_near,
    assert_same_space,
    cca,
    latent_target,
    reweighting,
    single_and_multiple,
    squared,
)


@single_and_multiple
def test_jlslr(several):
    """Its U and V are a fixed point: the minimum under the row weights that they give."""
    case = Case.drawn(c=4, several=several)
    shares = case.S / case.S.sum(axis=1, keepdims=True)
    G = shares / np.sqrt(shares.sum(axis=0))
    U, V = case.projections(Jlslr(mu=1.6, gamma=3).fit(case.problem, "i2t"))
    _, *best = latent_target(G, case.X, case.Y, 3, 1.6, 3 * reweighting(U), 3 * reweighting(V))
    assert_same_space((U, V), best, 1e-4)


def anchor_factor(rows):
    """With fewer than 300 rows, each is an anchor."""
    distances = cdist(rows, rows, "sqeuclidean")
    near = among_nearest(distances, 5)
    G = softmax(np.where(near, -distances / distances[near].mean(), -np.inf), axis=1)
    return G / np.sqrt(G.sum(axis=0))


def best_weights(G_x, G_y, Z):
    """The w with sum 1 that minimises Σₘ wₘ²(‖Z‖² − ‖GₘᵀZ‖²)."""
    e_x, e_y = squared(Z) - squared(G_x.T @ Z), squared(Z) - squared(G_y.T @ Z)
    return np.array([e_y, e_x]) / (e_x + e_y)


def assert_hashes(space, case, Z, U, V):
    """The codes are sign(xUR) and sign(yVR), for an R that quantising Z leaves in place."""
    images, texts = case.probes()
    before_sign = np.vstack([apply(space.image[:-1], images), apply(space.text[:-1], texts)])
    W = np.vstack([U, V])
    R = np.linalg.pinv(W) @ before_sign
    assert R.shape[1] == 8
    assert_near(before_sign, W @ R)
    assert_near(R, polar(Z.T @ np.sign(Z @ R))[0])
    expected = np.sign(case.X_all @ U @ R), np.sign(case.Y_all @ V @ R)
    np.testing.assert_array_equal(case.embedded(space), expected)


def test_mgcmh():
    case = Case.drawn(p=14, q=9)
    G_x, G_y, w = anchor_factor(case.X), anchor_factor(case.Y), [0.5, 0.5]
    on_U, on_V = 0.3 * case.n * np.eye(14), 0.3 * case.n * np.eye(9)
    for _ in range(4):
        G = np.hstack([w[0] * G_x, w[1] * G_y])
        Z, U, V = latent_target(G, case.X, case.Y, 8, 0.4, on_U, on_V)
        w = best_weights(G_x, G_y, Z)
    assert_hashes(Mgcmh(bits=8, ridge=0.3, mu=0.4).fit(case.problem, "i2t"), case, Z, U, V)


@pytest.mark.parametrize("labelled", [1, 0.4])
def test_s3fh(labelled):
    case = Case.drawn(c=4)
    n, G_x, G_y, w = case.n, anchor_factor(case.X), anchor_factor(case.Y), np.array([0.5, 0.5])
    known = np.isin(np.arange(n), case.problem.rng().permutation(n)[: round(labelled * n)])[:, None]
    for _ in range(3):
        W = (w[0] ** 2 * G_x @ G_x.T + w[1] ** 2 * G_y @ G_y.T) / squared(w)
        F = 0.1 * np.linalg.solve(np.eye(n) - 0.9 * W, known * case.S)
        w = best_weights(G_x, G_y, F)
    F = np.where(known, case.S, F / F.sum(axis=1, keepdims=True))
    F -= F.mean(axis=0)
    F /= np.linalg.svd(F)[1][0]
    target = latent_target(F, case.X, case.Y, 3, 0.7, 0.3 * n * np.eye(6), 0.3 * n * np.eye(5))
    space = S3fh(bits=8, ridge=0.3, mu=0.7, labelled=labelled).fit(case.problem, "i2t")
    assert_hashes(space, case, *target)


def memberships(rows):
    centres = KMeans(50, n_init=1, random_state=0).fit(rows).cluster_centers_
    distances = cdist(rows, centres, "sqeuclidean")
    return softmax(-distances / distances.min(axis=1).mean(), axis=1)


def test_cmstl():
    case = Case.drawn(300)
    U, _, V = cca(case.X, case.Y, 0.01, 5)
    M = np.hstack([memberships(case.X @ U), memberships(case.Y @ V)])
    T = NMF(3, init="nndsvda", tol=1e-7, max_iter=5000, random_state=0).fit_transform(M)
    T /= T.sum(axis=1, keepdims=True)
    expected = [Ridge(0.4 * case.n).fit(rows, T).coef_.T for rows in (case.X, case.Y)]
    space = Cmstl(topics=3, ridge=0.4).fit(case.problem, "i2t")
    assert_same_space(case.projections(space), expected, 0.01)
