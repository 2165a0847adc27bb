"""The window on pictures with five captions each, and no labels."""

import csv

import numpy as np
import pytest
from PySide6.QtWidgets import QLabel

from grmd_gui import Settings, evaluate, load_dataset, tune
from grmd_gui.ui.dialogs.why import WhyDialog
from tests.cli.test_tasks import SPLIT, X, Y, ranks_of
from tests.making import captioned, unit
from tests.ui.driving import (
    accept_preview,
    action,
    click,
    click_bar,
    click_card,
    double_click_card,
    rest,
    settle,
    trigger,
)


@pytest.fixture
def path(tmp_path):
    np.savez(tmp_path / "a.npz", image_features=X, text_features=Y, split=SPLIT)
    return tmp_path / "a.npz"


def texts(widget):
    return " ".join(label.text() for label in widget.findChildren(QLabel) if label.isVisible())


@pytest.mark.parametrize("each", [1, 5])
def test_it_shows_the_recalls_of_a_plain_computation(qtbot, opened, tmp_path, each):
    path = tmp_path / "a.npz"
    np.savez(path, image_features=X.repeat(each, 0), text_features=Y, split=SPLIT.repeat(each))
    window = opened(path, settings=Settings.of("zero-shot"))
    frame, expected = window.frame, ranks_of(unit(X[80:]) @ unit(Y[400:]).T)
    click(frame.top.split.buttons["test"])
    for side, partners in (("i2t", 5), ("t2i", 1)):
        click(frame.queries.direction.buttons[side])
        settle(qtbot, window)
        ranks, grid = expected[side], frame.queries.grid
        assert frame.parameters.score.value.text() == f"{(ranks == 1).mean():.3f}"
        assert sorted(int(grid.card(i).note[1:]) for i in range(grid.count)) == sorted(ranks)
        click_card(grid, 3)
        settle(qtbot, window)
        cards = [frame.results.grid.card(i) for i in range(frame.results.grid.count)]
        hits = [card.rank for card in cards if card.relevant]
        assert (len(cards), len(hits), f"#{hits[0]}") == (
            40 * partners,
            partners,
            grid.card(3).note,
        )
        assert frame.curves.curve.panel.series[0].values[:10] == pytest.approx(
            [(ranks <= k).mean() for k in range(1, 11)]
        )
        click_bar(frame.curves.bars, 1)
        assert grid.count == ((ranks >= 2) & (ranks <= 5)).sum()


def test_a_caption_leads_to_its_own_picture_and_back(qtbot, opened, path):
    window = opened(path)
    picture, grid = window.frame.results.header.card.id, window.frame.results.grid
    double_click_card(grid, [rank for rank in range(grid.count) if grid.card(rank).relevant][-1])
    settle(qtbot, window)
    assert [grid.card(rank).id for rank in range(grid.count) if grid.card(rank).relevant] == [
        picture
    ]
    click(window.frame.queries.direction.buttons["i2t"])
    settle(qtbot, window)
    assert window.frame.results.header.card.id == picture
    assert "Partner at rank" in window.frame.results.header.merit.text()


def test_what_needs_labels_gives_way(qtbot, opened, path):
    window = opened(path)
    methods, tabs = window.frame.parameters.method, window.frame.tabs
    assert methods.currentText().startswith("Adapted")
    item = methods.model().item(methods.findData("grmd"))
    assert (item.text(), item.isEnabled()) == ("GRMD  (needs labels)", False)
    shown = [tabs.tabText(i) for i in range(tabs.count()) if tabs.isTabVisible(i)]
    assert shown == list(tabs.titles) and not window.frame.parameters.relevance.isVisible()
    assert not any(
        action(window, name).isEnabled() for name in ("Score by class", "The same class")
    )
    trigger(window, "Why this result")
    settle(qtbot, window)
    assert window.findChild(WhyDialog).figure.figure.panels[0].categories[0].startswith("Axis")
    page = tabs.open("Map")
    qtbot.waitUntil(lambda: page.plot.panel is not None)
    assert np.bincount(page.plot.panel.class_of).tolist() == [16, 80]
    assert not window.frame.banner.isVisible()


def test_traces_tuning_and_history_follow_recall(qtbot, opened, path):
    window, dataset = opened(path, settings=Settings.of("cca")), load_dataset(path)
    row = window.frame.parameters.rows["ridge"]
    qtbot.waitUntil(lambda: row.slider.trace is not None, timeout=30_000)
    end = evaluate(dataset, Settings.of("cca", assignments=["ridge=1000"]), split="validation")
    assert (
        row.slider.trace[-1] == end["i2t"].values()["Recall@1"]
        and "Recall@1" in row.slider.toolTip()
    )
    window.set_parameter("dimensions", 2)
    poor = window.state.session.settings
    trigger(window, "Auto-tune")
    settle(qtbot, window)
    assert window.state.session.settings == tune(dataset, poor).settings != poor
    rest(qtbot, window)
    history = window.frame.history.list
    assert (history.headerItem().text(1), history.currentItem().text(1)) == (
        "Recall@1",
        f"{window.current_score:.3f}",
    )


def test_it_compares_and_exports(qtbot, opened, path, choose, tmp_path):
    window = opened(path)
    page = window.frame.tabs.open("Compare")
    qtbot.waitUntil(lambda: page.methods.ticked() == ["zero-shot", "cca", "kcca", "pls"])
    page.methods.tick(["zero-shot", "grmd"])
    click(page.start)
    settle(qtbot, window)
    ranks = ranks_of(unit(X[80:]) @ unit(Y[400:]).T)["i2t"]
    assert page.table.rowCount() == 1
    assert [page.table.item(0, c).text() for c in (3, 4)] == [
        f"{100 * (ranks <= k).mean():.1f}" for k in (1, 5)
    ]
    for kind, column in (("recall", "Recall@K"), ("precision", "Precision@K")):
        choose(tmp_path / "out.svg")
        window.menus.exports[kind].trigger()
        accept_preview(qtbot, window)
        first = next(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
        assert float(first[column]) == pytest.approx(window.current_score)


@pytest.mark.parametrize("shared", [True, False])
def test_a_test_split_alone_opens_on_test(opened, tmp_path, shared):
    images, texts_ = captioned(p=64, q=64, noise=3, shared=shared)
    np.savez(tmp_path / "a.npz", I_te=images, T_te=texts_)
    window = opened(tmp_path / "a.npz")
    assert not window.frame.top.split.isVisible()
    if shared:
        assert window.current_score == (ranks_of(unit(images) @ unit(texts_).T)["i2t"] == 1).mean()
    else:
        assert window.current_score is None and "needs a shared space" in texts(window)


def test_labelled_data_switches_to_pairs_and_stays_so(qtbot, opened, window, noisy_path):
    trigger(window, "The query's own partner")
    settle(qtbot, window)
    expected = evaluate(load_dataset(noisy_path), relevance="pair", split="validation")["i2t"]
    assert (window.current_score, window.current_map) == pytest.approx(
        (expected.score, expected.map), abs=1e-4
    )
    window.close()
    assert "Recall@1" in opened().frame.parameters.score.name.text()
