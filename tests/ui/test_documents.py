import csv
import re
import shlex
import shutil

import numpy as np
import pytest
from PySide6.QtWidgets import QMessageBox

from grmd_gui import Settings, load_dataset, load_model, save_model, train
from grmd_gui.common.files import state_folder
from grmd_gui.methods.grmd.method import GrmdMethod
from grmd_gui.ui.dialogs.importing import ImportDialog
from tests.making import feature_file, features, maps, picture_rows, table
from tests.ui.driving import (
    accept_preview,
    click,
    click_card,
    drop,
    rest,
    settle,
    shown_ids,
    trigger,
)


@pytest.mark.parametrize(
    ("name", "message"),
    [("gone.mat", "does not exist"), ("cut.npz", "cannot be read"), ("cut.grmd", "truncated")],
)
def test_a_bad_file_is_named_and_the_open_work_stays(
    qtbot, window, noisy_path, tmp_path, name, message
):
    if name.startswith("cut"):
        (tmp_path / name).write_bytes(noisy_path.read_bytes()[:999])
    window.set_parameter("lambda", 0.7)
    settle(qtbot, window)
    view = window.state.session.view
    drop(window, tmp_path / name)
    settle(qtbot, window)
    assert (
        window.frame.banner.isVisible()
        and name in window.frame.banner.text.text()
        and message in window.frame.banner.text.text()
    )
    assert window.state.session.view is view and window.state.session.settings.i2t.lam == 0.7


def test_a_fault_in_the_worker_is_shown_and_logged(qtbot, window, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(GrmdMethod, "fit", lambda *_: 1 / 0)
        window.set_parameter("lambda", 0.7)
        settle(qtbot, window)
    assert "ZeroDivisionError" in window.frame.banner.text.text()
    assert "ZeroDivisionError" in (state_folder() / "grmd.log").read_text()
    assert window.frame.parameters.rows["lambda"].box.value() == 0.4
    with qtbot.waitSignal(window.results_shown):
        window.set_parameter("lambda", 0.7)


def test_save_refits_on_all_training_data_and_the_model_reopens(
    qtbot, window, choose, noisy_path, tmp_path
):
    window.set_parameter("beta2", 9)
    expected = maps(noisy_path, window.state.session.settings)[0]
    choose(tmp_path / "mine")
    trigger(window, "Save model")
    settle(qtbot, window)
    assert len(load_model(tmp_path / "mine.grmd").trained_on) == 200
    trigger(window, "Reset parameters")
    window.menus.recent.actions()[0].trigger()
    settle(qtbot, window)
    assert (
        window.state.session.view.request.ranker.model
        and window.frame.parameters.rows["beta2"].box.value() == 9
    )
    assert window.current_map == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("kind", ["pr", "per-class", "query", "map", "confusion"])
def test_an_export_comes_with_numbers_that_its_command_makes_again(
    qtbot, window, choose, grmd, tmp_path, monkeypatch, kind
):
    window.set_parameter("beta1", 3)
    trigger(window, "Pin this run")
    click_card(window.frame.queries.grid, 2)
    settle(qtbot, window)
    choose(tmp_path / "out.svg")
    window.menus.exports[kind].trigger()
    accept_preview(qtbot, window)
    monkeypatch.chdir(tmp_path)
    grmd(*shlex.split((tmp_path / "out.txt").read_text("utf-8").splitlines()[-1])[1:])
    ours, again = (
        list(csv.reader(p.read_text("utf-8-sig").splitlines()))
        for p in (tmp_path / "out.csv", tmp_path / f"figures/{kind}.csv")
    )
    assert (
        "<svg" in (tmp_path / "out.svg").read_text("utf-8") and "validation queries" in ours[1][-1]
    )

    def cells(rows):
        return [float(c) if re.fullmatch(r"-?[\d.e-]+", c) else c for row in rows for c in row[:-1]]

    assert cells(ours) == pytest.approx(cells(again), abs=1e-3)


def test_the_window_reopens_where_it_was(qtbot, opened, window):
    window.state.editor.set_method("cca")
    window.set_parameter("ridge", 3)
    click(window.frame.queries.direction.buttons["t2i"])
    click_card(window.frame.queries.grid, 4)
    rest(qtbot, window)
    window.state.history.runs[-1].rename("mine")
    trigger(window, "Plots")
    settings, shown, ids = (
        window.state.session.settings,
        window.current_map,
        shown_ids(window.frame.results.grid),
    )
    window.close()
    again = opened()
    assert (
        again.state.session.settings,
        again.current_map,
        shown_ids(again.frame.results.grid),
    ) == (
        settings,
        shown,
        ids,
    )
    assert [run.name for run in again.state.history.runs] == ["", "mine"]
    assert not again.frame.curves.curve.isVisible() and not again.frame.banner.isVisible()


def test_changed_data_is_noticed(qtbot, opened, window, noisy_path):
    window.close()
    feature_file(noisy_path, *features(300, noise=2.5, seed=1))
    again = opened()
    assert "has changed" in again.frame.banner.text.text()
    assert again.current_map == pytest.approx(maps(noisy_path, split="validation")[0], abs=1e-4)
    feature_file(noisy_path, *features(330))
    again.state.disk.look()
    settle(qtbot, again)
    assert "Reload" in again.frame.banner.text.text()


def test_another_file_with_the_same_pictures_has_not_changed(opened, window, noisy_path, tmp_path):
    window.close()
    images, texts, labels = features(300, noise=2.5)
    other = feature_file(tmp_path / "other.npz", images, texts[:, ::-1], labels)
    again = opened(other)
    assert again.state.history.runs and not again.frame.banner.isVisible()


def test_it_asks_before_discarding_a_model_that_cannot_be_rebuilt(
    qtbot, opened, noisy_path, tmp_path, choose
):
    save_model(train(load_dataset(noisy_path), Settings.of("pls")), path := tmp_path / "a.grmd")
    window = opened(noisy_path, model=path)
    path.unlink()
    assert not window.close() and window.isVisible()
    choose(tmp_path / "rescued.grmd")
    click(next(b for b in window.findChild(QMessageBox).buttons() if b.text() == "Save…"))
    settle(qtbot, window)
    assert load_model(tmp_path / "rescued.grmd").settings == Settings.of("pls")
    assert window.close()


@pytest.mark.parametrize(
    "text", ["{", "[]", '{"places": {"sample": {"runs": 3}}, "layout": {"docks": "zz"}}']
)
def test_damaged_settings_are_rebuilt(opened, text):
    (state_folder() / "window.json").write_text(text)
    window = opened()
    assert (
        window.state.session.view.dataset.source == "sample" and not window.frame.banner.isVisible()
    )


def test_the_import_dialog_maps_columns_and_chooses_encoders(qtbot, window, tmp_path):
    rows = picture_rows(folder := tmp_path / "shop")
    shutil.move(folder / "red/0.png", tmp_path)
    drop(window, table(folder / "stock.csv", rows, ["shot", "text", "aisle", "split"]))
    settle(qtbot, window)
    dialog = window.findChild(ImportDialog)
    assert "no image column" in dialog.summary.toPlainText() and not dialog.ok.isEnabled()
    for role, name in (("image", "shot"), ("label", "aisle")):
        dialog.roles[role].setCurrentIndex(dialog.roles[role].findData(name))
        settle(qtbot, window)
    for fact in (
        "35 pairs",
        "26 train, 9 test",
        "“blue” (12), “green” (12), “red” (11)",
        "red/0.png: the file is missing",
    ):
        assert fact in dialog.summary.toPlainText()
    assert dialog.grid.count == 35
    dialog.encoders["image"].setCurrentText("classic")
    dialog.encoders["text"].setCurrentText("tfidf")
    click(dialog.ok)
    settle(qtbot, window)
    assert [
        encoder.name for encoder in window.state.session.view.searcher.collection.encoders.values()
    ] == [
        "classic",
        "tfidf",
    ]
    assert np.isfinite(window.current_map) and not window.frame.banner.isVisible()
