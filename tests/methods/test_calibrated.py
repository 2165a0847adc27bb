import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge as Reference
from sklearn.metrics.pairwise import rbf_kernel

from grmd_gui import Settings, load_dataset
from grmd_gui.methods.calibrated import method
from grmd_gui.methods.calibrated.kernel_ridge import KernelRidge
from grmd_gui.methods.core.steps import apply
from tests.making import feature_file, features, maps, outcomes

CALIBRATED = Settings.of("calibrated")


@pytest.mark.parametrize("landmarks", [40, 15], ids=["exact", "Nyström"])
def test_held_out_predictions_equal_refits_without_each_group(landmarks):
    X, _, S = (part.astype(float) for part in features(40))
    groups, points = np.r_[np.arange(10), np.arange(30) // 3 + 10], X[:landmarks]
    across = rbf_kernel(X, points, gamma=1 / 30) + 1
    K = across @ np.linalg.solve(across[:landmarks], across.T)
    ours = KernelRidge(X, points, 30, S, np.arange(40), groups)
    coefficients, held_out = ours.fit(0.3, np.zeros_like(S))
    reference = Reference(alpha=0.3, kernel="precomputed")
    np.testing.assert_allclose(
        apply(ours.steps(coefficients), X), reference.fit(K, S).predict(K), atol=1e-6
    )
    for group in np.unique(groups):
        rest = groups != group
        expected = reference.fit(K[rest][:, rest], S[rest]).predict(K[~rest][:, rest])
        np.testing.assert_allclose(held_out[~rest], expected, atol=1e-6)


@pytest.mark.parametrize("several", [False, True])
def test_probabilities_match_observed_frequencies(tmp_path, several):
    outcome = outcomes(
        feature_file(tmp_path / "a.npz", *features(1200, c=5, several=several, noise=2)), CALIBRATED
    )[0]
    chances = outcome.space.chance(outcome.queries[:, None], outcome.index.gallery).ravel()
    relevant = outcome.judge.relevant(slice(None)).ravel()
    assert chances.max() - chances.min() > 0.5
    for tenth in np.array_split(np.argsort(chances), 10):
        assert chances[tenth].mean() == pytest.approx(relevant[tenth].mean(), abs=0.05)


def test_the_slider_trades_classes_for_items(tmp_path):
    path = feature_file(tmp_path / "a.npz", *features(600, 30, 30, noise=0.7))
    by_class, by_item = (
        outcomes(path, CALIBRATED.changed({"item": weight}))[0] for weight in (0, 0.99)
    )
    assert by_class.measures.map > by_item.measures.map
    assert by_item.partner_recall() > by_class.partner_recall() + 0.1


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
