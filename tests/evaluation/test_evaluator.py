"""Any matrix of scores, measured on a task, against trec_eval and plain sorting."""

import numpy as np
import pytest
import pytrec_eval

from grmd_gui import InputError, load_dataset
from grmd_gui.data.splits import partition
from grmd_gui.evaluation import blocks, evaluator, task
from grmd_gui.evaluation.evaluator import evaluate
from grmd_gui.evaluation.measures import MEDIAN_RANK, RANKS, Measure, Plan
from grmd_gui.evaluation.order import ranked
from grmd_gui.evaluation.task import Task
from tests.making import PLAIN, picture_rows, table


@pytest.fixture
def dataset(tmp_path):
    """One to four captions a picture, and some captions with a label of their own."""
    rows = [
        [
            path,
            f"{text} again {copy}",
            "extra" if copy == 2 else label,
            "test" if number % 4 else "train",
        ]
        for number, (path, text, label, _) in enumerate(picture_rows(tmp_path))
        for copy in range(1 + number % 4)
    ]
    return load_dataset(table(tmp_path / "pairs.csv", rows), **PLAIN)


@pytest.fixture(params=["whole", "in blocks"])
def small_blocks(request, monkeypatch):
    if request.param == "in blocks":
        monkeypatch.setattr(evaluator, "_CELLS", 640)
        monkeypatch.setattr(blocks, "_MOST", 170)
        monkeypatch.setattr(task, "_KEPT_CELLS", 0)


def relevance_from_files(dataset, found, relevance):
    """Worked out from the paths and label names alone."""

    def labels(row, is_picture):
        rows = [r for r in range(len(dataset)) if dataset.pictures[r] == dataset.pictures[row]]
        return {dataset.label_of(r) for r in (rows if is_picture else [row])}

    def is_relevant(query, item):
        if relevance == "pair":
            return dataset.pictures[query] == dataset.pictures[item]
        return bool(
            labels(query, found.direction == "i2t") & labels(item, found.direction == "t2i")
        )

    return np.array([[is_relevant(q, i) for i in found.gallery.rows] for q in found.queries.rows])


@pytest.mark.parametrize("direction", ["i2t", "t2i"])
@pytest.mark.parametrize("relevance", ["class", "pair"])
def test_the_measures_are_trec_evals(dataset, small_blocks, relevance, direction):
    found = Task.of(dataset, partition(dataset), direction, relevance)
    assert sorted([len(found.queries), len(found.gallery)]) == [27, 81]
    scores = np.random.default_rng(0).normal(size=(len(found.queries), len(found.gallery)))
    measures = evaluate(found, scores.__getitem__, Plan.of(found))

    def trec(relevance, name):
        judged = relevance_from_files(dataset, found, relevance)
        qrels, run = (
            {
                str(q): dict(zip(map(str, range(len(row))), row, strict=True))
                for q, row in enumerate(m.tolist())
            }
            for m in (judged.astype(int), scores)
        )
        scored = pytrec_eval.RelevanceEvaluator(qrels, {name}).evaluate(run)
        return np.array([scored[str(q)][name] for q in range(len(scores))])

    assert measures.per_query(Measure("MAP")) == pytest.approx(trec(relevance, "map"))
    for k in (1, 5, 10):
        assert measures.per_query(Measure("Precision", k)) == pytest.approx(
            trec(relevance, f"P_{k}")
        )
        assert measures.per_query(Measure("Recall", k)) == pytest.approx(
            trec("pair", f"success_{k}")
        )
        assert measures.recall_curve(20)[k - 1] == pytest.approx(
            trec("pair", f"success_{k}").mean()
        )
    assert measures.precision_curve[19] == pytest.approx(trec(relevance, "P_20").mean())
    assert measures.value(MEDIAN_RANK) == pytest.approx(np.median(1 / trec("pair", "recip_rank")))


@pytest.mark.parametrize("direction", ["i2t", "t2i"])
def test_tied_partners_rank_where_the_lists_show_them(dataset, small_blocks, direction):
    found = Task.of(dataset, partition(dataset), direction, "pair")
    scores = np.random.default_rng(0).integers(3, size=(len(found.queries), len(found.gallery)))
    listed = np.take_along_axis(
        relevance_from_files(dataset, found, "pair"), ranked(scores * 1.0), 1
    )
    ranks = evaluate(found, scores.__getitem__, Plan.of(found, detail="headline")).arrays[RANKS]
    assert ranks.tolist() == (listed.argmax(axis=1) + 1).tolist()


def test_scores_of_the_wrong_shape_or_with_nan_are_refused(dataset):
    found = Task.of(dataset, partition(dataset), "i2t", "pair")
    for scores, message in (
        (np.zeros((27, 27)), r"\(27, 81\)"),
        (np.full((27, 81), np.nan), "NaN"),
    ):
        with pytest.raises(InputError, match=message):
            evaluate(found, scores.__getitem__, Plan.of(found, detail="headline"))
