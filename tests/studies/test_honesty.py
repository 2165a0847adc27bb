"""No figure is helped by items that its model has seen, and each notice is about its own figure."""

import subprocess
import sys
import time
from dataclasses import dataclass, replace

import numpy as np
import pytest
from sklearn.metrics import average_precision_score

from grmd_gui import InputError, Settings, load_dataset, load_model, save_model, train
from grmd_gui.methods.core import standard
from grmd_gui.methods.core.solvers import joint, regression
from grmd_gui.methods.core.standard import Projection, ridge
from grmd_gui.methods.core.steps import Step
from grmd_gui.studies import comparison
from grmd_gui.studies.comparison import Entry, Protocol, compare
from grmd_gui.studies.entries import entries_for
from grmd_gui.studies.parallel import Workers
from tests.making import feature_file, features, thirds


@pytest.mark.parametrize("own_validation", [False, True])
def test_tuning_for_a_validation_table_never_sees_its_queries(
    tmp_path, monkeypatch, own_validation
):
    split = thirds(150).astype("U5")
    if own_validation:
        split[:30] = "val"
    dataset = load_dataset(feature_file(tmp_path / "a.npz", *features(150), split))
    tuned_on, tune = set(), comparison.tune

    def watched(folds, *more):
        for fold in folds:
            rows = fold.scorer.partition
            tuned_on.update(rows.fit, rows.queries, rows.gallery)
        return tune(folds, *more)

    monkeypatch.setattr(comparison, "tune", watched)
    protocol = Protocol("validation", budget=3)
    compare(dataset, [Entry("cca", Settings.of("cca"))], protocol, Workers(1))
    assert tuned_on == set(range(100)) - set(protocol.experiment(dataset).scorer.partition.queries)


@pytest.mark.parametrize("new_captions", [False, True])
def test_a_saved_model_is_scored_only_on_items_it_has_not_seen(grmd, tmp_path, new_captions):
    X, Y, S = features(150, noise=2.5)
    grmd("train", feature_file(tmp_path / "a.npz", X, Y, S), "-o", model := tmp_path / "a.grmd")
    Y = Y + np.float32(0.01 * new_captions)
    split = np.where(np.arange(150) < 70, "train", "test")
    found = grmd(
        "evaluate", feature_file(tmp_path / "b.npz", X, Y, S, split), "--model", model, "--json"
    )
    scores, relevant = load_model(model).scores(X[100:], Y[100:], "i2t"), S[100:] @ S[100:].T
    expected = np.mean(list(map(average_precision_score, relevant, scores)))
    assert found["i2t"]["map"] == pytest.approx(expected)
    assert (found["queries"], found["left_out"]) == (50, 30)
    assert found["notices"] == [
        "Left out because the model was trained on them: 30 of the 80 test items."
    ]


@pytest.mark.parametrize(
    ("training", "scoring"), [(["--all"], []), ([], ["--split", "validation"])]
)
def test_a_model_that_has_seen_every_query_gets_no_score(
    grmd, features_path, tmp_path, training, scoring
):
    grmd("train", features_path, "-o", model := tmp_path / "a.grmd", *training)
    assert "none is left" in grmd("evaluate", features_path, "--model", model, *scoring, status=2)


@pytest.fixture
def overlapping(tmp_path):
    X, Y, S = features(150)
    X[100:103] = X[1:4]
    return feature_file(tmp_path / "a.npz", X, Y, S)


@pytest.mark.parametrize(
    ("words", "overlaps"),
    [
        ("info", True),
        ("evaluate", True),
        ("compare --methods cca", True),
        ("figures --only map -o out", True),
        ("evaluate --split validation", False),
        ("compare --methods cca --splits 2", False),
        ("compare --methods cca --split validation", False),
        ("tune --method cca --budget 2 --jobs 1", False),
        ("train --all -o a.grmd", False),
        ("figures --only sensitivity -o out", False),
    ],
)
def test_overlap_is_told_only_of_the_split_that_has_it(
    grmd, overlapping, monkeypatch, words, overlaps
):
    monkeypatch.chdir(overlapping.parent)
    command, *options = words.split()
    said = grmd(command, overlapping, *options)
    said += "".join(note.read_text() for note in overlapping.parent.glob("out/*.txt"))
    assert ("(the splits overlap): 3" in said) == overlaps == ("splits overlap" in said)


def test_overlap_with_a_files_own_validation_split_is_told(grmd, tmp_path):
    X, Y, S = features(150)
    X[:2], split = X[60:62], thirds(150)
    split[:30] = "val"
    path = feature_file(tmp_path / "a.npz", X, Y, S, split)
    assert "(the splits overlap): 2" in grmd("evaluate", path, "--split", "validation")
    assert "splits overlap" not in grmd("evaluate", path)


def test_methods_share_their_principal_components_but_each_is_charged(tmp_path, monkeypatch):
    clock, real = [0], standard.principal_axes

    def taking_a_minute(*arguments):
        clock[0] += 60
        return real(*arguments)

    monkeypatch.setattr(standard, "principal_axes", taking_a_minute)
    monkeypatch.setattr(time, "perf_counter", lambda: clock[0])
    dataset = load_dataset(feature_file(tmp_path / "a.npz", *features(120, 200)))
    table = compare(dataset, entries_for("cca,gmlda,grmd,jfssl"), Protocol(), Workers(1))
    assert [entry.done[0].seconds for entry in table.entries] == [60, 60, 0, 60]
    assert clock == [60]


def test_training_time_holds_no_import(features_path):
    script = (
        "import sys, types, grmd_gui as g; from grmd_gui.studies import comparison as c\n"
        "c.time = types.SimpleNamespace(perf_counter=lambda: len(sys.modules))\n"
        "entries = [c.Entry('sm', g.Settings.of('sm'))]\n"
        "table = c.compare(g.load_dataset(sys.argv[1]), entries, c.Protocol())\n"
        "print(table.entries[0].done[0].seconds)"
    )
    assert subprocess.check_output([sys.executable, "-c", script, features_path]).strip() == b"0.0"


@dataclass(frozen=True)
class Ridge(Projection):
    """Not in the registry."""

    name, title, source, fidelity = "ridge", "Ridge", "Hoerl and Kennard, 1970", "textbook"
    ridge: float = ridge(100.0)

    def project(self, data, direction):
        X, Y, S = data.matrices
        return regression(joint(X.T @ X, Y.T @ Y), X.T @ S, Y.T @ S, self.ridge)


def test_a_model_of_ones_own_method_opens_without_its_code(grmd, features_path, tmp_path):
    dataset, settings = load_dataset(features_path), Settings(Ridge(ridge=3), Ridge())
    save_model(train(dataset, settings), path := tmp_path / "a.grmd")
    found = grmd("evaluate", features_path, "--model", path, "--json")
    expected = compare(dataset, [Entry("ridge", settings)], Protocol()).entries[0].mean("average")
    assert found["average_map"] == pytest.approx(expected)
    assert (found["method"], found["fidelity"]) == ("ridge", "textbook")
    assert found["parameters"] == settings.values()
    grmd("figures", features_path, "--model", path, "-o", tmp_path)
    with pytest.raises(InputError, match="not installed"):
        train(dataset, load_model(path).settings)


@dataclass(frozen=True)
class Halve(Step):
    def __call__(self, rows):
        return rows / 2


@dataclass(frozen=True)
class Halved(Ridge):
    def fit(self, problem, direction):
        space = super().fit(problem, direction)
        return replace(space, image=(*space.image, Halve()))


def test_a_model_that_could_not_be_read_back_is_not_saved(features_path, tmp_path):
    model = train(load_dataset(features_path), Settings(Halved(), Halved()))
    with pytest.raises(InputError, match="A Halve cannot be saved"):
        save_model(model, tmp_path / "a.grmd")
    assert not (tmp_path / "a.grmd").exists()
