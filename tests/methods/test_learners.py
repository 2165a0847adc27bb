"""The classifier and the clusters that methods build on, and how scikit-learn is called."""

import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier

from grmd_gui.common.errors import Cancelled
from grmd_gui.common.learners import learning
from grmd_gui.common.progress import watched_by
from grmd_gui.methods.core.classes import logistic
from grmd_gui.methods.core.clusters import cluster, refined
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


def test_many_small_classes_draw_no_warning():
    X, _, S = features(45, c=30)
    with warnings.catch_warnings(action="error"):
        logistic(X.astype(float), S)


def test_lloyds_rounds():
    X = features(400, c=6)[0].astype(float)
    expected = KMeans(15, init=X[:15], n_init=1, max_iter=8, tol=0).fit(X).cluster_centers_
    np.testing.assert_allclose(refined(X, X[:15], 8), expected, atol=1e-9)


def test_k_means_finds_no_more_centres_than_there_are_different_rows():
    X = features(3)[0].astype(float)
    found = cluster(X[np.arange(30) % 3], 10, 0)
    np.testing.assert_allclose(np.sort(found, axis=0), np.sort(X, axis=0))


def test_two_threads_leave_the_warning_filters_as_they_were():
    """Unless the second is held back, it enters after the first and leaves after it, and so puts
    the first one's filters back."""
    first_in, second_in, first_out = (threading.Event() for _ in range(3))

    def first():
        with learning():
            first_in.set()
            second_in.wait(0.3)
        first_out.set()

    def second():
        first_in.wait()
        with learning():
            second_in.set()
            first_out.wait()

    before = list(warnings.filters)
    with ThreadPoolExecutor(2) as threads:
        for future in [threads.submit(first), threads.submit(second)]:
            future.result()
    assert warnings.filters == before


def test_a_thread_that_waits_its_turn_can_be_cancelled():
    checks = []

    def cancel_later(progress):
        checks.append(progress)
        if len(checks) == 3:
            raise Cancelled

    def wait():
        with watched_by(cancel_later), learning():
            pass

    with ThreadPoolExecutor(1) as threads, learning():
        assert isinstance(threads.submit(wait).exception(timeout=30), Cancelled)


def test_other_warnings_still_reach_the_user():
    with warnings.catch_warnings(record=True, action="always") as seen, learning():
        warnings.warn("stopped early", ConvergenceWarning, stacklevel=1)
        warnings.warn("overflow", RuntimeWarning, stacklevel=1)
    assert [warning.category for warning in seen] == [RuntimeWarning]
