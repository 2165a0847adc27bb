import os
import sys
import threading
import time
from dataclasses import dataclass
from functools import partial

import numpy as np
import pytest
from scipy import stats

from grmd_gui import Settings, load_dataset
from grmd_gui.common.errors import Cancelled
from grmd_gui.common.progress import check, watched_by
from grmd_gui.data.splits import folds, resplit
from grmd_gui.methods.baselines.cca import Cca
from grmd_gui.methods.grmd.method import GrmdMethod
from grmd_gui.studies import insight, sweeps
from grmd_gui.studies.comparison import Entry, Protocol, compare
from grmd_gui.studies.explanation import explain_result
from grmd_gui.studies.parallel import Workers
from grmd_gui.studies.tuning import tune
from tests.making import PLAIN, evaluations, feature_file, features, maps, unit

ALONE = Workers(1)


@pytest.fixture
def dataset(tmp_path):
    return load_dataset(feature_file(tmp_path / "a.npz", *features(240, noise=2.5)))


def entries(*names):
    return [Entry(name, Settings.of(name)) for name in names]


def means(comparison):
    return {
        entry.name: (entry.mean("i2t"), entry.mean("t2i"), entry.sd("i2t"))
        for entry in comparison.scored
    }


def test_folds_divide_the_training_split(dataset):
    parts = folds(dataset)
    assert sorted(np.concatenate([part.queries for part in parts])) == list(range(160))
    assert all(sorted([*part.fit, *part.queries]) == list(range(160)) for part in parts)
    assert all(np.ptp(dataset.labels[part.queries].sum(axis=0)) <= 1 for part in parts)


def test_methods_share_their_splits(dataset):
    seen = []
    table = compare(dataset, entries("grmd", "cca"), Protocol(splits=3), ALONE, seen.append)
    for entry in table.entries:
        alone = np.array([maps(resplit(dataset, seed), entry.settings) for seed in range(3)])
        assert means(table)[entry.name] == pytest.approx(
            (*alone.mean(axis=0), alone[:, 0].std(ddof=1))
        )
    assert [sum(len(entry.results) for entry in step.entries) for step in seen] == list(range(7))


def test_p_values_are_paired_and_corrected(dataset):
    table = compare(dataset, entries("grmd", "cca", "pls"), Protocol(), ALONE)
    aps = {entry.name: evaluations(dataset, entry.settings)[0].merits for entry in table.entries}
    best = aps.pop(table.best("i2t").name)
    low, high = sorted(stats.ttest_rel(best, ap).pvalue for ap in aps.values())
    assert sorted(table.p_values("i2t").values()) == pytest.approx(
        [min(1, 2 * low), min(1, max(2 * low, high))]
    )


@dataclass(frozen=True)
class Faulty(Cca):
    def project(self, data, direction):
        raise RuntimeError("out of order")


@dataclass(frozen=True)
class Fatal(Cca):
    def project(self, data, direction):
        os._exit(1)


def test_one_failure_loses_no_other_method(dataset, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(sys.path))
    bad = [Entry(kind.__name__, Settings(kind(), kind())) for kind in (Faulty, Fatal)]
    table = compare(dataset, [*bad, *entries("grmd", "pls")], Protocol(), Workers(2))
    assert means(table) == means(compare(dataset, entries("grmd", "pls"), Protocol(), ALONE))
    assert "out of order" in table.entries[0].error
    assert "process ended" in table.entries[1].error


def until_cancelled():
    for _ in range(600):
        time.sleep(0.1)
        check()


def test_cancelling_reaches_the_other_processes():
    def cancel(progress):
        raise Cancelled

    with pytest.raises(Cancelled), watched_by(cancel):
        list(Workers(2).run([until_cancelled] * 2))


def test_a_cluster_gives_the_local_table_even_if_a_worker_ends(dataset):
    from distributed import LocalCluster

    chosen, protocol = (
        entries("grmd", "cca", "sm", "cmolrs", "jrl", "bprhml", "dml"),
        Protocol(splits=2),
    )
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        victim, ended = cluster.workers[0].process.process, threading.Event()

        def end_one(table):
            if table.scored and not ended.is_set():
                ended.set()
                victim.terminate()

        workers = Workers(cluster=cluster.scheduler_address)
        table = compare(dataset, chosen, protocol, workers, end_one)
        assert ended.is_set() and not victim.is_alive()
        search = partial(tune, Protocol().tuning_folds(dataset), Settings.of(), 6)
        assert search(workers=workers).settings == search().settings
    expected = means(compare(dataset, chosen, protocol, ALONE))
    assert means(table) == {
        name: pytest.approx(values, abs=1e-6) for name, values in expected.items()
    }


@pytest.mark.parametrize("name", ["grmd", "cca", "jrl", "calibrated"])
def test_tuning_never_loses_and_ignores_test_labels(tmp_path, name):
    X, Y, S = features(120, noise=2.5)
    found = []
    for labels in (S, np.vstack([S[:80], S[:79:-1]])):
        data = load_dataset(feature_file(tmp_path / "a.npz", X, Y, labels))
        found.append(tune(experiments := Protocol().tuning_folds(data), Settings.of(name), 10))
    assert found[0] == found[1]
    for side in ("i2t", "t2i"):
        before, after = (
            np.mean([fold.run(settings[side], side).map for fold in experiments])
            for settings in (Settings.of(name), found[0].settings)
        )
        assert (found[0].start_scores[side], found[0].scores[side]) == pytest.approx(
            (before, after)
        )
        assert after >= before


def test_tuning_mends_a_bad_start(tmp_path):
    dataset = load_dataset(feature_file(tmp_path / "a.npz", *features(120, 64, 64, noise=4)))
    found = tune(
        Protocol().tuning_folds(dataset),
        Settings.of(assignments=["beta1=0.0001", "beta2=0.0001", "alpha=0"]),
        20,
    )
    assert found.score > found.start_score + 0.02


def test_a_sensitivity_cell_is_the_validation_map_of_its_settings(dataset):
    grid = sweeps.sensitivity(Protocol("validation").experiment(dataset, live=True), Settings.of())[
        4
    ]
    assert (grid.direction, *grid.names) == ("t2i", "alpha", "beta2")
    expected = maps(
        dataset, Settings.of(assignments=["alpha=10", "beta2=0.01", "beta1=0.4"]), "validation"
    )[1]
    assert grid.scores[5, 2] == pytest.approx(expected, abs=1e-4)


def test_algorithm_1_starts_from_identity_and_ends_at_the_direct_solution(dataset):
    found = sweeps.convergence(Protocol().experiment(dataset), GrmdMethod(alpha=0), "i2t")
    X, Y, S = (part[:160] * 1.0 for part in features(240, noise=2.5))
    X, Y = unit(X), unit(Y)
    U = np.linalg.solve(X.T @ X + 0.3 * np.eye(12), X.T @ (0.4 * Y @ np.eye(7, 3) + 0.6 * S))
    V = np.linalg.solve(0.4 * Y.T @ Y + np.eye(7), 0.4 * Y.T @ X @ U)
    first = (
        0.4 * ((X @ U - Y @ V) ** 2).sum()
        + 0.6 * ((X @ U - S) ** 2).sum()
        + 0.3 * (U**2).sum()
        + (V**2).sum()
    )
    assert found.objectives[[0, -1]] == pytest.approx([first, found.minimum], rel=1e-5)
    assert found.scores[-1] == pytest.approx(maps(dataset, Settings.of("mdcr"))[0], abs=1e-4)


def test_confusion_counts_the_top_ten(dataset):
    evaluation = evaluations(dataset)[0]
    asked = dataset.labels[evaluation.partition.queries].argmax(axis=1)
    scores = evaluation.space.scores(evaluation.queries, evaluation.index.gallery)
    found = asked[np.argsort(-scores)[:, :10]]
    expected = [[(found[asked == row] == column).mean() for column in range(3)] for row in range(3)]
    np.testing.assert_allclose(insight.confusion(evaluation).shares, expected)


def test_the_map_moves_smoothly(dataset):
    experiment = Protocol().experiment(dataset, live=True)
    steps = [
        insight.Layout(experiment.run(GrmdMethod(beta1=b), "i2t")).points
        for b in np.geomspace(0.01, 30, 40)
    ]
    moves = np.linalg.norm(np.diff(steps, axis=0), axis=2).mean(axis=1)
    assert 0 < moves.min() <= moves.max() < 0.05


def test_the_word_that_weighs_most_is_the_telling_one(pictures_path):
    evaluation = evaluations(load_dataset(pictures_path, **PLAIN))[1]
    query = evaluation.searcher.collection.encode_query("green circle number", "text")
    ranking = evaluation.searcher.search(evaluation.space, "t2i", query)
    found = explain_result(
        evaluation.searcher.collection,
        ranking,
        query,
        ranking.hits()[0].row,
        evaluation.dataset.classes,
    )
    assert found.words[0][0] == "green" and found.words[0][1] > 0
    assert found.query_scores.argmax() == found.result_scores.argmax() == 1
