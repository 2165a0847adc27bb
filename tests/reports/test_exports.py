import csv
import shlex
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
import pytrec_eval
from PIL import Image

from grmd_gui.reports.catalogue import KINDS
from tests.making import feature_file, features, picture_rows, table

AWKWARD = ["<b>bold</b>", r"$\x{$ 50% & _a_ #1 ~^", "=1+1 é 猫"]
ENCODERS = ["--image-encoder", "classic", "--text-encoder", "tfidf"]


@pytest.fixture
def awkward(tmp_path):
    """Class names, captions and a dataset name that other languages would interpret."""
    folder, names = (
        tmp_path / "50%_of $x & é猫 #1",
        dict(zip(("red", "green", "blue"), AWKWARD, strict=True)),
    )
    rows = [
        [path, f"{text} {names[label]}", names[label], split]
        for path, text, label, split in picture_rows(folder)
    ]
    return table(folder / "pairs.csv", rows).parent


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_every_figure_is_remade_by_its_own_command(grmd, awkward, tmp_path, monkeypatch):
    options = ["--methods", "grmd,cca", "--set", "grmd:t2i.beta1=2", "--seed", 3, *ENCODERS]
    grmd("figures", awkward, "-o", tmp_path / "first", "--only", ",".join(KINDS), *options)
    monkeypatch.chdir(tmp_path)
    for kind in KINDS:
        pdf = (tmp_path / "first" / f"{kind}.pdf").read_bytes()
        assert b"/FontFile2" in pdf and b"/Type3" not in pdf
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


def test_a_figure_has_the_numbers_of_evaluate_and_no_formula(grmd, awkward, tmp_path):
    for kind in ("svg", "png"):
        grmd("figures", awkward, "-o", tmp_path, "--only", "per-class", "--format", kind, *ENCODERS)
    assert ElementTree.parse(tmp_path / "per-class.svg").getroot().tag.endswith("svg")
    assert Image.open(tmp_path / "per-class.png").width == 3.5 * 300
    found = {row["class"]: float(row["MAP"]) for row in read(tmp_path / "per-class.csv")[:3]}
    expected = grmd("evaluate", awkward, "--json", *ENCODERS)["i2t"]["per_class"]
    assert found == {name.replace("=", "'="): value for name, value in expected.items()}


def test_tables(grmd, awkward, tmp_path):
    options = ["--methods", "grmd,jlslr,s2upg,mgcmh", "--splits", 2, "--jobs", 1, *ENCODERS]
    found = grmd("compare", awkward, "-o", tmp_path, "--json", *options)["methods"]
    for row in read(tmp_path / "comparison.csv"):
        assert float(row["t2i_mean"]) == found[row["method"]]["t2i"]["mean"]
    markdown, latex = (
        (tmp_path / f"comparison.{kind}").read_text("utf-8") for kind in ("md", "tex")
    )
    assert (
        "| JLSLR-style | reconstructed |" in markdown and "| S2UPG † | checked | vote |" in markdown
    )
    best = max(method["i2t"]["mean"] for method in found.values())
    assert f"**{best:.3f}" in markdown and rf"\textbf{{{best:.3f}" in latex
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed")
    document = (
        r"\documentclass[twocolumn]{article}\usepackage{booktabs}\begin{document}"
        r"\input{comparison}\end{document}"
    )
    (tmp_path / "paper.tex").write_text(document)
    run = subprocess.run(["pdflatex", "-halt-on-error", "paper"], cwd=tmp_path, capture_output=True)
    assert run.returncode == 0 and b"in paragraph at lines 6" not in run.stdout, run.stdout.decode(
        errors="replace"
    )


def test_trec_runs_and_vectors_give_the_products_map(grmd, tmp_path):
    X, Y, S = features(150, noise=2, several=True)
    path = feature_file(tmp_path / "a.npz", X, Y, S, ids=[f"item {i}" for i in range(150)])
    result = grmd("evaluate", path, "--export", tmp_path, "--json")
    for direction in ("i2t", "t2i"):
        run, qrels = (
            (tmp_path / f"{direction}-test.{kind}").read_text().splitlines()
            for kind in ("run", "qrels")
        )
        scored = pytrec_eval.RelevanceEvaluator(pytrec_eval.parse_qrel(qrels), {"map"}).evaluate(
            pytrec_eval.parse_run(run)
        )
        assert np.mean([query["map"] for query in scored.values()]) == pytest.approx(
            result[direction]["map"], abs=1e-6
        )
    images, texts = (
        np.load(tmp_path / f"i2t-test-{side}-vectors.npy") for side in ("image", "text")
    )
    first, ids = (
        read(tmp_path / "i2t-test.csv")[0],
        [row["id"] for row in read(tmp_path / "i2t-test-text-ids.csv")],
    )
    distances = np.linalg.norm(texts - images[0], axis=1)
    assert (first["id"], float(first["score"])) == (
        ids[distances.argmin()],
        pytest.approx(-distances.min()),
    )
