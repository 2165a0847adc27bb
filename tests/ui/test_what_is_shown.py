"""These read what the user sees: ticks, notices, progress, and what is enabled."""

import gc
import threading
from itertools import combinations

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from grmd_gui import Settings, load_dataset, save_model, train
from grmd_gui.common.progress import check
from grmd_gui.data import loading
from grmd_gui.data.dataset import ImportOptions
from grmd_gui.methods.baselines.cca import Cca
from grmd_gui.ui import open_window
from grmd_gui.ui.state.opening import Opening
from tests.making import PLAIN, feature_file, features, picture
from tests.studies.test_honesty import Ridge
from tests.ui.driving import (
    action,
    answer,
    click,
    click_card,
    drop,
    rest,
    settle,
    shown_ids,
    tick_labels,
    trigger,
    type_search,
)


def texts(widget):
    return " ".join(label.text() for label in widget.findChildren(QLabel) if label.isVisible())


def test_the_plots_ticks_say_where_they_stand(qtbot, window):
    page = window.frame.tabs.open("Compare")
    page.run()
    settle(qtbot, window)
    for figure, sides in zip(page.figures, (["left", "bottom"], ["left"]), strict=True):
        page.pages.setCurrentWidget(figure)
        qtbot.wait(150)
        for side in sides:
            labels = tick_labels(figure.plots[0], side)
            assert len(labels) > 1
            assert list(map(float, labels)) == pytest.approx(list(labels.values()), abs=0.03)


def test_the_maps_class_names_never_overlap(qtbot, opened, tmp_path):
    names = [f"class number {number}" for number in range(20)]
    window = opened(
        feature_file(tmp_path / "a.npz", *features(600, c=20, noise=3), class_names=names)
    )
    plot = window.frame.tabs.open("Map").plot
    settle(qtbot, window)
    qtbot.wait(400)
    items = [
        item for item in plot.scene().items() if hasattr(item, "textItem") and item.isVisible()
    ]
    areas = [item.sceneBoundingRect().adjusted(2, 4, -2, -4) for item in items]
    assert len(areas) == 20
    assert not any(one.intersects(other) for one, other in combinations(areas, 2))


def is_marked(qtbot, window):
    settle(qtbot, window)
    return "may be optimistic" in texts(window.frame.parameters)


def test_undo_on_test_is_a_peek_at_that_method_alone(qtbot, window):
    window.set_parameter("beta1", 5)
    window.set_split("test")
    assert not is_marked(qtbot, window)
    trigger(window, "Undo")
    assert is_marked(qtbot, window)
    window.state.editor.set_method("cca")
    assert not is_marked(qtbot, window)


def test_one_look_after_tuning_is_fair_and_a_second_is_not(qtbot, window):
    marks = []
    for value in (0.3, 5, 9):
        window.set_split("validation")
        window.set_parameter("beta1", value)
        assert not is_marked(qtbot, window)
        window.set_split("test")
        marks.append(is_marked(qtbot, window))
    assert marks == [False, False, True]


def test_reset_is_no_peek_and_test_warns_beforehand(qtbot, window):
    window.set_parameter("beta1", 5)
    window.set_split("test")
    settle(qtbot, window)
    warned = "tuning here adds a warning" in texts(window.frame.parameters)
    trigger(window, "Reset parameters")
    assert not is_marked(qtbot, window) and warned


def test_starting_afresh_clears_the_mark_for_good(qtbot, opened, window):
    window.set_split("test")
    settle(qtbot, window)
    window.set_parameter("beta1", 5)
    assert is_marked(qtbot, window)
    rest(qtbot, window)
    trigger(window, "Start afresh")
    answer(window, "Start afresh")
    assert (window.state.session.settings, window.state.session.request.protocol.split) == (
        Settings.of(),
        "validation",
    )
    window.close()
    again = opened()
    again.set_split("test")
    assert not is_marked(qtbot, again)


def test_comparing_on_test_again_with_other_parameters_is_a_peek(qtbot, window):
    page, marks = window.frame.tabs.open("Compare"), []
    page.methods.tick(["grmd"])
    for value, split in ((0.3, "test"), (0.3, "test"), (5, "test"), (5, "validation")):
        window.set_parameter("beta1", value)
        page.split.show_value(split)
        click(page.start)
        settle(qtbot, window)
        marks.append("may be optimistic" in page.caption.text())
    assert marks == [False, False, True, False]


def test_percentages_are_of_the_querys_class_and_a_sentence_has_none(qtbot, shapes):
    click(shapes.frame.parameters.offer)
    settle(qtbot, shapes)
    tip = shapes.frame.results.grid.index_of(0).data(Qt.ItemDataRole.AccessibleTextRole)
    assert (
        "shares the query's class" in tip
        and "sharing the query's class" in shapes.frame.results.key.text()
    )
    type_search(shapes, "red")
    settle(qtbot, shapes)
    assert "%" not in shapes.frame.results.grid.index_of(0).data(Qt.ItemDataRole.AccessibleTextRole)
    assert "Percentages" not in shapes.frame.results.key.text()


@pytest.fixture
def unlabelled(tmp_path):
    (folder := tmp_path / "new").mkdir()
    for colour in ("red", "green", "blue"):
        picture(colour, 21).save(folder / f"{colour}.png")
    return folder


@pytest.fixture
def model_path(pictures_path, tmp_path):
    save_model(train(load_dataset(pictures_path, **PLAIN), everything=True), tmp_path / "a.grmd")
    return tmp_path / "a.grmd"


def test_unlabelled_pictures_borrow_no_model_from_other_data(qtbot, shapes, unlabelled):
    shapes.state.opener.open(Opening(str(unlabelled), ImportOptions(**PLAIN)))
    settle(qtbot, shapes)
    shapes.state.browser.search("green")
    settle(qtbot, shapes)
    assert (shapes.windowTitle().split()[0], shown_ids(shapes.frame.results.grid)) == ("new", [])
    assert "or open a model" in shapes.frame.results.grid.empty_text


def test_unlabelled_pictures_open_and_then_take_a_model(
    qtbot, opened, unlabelled, model_path, choose
):
    window = opened(unlabelled, options=ImportOptions(**PLAIN))
    assert action(window, "Open model").isEnabled()
    assert not any(
        action(window, name).isEnabled() for name in ("Auto-tune", "Save model", "Score by class")
    )
    choose(model_path)
    trigger(window, "Open model")
    settle(qtbot, window)
    type_search(window, "green")
    settle(qtbot, window)
    assert (shown_ids(window.frame.results.grid)[0], window.current_map) == ("green.png", None)


def test_a_model_of_every_pair_searches_but_shows_no_map(
    qtbot, opened, pictures_path, model_path, unlabelled
):
    window = opened(pictures_path, model=model_path)
    assert window.current_map is None and "trained on all 9 test queries" in texts(window)
    drop(window, unlabelled)
    settle(qtbot, window)
    type_search(window, "blue")
    settle(qtbot, window)
    assert shown_ids(window.frame.results.grid)[0] == "blue.png"


def test_a_model_of_a_method_that_is_not_installed_is_browsed(qtbot, window, noisy_path, tmp_path):
    save_model(train(load_dataset(noisy_path), Settings(Ridge(), Ridge())), tmp_path / "a.grmd")
    drop(window, tmp_path / "a.grmd")
    qtbot.waitUntil(lambda: window.frame.history.list.topLevelItem(0).text(0) == "a.grmd")
    assert (
        window.state.session.view.evaluation.label == "Ridge"
        and not window.frame.banner.isVisible()
    )
    assert not action(window, "Auto-tune").isEnabled()


@pytest.fixture
def slow_reading(monkeypatch):
    """Reading waits until this event is set."""
    go, assemble = threading.Event(), loading.assemble

    def waiting(*arguments):
        while not go.wait(0.01):
            check()
        return assemble(*arguments)

    monkeypatch.setattr(loading, "assemble", waiting)
    yield go
    go.set()


def test_the_first_dataset_opens_with_progress_and_cancel(qtbot, opened, noisy_path, slow_reading):
    window = opened(noisy_path, wait=False)
    qtbot.waitUntil(
        lambda: window.frame.activity.bar.isVisible() and window.frame.activity.stop.isVisible()
    )
    assert window.frame.activity.text.isVisible() and window.frame.activity.text.text()


def test_escape_says_what_it_cancelled_and_offers_to_resume(
    qtbot, opened, noisy_path, slow_reading
):
    window = opened(noisy_path, wait=False)
    qtbot.waitUntil(window.isActiveWindow)
    QTest.keyClick(window, Qt.Key.Key_Escape)
    assert "Opening noisy.npz was cancelled" in texts(window.frame.banner)
    slow_reading.set()
    with qtbot.waitSignal(window.results_shown):
        click(window.frame.banner.action)


def test_the_search_box_holds_the_sentence_on_show(qtbot, shapes):
    type_search(shapes, "blue")
    settle(qtbot, shapes)
    click_card(shapes.frame.queries.grid, 1)
    assert shapes.frame.top.search.text() == ""
    settle(qtbot, shapes)
    click(shapes.frame.results.header.back)
    assert shapes.frame.top.search.text() == "blue"


def test_features_alone_offer_no_search_and_name_no_option(qtbot, window):
    window.state.browser.search("a red bus")
    settle(qtbot, window)
    assert (
        "--" not in window.frame.results.grid.empty_text
        and "precomputed" in window.frame.results.grid.empty_text
    )
    assert not window.frame.top.search.isEnabled()
    assert not action(window, "Search with a picture").isEnabled()


def test_a_message_advises_the_dialog_and_not_an_option(qtbot, window, tmp_path):
    drop(window, feature_file(tmp_path / "b.npz", *features(), ["train"] * 90))
    settle(qtbot, window)
    message = window.frame.banner.text.text()
    assert "empty split" in message and "Import with options" in message and "--" not in message


def test_side_by_side_explains_a_failure(qtbot, window, monkeypatch):
    monkeypatch.setattr(Cca, "project", lambda *_: {}["key"])
    page = window.frame.tabs.open("Compare")
    page.pages.setCurrentIndex(3)
    qtbot.waitUntil(lambda: "key" in page.pair.scores[1].text())
    assert page.pair.scores[1].text().startswith("Unexpected KeyError")


def test_a_bad_keyword_leaves_garbage_collection_on(qtbot):
    with pytest.raises(TypeError):
        open_window("sample", colour="red")
    enabled = gc.isenabled()
    gc.enable()
    assert enabled


def test_a_hosts_own_garbage_collection_settings_outlast_the_window(qtbot, opened, noisy_path):
    gc.disable()
    gc.freeze()
    try:
        window = opened(noisy_path)
        qtbot.wait(300)
        window.close()
        assert not gc.isenabled() and gc.get_freeze_count()
    finally:
        gc.unfreeze()
        gc.enable()
