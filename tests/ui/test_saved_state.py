"""What the user has named and measured outlives other windows, new names and new labels."""

import json
from pathlib import Path

import numpy as np
import pytest

from grmd_gui import Settings, load_dataset, save_model, train
from grmd_gui.common.files import state_folder
from grmd_gui.data.dataset import ImportOptions
from grmd_gui.ui.state.history import version_of
from grmd_gui.ui.state.saved import Saved
from tests.making import PLAIN, feature_file, features
from tests.ui.driving import click, drop, rest, settle

RELEASED = Path(__file__).parent / "format-1" / "window.json"


def rows(window):
    view = window.frame.history.list
    items = map(view.topLevelItem, range(view.topLevelItemCount()))
    return [
        [item.text(c) for c in range(view.columnCount()) if not view.isColumnHidden(c)]
        for item in items
    ]


def names(window):
    return {row[0] for row in rows(window) if ":" not in row[0]}


def name_current(qtbot, window, name):
    rest(qtbot, window)
    window.frame.history.list.currentItem().setText(0, name)


def name_run(qtbot, window, beta1, name):
    window.set_parameter("beta1", beta1)
    name_current(qtbot, window, name)


def test_two_windows_keep_each_others_runs_and_recent_files(
    qtbot, opened, noisy_path, features_path
):
    first, second = opened(noisy_path), opened(noisy_path)
    name_run(qtbot, first, 2, "first")
    name_run(qtbot, second, 3, "second")
    drop(first, features_path)
    settle(qtbot, first)
    first.close()
    second.close()
    again = opened(noisy_path)
    assert names(again) == {"first", "second"}
    assert str(features_path) in [action.text() for action in again.menus.recent.actions()]


def test_the_later_name_wins_whichever_window_closes_last(qtbot, opened, noisy_path):
    name_run(qtbot, first := opened(noisy_path), 2, "old")
    settle(qtbot, first)
    name_run(qtbot, second := opened(noisy_path), 2, "new")
    second.close()
    first.close()
    assert names(opened(noisy_path)) == {"new"}


@pytest.mark.parametrize("how", ["renamed", "by its table", "renamed and cut"])
def test_runs_follow_the_data(qtbot, opened, shapes, pictures_path, how):
    name_run(qtbot, shapes, 2, "mine")
    shapes.close()
    path = pictures_path / "pairs.csv"
    if "renamed" in how:
        path = pictures_path.rename(pictures_path.with_name("other"))
    if "cut" in how:
        (path / "red/0.png").unlink()
    assert names(opened(path, options=ImportOptions(**PLAIN))) == {"mine"}


def test_other_data_has_its_own_history(qtbot, opened, window, features_path):
    name_run(qtbot, window, 2, "mine")
    window.close()
    assert names(opened(features_path)) == set()


def test_new_labels_leave_the_pinned_runs_earlier_figure(qtbot, opened, window, noisy_path):
    rest(qtbot, window)
    before = f"{window.current_map:.3f}"
    window.close()
    X, Y, S = features(300, noise=2.5)
    feature_file(noisy_path, X, Y, np.vstack([S[1:61], S[60:]]))
    again = opened()
    rest(qtbot, again)
    assert rows(again)[0][1:] == [f"{again.current_map:.3f}", before]
    assert not again.frame.history.list.topLevelItem(0).icon(0).isNull()  # the pin


def test_a_named_saved_model_stays_in_the_history(qtbot, opened, window, noisy_path, tmp_path):
    save_model(train(load_dataset(noisy_path), Settings.of("pls")), tmp_path / "a.grmd")
    drop(window, tmp_path / "a.grmd")
    settle(qtbot, window)
    name_current(qtbot, window, "mine")
    window.close()
    assert names(opened(noisy_path)) == {"mine"}


def test_the_compare_table_is_there_after_a_restart(qtbot, opened, window):
    def table(window):
        page = window.frame.tabs.open("Compare")
        qtbot.waitUntil(page.isVisible)
        settle(qtbot, window)
        cells = [
            page.table.item(r, c).text() for r in range(page.table.rowCount()) for c in range(7)
        ]
        return cells, page.caption.text(), page.export.isEnabled()

    page = window.frame.tabs.open("Compare")
    page.methods.tick(["grmd", "pls"])
    click(page.start)
    before = table(window)
    window.close()
    assert table(opened()) == before and len(before[0]) == 14


def test_a_file_that_cannot_be_understood_is_set_aside(opened, noisy_path):
    (state_folder() / "window.json").write_text('{"places": {"a": {"runs": [{"name": "mine"')
    opened(noisy_path).close()
    assert "mine" in (state_folder() / "window.unreadable.json").read_text()


def test_a_folder_in_format_1_keeps_the_encoders_that_were_its_defaults(
    opened, pictures_path, monkeypatch
):
    released = json.loads(RELEASED.read_text())
    place = released["places"]["sample"]
    place["options"] |= {"image_encoder": None, "text_encoder": None}
    released |= {"last": str(pictures_path), "places": {str(pictures_path): place}}
    (state_folder() / "window.json").write_text(json.dumps(released))
    monkeypatch.setattr("grmd_gui.features.neural.is_installed", lambda: False)  # to be quick
    for _ in range(2):  # as released, then as rewritten
        window = opened()
        dataset = window.state.session.view.dataset
        assert (dataset.image_encoder, dataset.text_encoder) == ("dinov2", "minilm")
        window.close()
    runs = Saved.read().place(str(pictures_path)).runs
    assert [run.name for run in runs] == [run["name"] for run in place["runs"]]


def test_state_of_format_1_opens_whole(qtbot, opened):
    """The file stands for what users have saved. Never regenerate it."""
    (state_folder() / "window.json").write_bytes(RELEASED.read_bytes())
    saved = json.loads(RELEASED.read_text())["places"]["sample"]
    for _ in range(2):  # as released, then as rewritten
        window = opened()
        request, view = window.state.session.request, window.state.session.view
        assert window.state.session.settings.values() == saved["settings"]["parameters"]
        assert request.pinned.settings.values() == saved["pinned"]["parameters"]
        assert (request.direction, request.protocol.split, view.query.id) == (
            "t2i",
            "test",
            saved["query"],
        )
        assert names(window) == {"mine"} and not window.frame.curves.curve.isVisible()
        assert "may be optimistic" in window.frame.parameters.score.notices.text()
        for run, old in zip(window.state.history.runs, saved["runs"], strict=True):
            # Once the window has rested, the run also has its score on today's split.
            earlier = [maps for at, maps in run.scores.items() if at != version_of(view.dataset)]
            assert [set(maps) for maps in earlier] == [set(old["maps"])]
        window.close()
