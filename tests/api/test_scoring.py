"""Datasets from arrays, and results as frames, figures and a notebook's tables."""

import doctest
import inspect

import numpy as np
import pandas
import pytest
from matplotlib.figure import Figure
from scipy import sparse

import grmd_gui
from grmd_gui import Dataset, InputError, compare, estimator, evaluate, splits_of, train, tune
from grmd_gui.plugins import Projection
from tests import making

X, Y, S = making.features(150)
LABELS = S.argmax(axis=1)


@pytest.fixture(scope="module")
def dataset():
    return Dataset.from_arrays(X, Y, S, making.thirds(150), name="<i>mine</i>")


def test_arrays_score_as_the_same_file_does(features_path):
    names = pandas.Series(np.array(["a", "b", "c"])[LABELS])
    for given in [
        (X, Y, S),
        (pandas.DataFrame(X), sparse.csr_matrix(Y), names),
        (X.tolist(), Y.astype(float), LABELS[None] + 1),
    ]:
        found = evaluate(Dataset.from_arrays(*given, split=list(making.thirds(150))))
        assert [e.map for e in found.values()] == pytest.approx(making.maps(features_path), 1e-4)


def test_arrays_need_no_labels_or_split_and_may_have_several_captions():
    found = Dataset.from_arrays(*making.captioned(40, each=5))
    assert (found.picture_count, found.split_counts()["test"]) == (40, 60)
    assert evaluate(found, "cca")["i2t"].headline.name == "Recall@1"


@pytest.mark.parametrize(
    "given, cause",
    [
        ((X, Y[1:]), "150 images and 149 texts"),
        ((X, Y, LABELS[1:]), r"\(149,\)"),
        ((X, Y, LABELS, LABELS > 0), "np.where"),
        ((X * np.nan, Y), "NaN"),
    ],
)
def test_arrays_that_do_not_fit_are_refused(given, cause):
    with pytest.raises(InputError, match=cause):
        Dataset.from_arrays(*given)


def test_frames_hold_what_the_command_prints(grmd, features_path, dataset):
    result = compare(dataset, ["grmd", "cca"], splits=3, measures=["P@20"], jobs=1)
    wanted = grmd("compare", features_path, "--methods", "grmd,cca", "--splits", 3, "--json")
    frame, tidy = result.to_frame(), result.to_frame(tidy=True)
    assert list(frame.index) == ["grmd", "cca"]
    for name, found in wanted["methods"].items():
        assert frame.loc[name, "t2i"] == pytest.approx(found["t2i"]["mean"])
        values = tidy.query("method == @name and direction == 't2i' and measure == 'MAP'").value
        assert frame.loc[name, "t2i_sd"] == pytest.approx(values.std())
    assert "P@20" in result.to_latex(["MAP", "P@20"], label="tab:a")
    with pytest.raises(InputError, match="not measured"):
        result.to_latex(["P@30"])


def test_a_row_may_be_a_class_an_estimator_a_model_or_arrays(dataset):
    class First(Projection):
        def project(self, data, direction):
            return np.eye(12, 3), np.eye(7, 3)

    rows = {"a": estimator("cca"), "b": First, "c": train(dataset), "d": {"image": S, "text": S}}
    result = compare(dataset, rows | {"e": "grmd"}, ours="d")
    scores = result.to_frame()["average"]
    assert scores["d"] == 1 and scores["c"] == pytest.approx(scores["e"]) and scores["b"] < 1
    assert [entry.label for entry in result.entries if entry.ours] == ["d"]


def test_results_for_each_split_are_scored_on_that_split(dataset):
    rows = [S[split == "test"] for split in splits_of(dataset, 2)]
    arrays = [{"image": labels, "text": labels} for labels in rows]
    assert compare(dataset, {"x": arrays}, splits=2).entries[0].mean("average") == 1
    with pytest.raises(InputError, match="splits=2"):
        compare(dataset, {"x": arrays})


def test_plots_are_matplotlib_figures_of_the_same_numbers(dataset):
    result = compare(dataset, ["grmd", "cca"])
    figure = result.plot("precision", direction="t2i", width=3.3)
    assert isinstance(figure, Figure) and figure.get_figwidth() == pytest.approx(3.3)
    at_ten = {round(line.get_ydata()[9], 9) for line in figure.axes[0].lines}
    assert round(evaluate(dataset, "cca")["t2i"].values()["Precision@10"], 9) in at_ten
    assert evaluate(dataset, "jlslr").plot("sensitivity", vary="gamma").axes[0].lines


def test_reprs_are_short_and_a_notebook_gets_a_table(dataset):
    scores, result = evaluate(dataset), compare(dataset, ["cca", "pls"])
    model, tuned = train(dataset), tune(dataset, "cca", budget=2)
    for found in (dataset, scores, result, result.entries[0], model, model.settings, tuned):
        assert len(repr(found)) < 100 and "\n" not in repr(found)
    for found in (dataset, scores, result):
        assert "&lt;i&gt;mine" in found._repr_html_() and "<i>" not in found._repr_html_()
    assert f"{scores['t2i'].map:.3f}</td>" in scores._repr_html_()


@pytest.mark.parametrize(
    "name",
    ["GRMD", "Pairs", "estimator", "evaluate", "compare", "tune", "splits_of", "train", "search",
     "average_precision", "Dataset", "features_of", "load_dataset", "Settings"],
)  # fmt: skip
def test_docstrings_give_an_example_that_runs(name):
    found = getattr(grmd_gui, name)
    tests = doctest.DocTestFinder().find(found, globs=dict(vars(inspect.getmodule(found))))
    results = [doctest.DocTestRunner().run(test) for test in tests]
    assert sum(r.attempted for r in results) and not any(r.failed for r in results)
