"""Users' text in the LaTeX table, as the engines set it."""

import shutil
import subprocess
import unicodedata

import pytest

from grmd_gui.reports import latex
from grmd_gui.reports.tables import Cell, Table


def table(text):
    return latex.table(Table([("Name",)], [[Cell(text)], [Cell(text, True)]], 1, text), "grmd")


def compiled(folder, source, engine="pdflatex", preamble=""):
    """The text of the PDF."""
    if not shutil.which(engine) or not shutil.which("pdftotext"):
        pytest.skip(f"needs {engine} and poppler")
    (folder / "paper.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs}}{preamble}\tracinglostchars=3"
        f"\\begin{{document}}\\listoftables\n{source}\\end{{document}}",
        "utf-8",
    )
    for _ in range(2):  # the second run reads the captions back, for the list of tables
        run = subprocess.run([engine, "-halt-on-error", "paper"], cwd=folder, capture_output=True)
        assert run.returncode == 0, run.stdout.decode(errors="replace")
    text = subprocess.check_output(["pdftotext", "paper.pdf", "-"], cwd=folder).decode()
    return unicodedata.normalize("NFC", text)


def test_latin_greek_and_punctuation_need_only_booktabs(tmp_path):
    words = ["1990–95", "a—b", "“Erdős”", "Dvořák", "--top", "[1]", "αβγ"]
    source = table(" ".join([*words, "Dąb", "Nguyễn"]))
    assert "–" in source and "ą" in source and "ễ" in source
    assert source.startswith("% Needs \\usepackage{booktabs}. ") and latex.notices(source) == []
    text = compiled(tmp_path, source)
    assert [word for word in words if word not in text] == []
    assert "?" not in text


def test_other_scripts_are_kept_and_named(tmp_path):
    source = table("Привет 猫")
    assert "Привет" in source and "猫" in source and "XeLaTeX" in source.splitlines()[0]
    cyrillic, han = latex.notices(source)
    assert "T2A" in cyrillic and "猫" in han
    assert "[Cyrillic] [Han]" in compiled(tmp_path, source)


def test_xelatex_sets_the_real_characters(tmp_path):
    if not shutil.which("fc-list") or not subprocess.check_output(["fc-list", "Noto Sans CJK JP"]):
        pytest.skip("needs the font Noto Sans CJK JP")
    font = r"\usepackage{fontspec}\setmainfont{Noto Sans CJK JP}"
    text = compiled(tmp_path, table("Привет 猫 Nguyễn"), "xelatex", font)
    assert all(word in text for word in ("Привет", "猫", "Nguyễn"))


def test_pdflatex_sets_cyrillic_with_the_package_that_the_file_names(tmp_path):
    package, source = r"\usepackage[T2A,T1]{fontenc}", table("Привет, Україна")
    assert package in source
    if not shutil.which("kpsewhich") or subprocess.call(["kpsewhich", "t2aenc.def"]):
        pytest.skip("needs LaTeX's Cyrillic fonts")
    assert "[Cyrillic]" not in compiled(tmp_path, source, preamble=package)
    assert "larm1000" in (tmp_path / "paper.log").read_text("latin-1")  # their roman at 10 pt


def test_no_character_stops_pdflatex(tmp_path):
    codes = [*range(0x530), *range(0x1E00, 0x2200), 0xDCFF, 0xFB01, 0xFFFD, 0x1F680]
    parts = ("".join(map(chr, codes[start : start + 60])) for start in range(0, len(codes), 60))
    assert "ABCDEF" in compiled(tmp_path, "\\clearpage\n".join(map(table, parts)))


def test_a_datasets_name_reaches_the_caption(grmd, features_path, tmp_path):
    path = features_path.rename(tmp_path / "Erdős–Москва.npz")
    grmd("compare", path, "--methods", "cca", "-o", tmp_path / "table.tex")
    caption = (tmp_path / "table.tex").read_text("utf-8").partition("\\caption")[2]
    assert "Erdős–" in caption and "Москва" in caption
