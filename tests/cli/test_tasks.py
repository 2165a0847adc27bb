"""Pictures with several captions, data without labels, and the field's measures, end to end."""

import csv
import shlex
import shutil
import subprocess

import numpy as np
import pytest
from scipy import stats

import grmd_gui
from grmd_gui import Settings, average_precision, load_dataset, load_model
from grmd_gui.data.splits import resplit
from grmd_gui.studies.protocol import Protocol
from tests.making import captioned, features, picture_rows, unit

ENCODERS = ["--image-encoder", "classic", "--text-encoder", "tfidf"]
X, Y = captioned(120)
SPLIT = np.where(np.arange(120) < 80, "train", "test")


def ranks_of(scores):
    """For (pictures, five captions each): each picture's and each caption's first hit, from 1."""
    own = np.arange(scores.shape[1]) // 5 == np.arange(len(scores))[:, None]
    return {
        side: np.take_along_axis(linked, np.argsort(-values), 1).argmax(axis=1) + 1
        for side, values, linked in (("i2t", scores, own), ("t2i", scores.T, own.T))
    }


def assert_reports(found, scores):
    total = 0
    for side, ranks in ranks_of(scores).items():
        recalls = {str(k): (ranks <= k).mean() for k in (1, 5, 10)}
        assert 0 < recalls["1"] < recalls["10"]
        assert found[side]["recall_at"] == pytest.approx(recalls)
        assert found[side]["median_rank"] == np.median(ranks)
        assert found[side]["queries"] == len(ranks) == scores.size / found[side]["gallery"]
        total += 100 * sum(recalls.values())
    assert found["rsum"] == pytest.approx(total)


@pytest.fixture(params=["a row a picture", "repeated rows"])
def path(request, tmp_path):
    each = 1 if request.param == "a row a picture" else 5
    images, split = X.repeat(each, axis=0), SPLIT.repeat(each)
    np.savez(tmp_path / "a.npz", image_features=images, text_features=Y, split=split)
    return tmp_path / "a.npz"


@pytest.fixture
def unlabelled(tmp_path):
    np.savez(tmp_path / "b.npz", image_features=X, text_features=Y, split=SPLIT)
    return tmp_path / "b.npz"


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_zero_shot_recalls_equal_a_plain_computation(grmd, path):
    info = grmd("info", path, "--json")
    assert (info["pictures"], info["pairs"], info["classes"]) == (120, 600, [])
    found = grmd("evaluate", path, "--method", "zero-shot", "--json")
    assert_reports(found, unit(X[80:]) @ unit(Y[400:]).T)


@pytest.mark.parametrize("method", ["cca", "kcca", "pls"])
def test_automatic_choices_are_reported_and_can_be_set(grmd, unlabelled, method):
    asked = ["evaluate", unlabelled, "--method", method, "--json"]
    automatic = grmd(*asked)["i2t"]
    assert "dimensions" in automatic["chosen"]
    given = [f"--set={name}={value}" for name, value in automatic["chosen"].items()]
    assert grmd(*asked, *given)["i2t"] == automatic | {"chosen": {}}


def test_the_default_in_a_shared_space_is_adapted_and_its_model_scores_the_same(
    grmd, path, tmp_path
):
    grmd("train", path, "-o", model := tmp_path / "a.grmd")
    found = grmd("evaluate", path, "--json")
    assert (found["method"], found["relevance"], found["measure"]) == (
        "adapted",
        "pair",
        "Recall@1",
    )
    assert_reports(found, load_model(model).scores(X[80:], Y[400:], "i2t"))
    assert grmd("evaluate", path, "--model", model, "--json") == found


def test_a_test_split_alone_is_enough_for_zero_shot(grmd, tmp_path):
    np.savez(path := tmp_path / "a.npz", I_te=X, T_te=Y)
    assert_reports(grmd("evaluate", path, "--json"), unit(X) @ unit(Y).T)
    assert "only a test split" in grmd("evaluate", path, "--method", "cca", status=2)
    assert list(grmd("compare", path, "--json")["methods"]) == ["zero-shot"]
    grmd("train", path, "-o", model := tmp_path / "a.grmd")
    assert_reports(grmd("evaluate", path, "--model", model, "--json"), unit(X) @ unit(Y).T)


def test_zero_shot_needs_a_shared_space(grmd, features_path, tmp_path):
    words = ["--method", "zero-shot"]
    assert "12 image features but 7 text" in grmd("evaluate", features_path, *words, status=2)
    images, texts = captioned(120, p=64, q=64, shared=False)
    np.savez(path := tmp_path / "a.npz", image_features=images, text_features=texts)
    assert "no better than chance" in grmd("evaluate", path, *words, status=2)
    assert grmd("evaluate", path, *words, "--map", "space=shared", "--json")["rsum"] < 150


def test_methods_that_cannot_run_are_shown_with_the_reason(grmd, unlabelled):
    refusal = grmd("evaluate", unlabelled, "--method", "grmd", status=2)
    assert "GRMD needs labels" in refusal and "These do not: adapted, zero-shot, cca" in refusal
    found = grmd("compare", unlabelled, "--methods", "all", "--jobs", 1, "--json")
    assert set(found["methods"]) == {"adapted", "zero-shot", "cca", "kcca", "pls", "mgcmh", "cmstl"}
    assert len(found["unavailable"]) == 23 and "needs labels" in found["unavailable"]["jrl"]
    assert (
        "needs labels"
        in grmd("compare", unlabelled, "--methods", "cca,sm", "--json")["failed"]["sm"]
    )
    assert "no labels" in grmd("evaluate", unlabelled, "--relevance", "class", status=2)


def test_the_t_test_counts_pictures(grmd, unlabelled, tmp_path):
    hits = {}
    for method in ("zero-shot", "cca"):
        grmd("train", unlabelled, "--method", method, "-o", model := tmp_path / "a.grmd")
        ranks = ranks_of(load_model(model).scores(X[80:], Y[400:], "i2t"))["t2i"]
        hits[method] = (ranks == 1).reshape(40, 5).mean(axis=1)
    found = grmd("compare", unlabelled, "--methods", "zero-shot,cca", "--json")["methods"]
    worse = min(hits, key=lambda method: hits[method].mean())
    assert found[worse]["t2i"]["mean"] == pytest.approx(hits[worse].mean())
    assert found[worse]["t2i"]["p_against_best"] == pytest.approx(
        stats.ttest_rel(*hits.values()).pvalue
    )


def test_tuning_follows_recall(grmd, unlabelled):
    found = grmd("tune", unlabelled, "--budget", 8, "--jobs", 1, "--top", 5, "--json")
    tuned, recalls = Settings.from_values("adapted", found["parameters"]), []
    for fold in Protocol().tuning_folds(load_dataset(unlabelled)):
        recalls += [fold.run(tuned[side], side).values()["Recall@5"] for side in ("i2t", "t2i")]
    assert (found["measure"], found["validation_map"]) == (
        "Recall@5",
        pytest.approx(np.mean(recalls)),
    )


def test_several_cutoffs_in_one_run(grmd, features_path, tmp_path):
    grmd("train", features_path, "-o", model := tmp_path / "a.grmd")
    images, texts, labels = (part[100:] for part in features(150))
    scores, relevant = load_model(model).scores(images, texts, "i2t"), labels @ labels.T
    expected = {str(r): average_precision(scores, relevant, r).mean() for r in (20, 3)}
    found = grmd("evaluate", features_path, "--top", 20, "--top", 3, "--json")
    assert found == grmd("evaluate", features_path, "--top", "20,3", "--json")
    assert (found["i2t"]["map"], found["i2t"]["map_at"]) == (
        pytest.approx(expected["20"]),
        pytest.approx(expected),
    )
    assert (
        set(found["i2t"]["precision_at"])
        == set(found["i2t"]["recall_at"])
        == {"1", "3", "5", "10", "20"}
    )
    table = grmd("compare", features_path, "--methods", "grmd", "--top", "20,3")
    assert "I2T MAP@3" in table and all(f"{value:.3f}" in table for value in expected.values())


def test_labelled_data_can_be_scored_by_pair(grmd, features_path):
    by_class, by_pair = (
        grmd("evaluate", features_path, "--relevance", r, "--json") for r in ("class", "pair")
    )
    assert by_pair["i2t"]["recall_at"] == by_class["i2t"]["recall_at"]
    assert (
        by_pair["i2t"]["precision_at"]["1"]
        == by_pair["i2t"]["recall_at"]["1"]
        < by_class["i2t"]["precision_at"]["1"]
    )
    words = ["--relevance", "pair", "--gallery", "train"]
    assert "does not hold the queries' partners" in grmd(
        "evaluate", features_path, *words, status=2
    )


def test_training_rows_stay_in_the_retrieval_set(grmd, tmp_path):
    images, texts, labels = features(150, noise=2.5)
    rows = {"tr": np.arange(60), "db": np.arange(120), "te": np.arange(120, 150)}
    named = {
        f"{r}_{s}": v[i]
        for s, i in rows.items()
        for r, v in zip("ITL", (images, texts, labels), strict=True)
    }
    np.savez(tmp_path / "named.npz", **named)
    indices = {f"ind_{name}": found for name, found in rows.items()}
    np.savez(tmp_path / "indexed.npz", XAll=images, YAll=texts, LAll=labels, **indices)
    results = []
    for name in ("named.npz", "indexed.npz"):
        found = grmd("evaluate", tmp_path / name, "--json")
        table = grmd("compare", tmp_path / name, "--methods", "cca", "--splits", 2, "--json")
        results.append((found["i2t"], found["t2i"], table["methods"]["cca"]["average"]))
        for seed in range(3):
            dataset = resplit(load_dataset(tmp_path / name), seed)
            task = Protocol().experiment(dataset).scorer.tasks["i2t"]
            assert not np.isin(
                dataset.keys[task.queries.rows, 0], dataset.keys[task.gallery.rows, 0]
            ).any()
    assert results[0] == results[1] and results[0][0]["gallery"] == 120


def test_tables_figures_and_lists_without_labels(grmd, unlabelled, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    found = grmd(
        "compare", unlabelled, "--methods", "zero-shot,cca", "--splits", 2, "-o", "out", "--json"
    )
    recall = found["methods"]["cca"]["t2i"]["measures"]["Recall@5"]
    assert f"{100 * recall['mean']:.1f} ± {100 * recall['sd']:.1f}" in (
        tmp_path / "out/comparison.md"
    ).read_text("utf-8")
    assert float(read(tmp_path / "out/comparison.csv")[1]["t2i_recall@5_mean"]) == recall["mean"]
    curve = [r for r in read(tmp_path / "out/recall.csv") if (r["series"], r["K"]) == ("CCA", "5")]
    assert float(curve[1]["Recall@K"]) == pytest.approx(recall["mean"])

    kinds = ["recall", "ranks", "precision", "pr", "map", "query"]
    grmd("figures", unlabelled, "-o", "first", "--only", ",".join(kinds))
    for kind in kinds:
        grmd(
            *shlex.split((tmp_path / "first" / f"{kind}.txt").read_text("utf-8").splitlines()[-1])[
                1:
            ]
        )
        assert (
            read(tmp_path / "figures" / f"{kind}.csv")
            == read(tmp_path / "first" / f"{kind}.csv")
            != []
        )
    assert len(grmd("figures", unlabelled, "-o", "usual", "--json")["files"]) == 6
    for kind in ("per-class", "confusion", "convergence"):
        assert "labels" in grmd("figures", unlabelled, "-o", "none", "--only", kind, status=2)

    grmd("evaluate", unlabelled, "--export", "lists")
    assert [
        len((tmp_path / f"lists/{side}-test.qrels").read_text().splitlines())
        for side in ("i2t", "t2i")
    ] == [200, 200]
    assert len(read(tmp_path / "lists/t2i-test.csv")) == 200 * 40
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed")
    page = r"\documentclass[twocolumn]{article}\usepackage{booktabs}"
    page += r"\begin{document}\input{out/comparison}\end{document}"
    run = subprocess.run(["pdflatex", "-halt-on-error", page], capture_output=True)
    assert run.returncode == 0 and b"Overfull" not in run.stdout, run.stdout.decode(
        errors="replace"
    )


def test_a_captioned_folder_trains_and_searches(grmd, tmp_path):
    (folder := tmp_path / "photos").mkdir()
    for path, text, _, _ in picture_rows(tmp_path / "drawn", 24):
        (tmp_path / "drawn" / path).rename(file := folder / path.replace("/", "-"))
        file.with_suffix(".txt").write_text(text, "utf-8")
    found = grmd("search", folder, "--text", "green", "--top", 5, "--json", *ENCODERS)["results"]
    assert [hit["id"].split("-")[0] for hit in found] == ["green"] * 5


def test_tuning_by_pair_keeps_the_start_unless_the_gain_is_clear(tmp_path):
    """Unrelated features: whatever setting scores best does so by luck."""
    rng = np.random.default_rng(0)
    noise = {"image_features": rng.normal(size=X.shape), "text_features": rng.normal(size=Y.shape)}
    np.savez(tmp_path / "noise.npz", **noise)
    found = grmd_gui.tune(load_dataset(tmp_path / "noise.npz"), budget=12)
    assert found.settings == Settings.of("cca") and found.score == found.start_score

    np.savez(tmp_path / "real.npz", image_features=X, text_features=Y)
    poor = Settings.of("cca", assignments=["dimensions=2"])
    found = grmd_gui.tune(load_dataset(tmp_path / "real.npz"), poor, budget=12)
    assert found.score > 2 * found.start_score


def test_every_pair_can_be_scored(grmd, unlabelled):
    words = ["--method", "zero-shot", "--map", "split=all-test", "--json"]
    assert_reports(grmd("evaluate", unlabelled, *words), unit(X) @ unit(Y).T)


def test_captions_name_the_split_and_the_gallery_size(grmd, unlabelled):
    words = ["compare", unlabelled, "--methods", "cca", "--jobs", 1]
    printed = " ".join(grmd(*words).split())
    assert "its own split: test queries, test gallery of 40 pictures and 200 captions" in printed
    assert "a random split" in " ".join(grmd(*words, "--map", "split=none").split())


def test_each_line_of_a_text_file_can_be_a_caption(tmp_path):
    for number, (path, _, _, _) in enumerate(picture_rows(tmp_path, 4)):
        lines = f"first {number}\r\n\r\nsecond {number}\r\n"
        (tmp_path / path).with_suffix(".txt").write_bytes(lines.encode())
    whole = load_dataset(tmp_path, mapping={"label": "none"})
    lined = load_dataset(tmp_path, mapping={"captions": "lines"})
    assert whole.caption_count == whole.picture_count == lined.picture_count
    assert any("captions=lines" in notice for notice in whole.notices)
    for picture, text in zip(whole.pictures, whole.texts, strict=True):
        own = [
            line for file, line in zip(lined.pictures, lined.texts, strict=True) if file == picture
        ]
        assert len(own) == 2 and " ".join(own).split() == text.split()
    assert len(set(lined.ids)) == len(lined)


def test_python_gives_what_the_commands_do(grmd, unlabelled):
    dataset, expected = load_dataset(unlabelled), grmd("evaluate", unlabelled, "--json")
    assert grmd_gui.evaluate(dataset)["t2i"].score == expected["t2i"]["recall_at"]["1"]
    table = grmd_gui.compare(dataset, ["adapted", "grmd"])
    assert table.entries[0].mean("t2i") == expected["t2i"]["recall_at"]["1"]
    assert "needs labels" in table.entries[1].error
    tuned = grmd("tune", unlabelled, "--budget", 4, "--jobs", 1, "--json")
    assert grmd_gui.tune(dataset, budget=4).settings.values() == tuned["parameters"]
