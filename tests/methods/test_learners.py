"""The classifier, clusters and factors that methods build on, against scikit-learn's."""

import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.decomposition import NMF
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier

from grmd_gui.methods.core.classes import logistic
from grmd_gui.methods.core.clusters import cluster
from grmd_gui.methods.core.factors import nonnegative_factors
from grmd_gui.methods.core.steps import apply
from tests.making import features


@pytest.mark.parametrize(("width", "C"), [(12, 1), (40, 0.01)])
@pytest.mark.parametrize(("classes", "several"), [(2, False), (4, False), (4, True)])
def test_logistic_regression(width, C, classes, several):
    X, _, S = features(200, width, c=classes, several=several, noise=2)
    X, reference = X.astype(float), LogisticRegression(C=C / 2, tol=1e-8, max_iter=1000)
    if several:
        expected = OneVsRestClassifier(reference).fit(X, S).predict_proba(X)
    else:
        expected = reference.fit(X, S.argmax(axis=1)).predict_proba(X)
    np.testing.assert_allclose(apply(logistic(X, S, 2), X), expected, atol=5e-3)


def test_k_means():
    X = features(400, c=6)[0].astype(float)
    expected = KMeans(15, n_init=1, max_iter=50, random_state=3).fit(X).cluster_centers_
    np.testing.assert_allclose(cluster(X, 15, 3), expected, atol=1e-9)


def test_k_means_finds_no_more_centres_than_there_are_different_rows():
    X = features(3)[0].astype(float)
    found = cluster(X[np.arange(30) % 3], 10, 0)
    np.testing.assert_allclose(np.sort(found, axis=0), np.sort(X, axis=0))


def test_nonnegative_factors():
    M = np.random.default_rng(0).random((80, 12)) ** 3
    reference = NMF(4, init="nndsvda", tol=0, random_state=0)
    T, B = nonnegative_factors(M, 4)
    np.testing.assert_allclose(T, reference.fit_transform(M), atol=1e-6)
    np.testing.assert_allclose(B, reference.components_, atol=1e-6)
