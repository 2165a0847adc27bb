"""The layout: what is where, and what gives way."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QFont, QFontMetrics
from PySide6.QtWidgets import QApplication

from grmd_gui.data.dataset import ImportOptions
from grmd_gui.methods.registry import METHODS
from grmd_gui.ui.dialogs.help import Manual, Shortcuts
from grmd_gui.ui.widgets.style import colours
from grmd_gui.ui.widgets.wrapping import fitted
from tests.making import PLAIN, feature_file, picture_rows
from tests.ui.driving import click, click_bar, drag, rest, settle, trigger


def inked(widget, colour):
    """(height, width) bool: the pixels of about that colour."""
    image = widget.grab().toImage().convertToFormat(widget.grab().toImage().Format.Format_RGBX8888)
    pixels = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), -1, 4)[..., :3]
    return np.abs(pixels - np.array(colour.getRgb()[:3])).sum(axis=2) < 90


def test_the_panes_stay_put_between_tabs_and_the_results_have_the_most_room(qtbot, shapes):
    frame = shapes.frame
    shapes.resize(1280, 720)
    qtbot.wait(50)
    before = frame.splitter.sizes()
    assert before[1] > before[0] + before[2] and frame.results.grid.height() > 0.55 * 720
    for title in frame.tabs.titles:
        frame.tabs.open(title)
        settle(qtbot, shapes)
        qtbot.wait(50)
        assert (frame.splitter.sizes(), shapes.size().toTuple()) == (before, (1280, 720)), title


def test_pictures_alone_show_just_the_search_and_its_results(opened, tmp_path):
    picture_rows(tmp_path / "bare")
    frame = opened(tmp_path / "bare", options=ImportOptions(**PLAIN)).frame
    absent = frame.queries, frame.model, frame.top.split, frame.tabs.tabBar(), frame.top.match
    assert not any(widget.isVisible() for widget in absent) and frame.results.grid.isVisible()


def test_features_alone_get_a_list_whose_numbers_are_named(qtbot, window):
    results = window.frame.results
    assert results.headings.texts == ["Rank", "Item", "Class", "Distance", "Relevant"]
    assert not window.frame.top.search.isVisible() and len(results.grid.in_sight()) >= 15
    window.state.editor.set_method("cca")
    settle(qtbot, window)
    assert "Cosine" in results.headings.texts


def test_the_strip_marks_the_relevant_ranks_and_scrolls(qtbot, window):
    grid, strip = window.frame.results.grid, window.frame.results.strip
    track, marked = strip.track(), inked(strip, colours().accent)
    middles = track.left() + track.width() * (np.arange(grid.count) + 0.5) / grid.count
    wanted = [grid.card(rank).relevant for rank in range(grid.count)]
    assert marked[round(track.center().y()), middles.astype(int)].tolist() == wanted
    drag(strip, QPoint(strip.width() - 5, 5))
    assert grid.count - 1 in grid.in_sight() and 0 not in grid.in_sight()


def test_the_curve_is_painted_where_its_values_are(qtbot, window):
    curve, values = (
        window.frame.curves.curve,
        window.state.session.view.evaluation.measures.pr_curve,
    )
    area, pixels = curve.area(), inked(curve, colours().accent)
    for recall in (10, 50, 90):
        rows = np.flatnonzero(pixels[:, round(area.left() + area.width() * recall / 100)])
        height = (area.bottom() - rows.mean()) / area.height() * curve.top
        assert height == pytest.approx(values[recall], abs=0.03)


def test_a_thousand_classes_are_a_list_that_scrolls_and_sorts(qtbot, opened, tmp_path):
    labels = np.repeat(np.arange(1000), 6)
    images, texts = (np.random.default_rng(seed).normal(size=(6000, 8)) for seed in (0, 1))
    path = feature_file(
        tmp_path / "a.npz", images, texts, labels, np.tile([*["train"] * 5, "test"], 1000)
    )
    window = opened(path)
    bars = window.frame.curves.bars
    values = bars.panel.series[0].values
    assert bars.rect_of(0).height() > bars.fontMetrics().height()
    assert bars.order[0] == values.argmax() and bars.verticalScrollBar().maximum() > 10_000
    click(window.frame.curves.sort)
    assert values[bars.order[0]] == values.min()
    click_bar(bars, bars.order[1])
    assert window.frame.queries.grid.card(0).label == str(bars.order[1])


def test_the_figures_beside_the_headline_are_the_commands(qtbot, grmd, window, noisy_path):
    window.set_split("test")
    rest(qtbot, window)
    settle(qtbot, window)
    found = grmd("evaluate", noisy_path, "--json")["i2t"]
    wanted = [f"{found['precision_at']['10']:.2f}", f"{found['partner_recall_at_10']:.0%}"]
    assert [text.text() for text in window.frame.parameters.score.others] == wanted


@pytest.mark.parametrize("width", [40, 90, 150, 300])
@pytest.mark.parametrize("count", [1, 2])
def test_text_is_cut_between_words(qapp, width, count):
    text, font = (
        "a red bus 🚌 on the way to a new town, as it has been for a day or so now",
        QFont(),
    )
    lines = fitted(text, font, width, count)
    words = " ".join(lines).removesuffix("…").split()
    assert words and all(
        a.startswith(b) and a[len(b) :] in ("", ",")
        for a, b in zip(text.split(), words, strict=False)
    )
    assert lines[-1].endswith("…") == (len(words) < len(text.split())) and len(lines) <= count
    assert max(map(QFontMetrics(font).horizontalAdvance, lines)) <= width


def test_the_size_and_the_theme_are_kept_and_leave_a_host_alone(qtbot, opened, shapes):
    before, palette = len(shapes.frame.results.grid.in_sight()), QApplication.palette()
    for _ in range(5):
        trigger(shapes, "Larger results")
    trigger(shapes, "Dark")
    size = shapes.frame.results.sizer.value()
    assert len(shapes.frame.results.grid.in_sight()) < before or before < 10
    shapes.close()
    again = opened()
    assert again.frame.results.grid.form.size == size > 250
    assert again.grab().toImage().pixelColor(2, 40).lightness() < 60
    assert QApplication.palette() == palette and not QApplication.instance().styleSheet()


def test_only_a_first_start_says_what_to_try(opened):
    first = opened()
    assert first.frame.hint.isVisible()
    first.close()
    assert not opened().frame.hint.isVisible()


def test_help_opens_the_manual_and_the_shortcuts(qtbot, window):
    trigger(window, "Manual")
    manual = window.findChild(Manual)
    assert manual.text.toPlainText().startswith("The window")
    manual.text.setSource(manual.text.source().resolved("data.md"))
    assert manual.list.currentItem().text() == "Data"
    trigger(window, "Shortcuts")
    groups = window.findChild(Shortcuts).list
    rows = [
        g.child(i)
        for g in map(groups.topLevelItem, range(groups.topLevelItemCount()))
        for i in range(g.childCount())
    ]
    assert {("Ctrl+T", "Auto-tune"), ("F1", "Manual")} <= {(r.text(0), r.text(1)) for r in rows}


def test_every_letter_on_a_slider_has_a_plain_word():
    parameters = [(name, p) for name, m in METHODS.items() for p in m.parameters().values()]
    assert [(name, p.name) for name, p in parameters if len(p.label) <= 2 and not p.word] == []
