"""Methods against libraries, formulas and figures from separate implementations."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.cross_decomposition import CCA, PLSSVD
from sklearn.decomposition import PCA

from grmd_gui import Settings, load_dataset
from grmd_gui.methods.baselines import dml
from grmd_gui.methods.baselines.bprhml import Bprhml
from grmd_gui.methods.baselines.cca import Cca
from grmd_gui.methods.baselines.pls import Pls
from grmd_gui.methods.core import classes, graphs
from grmd_gui.methods.core.components import principal_axes
from grmd_gui.methods.core.problem import FeatureRows, Problem
from tests.making import features, maps

X, Y, S = (part.astype(float) for part in features(200, c=4))
WIKIPEDIA = {
    "cca": (0.242, 0.197), "kcca": (0.265, 0.217), "pls": (0.246, 0.195), "sm": (0.306, 0.230),
    "scm": (0.305, 0.226), "tv-cca": (0.280, 0.220), "gmlda": (0.260, 0.211),
    "gmmfa": (0.263, 0.212), "mdcr": (0.270, 0.222), "jfssl": (0.275, 0.220),
    "jlslr": (0.274, 0.224), "gsssl": (0.277, 0.222), "crcmr": (0.274, 0.224),
    "crlda": (0.277, 0.221), "cmolrs": (0.275, 0.220), "jgrhml": (0.317, 0.232),
    "jgrhml-constrained": (0.257, 0.198), "jrl": (0.323, 0.245), "s2upg": (0.321, 0.237),
    "mgcmh": (0.250, 0.202), "s3fh": (0.257, 0.212), "bprhml": (0.276, 0.220),
    "sep": (0.303, 0.235), "dml": (0.311, 0.237), "cmstl": (0.257, 0.211),
    "match-graph": (0.286, 0.215),
}  # fmt: skip


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (Cca(ridge=1e-6, dimensions=3), CCA(3, tol=1e-12, max_iter=5000)),
        (Pls(dimensions=3), PLSSVD(3)),
    ],
)
def test_cca_and_pls_agree_with_scikit_learn(ours, theirs):
    space = ours.fit(Problem(FeatureRows(X), FeatureRows(Y), S > 0), "i2t")
    found = space.embed("image", X), space.embed("text", Y)
    for mine, expected in zip(found, theirs.fit(X, Y).transform(X, Y), strict=True):
        correlations = np.corrcoef(mine.T, expected.T)[:3, 3:].diagonal()
        assert np.abs(correlations) == pytest.approx(1, abs=1e-4)


def test_randomised_axes_keep_what_pca_keeps():
    rows = np.random.default_rng(0).normal(size=(300, 600)) / np.arange(1, 601) ** 0.7
    rows -= rows.mean(axis=0)
    kept = (rows @ principal_axes(rows, 20)).var(axis=0, ddof=1)
    assert kept == pytest.approx(PCA(20, svd_solver="full").fit(rows).explained_variance_, rel=0.01)


def test_factored_class_terms_equal_their_dense_forms():
    P = S @ np.diag(1 / S.sum(axis=0)) @ S.T
    U, V = (
        np.random.default_rng(0).normal(size=(12, 2)),
        np.random.default_rng(1).normal(size=(7, 2)),
    )
    W, gaps = np.vstack([U, V]), (((X @ U)[:, None] - (Y @ V)) ** 2).sum(axis=2)
    assert np.trace(W.T @ classes.coupling(S, X, Y) @ W) == pytest.approx((P * gaps).sum())
    graph = S @ S.T - np.eye(200)
    L = np.eye(200) - graph / np.sqrt(np.outer(graph.sum(axis=1), graph.sum(axis=1)))
    np.testing.assert_allclose(classes.class_roughness(S, X), X.T @ L @ X, atol=1e-8)


def test_propagation_solves_its_system():
    W = graphs.normalised(graphs.knn_graph(X, 5, "heat"))
    expected = 0.1 * np.linalg.solve(np.eye(200) - 0.9 * W.toarray(), S)
    np.testing.assert_allclose(graphs.propagate(W.dot, S, 0.9), expected, atol=1e-4)


def test_bprhml_descends_its_stated_loss():
    i, j, k = np.arange(30).reshape(3, 10)
    P = S @ np.diag(1 / S.sum(axis=0)) @ S.T
    L = np.eye(400) - np.block([[P, P], [P, P]]) / 2

    def loss(flat):
        a, b = X @ flat[:24].reshape(12, 2), Y @ flat[24:].reshape(7, 2)
        ways = [
            np.logaddexp(0, ((q[i] - g[j]) ** 2 - (q[i] - g[k]) ** 2).sum(axis=1))
            for q, g in ((a, b), (b, a))
        ]
        both = np.vstack([a, b])
        return np.mean(ways) + 0.5 / 200 * np.trace(both.T @ L @ both)

    flat = np.random.default_rng(0).normal(0, 0.1, 38)
    found = Bprhml(omega=0.5).gradient(X, Y, S, "i2t")(
        flat[:24].reshape(12, 2), flat[24:].reshape(7, 2), i, j, k
    )
    np.testing.assert_allclose(np.vstack(found).ravel(), approx_fprime(flat, loss), atol=1e-4)


def test_dml_gradients_agree_with_torch():
    import torch
    from torch.nn.functional import cross_entropy

    rng = np.random.default_rng(0)
    towers = [[dml._layer(width, 9, rng), dml._layer(9, 5, rng)] for width in (12, 7)]
    head, passes = (
        dml._layer(5, 4, rng),
        [dml._Pass(t, Z, rng) for t, Z in zip(towers, (X, Y), strict=True)],
    )
    w = [
        torch.tensor(v, dtype=float, requires_grad=True)
        for layer in (*towers[0], *towers[1], head)
        for v in layer
    ]
    a, b = (
        torch.tanh(
            (torch.tensor(Z) @ w[i] + w[i + 1]) * torch.tensor(done._gate) @ w[i + 2] + w[i + 3]
        )
        for Z, i, done in zip((X, Y), (0, 4), passes, strict=True)
    )
    fits = sum(cross_entropy(code @ w[8] + w[9], torch.tensor(S)) for code in (a, b, (a + b) / 2))
    (fits + ((a - b) ** 2).mean()).backward()
    for ours, weight in zip(dml.Dml().gradients(*passes, head, S), w, strict=True):
        np.testing.assert_allclose(ours, weight.grad, atol=1e-8)


@pytest.mark.parametrize("name", WIKIPEDIA)
def test_wikipedia_figures_of_separate_implementations(public_data, name):
    found = maps(load_dataset(public_data / "wikipedia"), Settings.of(name))
    assert found == pytest.approx(WIKIPEDIA[name], abs=0.03 if name in ("mgcmh", "s3fh") else 0.015)
