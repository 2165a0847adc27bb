"""The user's own results and methods in the window."""

import csv

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from grmd_gui.ui.dialogs.adding import AddDialog
from tests.cli.test_own_methods import CODE
from tests.making import features
from tests.ui.driving import click, click_card, drag_slider, rest, settle, shown_ids, trigger

LABELS = features(300)[2]
IMAGES, TEXTS = LABELS + 0.5 * np.random.default_rng(1).normal(size=(2, 300, 3))
SCORES = -cdist(IMAGES, TEXTS, "cosine")


@pytest.fixture(params=["embeddings", "scores"])
def results(request, tmp_path):
    arrays = {"image": IMAGES, "text": TEXTS}
    np.savez(tmp_path / "ours.npz", **{"i2t": SCORES} if request.param == "scores" else arrays)
    return tmp_path / "ours.npz"


def add(qtbot, window, choose, path):
    trigger(window, "Add your results or method")
    (dialog,) = (found for found in window.findChildren(AddDialog) if found.isVisible())
    choose(path)
    click(dialog.browse)
    click(dialog.add)
    settle(qtbot, window)


def best_ids(window, scores):
    view = window.state.session.view
    return [view.dataset.ids[200 + at] for at in np.argsort(-scores[view.row, 200:])[:10]]


def test_results_are_browsed_and_set_side_by_side(qtbot, window, choose, results):
    add(qtbot, window, choose, results)
    assert window.frame.parameters.method.value == "Ours"
    assert window.state.session.view.evaluation.partition.split == "test"
    assert shown_ids(window.frame.results.grid) == best_ids(window, SCORES)
    click_card(window.frame.queries.grid, 7)
    window.state.browser.set_direction("t2i")
    settle(qtbot, window)
    assert shown_ids(window.frame.results.grid) == best_ids(window, SCORES.T)

    page = window.frame.tabs.open("Compare")
    page.pages.setCurrentWidget(page.pair)
    qtbot.waitUntil(page.pair.isVisible)
    settle(qtbot, window)
    assert shown_ids(page.pair.grids[0]) == best_ids(window, SCORES.T)


def test_results_are_there_at_the_next_start(qtbot, opened, noisy_path, results):
    window = opened(noisy_path, add={"Mine": results})
    rest(qtbot, window)
    before = window.current_map
    window.close()
    window = opened()
    assert (window.frame.parameters.method.value, window.current_map) == ("Mine", before)


def test_a_file_that_does_not_fit_changes_nothing(qtbot, window, choose, tmp_path):
    before = window.current_map
    np.savez(tmp_path / "short.npz", image=IMAGES[1:], text=TEXTS)
    add(qtbot, window, choose, tmp_path / "short.npz")
    assert "299×3" in window.frame.banner.text.text() and window.current_map == before
    assert "Ours" not in window.state.roster.methods


def test_a_method_from_a_file_has_its_sliders(qtbot, window, choose, tmp_path):
    (tmp_path / "my.py").write_text(CODE)
    add(qtbot, window, choose, tmp_path / "my.py")
    before = window.current_map
    drag_slider(window.frame.parameters.rows["ridge"].slider, 0.99)
    settle(qtbot, window)
    assert window.state.session.settings.i2t.ridge > 500 and window.current_map != before
    window.state.editor.set_method("broken")
    settle(qtbot, window)
    assert "line 14, in project" in window.frame.banner.text.text()


def test_a_comparison_is_saved_as_a_study_that_makes_it_again(
    qtbot, grmd, window, choose, results, tmp_path
):
    window.set_parameter("lambda", 0.7)
    (tmp_path / "my.py").write_text(CODE)
    for path in (tmp_path / "my.py", results):
        add(qtbot, window, choose, path)
    page = window.frame.tabs.open("Compare")
    page.methods.tick(["grmd", "my-ridge", "Ours"])
    click(page.start)
    settle(qtbot, window)
    choose(tmp_path / "mine.toml")
    click(page.save)
    settle(qtbot, window)
    assert str(tmp_path) not in (tmp_path / "mine.toml").read_text()

    grmd("study", tmp_path / "mine.toml", "--jobs", 1)
    with (tmp_path / "mine" / "table.csv").open(encoding="utf-8-sig") as file:
        found = {row["method"]: float(row["i2t_mean"]) for row in csv.DictReader(file)}
    assert found == pytest.approx({e.name: e.mean("i2t") for e in page.comparison.entries})
    assert page.comparison.entries[0].settings.i2t.lam == 0.7
