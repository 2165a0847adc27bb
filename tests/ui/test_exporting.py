"""What the window may replace, and whether its exports' commands make them again."""

import csv
import shlex

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox

from grmd_gui import load_model
from tests.ui.driving import (
    accept_preview,
    action,
    answer,
    click,
    settle,
    shown_ids,
    trigger,
    type_search,
)


@pytest.fixture
def export(qtbot, choose):
    def export_(window, kind, path):
        choose(path)
        window.menus.exports[kind].trigger()
        accept_preview(qtbot, window)

    return export_


def commands_in(note):
    lines = note.read_text("utf-8").splitlines()
    return [shlex.split(line)[1:] for line in lines if line.startswith("grmd ")]


@pytest.mark.parametrize("name", ["pairs.png", "red/0.png"])
def test_an_input_is_never_replaced(shapes, export, pictures_path, name):
    before = {path: path.read_bytes() for path in pictures_path.rglob("*.*")}
    export(shapes, "pr", pictures_path / name)
    assert "is one of the inputs" in shapes.frame.banner.text.text() and not shapes.findChild(
        QMessageBox
    )
    assert {path: path.read_bytes() for path in pictures_path.rglob("*.*")} == before


def test_a_users_file_needs_a_yes_and_our_own_does_not(qtbot, window, choose, tmp_path):
    (mine := tmp_path / "i2t-validation.csv").write_text("my own work")
    choose(tmp_path)
    for reply, kept in (("Cancel", True), ("Replace", False)):
        trigger(window, "Ranked lists and vectors")
        settle(qtbot, window)
        assert mine.read_text() == "my own work"
        assert mine.name in answer(window, reply)
        settle(qtbot, window)
        assert (mine.read_text() == "my own work") == kept
    window.statusBar().clearMessage()
    trigger(window, "Ranked lists and vectors")
    settle(qtbot, window)
    assert window.statusBar().currentMessage().startswith("Wrote")


def test_cancelling_a_comparison_keeps_a_queued_save(qtbot, window, choose, tmp_path):
    page = window.frame.tabs.open("Compare")
    page.methods.tick(["cmolrs"])
    page.splits.setValue(100)
    click(page.start)
    choose(tmp_path / "a.grmd")
    trigger(window, "Save model")
    qtbot.waitUntil(window.frame.activity.stop.isVisible)
    click(window.frame.activity.stop)
    trigger(window, "Cancel what is running")  # Esc, which stops no save
    settle(qtbot, window)
    assert load_model(tmp_path / "a.grmd").settings == window.state.session.settings


def test_a_pinned_plots_commands_make_both_its_curves(
    qtbot, window, export, grmd, tmp_path, monkeypatch
):
    window.set_parameter("beta1", 30)
    settle(qtbot, window)
    export(window, "pr", tmp_path / "out.svg")
    monkeypatch.chdir(tmp_path)
    for words in commands_in(tmp_path / "out.txt"):
        grmd(*words)

    def precisions(*paths):
        rows = (
            row
            for path in paths
            for row in csv.DictReader(path.read_text("utf-8-sig").splitlines())
        )
        return [float(row["Precision"]) for row in rows]

    remade = [path.with_suffix(".csv") for path in sorted(tmp_path.glob("*/pr.svg"))]
    assert precisions(*remade) == pytest.approx(precisions(tmp_path / "out.csv"), abs=1e-3)


@pytest.mark.parametrize("how", ["typed", "pasted", "marked"])
def test_a_search_on_validation_is_made_again(
    qtbot, shapes, export, grmd, pictures_path, tmp_path, monkeypatch, how
):
    if how == "pasted":
        QApplication.clipboard().setImage(QImage(str(pictures_path / "green/3.png")))
        trigger(shapes, "Search with the clipboard")
        QApplication.clipboard().clear()
    else:
        type_search(shapes, "blue circle")
    settle(qtbot, shapes)
    if how == "marked":
        trigger(shapes, "Mark as wrong")
        settle(qtbot, shapes)
    export(shapes, "query", tmp_path / "out.png")
    monkeypatch.chdir(tmp_path)
    (words,) = commands_in(tmp_path / "out.txt")
    found, grid = grmd(*words, "--json")["results"], shapes.frame.results.grid
    assert [hit["id"] for hit in found] == shown_ids(grid)
    assert [hit["score"] for hit in found] == pytest.approx(
        [grid.card(i).score for i in range(10)], abs=1e-3
    )


def test_a_query_from_outside_the_split_is_made_again(
    qtbot, window, export, grmd, tmp_path, monkeypatch
):
    window.state.browser.ask(299)
    settle(qtbot, window)
    export(window, "query", tmp_path / "out.png")
    monkeypatch.chdir(tmp_path)
    grmd(*commands_in(tmp_path / "out.txt")[0])
    rows = csv.DictReader((tmp_path / "figures/query.csv").read_text("utf-8-sig").splitlines())
    assert [row["id"] for row in rows] == shown_ids(window.frame.results.grid)


def test_the_export_shortcut_works_from_the_search_box(
    qtbot, shapes, choose, tmp_path, monkeypatch
):
    """Text boxes claim Ctrl+E only on X11 and macOS, so Ctrl+A stands in for it."""
    action(shapes, "Export what is on show").setShortcut("Ctrl+A")
    choose(tmp_path / "out.png")
    type_search(shapes, "blue")
    settle(qtbot, shapes)
    QTest.keyClick(shapes.frame.top.search, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
    accept_preview(qtbot, shapes)
    assert (tmp_path / "out.png").exists()
