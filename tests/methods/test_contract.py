"""What every registered method promises."""

import numpy as np
import pytest

from grmd_gui import Settings, load_dataset, load_model, save_model, train
from grmd_gui.methods.registry import METHODS
from grmd_gui.studies.protocol import Protocol
from tests.making import PLAIN, evaluations, feature_file, features, maps

pytestmark = [
    pytest.mark.parametrize("name", METHODS),
    pytest.mark.filterwarnings("error::RuntimeWarning"),
]
TEST = slice(60, None)


def quick(name):
    settings = Settings.of(name)
    return settings.changed({"steps": 150}) if "steps" in settings.method.parameters() else settings


def trained_scores(path, name, images, texts):
    model = train(load_dataset(path), quick(name))
    return np.array([model.scores(images, texts, direction) for direction in ("i2t", "t2i")])


def test_it_learns_and_its_file_scores_the_same(name, tmp_path):
    X, Y, S = features(noise=0.5)
    dataset = load_dataset(feature_file(tmp_path / "a.npz", X, Y, S))
    save_model(train(dataset, quick(name)), tmp_path / "a.grmd")
    model, experiment = load_model(tmp_path / "a.grmd"), Protocol().experiment(dataset)
    assert model.settings == quick(name)
    for fresh in evaluations(dataset, quick(name)):
        assert fresh.map > 0.5  # chance gives 0.4
        assert experiment.run_model(model, fresh.direction).merits == pytest.approx(
            fresh.merits, abs=1e-6
        )


def test_it_is_deterministic_and_blind_to_test_labels_and_pairing(name, tmp_path):
    X, Y, S = features()
    expected = trained_scores(feature_file(tmp_path / "a.npz", X, Y, S), name, X, Y)
    rng, texts, labels = np.random.default_rng(0), Y.copy(), S.copy()
    texts[TEST], labels[TEST] = rng.permutation(Y[TEST]), rng.permutation(S[TEST])
    found = trained_scores(feature_file(tmp_path / "b.npz", X, texts, labels), name, X, Y)
    np.testing.assert_array_equal(found, expected)

    images = X.copy()
    images[TEST] = rng.normal(size=(30, 12))
    found = trained_scores(feature_file(tmp_path / "c.npz", images, Y, S), name, X, Y)
    assert np.array_equal(found, expected) != METHODS[name].transductive


@pytest.mark.parametrize(
    "case", ["wide", "deficient", "tiny", "constant", "unseen class", "words", "one word"]
)
def test_it_is_finite_on_awkward_data(name, case, tmp_path):
    X, Y, S = {
        "wide": lambda: features(45, 200, 150, several=True),
        "tiny": lambda: features(6, 3, 2, c=2),
    }.get(case, lambda: features(45, several=case == "deficient"))()
    if case == "deficient":
        X[:, 1], X[:, 2], X[3], Y[4:9], Y[:, 3] = X[:, 0], 5, 0, Y[4], -Y[:, :3].sum(axis=1)
    if case == "constant":
        X[:] = 1
    if case == "words":
        Y = np.hstack([Y > 1, np.eye(45), np.zeros((45, 2))]) * (np.arange(45) > 3)[:, None]
    if case == "one word":
        Y = np.ones((45, 1))
    if case == "unseen class":
        S = np.column_stack([S, np.arange(45) > 42])
    path = feature_file(tmp_path / "a.npz", X, Y, S)
    assert np.isfinite(trained_scores(path, name, X, Y)).all()
    assert min(maps(path, quick(name))) > 0


def test_it_is_finite_at_the_ends_of_its_sliders(name, tmp_path):
    dataset = load_dataset(feature_file(tmp_path / "a.npz", *features(45)))
    experiment, start = Protocol().experiment(dataset, live=True), quick(name).i2t
    for parameter in start.parameters().values():
        ends = parameter.choices or [parameter.at(0), parameter.at(parameter.name != "steps")]
        for value in ends:
            assert np.isfinite(
                experiment.run(start.changed({parameter.name: value}), "i2t").queries
            ).all()


def test_it_answers_free_queries_from_its_file(name, pictures_path, tmp_path):
    dataset = load_dataset(pictures_path, **PLAIN)
    save_model(model := train(dataset, quick(name)), tmp_path / "a.grmd")
    for query in ({"text": "a green circle"}, {"image": pictures_path / "green/3.png"}):
        hits = load_model(tmp_path / "a.grmd").search(dataset, **query, top=99)
        assert len(hits) == 36
        assert hits == model.search(dataset, **query, top=99)


def test_it_is_labelled_honestly_and_knows_its_limit(name):
    method = METHODS[name]
    assert ("-style" in method.label()) == (method.fidelity == "reconstructed")
    assert ("†" in method.label()) == method.transductive
    if method.max_pairs:
        assert f"does not scale past {method.max_pairs:,}" in method.why_too_large(200_000)
