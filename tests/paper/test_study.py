"""Studies from TOML files: their tables, their cache and their refusals."""

import csv
import shutil
import subprocess

import numpy as np
import pytest

from grmd_gui import Settings
from grmd_gui.common.errors import Cancelled
from grmd_gui.common.progress import watched_by
from grmd_gui.paper.making import make_study
from grmd_gui.studies.parallel import Workers
from tests import making
from tests.cli.test_own_methods import CODE

DATA = """
[datasets.a]
path = "a.npz"
name = "First & best"
[datasets.b]
path = "b.npz"
"""


@pytest.fixture
def study(grmd, tmp_path, monkeypatch):
    monkeypatch.setenv("GRMD_CACHE_DIR", str(tmp_path / "cache"))
    for seed, name in enumerate("ab"):
        making.feature_file(tmp_path / f"{name}.npz", *making.features(150, noise=2, seed=seed))

    def run(text, *more, top="", status=0):
        (tmp_path / "s.toml").write_text(top + DATA + text, "utf-8")
        return grmd("study", tmp_path / "s.toml", "--jobs", 1, "--json", *more, status=status)

    return run


def cells(path):
    lines = [line for line in path.read_text("utf-8").splitlines() if line.startswith("| ")]
    rows = [[cell.strip(" *\\") for cell in line.split("|")[1:-1]] for line in lines]
    return {row[0]: dict(zip(rows[0][1:], row[1:], strict=True)) for row in rows[2:]}


def test_a_table_has_the_users_rows_columns_and_settings(study, tmp_path):
    study("""
[methods.old]
name = "Old"
cite = "old99"
published.b = { "t2i MAP" = 0.99, "t2i R@1" = 12.5 }
[methods.grmd]
name = "Mine"
set = { lambda = 0.2, t2i.beta1 = 5, b.lambda = 0.8 }
[methods.cca]
datasets = ["a"]
[tables.t]
methods = ["grmd", "old", "cca"]
columns = ["t2i MAP", "t2i R@1", "i2t P@20"]
""")
    table = cells(tmp_path / "s" / "t.md")
    assert list(table) == ["Mine", "Old ‡ [@old99]", "CCA"]
    for name, heading, lam in (("a", "First \\& best", 0.2), ("b", "b", 0.8)):
        settings = Settings.of("grmd", assignments=[f"lambda={lam}", "t2i.beta1=5"])
        i2t, t2i = making.evaluations(tmp_path / f"{name}.npz", settings, cutoffs=(20,))
        assert table["Mine"][f"{heading} I2T P@20"] == f"{i2t.values()['Precision@20']:.3f}"
        assert table["Mine"][f"{heading} T2I R@1"] == f"{100 * t2i.values()['Recall@1']:.1f}"
        whole = making.maps(tmp_path / f"{name}.npz", settings)[1]
        assert table["Mine"][f"{heading} T2I MAP"] == f"{whole:.3f}"
    assert list(table["Old ‡ [@old99]"].values())[3:] == ["–", "0.990", "12.5"]
    assert table["CCA"]["b T2I MAP"] == "–"
    latex = (tmp_path / "s" / "t.tex").read_text("utf-8")
    assert r"\cite{old99}" in latex and r"\label{tab:t}" in latex and r"\textbf{0.990}" not in latex


def test_a_parameter_runs_across_the_columns_or_down_the_rows(study, tmp_path):
    labels = making.features(150)[2]
    for bits in (8, 16):
        codes = np.tile(2.0 * labels - 1, 6)[:, :bits] * (1 if bits == 8 else [[0]] * 150)
        np.savez(tmp_path / f"o{bits}.npz", image=codes, text=codes)
    study("""
[methods.s3fh]
set.bits = [8, 16]
[methods.ours]
file = "o{bits}.npz"
[tables.across]
datasets = ["b"]
across.bits = [8, 16]
[tables.down]
datasets = ["b"]
methods = ["s3fh"]
""")
    across, down = (cells(tmp_path / "s" / f"{name}.md") for name in ("across", "down"))
    for bits in (8, 16):
        settings = Settings.of("s3fh", assignments=[f"bits={bits}"])
        wanted = f"{making.maps(tmp_path / 'b.npz', settings)[0]:.3f}"
        assert across["S3FH-style"][f"I2T {bits} bits"] == wanted
        assert down[f"S3FH-style, bits = {bits}"]["I2T"] == wanted
    assert across["ours"]["I2T 8 bits"] == "1.000" != across["ours"]["I2T 16 bits"]


def test_only_what_has_changed_is_run(study, tmp_path):
    figures = '[figures.pr]\n[figures.query]\n[figures.sensitivity]\nvary = "ridge"\n[tables.t]\n'
    top, text = "splits = 2\ntune = 3\n", figures + "[methods.cca]\n"
    first = study(text, top=top)
    names = ("t.md", "pr.csv", "query.csv", "sensitivity.csv")
    before = [(tmp_path / "s" / name).read_bytes() for name in names]
    again = study(text, top=top)
    assert list(first["trained"]) == ["CCA"] and again == first | {"trained": {}}
    assert [(tmp_path / "s" / name).read_bytes() for name in names] == before
    assert list(study(text + "[methods.pls]", top=top)["trained"]) == ["PLS"]
    assert study(text, "--fresh", top=top)["trained"] == first["trained"]

    making.feature_file(tmp_path / "b.npz", *making.features(150, seed=7))
    assert study(text, top=top)["trained"] == {"CCA": 2}
    assert study(text + "set.ranking = 'dot'", top=top)["trained"] == first["trained"]


def test_an_edit_to_the_users_code_or_what_it_imports_runs_it_again(study, tmp_path):
    (tmp_path / "my.py").write_text("def later():\n    import beside\n" + CODE)
    (tmp_path / "beside.py").write_text("")
    text = '[methods.cca]\n[methods.mine]\nmethod = "my.py:MyRidge"'
    study(text)
    assert study(text)["trained"] == {}
    for name in ("my.py", "beside.py"):
        with (tmp_path / name).open("a") as file:
            file.write("\nx = 1\n")
        assert study(text)["trained"] == {"MyRidge": 2}


def test_an_interrupted_study_resumes(study, tmp_path):
    text = "[methods.cca]\n[methods.pls]\n[methods.sm]\n"
    (tmp_path / "s.toml").write_text(DATA + text, "utf-8")
    seen = []

    def stop_at_the_third(progress):
        if progress.task == "Comparing methods" and progress.done >= 2:
            seen.append(progress)
            raise Cancelled

    with pytest.raises(Cancelled), watched_by(stop_at_the_third):
        make_study(tmp_path / "s.toml", workers=Workers(1))
    assert seen and study(text)["trained"]["CCA"] == 1


@pytest.mark.parametrize(
    "text, parts",
    [
        ("[methods.cca]\nnmae = 'x'", ["[methods.cca]", "Did you mean name"]),
        ("[methods.ccaa]", ["[methods.ccaa]", "no method"]),
        ("[methods.cca]\nset.rigde = 1", ["[methods.cca]", "rigde"]),
        ("[methods.cca]\nours = 'yes'", ["[methods.cca]", "ours"]),
        ("[methods.cca]\ncite = 'a}\\\\input{x'", ["citation key"]),
        ("[methods.cca]\n[tables.t]\nmethods = ['x']", ["[tables.t]", "[methods.x]"]),
        ("[methods.cca]\n[tables.t]\ncolumns = ['F1']", ["[tables.t]", "F1"]),
        ("[methods.cca]\n[tables.t]\nacross.bits = [8]", ["[tables.t]", "bits"]),
        ("[methods.cca]\n[tables.'../t']", ["names files"]),
        ("[methods.cca]\n[tables.t]\n[figures.nice]", ["[figures.nice]", "kind"]),
        ("[methods.cca]\n[tables.t]\n[figures.query]\nqueries = ['zz']", ["zz"]),
        ("[methods.cca]\n[tables.t]\n[figures.pr]\nwidth = 'wide'", ["[figures.pr]", "width"]),
        ("[methods.cca]\n[methods.o]\nfile = 'no.npz'", ["no.npz does not exist"]),
        ("[methods.cca]\n[methods.o]\npublished.a.MAP = 0.3", ["direction"]),
        ("[methods.cca]\n[methods.o]\npublished.a.'i2t MAP' = 31.2", ["0.312"]),
        ("[methods.cca]\n[methods.o]\npublished.a.'i2t MAP@9' = 0.3", ["No table", "MAP@9"]),
        ('[methods.cca]\nname = "C:\\Users"', ["single quotes"]),
        ("[methods.cca", ["TOML"]),
    ],
)
def test_a_mistake_is_named_before_anything_is_trained(study, tmp_path, text, parts):
    message = study(text, status=2)
    assert all(part in message for part in parts), message
    assert not (tmp_path / "s").exists() and study("[methods.cca]")["trained"] == {"CCA": 2}


def test_a_table_too_wide_for_the_page_is_stacked_and_compiles(study, tmp_path):
    study(
        '[methods.s3fh]\nname = "100% {mine}"\n[tables.t]\nacross.bits = [8, 16, 32, 64]',
        top="splits = 2\n",
    )
    assert (tmp_path / "s" / "t.tex").read_text("utf-8").count(r"\begin{tabular}") > 1
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex")
    log = subprocess.check_output(["pdflatex", "-halt-on-error", "page"], cwd=tmp_path / "s")
    assert b"Overfull" not in log


def test_compare_takes_several_datasets(grmd, study, tmp_path):
    paths = [tmp_path / "a.npz", tmp_path / "b.npz"]
    found = grmd("compare", *paths, "--methods", "grmd", "-o", tmp_path / "out", "--json")
    with (tmp_path / "out" / "comparison.csv").open() as file:
        rows = list(csv.DictReader(file))
    for path, row in zip(paths, rows, strict=True):
        wanted = pytest.approx(making.maps(path)[1])
        assert found["datasets"][path.name]["methods"]["grmd"]["t2i"]["mean"] == wanted
        assert (row["dataset"], float(row["t2i_mean"])) == (path.name, wanted)
        assert (tmp_path / "out" / f"{path.name}-pr.pdf").exists()
