"""The manual's examples run, and its table of methods is the registry's.

`python -m tests.test_docs` rewrites that table.
"""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from scipy.io import savemat

from grmd_gui.methods.registry import catalogue
from tests.making import features, picture_rows

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
METHODS, PAPER = ROOT / "docs" / "methods.md", ROOT / "docs" / "paper.md"


def examples(page):
    return re.findall(r"```(sh|python|toml)\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def run_examples(page, grmd):
    """A block that starts with a file's name in a comment is that file."""
    for language, code in examples(page):
        if named := re.match(r"# (\w+\.(py|toml))\n", code):
            Path(named[1]).write_text(code, "utf-8")
        elif language == "python":
            assert subprocess.run(
                [sys.executable, "-c", code], check=True, stdout=subprocess.PIPE, timeout=600
            ).stdout
        else:
            assert all(grmd(*shlex.split(line)[1:]) for line in code.splitlines())


def with_current_table(text):
    lines = [
        "| Name | Method | Fidelity | Needs | What it does | Parameters (default) | Most pairs |",
        "|---" * 7 + "|",
    ]
    for found in catalogue():
        parameters = ", ".join(
            f"`{name}` {about['default']}" for name, about in found["parameters"].items()
        )
        limit = f"{found['max_pairs']:,}" if found["max_pairs"] else "no limit"
        method = f"{found['label']} ({found['source']})"
        needs = ", ".join(found["needs"])
        lines.append(
            f"| `{found['name']}` | {method} | {found['fidelity']} | {needs} | "
            f"{found['summary']} | {parameters} | {limit} |"
        )
    table = "\n".join(["<!-- methods -->", *lines, "<!-- end -->"])
    return re.sub(r"<!-- methods -->.*<!-- end -->", lambda _: table, text, flags=re.DOTALL)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    savemat("features.mat", dict(zip(("XAll", "YAll", "LAll"), features(150), strict=True)))
    for path, text, _, _ in picture_rows(tmp_path / "photos"):
        (tmp_path / "photos" / path).with_suffix(".txt").write_text(text, "utf-8")
    return tmp_path


@pytest.mark.parametrize(
    "page", [page for page in PAGES if examples(page) and page != PAPER], ids=lambda page: page.name
)
def test_examples_run(page, grmd, folder):
    run_examples(page, grmd)


def test_the_papers_example_compiles_to_one_page_that_nothing_overflows(grmd, folder):
    run_examples(PAPER, grmd)
    texts = {name: compiled(folder / name) for name in ("paper", "hashing")}
    wanted = ["Table 1", "Benchmark", "Emoji", "Ours", *(f"Figure {n}" for n in (1, 2, 3, 4))]
    assert [word for word in wanted if word not in texts["paper"]] == []
    assert "128 bits" in texts["hashing"] and "0.617" in texts["hashing"]


def compiled(folder):
    if not shutil.which("pdflatex") or not shutil.which("pdftotext"):
        pytest.skip("needs pdflatex and poppler")
    log = subprocess.check_output(["pdflatex", "-halt-on-error", "page"], cwd=folder)
    assert b"Overfull" not in log and b"(1 page," in log
    return subprocess.check_output(["pdftotext", "page.pdf", "-"], cwd=folder).decode()


def test_links_lead_somewhere():
    links = [
        (page, to) for page in PAGES for to in re.findall(r"]\(([^)]+)\)", page.read_text("utf-8"))
    ]
    assert links and [to for page, to in links if not (page.parent / to).exists()] == []


def test_the_table_of_methods_is_current():
    assert METHODS.read_text("utf-8") == with_current_table(METHODS.read_text("utf-8"))


if __name__ == "__main__":
    METHODS.write_text(with_current_table(METHODS.read_text("utf-8")), "utf-8")
