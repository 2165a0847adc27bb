from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse
from scipy.linalg import fractional_matrix_power
from sklearn.decomposition import PCA
from sklearn.kernel_ridge import KernelRidge as Reference
from sklearn.metrics.pairwise import cosine_similarity, rbf_kernel

from grmd_gui import Settings, evaluate, load_dataset, load_model
from grmd_gui.evaluation.precision import average_precision
from grmd_gui.features.words import Tfidf
from grmd_gui.methods.calibrated import method
from grmd_gui.methods.calibrated.kernel_ridge import kernel_ridge
from grmd_gui.methods.core.components import sparse_principal_axes
from grmd_gui.methods.core.problem import FeatureRows, Problem
from grmd_gui.methods.core.solvers import whitener
from grmd_gui.methods.core.steps import apply
from tests.making import evaluations, feature_file, features, maps, unit

CALIBRATED = Settings.of("calibrated")


@pytest.mark.parametrize("landmarks", [40, 15], ids=["exact", "Nyström"])
def test_held_out_predictions_equal_refits_without_each_group(landmarks):
    X, _, S = (part.astype(float) for part in features(40))
    groups, points = np.r_[np.arange(10), np.arange(30) // 3 + 10], X[:landmarks]
    across = rbf_kernel(X, points, gamma=1 / 30) + 1
    K = across @ np.linalg.solve(across[:landmarks], across.T)
    ours = kernel_ridge(X, points, 30, S, np.arange(40), groups)
    coefficients, held_out = ours.fit(0.3, np.zeros_like(S))
    reference = Reference(alpha=0.3, kernel="precomputed")
    np.testing.assert_allclose(
        apply(ours.steps(coefficients), X), reference.fit(K, S).predict(K), atol=1e-6
    )
    for group in np.unique(groups):
        rest = groups != group
        expected = reference.fit(K[rest][:, rest], S[rest]).predict(K[~rest][:, rest])
        np.testing.assert_allclose(held_out[~rest], expected, atol=1e-6)


@pytest.mark.parametrize(("several", "item"), [(False, "auto"), (True, "auto"), (False, 0.9)])
def test_probabilities_match_observed_frequencies(tmp_path, several, item):
    path = feature_file(tmp_path / "a.npz", *features(1200, c=5, several=several, noise=2))
    evaluation = evaluations(path, CALIBRATED.changed({"item": item}))[0]
    chances = evaluation.space.chance(evaluation.queries[:, None], evaluation.index.gallery).ravel()
    relevant = evaluation.task.relevant(slice(None)).ravel()
    assert chances.max() - chances.min() > 0.5
    for tenth in np.array_split(np.argsort(chances), 10):
        assert chances[tenth].mean() == pytest.approx(relevant[tenth].mean(), abs=0.05)


@pytest.mark.parametrize("item", [0, 0.3, 0.9, 0.99])
@pytest.mark.parametrize("several", [False, True])
def test_probabilities_never_rise_down_a_list(item, several):
    X, Y, S = features(200, c=5, several=several)
    space = CALIBRATED.i2t.changed({"item": item}).fit(
        Problem(FeatureRows(X[:150]), FeatureRows(Y[:150]), S[:150]), "i2t"
    )
    assert_falling(space, X[150:], Y[150:])


def test_nor_do_those_of_a_format_1_model():
    model = load_model(Path(__file__).parents[1] / "models" / "format-1" / "calibrated.grmd")
    X, Y, _ = features(50, model.widths["image"], model.widths["text"])
    assert_falling(model.spaces["i2t"], X, Y)


def assert_falling(space, images, texts):
    gallery = space.embed("text", texts)
    for query in space.embed("image", images)[:, None]:
        chances = space.chance(query, gallery)[np.argsort(-space.scores(query, gallery)[0])]
        assert 1 >= chances[0] > chances[-1] >= 0
        assert (np.diff(chances) <= 1e-12).all()


def test_words_that_training_never_saw_leave_it_calibrated():
    """Each caption has one word that hints at its class, and many of its own. TF-IDF drops a new
    caption's own words, which leaves the hint several times as strong as in training."""
    X, _, S = features(900, noise=0.3)
    rng = np.random.default_rng(0)
    hints = np.where(rng.random(900) < 0.5, S.argmax(axis=1), rng.integers(3, size=900))
    texts = [f"hint{hint} a{i} b{i} c{i} d{i} e{i}" for i, hint in enumerate(hints)]
    Y = Tfidf.fit(texts[:500]).encode(texts)
    space = CALIBRATED.i2t.fit(Problem(FeatureRows(X[:500]), FeatureRows(Y[:500]), S[:500]), "i2t")
    chances = space.chance(space.embed("image", X[500:])[:, None], space.embed("text", Y[500:]))
    hinted = S[500:].argmax(axis=1)[:, None] == hints[500:]
    assert chances[hinted].mean() == pytest.approx(2 / 3, abs=0.07)  # ½ + ½ × ⅓


@pytest.mark.parametrize(("landmarks", "atol"), [("axes", 1e-5), ("rows", 1e-8)])
def test_held_out_predictions_of_a_linear_kernel_for_altered_rows(landmarks, atol):
    X, _, S = (part.astype(float) for part in features(30))
    altered, groups = X * (np.arange(12) % 2), np.arange(30) // 2
    ours = kernel_ridge(
        X, np.eye(13, 12) if landmarks == "axes" else X, None, S, np.arange(30), groups, altered
    )
    _, held_out = ours.fit(0.3, np.zeros_like(S))
    for group in np.unique(groups):
        rest = groups != group
        reference = Reference(alpha=0.3, kernel="poly", degree=1, gamma=1).fit(X[rest], S[rest])
        np.testing.assert_allclose(held_out[~rest], reference.predict(altered[~rest]), atol=atol)


def test_the_inverse_by_halves_of_an_ill_conditioned_kernel():
    K = rbf_kernel(np.random.default_rng(0).normal(size=(701, 3)), gamma=0.05) + 1
    K += 0.01 * np.eye(701)
    np.testing.assert_allclose(whitener(K) @ whitener(K).T, np.linalg.inv(K), atol=1e-7)


def test_sparse_principal_axes_hold_the_variance_that_exact_ones_do():
    rng = np.random.default_rng(0)
    rows = rng.random((300, 900)) * (rng.random((300, 900)) < 1 / np.arange(1, 901) ** 0.7)
    axes = sparse_principal_axes(sparse.csr_array(rows), 20)
    np.testing.assert_allclose(axes.T @ axes, np.eye(20), atol=1e-4)
    assert (rows @ axes).var(axis=0).sum() > 0.98 * PCA(20).fit_transform(rows).var(axis=0).sum()


def test_the_slider_trades_classes_for_items(tmp_path):
    path = feature_file(tmp_path / "a.npz", *features(600, 30, 30, noise=0.7))
    by_class, by_item = (
        evaluations(path, CALIBRATED.changed({"item": weight}))[0] for weight in (0, 0.99)
    )
    assert by_class.map > by_item.map
    assert by_item.values()["Recall@10"] > by_class.values()["Recall@10"] + 0.1


def test_landmarks_lose_little(tmp_path, monkeypatch):
    dataset = load_dataset(feature_file(tmp_path / "a.npz", *features(900, noise=2)))
    exact = maps(dataset, CALIBRATED)
    monkeypatch.setattr(method, "LANDMARKS", 150)
    monkeypatch.setattr(method, "HELD", 400)
    assert exact != maps(dataset, CALIBRATED) == pytest.approx(exact, abs=0.02)


def test_it_beats_grmd_on_the_sample():
    dataset = load_dataset("sample")
    assert (
        np.mean(maps(dataset, CALIBRATED, "validation"))
        > np.mean(maps(dataset, split="validation")) + 0.05
    )


def named_classes(count, several=False):
    """Noisy items round their classes' names, in one space. The first 60 are for training."""
    rng = np.random.default_rng(0)
    names, S = unit(rng.normal(size=(10, 48))), features(count, c=10, several=several)[2]
    own = S @ names + 0.15 * rng.normal(size=(count, 48))
    X, Y = (own + 0.25 * rng.normal(size=own.shape) + 0.1 * rng.normal(size=48) for _ in "XY")
    return X, Y, S, Problem(FeatureRows(X[:60]), FeatureRows(Y[:60]), S[:60], shared=True), names


def scores_with(names, problem, X, Y, item="auto"):
    problem = replace(problem, class_names=names, memos={})
    space = CALIBRATED.i2t.changed({"item": item}).fit(problem, "i2t")
    return space.scores(space.embed("image", X), space.embed("text", Y))


@pytest.mark.parametrize("several", [False, True])
def test_class_names_help_where_examples_are_few(several):
    X, Y, S, problem, names = named_classes(400, several)
    relevant = S[60:] @ S[60:].T
    without, with_names = (
        average_precision(scores_with(given, problem, X[60:], Y[60:]), relevant).mean()
        for given in (None, names)
    )
    assert with_names > without + 0.03


@pytest.mark.parametrize("kind", ["unrelated", "all alike"])
def test_names_that_mean_nothing_change_nothing(kind):
    X, Y, _, problem, names = named_classes(100)
    unrelated = unit(np.random.default_rng(1).normal(size=names.shape))
    given = unrelated if kind == "unrelated" else names[[0] * 10]
    np.testing.assert_array_equal(
        scores_with(given, problem, X, Y), scores_with(None, problem, X, Y)
    )


def test_in_a_shared_space_the_item_term_is_its_damped_cosine():
    X, Y, _, problem, names = named_classes(100)
    trust = 60 / (60 + 30)
    x, y = (unit(rows) - trust * unit(rows[:60]).mean(axis=0) for rows in (X, Y))
    D = unit(x[:60]) - unit(y[:60])
    W = fractional_matrix_power(np.eye(48) + trust * 200 * D.T @ D / 120, -0.5)
    term = scores_with(names, problem, X, Y, 0.6) - scores_with(names, problem, X, Y, 0)
    np.testing.assert_allclose(term, 0.6 / 0.4 * cosine_similarity(x @ W, y @ W), atol=1e-6)


def test_it_is_given_the_samples_class_names_and_stays_calibrated():
    found = evaluate(load_dataset("sample", encoder="siglip2"), "calibrated", split="validation")
    evaluation = found["i2t"]
    assert "class names" in evaluation.space.notes[0]
    chances = evaluation.space.chance(evaluation.queries[:, None], evaluation.index.gallery)
    relevant = evaluation.task.relevant(slice(None))
    for band in (chances < 0.2, chances > 0.8):
        assert chances[band].mean() == pytest.approx(relevant[band].mean(), abs=0.05)
