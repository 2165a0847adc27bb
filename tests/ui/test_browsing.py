import subprocess
import sys
import weakref

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QLabel,
    QLineEdit,
    QMenuBar,
    QScrollBar,
    QTabBar,
    QWidget,
)

from grmd_gui import GRMD, InputError, Settings, average_precision
from grmd_gui.data.dataset import ImportOptions
from grmd_gui.evaluation.precision import Precisions
from grmd_gui.methods.registry import METHODS
from grmd_gui.ui.state.opening import Opening
from tests.making import PLAIN, SEPARATE, features, maps, picture_rows, table
from tests.ui.driving import (
    click,
    click_bar,
    click_card,
    double_click_card,
    drag_slider,
    drop,
    settle,
    shown_ids,
    trigger,
)


def assert_shows_what_python_gives(window):
    X, Y, S = features(300, noise=2.5)
    view, boxes = window.state.session.view, window.frame.parameters.rows
    fit, held = view.evaluation.partition.fit, view.evaluation.partition.queries
    model = GRMD(*(boxes[name].box.value() for name in ("lambda", "alpha", "beta1", "beta2", "k")))
    scores = model.fit(X[fit], Y[fit], S[fit]).scores(X[held], Y[held], view.request.direction)
    relevant = S[held] @ S[held].T
    ap = average_precision(scores, relevant)
    assert window.current_map == pytest.approx(ap.mean(), abs=1e-4)
    assert f"{window.current_map:.3f}" in window.frame.parameters.score.value.text()
    score_of = dict(zip(held + 1, scores[view.position], strict=True))
    listed = [score_of[int(name)] for name in shown_ids(window.frame.results.grid, 99)]
    assert listed == pytest.approx(sorted(score_of.values())[::-1], abs=1e-3 * np.std(listed))
    curve = Precisions(scores, relevant).summed_curve() / len(held)
    assert window.frame.curves.curve.panel.series[0].values == pytest.approx(curve, abs=1e-3)
    per_class = [ap[members].mean() for members in S[held].T]
    assert window.frame.curves.bars.panel.series[0].values == pytest.approx(per_class, abs=1e-3)


@pytest.mark.parametrize("direction", ["i2t", "t2i"])
def test_clicking_a_query_and_dragging_each_slider(qtbot, window, direction):
    click(window.frame.queries.direction.buttons[direction])
    with qtbot.waitSignal(window.results_shown):
        click_card(window.frame.queries.grid, 3)
    settle(qtbot, window)
    click(window.frame.parameters.more)
    qtbot.wait(20)
    assert window.frame.results.header.card.id == window.frame.queries.grid.card(3).id
    for name, share in {
        "lambda": 0.8,
        "alpha": 0.95,
        "beta1": 0.9,
        "beta2": 0.95,
        "k": 0.1,
    }.items():
        before = window.current_map
        drag_slider(window.frame.parameters.rows[name].slider, share)
        settle(qtbot, window)
        assert window.current_map != before
        assert_shows_what_python_gives(window)
    other = "t2i" if direction == "i2t" else "i2t"
    assert window.state.session.settings[other] == Settings.of()[other]
    assert len(window.state.editor.past) == 5  # a drag is one step


def test_a_burst_of_changes_ends_on_the_last(qtbot, window):
    announced = []
    window.results_shown.connect(
        lambda: announced.append(window.state.session.view.evaluation.method.lam)
    )
    for value in np.linspace(0.05, 0.9, 200):
        window.set_parameter("lambda", value)
    settle(qtbot, window)
    assert announced == [0.9]
    assert_shows_what_python_gives(window)


def test_closing_during_a_solve_exits_cleanly():
    script = (
        "from grmd_gui.ui import open_window; from PySide6 import QtCore, QtWidgets\n"
        "w = open_window('sample')\n"
        "def leave(): w.set_split('test'); QtCore.QTimer.singleShot(30, finish)\n"
        "def finish(): print(len(w.state.session.queue.jobs)); w.close()\n"
        "w.results_shown.connect(leave); raise SystemExit(QtWidgets.QApplication.exec())"
    )
    run = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=300
    )
    assert (run.returncode, run.stdout) == (0, "1\n")
    assert "Traceback" not in run.stderr


@pytest.mark.parametrize("limit", ["_ESTIMATE_CELLS", "_FRAME_CELLS"])
def test_an_estimate_is_marked_and_replaced_at_rest(qtbot, opened, noisy_path, monkeypatch, limit):
    monkeypatch.setattr(f"grmd_gui.models.scorer.{limit}", 100)
    window = opened(noisy_path)
    with qtbot.waitSignal(window.results_shown):
        window.set_split("test")
    with qtbot.waitSignal(window.results_shown):
        window.set_parameter("beta1", 4)
    assert "≈" in window.frame.parameters.score.value.text() and window.is_estimate
    qtbot.waitUntil(lambda: not window.is_estimate)
    assert "≈" not in window.frame.parameters.score.value.text()
    assert window.current_map == pytest.approx(
        maps(noisy_path, window.state.session.settings)[0], abs=1e-4
    )


def test_a_closed_datasets_prepared_work_is_freed(qtbot, window, features_path):
    for tab in ("Map", "Errors", "Results"):
        window.frame.tabs.open(tab)
        settle(qtbot, window)
    window.state.session.rested.emit()
    settle(qtbot, window)
    closed = weakref.ref(window.state.session.workspace)
    window.state.opener.open(Opening(str(features_path)))
    qtbot.waitUntil(lambda: closed() is None)


def test_the_split_switch(qtbot, window, noisy_path):
    assert window.current_map == pytest.approx(maps(noisy_path, split="validation")[0], abs=1e-4)
    click(window.frame.top.split.buttons["test"])
    settle(qtbot, window)
    assert window.current_map == pytest.approx(maps(noisy_path)[0], abs=1e-4)
    assert "Test queries" in window.frame.parameters.score.source.text()
    assert "changed while" not in window.frame.parameters.score.notices.text()
    window.set_parameter("alpha", 0)
    settle(qtbot, window)
    assert "changed while Test was on show" in window.frame.parameters.score.notices.text()


def test_changes_made_while_loading_are_kept(qtbot, opened, noisy_path):
    window = opened(noisy_path, wait=False)
    window.set_split("test")
    window.set_parameter("beta1", 5)
    with pytest.raises(InputError, match="lambda"):
        window.set_parameter("lambda", 7)
    qtbot.waitSignal(window.results_shown).wait()
    assert window.current_map == pytest.approx(
        maps(noisy_path, Settings.of(assignments=["beta1=5"]))[0], abs=1e-4
    )


def test_number_boxes_presets_undo_and_reset(qtbot, window):
    box = window.frame.parameters.rows["beta1"].box
    box.selectAll()
    qtbot.keyClicks(box, "0,0125")
    qtbot.keyClick(box, Qt.Key.Key_Return)
    assert window.state.session.settings.i2t.beta1 == 0.0125
    qtbot.keyClicks(window.frame.parameters.preset, "w")
    assert window.state.session.settings == Settings.of("grmd", "wikipedia")
    trigger(window, "Undo")
    assert box.value() == 0.0125
    trigger(window, "Reset parameters")
    assert window.state.session.settings == Settings.of()


def test_following_a_result_and_going_back(qtbot, shapes):
    first, target = shapes.frame.results.header.card, shapes.frame.results.grid.card(1)
    double_click_card(shapes.frame.results.grid, 1)
    settle(qtbot, shapes)
    assert (shapes.frame.results.header.card.text, shapes.state.session.request.direction) == (
        target.text,
        "t2i",
    )
    cards = [
        shapes.frame.results.grid.card(rank) for rank in range(shapes.frame.results.grid.count)
    ]
    assert [card.id for card in cards if card.partner] == [target.id]
    assert all(card.relevant == (card.label == target.label) for card in cards)
    click(shapes.frame.results.header.back)
    settle(qtbot, shapes)
    assert shapes.frame.results.header.card == first


def test_filtering_and_sorting_queries(qtbot, window):
    grid, panel = window.frame.queries.grid, window.frame.queries
    qtbot.keyClicks(panel.order, "W")
    assert [grid.card(i).note for i in range(grid.count)] == [
        f"{ap:.2f}" for ap in np.sort(window.state.session.view.evaluation.merits)
    ]
    click_bar(window.frame.curves.bars, 2)
    assert {grid.card(i).label for i in range(grid.count)} == {"3"}
    click(panel.clear)
    qtbot.keyClicks(panel.words, "7")
    assert grid.count and all("7" in name for name in shown_ids(grid, 99))
    assert window.frame.curves.bars.describe(2)[0] == "3"


def test_searching_by_sentence_drop_and_paste(qtbot, shapes, pictures_path):
    def top_labels():
        settle(qtbot, shapes)
        return {shapes.frame.results.grid.card(rank).label for rank in range(5)}

    qtbot.keyClicks(shapes.frame.top.search, "blue")
    qtbot.keyClick(shapes.frame.top.search, Qt.Key.Key_Return)
    assert (top_labels(), shapes.frame.results.grid.count) == ({"blue"}, 36)
    drop(shapes, pictures_path / "red/3.png")
    assert top_labels() == {"red"}
    QApplication.clipboard().setImage(QImage(str(pictures_path / "green/3.png")))
    qtbot.keyClick(shapes.frame.top.search, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    assert top_labels() == {"green"}
    QApplication.clipboard().clear()
    shapes.state.browser.search("xyzzy")
    settle(qtbot, shapes)
    assert (
        shapes.frame.results.grid.count == 0
        and "knows no word" in shapes.frame.results.grid.empty_text
    )


def test_the_search_box_finds_buses(qtbot, opened, public_data):
    window = opened(public_data / "pascal_sentences", options=ImportOptions(**SEPARATE))
    qtbot.keyClicks(window.frame.top.search, "a red bus on a city street")
    qtbot.keyClick(window.frame.top.search, Qt.Key.Key_Return)
    settle(qtbot, window)
    assert [window.frame.results.grid.card(rank).label for rank in range(10)].count("bus") > 5


def test_every_method_has_live_sliders(qtbot, window, noisy_path):
    for position, name in enumerate(METHODS):
        if name == "zero-shot":  # it has no parameters
            continue
        window.frame.parameters.method.setCurrentIndex(position)
        qtbot.wait(1)  # for the layout
        drag_slider(next(iter(window.frame.parameters.rows.values())).slider, 0.7)
        settle(qtbot, window)
        assert (
            window.state.session.view.evaluation.method
            == window.state.session.settings.i2t
            != Settings.of(name).i2t
        )
        assert window.current_map == pytest.approx(
            maps(noisy_path, window.state.session.settings, "validation")[0], abs=1e-4
        )


def test_users_text_is_never_markup(opened, tmp_path):
    rows = [
        [path, f"<i>{text}</i>", f"<b>{label}</b>", split]
        for path, text, label, split in picture_rows(tmp_path)
    ]
    window = opened(table(tmp_path / "pairs.csv", rows), options=ImportOptions(**PLAIN))
    trigger(window, "View large")
    labels = [label for label in window.findChildren(QLabel) if "<b>" in label.text()]
    assert labels and all(label.textFormat() == Qt.TextFormat.PlainText for label in labels)
    tip = window.frame.results.grid.index_of(0).data(Qt.ItemDataRole.ToolTipRole)
    assert "&lt;b&gt;" in tip and "<b>" not in tip and "<i>" not in tip


def test_every_control_has_an_accessible_name(qtbot, shapes):
    for title in shapes.frame.tabs.titles:
        shapes.frame.tabs.open(title)
    trigger(shapes, "Import with options")
    settle(qtbot, shapes)
    kinds = (
        QAbstractButton,
        QAbstractItemView,
        QAbstractSlider,
        QAbstractSpinBox,
        QComboBox,
        QLineEdit,
    )

    def is_ours(widget):
        """Not a part that Qt puts inside another control."""
        parents = []
        while widget := widget.parent():
            parents.append(widget)
        return not any(isinstance(p, (*kinds, QTabBar, QMenuBar)) for p in parents)

    controls = [w for w in shapes.findChildren(QWidget) if isinstance(w, kinds) and is_ours(w)]
    controls = [w for w in controls if not w.objectName().startswith(("qt_", "Scroll"))]
    controls = [w for w in controls if not isinstance(w, QScrollBar)]
    assert len(controls) > 40
    assert [w for w in controls if not w.accessibleName()] == []
    assert all(len(row.slider.toolTip()) > 60 for row in shapes.frame.parameters.rows.values())
