"""Free search in the window, from the first look at a folder to the whole of it."""

import os
import shutil

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from grmd_gui import load_dataset, search
from grmd_gui.common.errors import Cancelled
from grmd_gui.data.dataset import ImportOptions
from grmd_gui.features import hub, neural
from grmd_gui.features.downloading import downloads
from grmd_gui.ui.dialogs.why import WhyDialog
from grmd_gui.ui.state import glancing
from grmd_gui.ui.state.exports import figure_of
from grmd_gui.ui.state.jobs import Loop
from grmd_gui.ui.state.opening import Opening
from grmd_gui.ui.state.state import State
from tests.features import tiny
from tests.making import PLAIN, picture, picture_rows
from tests.ui.driving import (
    action,
    click,
    double_click_card,
    settle,
    shown_ids,
    trigger,
    type_search,
)


@pytest.fixture
def network(tmp_path):
    """New weights, so that nothing is cached for them."""
    tiny.dual(tmp_path / "dual", seed=tmp_path.stat().st_ino)
    return ImportOptions({}, str(tmp_path / "dual"), str(tmp_path / "dual"))


@pytest.fixture
def photos(tmp_path):
    """Captioned, and with no labels."""
    folder = tmp_path / "photos"
    folder.mkdir()
    for path, text, _, _ in picture_rows(tmp_path / "drawn"):
        new = folder / path.replace("/", "-")
        shutil.copy(tmp_path / "drawn" / path, new)
        new.with_suffix(".txt").write_text(text, "utf-8")
        os.utime(new, (1e9, 1e9))
    return folder


@pytest.fixture
def no_weights(monkeypatch, tmp_path):
    """As on a computer that has never downloaded a model."""
    monkeypatch.setattr(hub, "snapshot", lambda *_: None)
    monkeypatch.setenv("GRMD_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(downloads, "_allowed", set())


def test_pictures_become_searchable_as_they_are_encoded(photos, network, monkeypatch):
    monkeypatch.setattr(glancing, "_PAUSE", 0)
    state, listed = State(Loop()), []

    def watch():
        view = state.session.view
        if not view.query:
            assert not view.dataset.is_checked and len(view.ranking) == 36
            state.browser.search("n11")
        elif not view.dataset.is_checked and view.ranking:
            listed.append((view.request.workspace.pictures_done, len(view.ranking)))

    state.session.shown.connect(watch)
    state.opener.open(Opening(str(photos), network))
    assert listed[0] == (0, 3)  # the captions that have the word
    assert all(done <= count <= done + 3 for done, count in listed)
    assert len({done for done, _ in listed}) > 2 and listed[-1] == (36, 36)

    view = state.session.view
    assert view.evaluation.method.name == "adapted" and view.query.text == "n11"
    dataset = load_dataset(photos, encoder=network.image_encoder)
    state.browser.set_protocol(split="test")
    shown = [hit.id for hit in state.session.view.ranking.hits(slice(10))]
    assert shown == [hit.id for hit in search(dataset, text="n11")]

    again, checked = State(Loop()), []
    again.session.shown.connect(lambda: checked.append(again.session.view.dataset.is_checked))
    again.opener.open(Opening(str(photos), resume=True))
    assert checked and all(checked)


def test_a_new_folder_in_the_window(qtbot, opened, photos, network):
    window, answers = opened(photos, wait=False, options=network), []
    results, session = window.frame.results, window.state.session
    window.results_shown.connect(lambda: answers.append(window.current_score))
    window.set_split("test")
    qtbot.waitUntil(lambda: results.grid.count == 36, timeout=60_000)
    assert shown_ids(results.grid, 2) == ["blue-0.png", "blue-1.png"] and not answers
    type_search(window, "green n7")
    qtbot.waitUntil(lambda: shown_ids(results.grid, 1) == ["green-7.png"], timeout=60_000)
    assert "are being encoded" in results.header.detail.text() or session.view.awaits

    qtbot.waitUntil(lambda: bool(answers and answers[-1] is not None), timeout=300_000)
    settle(qtbot, window)
    assert session.view.evaluation.partition.split == "test"
    assert window.frame.top.search.text() == "green n7"
    assert "what the pictures show" in results.header.detail.text() and results.grid.count == 36


def test_closing_in_the_middle_keeps_the_chosen_encoders(photos, network, monkeypatch):
    def cancelled(filling):
        raise Cancelled

    with monkeypatch.context() as patch:
        patch.setattr(glancing.Filling, "run", cancelled)
        state = State(Loop())
        state.opener.open(Opening(str(photos), network))
        assert not state.session.view.dataset.is_checked
        state.memory.close({})
    state = State(Loop())
    state.opener.reopen(Opening(""))
    view = state.session.view
    assert view.dataset.options == network and view.evaluation.method.name == "adapted"


def test_the_match_switch(qtbot, shapes, pictures_path):
    dataset, grid = load_dataset(pictures_path, **PLAIN), shapes.frame.results.grid
    shapes.set_split("test")
    type_search(shapes, "blue n4")
    for match in ("all", "model", "captions"):
        shapes.frame.top.match.setCurrentIndex(shapes.frame.top.match.findData(match))
        settle(qtbot, shapes)
        assert shown_ids(grid) == [hit.id for hit in search(dataset, text="blue n4", match=match)]
        words = figure_of(shapes.state.session.view, "query", ()).commands[0].words
        assert (match in words) == (match != "all")
    assert grid.count == 14
    trigger(shapes, "Why this result")
    said = [label.text() for label in shapes.findChild(WhyDialog).findChildren(QLabel)]
    assert any("in its captions: blue, n4." in text for text in said)


def test_pictures_alone_are_browsed_and_a_click_finds_their_like(qtbot, opened, tmp_path):
    picture_rows(tmp_path / "bare")
    window = opened(tmp_path / "bare", options=ImportOptions(**PLAIN))
    grid = window.frame.results.grid
    assert grid.count == 36 and not action(window, "Save model").isEnabled()
    clicked = grid.card(13).id
    double_click_card(grid, 13)
    settle(qtbot, window)
    dataset = load_dataset(tmp_path / "bare", **PLAIN)
    assert shown_ids(grid) == [hit.id for hit in search(dataset, like=clicked)]
    assert window.frame.results.header.title.text() == "Pictures like this"
    click(window.frame.results.header.back)
    settle(qtbot, window)
    assert grid.card(13).id == clicked


def test_pictures_like_the_query_and_like_a_result(qtbot, shapes):
    results = shapes.frame.results
    asked = results.header.card.id
    click(results.header.like)
    settle(qtbot, shapes)
    first, second = shown_ids(results.grid, 2)
    assert first == asked
    results.grid.setCurrentIndex(results.grid.index_of(1))
    trigger(shapes, "Find pictures like this")
    shapes.frame.tabs.open("Map")
    settle(qtbot, shapes)
    assert shown_ids(results.grid, 1) == [second]
    assert len(shapes.frame.tabs.pages["Map"].plot.star) == 11


def test_new_files_are_taken_in(qtbot, opened, photos):
    window = opened(photos, options=ImportOptions(**PLAIN))
    window.set_parameter("ridge", 0.5)
    type_search(window, "lighthouse")
    settle(qtbot, window)
    assert "no caption" in window.frame.results.grid.empty_text
    (photos / "new.txt").write_text("a lighthouse")
    picture("red", 20).save(photos / "new.png")
    os.utime(photos / "new.png", (1e9, 1e9))
    qtbot.waitUntil(lambda: shown_ids(window.frame.results.grid, 1) == ["new.png"], timeout=60_000)
    assert window.state.session.settings.i2t["ridge"] == 0.5
    assert window.frame.banner.isHidden()


def test_a_mostly_uncaptioned_folder_is_browsed_and_follows_edits(qtbot, opened, photos):
    for caption in sorted(photos.glob("*.txt"))[12:]:
        caption.unlink()
    window = opened(photos, options=ImportOptions(**PLAIN))
    results = window.frame.results
    assert window.current_score is not None and shown_ids(results.grid, 1) == ["blue-0.png"]
    type_search(window, "beacon")
    (photos / "blue-3.txt").write_text("a beacon")
    qtbot.waitUntil(lambda: shown_ids(results.grid, 1) == ["blue-3.png"], timeout=60_000)
    window.frame.top.search.selectAll()
    qtbot.keyClick(window.frame.top.search, Qt.Key.Key_Backspace)
    settle(qtbot, window)
    assert results.grid.count == 36 and results.header.card is None
    double_click_card(results.grid, 2)
    settle(qtbot, window)
    assert results.header.title.text() == "Pictures like this"


def test_it_asks_before_a_download_and_searches_captions_meanwhile(
    qtbot, opened, photos, no_weights, monkeypatch
):
    window = opened(photos)
    results = window.frame.results
    assert results.grid.count == 36 and "1.5 GB" in results.lack.text.text()
    type_search(window, "red n2")
    settle(qtbot, window)
    assert shown_ids(results.grid, 1) == ["red-2.png"]

    asked = []
    monkeypatch.setattr(
        "grmd_gui.features.sources.download", lambda place, *_, **__: asked.append(place) or 1 / 0
    )
    assert not downloads._allowed
    click(results.lack.action)
    settle(qtbot, window)
    assert asked == [*downloads._allowed] == [neural.SIGLIP2]
    assert shown_ids(results.grid, 1) == ["red-2.png"]

    monkeypatch.setattr(downloads, "_allowed", set())
    trigger(window, "Classic and TF-IDF, with no download")
    settle(qtbot, window)
    assert window.current_score is not None and results.lack.isHidden()
    assert window.frame.top.search.text() == "red n2"


def test_a_switch_that_needs_a_download_leaves_the_work_on_show(qtbot, no_weights, shapes):
    score = shapes.current_score
    trigger(shapes, "DINOv2 and MiniLM")
    settle(qtbot, shapes)
    assert "88 MB" in shapes.frame.banner.text.text()
    assert shapes.frame.banner.action.text() == "Download" and shapes.current_score == score


def test_without_the_extra_a_folder_opens_and_says_what_it_would_add(
    qtbot, opened, photos, no_weights, monkeypatch
):
    monkeypatch.setattr(neural, "is_installed", lambda: False)
    window = opened(photos)
    type_search(window, "green n3")
    settle(qtbot, window)
    assert shown_ids(window.frame.results.grid, 1) == ["green-3.png"]
    assert "neural extra" in window.frame.results.lack.text.text()
    assert window.frame.results.lack.action.isHidden()


def test_the_first_start_finds_cats_with_no_download(qtbot, opened, no_weights):
    window = opened()
    dataset, results = window.state.session.view.dataset, window.frame.results
    assert dataset.image_encoder == "siglip2" and window.current_map > 0.75
    assert results.lack.isHidden()
    type_search(window, "cat")
    settle(qtbot, window)
    assert all("cat" in results.grid.card(rank).caption for rank in range(10))
    assert "1.5 GB" in results.lack.text.text() and not downloads._allowed
