"""The manual's examples run, and its table of methods is the registry's.

`python -m tests.test_docs` rewrites that table.
"""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from scipy.io import savemat

from grmd_gui.methods.registry import catalogue
from tests.making import features, picture_rows

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
METHODS = ROOT / "docs" / "methods.md"


def examples(page):
    return re.findall(r"```(sh|python)\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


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


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_examples_run(page, grmd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    savemat("features.mat", dict(zip(("XAll", "YAll", "LAll"), features(150), strict=True)))
    for path, text, _, _ in picture_rows(tmp_path / "photos"):
        (tmp_path / "photos" / path).with_suffix(".txt").write_text(text, "utf-8")
    for language, code in examples(page):
        if language == "python":
            assert subprocess.run(
                [sys.executable, "-c", code], check=True, stdout=subprocess.PIPE, timeout=600
            ).stdout
        else:
            assert all(grmd(*shlex.split(line)[1:]) for line in code.splitlines())


def test_links_lead_somewhere():
    links = [
        (page, to) for page in PAGES for to in re.findall(r"]\(([^)]+)\)", page.read_text("utf-8"))
    ]
    assert links and [to for page, to in links if not (page.parent / to).exists()] == []


def test_the_table_of_methods_is_current():
    assert METHODS.read_text("utf-8") == with_current_table(METHODS.read_text("utf-8"))


if __name__ == "__main__":
    METHODS.write_text(with_current_table(METHODS.read_text("utf-8")), "utf-8")
