"""Methods as scikit-learn estimators."""

import pickle

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import average_precision_score
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score

from grmd_gui import GRMD, Dataset, InputError, Pairs, estimator, evaluate
from grmd_gui.methods.registry import METHODS
from tests import making

X, Y, S = making.features(90, p=8, q=8)
LABELS = S.argmax(axis=1)


def mean_ap(model, images, texts, labels):
    relevant = labels[:, None] == labels
    scores = [model.scores(images, texts, side) for side in ("i2t", "t2i")]
    return np.mean([list(map(average_precision_score, relevant, found)) for found in scores])


@pytest.mark.parametrize("name", METHODS)
def test_every_method_is_an_estimator(name):
    model = estimator(name)
    assert len(model.get_params()) == len(METHODS[name].parameters())
    assert all(parameter in model.__doc__ for parameter in model.get_params())
    fitted = clone(model).fit(X[:60], Y[:60], LABELS[:60])
    images, texts = fitted.transform(X[60:], Y[65:])
    assert images.shape == (30, texts.shape[1]) and len(texts) == 25
    score = fitted.score(X[60:], Y[60:], LABELS[60:])
    assert score == pytest.approx(mean_ap(fitted, X[60:], Y[60:], LABELS[60:]), abs=5e-3)
    assert pickle.loads(pickle.dumps(fitted)).score(Pairs(X[60:], Y[60:]), LABELS[60:]) == score
    with pytest.raises(NotFittedError):
        model.transform(X)


def test_transform_gives_the_space_that_is_ranked_in():
    model = GRMD().fit(X, Y, LABELS)
    images, texts = model.transform(Pairs(X, Y), direction="t2i")
    assert -cdist(texts, images) == pytest.approx(model.scores(X, Y, "t2i"), abs=1e-4)
    assert model.transform(texts=Y, direction="t2i") == pytest.approx(texts)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_a_grid_search_scores_each_fold_as_by_hand(form):
    folds = KFold(3, shuffle=True, random_state=0)
    search = GridSearchCV(GRMD(), {"beta1": [0.01, 100]}, cv=folds, error_score="raise")
    search.fit(Pairs(form(X), form(Y)), LABELS)
    wanted = [
        [
            mean_ap(GRMD(beta1=beta).fit(X[a], Y[a], LABELS[a]), X[b], Y[b], LABELS[b])
            for a, b in folds.split(X)
        ]
        for beta in (0.01, 100)
    ]
    assert search.cv_results_["mean_test_score"] == pytest.approx(np.mean(wanted, 1), abs=1e-4)
    assert search.best_estimator_.beta1 == (0.01, 100)[np.mean(wanted, 1).argmax()]


def test_without_labels_the_score_is_recall_at_one():
    images, texts = making.captioned(120, each=1, shared=False, noise=0.7)
    model = estimator("cca").fit(images[:60], texts[:60])
    ranked = [model.scores(images[60:], texts[60:], side).argmax(1) for side in ("i2t", "t2i")]
    wanted = np.mean(np.array(ranked) == np.arange(60))
    scores = cross_val_score(estimator("cca"), Pairs(images, texts), cv=2, n_jobs=2)
    assert scores[1] == pytest.approx(wanted) and wanted > 0.2
    with pytest.raises(InputError, match="needs labels"):
        estimator("sm").fit(images, texts)


def test_an_estimator_scores_as_evaluate_does():
    model = estimator("jlslr", gamma={"i2t": 3, "t2i": 30})
    found = evaluate(Dataset.from_arrays(X, Y, LABELS, making.thirds(90)), model)
    wanted = model.fit(X[:60], Y[:60], LABELS[:60]).score(X[60:], Y[60:], LABELS[60:])
    assert found.to_frame().loc["MAP", "average"] == pytest.approx(wanted, abs=1e-4)
    with pytest.raises(InputError, match="It has: mu"):
        estimator("jlslr", lam=1)
