"""The numbers behind `grmd figures`' options, against other commands and direct sums."""

import csv
import shlex

import numpy as np
import pytest
from PIL import Image
from sklearn.neighbors import NearestNeighbors

from grmd_gui import load_dataset
from grmd_gui.data.splits import resplit
from grmd_gui.methods.registry import METHODS
from grmd_gui.reports import catalogue
from grmd_gui.reports.drawing import as_matplotlib
from grmd_gui.studies.analysis import Analysis
from grmd_gui.studies.entries import entries_for
from grmd_gui.studies.protocol import Protocol
from grmd_gui.studies.varying import plans
from tests.making import feature_file, features


@pytest.fixture
def data(tmp_path):
    return feature_file(tmp_path / "a.npz", *features(240, noise=2.5))


@pytest.fixture
def drawn(grmd, data, tmp_path, monkeypatch):
    """A figure's numbers, which its own command must make again."""
    monkeypatch.chdir(tmp_path)

    def read(path):
        return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))

    def draw(kind, *options):
        grmd("figures", data, "--only", kind, "-o", "out", "--format", "png", *options)
        grmd(*shlex.split((tmp_path / f"out/{kind}.txt").read_text("utf-8").splitlines()[-1])[1:])
        first, again = (tmp_path / folder / f"{kind}.png" for folder in ("out", "figures"))
        assert np.array_equal(Image.open(first), Image.open(again))
        return read(first.with_suffix(".csv"))

    return draw


def validation_map(grmd, data, method, direction, *assignments):
    options = [word for text in assignments for word in ("--set", text)]
    found = grmd("evaluate", data, "--method", method, "--split", "validation", "--json", *options)
    return pytest.approx(found[direction]["map"], abs=1e-4)


def test_the_size_is_the_files_and_part_of_its_command(drawn, tmp_path):
    drawn("pr", "--methods", "cca,grmd", "--ours", "grmd", "--width", 3.25, "--font-size", 7)
    assert Image.open(tmp_path / "out/pr.png").width == 975


def test_a_curve_has_the_validation_map_of_each_value(drawn, grmd, data):
    rows = drawn("sensitivity", "--method", "jlslr", "--vary", "gamma", "--set", "t2i.gamma=7")
    (used,) = (r for r in rows if r["present"] == "True" and r["series"] == "Text → image")
    assert float(used["γ"]) == 7
    for row, direction in ((used, "t2i"), (rows[0], "i2t")):
        assert float(row["MAP"]) == validation_map(
            grmd, data, "jlslr", direction, f"gamma={row['γ']}"
        )


def test_listed_values_and_choices_make_a_heatmap(drawn, grmd, data):
    options = "--method", "cca", "--direction", "t2i", "--vary", "ridge=10,0.1,ranking=dot,cosine"
    rows = drawn("sensitivity", *options)
    cells = [(ridge, rule) for ridge in ("0.1", "10") for rule in ("dot", "cosine")]
    assert [(row["Ridge"], row["Ranking"]) for row in rows] == cells
    for row, (ridge, rule) in zip(rows, cells, strict=True):
        expected = validation_map(grmd, data, "cca", "t2i", f"ridge={ridge}", f"ranking={rule}")
        assert float(row["MAP"]) == expected


def test_each_tunable_parameter_has_a_panel_on_its_own_scale(data):
    analysis = Analysis(load_dataset(data), entries_for("cca,crlda", ours="crlda"), Protocol())
    axes = as_matplotlib(catalogue.figure(analysis, "sensitivity")).axes
    scales = {axis.get_xlabel(): axis.get_xscale() for axis in axes}
    assert scales == {"λ": "linear", "α": "log", "ρ": "linear", "β": "log"}
    rings = [line.get_xdata()[0] for line in axes[1].lines if len(line.get_xdata()) == 1]
    assert rings == [METHODS["crlda"]()["alpha"]] * 2


def test_auto_and_zero_stand_apart_from_a_logarithmic_axis(drawn):
    rows = drawn("sensitivity", "--method", "cca", "--vary", "dimensions=4,0,auto,2")
    assert [(row["Dimensions"], row["present"]) for row in rows[:4]] == [
        ("auto", "True"),
        ("0", "False"),
        ("2.0", "False"),
        ("4.0", "False"),
    ]


def test_every_parameter_of_every_method_has_values_over_its_range():
    for method in METHODS.values():
        for name, parameter in method.parameters().items():
            ((varied,),) = plans(method, [name])
            if not parameter.choices:
                first, *_, last = map(parameter.position, varied.values)
                assert 4 <= len(varied.values) <= 13 and first < 0.25 and last > 0.75, name


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--only sensitivity --vary delta", "no parameter 'delta'"),
        ("--only sensitivity --vary alpha,beta1,beta2", "names 3 parameters"),
        ("--only sensitivity --vary alpha=1,99", "alpha must be"),
        ("--only sensitivity --vary alpha=1", "at least two"),
        ("--only sensitivity --vary alpha,alpha", "twice"),
        ("--only sensitivity --vary k --vary alpha,beta1", "curves or heatmaps"),
        ("--only sensitivity --methods cca,pls", "one method"),
        ("--only pr --vary alpha", "no effect"),
        ("--only pr --projection tsne", "no effect"),
        ("--only class-recall --relevance pair", "by class"),
        ("--only pr --width half", "column, page"),
        ("--vary delta", "no parameter 'delta'"),
    ],
)
def test_what_cannot_be_drawn_is_refused(grmd, data, tmp_path, options, message):
    assert message in grmd("figures", data, "-o", tmp_path / "out", *options.split(), status=2)
    assert not list(tmp_path.glob("out/*"))


def test_class_recall_is_the_share_of_the_relevant_items_found(drawn, data):
    rows = drawn("class-recall", "--gallery", "train", "--top", 120, "--direction", "i2t")
    dataset, settings = load_dataset(data), entries_for("grmd")[0].settings
    found = Protocol(gallery="train").experiment(dataset).run(settings.i2t, "i2t")
    classes = dataset.labels.argmax(axis=1)
    ranked = classes[found.task.gallery.rows][np.argsort(-found.scores(slice(None)), axis=1)]
    hits = ranked == classes[found.task.queries.rows, None]
    expected = (hits.cumsum(axis=1) / hits.sum(axis=1, keepdims=True)).mean(axis=0)
    assert [float(row["Recall@K"]) for row in rows] == pytest.approx(expected[:120])


@pytest.mark.parametrize("kind", ["precision", "recall"])
def test_top_sets_how_far_k_runs(drawn, kind):
    assert drawn(kind, "--top", "5,20", "--direction", "i2t")[-1]["K"] == "20"


def test_bars_have_the_spread_over_the_splits(drawn, data, tmp_path):
    rows = drawn("per-class", "--splits", 3, "--jobs", 1)
    settings, by_split = entries_for("grmd")[0].settings, []
    for seed in range(3):
        experiment = Protocol().experiment(resplit(load_dataset(data), seed))
        runs = [experiment.run(settings[side], side) for side in ("i2t", "t2i")]
        both = [run.by_class(run.headline) for run in runs]
        by_split.append(np.concatenate([*both, np.mean(both, axis=0)]))
    assert [float(row["sd"]) for row in rows] == pytest.approx(np.std(by_split, axis=0, ddof=1))
    assert "one standard deviation" in (tmp_path / "out/per-class.txt").read_text("utf-8")
    analysis = Analysis(load_dataset(data), entries_for("grmd"), Protocol(splits=3))
    (whiskers,) = as_matplotlib(catalogue.figure(analysis, "per-class")).axes[0].collections
    lengths = [np.ptp(segment[:, 1]) / 2 for segment in whiskers.get_segments()]
    assert lengths == pytest.approx([float(row["sd"]) for row in rows[:3]])


def test_each_query_has_a_row_for_each_method(drawn, data):
    first, second = load_dataset(data).ids[-2:]
    options = "--methods", "grmd,cca", "--direction", "t2i", "--query", first, "--query", second
    tops = [row for row in drawn("query", *options) if row["rank"] == "1"]
    expected = [(query, method) for query in (first, second) for method in ("GRMD", "CCA")]
    assert [(row["query"], row["panel"].partition(",")[0]) for row in tops] == expected


def test_tsne_keeps_neighbours_together_and_differs_from_the_plane(drawn):
    rows, plane = (
        drawn("map", "--direction", "i2t", "--projection", name) for name in ("tsne", "plane")
    )
    points, flat = (np.array([(row["x"], row["y"]) for row in r], float) for r in (rows, plane))
    nearest = NearestNeighbors(n_neighbors=1).fit(points).kneighbors()[1][:, 0]
    distances = np.linalg.norm(flat - flat[nearest], axis=1)
    assert np.median(distances) < 0.2 * np.median(np.linalg.norm(flat - flat[::-1], axis=1))
    assert np.abs(points).max() > 2  # the plane's points are within the unit circle


def test_scores_that_were_added_have_no_map(grmd, data, tmp_path):
    count = int((load_dataset(data).split == "test").sum())
    np.savez(tmp_path / "mine.npz", scores=np.random.default_rng(0).random((count, count)))
    options = "--methods", "none", "--add", f"Mine={tmp_path / 'mine.npz'}", "-o", tmp_path
    assert "no vectors" in grmd("figures", data, "--only", "map", *options, status=2)
    grmd("figures", data, "--only", "query,confusion,class-recall", *options)


def test_a_comparison_that_has_run_is_not_run_again(data, monkeypatch):
    first = Analysis(load_dataset(data), entries_for("cca,grmd"), Protocol())
    ran = first.comparison
    monkeypatch.setattr("grmd_gui.studies.analysis.compare", None)
    again = Analysis(ran.dataset, ran.entries, ran.protocol, compared=ran)
    assert [s.name for s in catalogue.figure(again, "pr").panels[0].series] == ["CCA", "GRMD"]
