"""The preview of an export, the colours of methods, and any method's sensitivity."""

import csv
import threading

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest

from grmd_gui import Settings
from grmd_gui.reports import drawing
from tests.making import maps
from tests.ui.driving import accept_preview, click, click_plot, preview_of, settle


def enter(box, text):
    box.setFocus()
    box.selectAll()
    QTest.keyClicks(box, text)
    QTest.keyClick(box, Qt.Key.Key_Tab)


def pick(choice, text):
    choice.showPopup()
    view = choice.view()
    place = view.visualRect(view.model().index(choice.findText(text), 0)).center()
    QTest.qWait(450)  # a list ignores a click that could be the end of a double click
    QTest.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=place)
    assert choice.currentText() == text


def test_the_preview_is_drawn_by_a_worker_and_is_what_the_file_shows(
    qtbot, window, choose, tmp_path, monkeypatch
):
    threads, draw = set(), drawing.as_matplotlib

    def watched(*arguments):
        threads.add(threading.current_thread())
        return draw(*arguments)

    monkeypatch.setattr(drawing, "as_matplotlib", watched)
    window.menus.exports["pr"].trigger()
    dialog = preview_of(qtbot, window)
    enter(dialog.inches, "3")
    enter(dialog.points, "10")
    settle(qtbot, window)
    image = dialog.picture.pixmap().toImage().convertToFormat(QImage.Format.Format_Grayscale8)
    shown = Image.frombytes(
        "L", image.size().toTuple(), bytes(image.bits()), "raw", "L", image.bytesPerLine()
    )
    choose(tmp_path / "out.png")
    accept_preview(qtbot, window)
    written = Image.open(tmp_path / "out.png").convert("L")
    assert written.width == 900 and threads and threading.main_thread() not in threads
    small = [np.ravel(found.resize((60, 45))) for found in (shown, written)]
    assert np.corrcoef(small)[0, 1] > 0.95
    assert "--width 3 --font-size 10" in (tmp_path / "out.txt").read_text("utf-8")
    window.menus.exports["per-class"].trigger()
    assert preview_of(qtbot, window).status.text().startswith("3.00 × ")


def test_a_size_that_cannot_be_drawn_is_explained_and_not_exported(qtbot, window):
    window.menus.exports["pr"].trigger()
    dialog = preview_of(qtbot, window)
    pick(dialog.widths, "One column")
    enter(dialog.points, "20")
    settle(qtbot, window)
    assert "5 inches wide" in dialog.status.text() and not dialog.export.isEnabled()
    pick(dialog.widths, "Whole page")
    settle(qtbot, window)
    assert dialog.status.text().startswith("7.16 × ") and dialog.export.isEnabled()


def test_the_maps_preview_offers_tsne(qtbot, window, choose, tmp_path):
    window.menus.exports["map"].trigger()
    pick(preview_of(qtbot, window).forms, "t-SNE")
    choose(tmp_path / "out.pdf")
    accept_preview(qtbot, window)
    assert "--projection tsne" in (tmp_path / "out.txt").read_text("utf-8")
    rows = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert max(abs(float(row["x"])) for row in rows) > 1  # the plane's are within the unit circle


def test_compare_gives_a_method_the_colour_that_its_file_does(qtbot, window):
    page, inks = window.frame.tabs.open("Compare"), []
    page.pages.setCurrentIndex(1)
    for methods in (["grmd", "cca", "pls"], ["pls"]):
        page.methods.tick(methods)
        click(page.start)
        settle(qtbot, window)
        inks.append(page.figures[0].plots[0].curves[-1].opts["pen"].color().name())
    (line,) = drawing.as_matplotlib(page.figures[0].figure).axes[0].lines
    assert inks == [line.get_color().lower()] * 2


def test_a_point_of_any_methods_curve_moves_its_slider_there(qtbot, window, noisy_path):
    window.state.editor.set_method("jlslr")
    page = window.frame.tabs.open("Experiments")
    settle(qtbot, window)
    pick(page.varying.names[0], "γ")
    QTest.keyClicks(page.varying.values[0], "1, 100, 3000")
    click(page.start)
    settle(qtbot, window)
    qtbot.wait(50)
    (plot,) = page.figure.plots
    expected = maps(noisy_path, Settings.of("jlslr", assignments=["gamma=100"]), "validation")
    assert [curve.yData[1] for curve in plot.curves] == pytest.approx(expected, abs=1e-4)
    click_plot(plot, 2, expected[1])
    settle(qtbot, window)
    assert window.frame.parameters.rows["gamma"].box.value() == 100
    assert window.current_map == pytest.approx(expected[1], abs=1e-4)
