"""An option acts or is refused."""

import csv

import numpy as np
import pytest
import pytrec_eval

from grmd_gui import Settings
from tests.making import feature_file, features, maps

ENCODERS = ["--image-encoder", "classic", "--text-encoder", "tfidf"]


@pytest.fixture
def noisy(tmp_path):
    return feature_file(tmp_path / "noisy.npz", *features(150, noise=2.5))


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("evaluate --method grmd,cca", "takes one name"),
        ("evaluate --method all", "takes one name"),
        ("train --method grmd,cca -o b.grmd", "takes one name"),
        ("tune --method cca,pls --budget 2", "takes one name"),
        ("compare --methods s3fh,S3FH", "named twice"),
        ("compare --methods cca --method pls", "not both"),
        ("compare --methods cca --budget 3", "without --tune"),
        ("tune --top 5 --top 10", "one cut-off"),
        ("evaluate --method cca --method pls", "--method is given more than once"),
        ("evaluate --set lambda=0.2 --set lambda=0.3", "two values"),
        ("info --map split=none --map split=split", "two values"),
        ("evaluate --model a.grmd --image-encoder classic", "its own image encoder"),
        ("figures -o out --method cca --only convergence", "GRMD alone"),
        ("figures -o out --methods grmd,cca --only ablation", "GRMD alone"),
        ("figures -o out --only map --splits 2", "--splits would have no effect"),
        ("figures -o out --only confusion --top 5", "--top would have no effect"),
        ("figures -o out --only pr --query 101", "would have no effect"),
        ("figures -o out --model a.grmd --tune", "as it was saved"),
        ("figures -o out --model a.grmd --methods cca", "as it was saved"),
        ("figures -o out --model a.grmd --only convergence", "as it was saved"),
        ("search --attributes 1 --method cca", "takes no --method"),
        ("search --attributes 1 --gallery train", "drop --gallery"),
    ],
)
def test_an_option_that_cannot_act_is_refused(grmd, noisy, monkeypatch, words, message):
    monkeypatch.chdir(noisy.parent)
    grmd("train", noisy, "-o", "a.grmd")
    command, *options = words.split()
    assert message in grmd(command, noisy, *options, status=2)


def test_shared_options_that_do_no_harm_are_named(grmd, noisy):
    assert "--preset is for GRMD" in grmd("evaluate", noisy, "--method", "cca", "--preset", "inria")
    assert "--gallery has no effect" in grmd("info", noisy, "--gallery", "train")


@pytest.mark.parametrize("kind", ["map", "confusion", "query", "convergence", "sensitivity"])
def test_figures_show_the_tuned_parameters(grmd, noisy, tmp_path, kind):
    start, tuning = ["--set", "lambda=0.99", "--set", "alpha=10", "--jobs", 1], ["--budget", 6]
    tuned = grmd("tune", noisy, *start, *tuning, "--json")["parameters"]
    assert {values["lambda"] for values in tuned.values()} != {0.99}
    by_hand = [
        word
        for text in Settings.from_values("grmd", tuned).assignments()
        for word in ("--set", text)
    ]
    tables = []
    for name, options in (("tuned", [*start, "--tune", *tuning]), ("by-hand", by_hand)):
        grmd("figures", noisy, "--only", kind, "-o", tmp_path / name, *options)
        tables.append([row | {"source": ""} for row in read(tmp_path / name / f"{kind}.csv")])
    assert tables[0] == tables[1]


def test_sensitivity_holds_the_users_own_value(grmd, noisy, tmp_path):
    options = ["--set", "beta2=40", "--direction", "i2t"]
    grmd("figures", noisy, "--only", "sensitivity", "-o", tmp_path, *options)
    rows = read(tmp_path / "sensitivity.csv")
    cell = next(row for row in rows if (row["α"], row["β₁"]) == ("1", "0.1"))
    settings = Settings.of(assignments=["alpha=1", "beta1=0.1", "beta2=40"])
    assert float(cell["MAP"]) == pytest.approx(maps(noisy, settings, "validation")[0], abs=1e-4)
    assert cell["panel"] == "Image → text, β₂ = 40"
    assert {row["panel"].partition(",")[0] for row in rows} == {"Image → text"}


def test_every_named_method_gets_its_panel(grmd, noisy, tmp_path):
    options = ["--methods", "grmd,cca", "--direction", "t2i"]
    grmd("figures", noisy, "--only", "confusion", "-o", tmp_path, *options)
    panels = {row["panel"] for row in read(tmp_path / "confusion.csv")}
    assert panels == {"GRMD, text → image", "CCA, text → image"}


@pytest.mark.parametrize("method", ["grmd", "s3fh"])
def test_trec_eval_gives_map_at_r_even_with_ties(grmd, noisy, tmp_path, method):
    found = grmd("evaluate", noisy, "--method", method, "--top", 7, "--export", tmp_path, "--json")

    def trec(qrels, measure):
        judged = pytrec_eval.parse_qrel((tmp_path / qrels).read_text().splitlines())
        run = pytrec_eval.parse_run((tmp_path / "i2t-test.run").read_text().splitlines())
        scored = pytrec_eval.RelevanceEvaluator(judged, {measure}).evaluate(run)
        return [query[measure] for query in scored.values()]

    assert np.mean(trec("i2t-test.qrels", "map")) == pytest.approx(found["i2t"]["map"])
    assert set(trec("i2t-test-all.qrels", "num_rel")) == {16, 17}
