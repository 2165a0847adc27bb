import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit

from grmd_gui import Settings, load_dataset
from grmd_gui.studies.protocol import Protocol
from grmd_gui.studies.tuning import tune
from grmd_gui.ui.dialogs.attributes import AttributeDialog
from grmd_gui.ui.dialogs.why import WhyDialog
from tests.making import evaluations, maps
from tests.ui.driving import (
    click,
    click_card,
    click_plot,
    drag,
    point_in,
    rest,
    settle,
    shown_ids,
    trigger,
)


def tab(qtbot, window, title):
    page = window.frame.tabs.open(title)
    settle(qtbot, window)
    qtbot.wait(50)  # for the layout
    return page


def test_auto_tune_and_its_one_undo(qtbot, window, noisy_path):
    trigger(window, "Auto-tune")
    settle(qtbot, window)
    expected = tune(Protocol().tuning_folds(load_dataset(noisy_path)), Settings.of()).settings
    assert window.state.session.settings == expected != Settings.of()
    trigger(window, "Undo")
    assert window.state.session.settings == Settings.of()


def test_sliders_work_during_a_long_job_which_can_be_cancelled(qtbot, window):
    page = tab(qtbot, window, "Compare")
    page.methods.tick(["cmolrs"])
    page.splits.setValue(100)
    click(page.start)
    with qtbot.waitSignal(window.results_shown):
        window.set_parameter("lambda", 0.8)
    qtbot.waitUntil(window.frame.activity.stop.isVisible)
    assert window.state.jobs.jobs and "Comparing" in window.frame.activity.text.text()
    click(window.frame.activity.stop)
    assert (
        not window.state.jobs.jobs
        and window.statusBar().currentMessage() == "Cancelled: Comparing methods"
    )


def test_traces_score_validation_data_even_while_test_is_on_show(qtbot, window, noisy_path):
    window.set_split("test")
    row = window.frame.parameters.rows["beta1"]
    qtbot.waitUntil(lambda: row.slider.trace is not None)
    expected = [
        maps(noisy_path, Settings.of(assignments=[f"beta1={b}"]), "validation")[0]
        for b in (1e-4, 100)
    ]
    assert row.slider.trace[[0, -1]] == pytest.approx(expected, abs=1e-4)
    settle(qtbot, window)
    window.set_parameter("beta1", 2)
    assert not row.slider.stale and window.frame.parameters.rows["beta2"].slider.stale


def test_history_names_pins_and_returns(qtbot, window):
    for value in (5, 50):
        window.set_parameter("beta1", value)
        rest(qtbot, window)
    panel, latest = window.frame.history, window.current_map
    titles = [panel.list.topLevelItem(i).text(0) for i in range(3)]
    assert titles == ["GRMD: β₁ 50.0 (I2T)", "GRMD: β₁ 5.0 (I2T)", "GRMD: defaults"]
    panel.list.setCurrentItem(panel.list.topLevelItem(1))
    trigger(window, "Name this run")
    qtbot.keyClicks(editor := panel.list.findChild(QLineEdit), "middle")
    qtbot.keyClick(editor, Qt.Key.Key_Return)
    qtbot.waitUntil(lambda: window.state.history.runs[1].name == "middle")
    qtbot.wait(20)
    assert [panel.list.topLevelItem(i).text(0) for i in range(3)][1] == "middle"
    panel.list.setCurrentItem(panel.list.topLevelItem(1))
    click(panel.pin)
    settle(qtbot, window)
    change = window.frame.parameters.score.change.text()
    panel.list.setCurrentItem(panel.list.topLevelItem(1))
    click(panel.go)
    settle(qtbot, window)
    assert window.state.session.settings.i2t.beta1 == 5
    assert change.replace("▼ ", "-").replace("▲ ", "+") == f"{latest - window.current_map:+.3f}"


def test_the_map_hovers_joins_and_lassoes(qtbot, window):
    page = tab(qtbot, window, "Map")
    plot, layout, view = page.plot, page.layout_, window.state.session.view
    qtbot.waitUntil(lambda: np.allclose(plot.points, layout.points))
    ends = [view.position, *(layout.queries + view.ranking.order[:10])]
    np.testing.assert_allclose(plot.star, layout.points[ends], atol=1e-6)
    loneliest = np.sort(np.linalg.norm(layout.points[:, None] - layout.points, axis=2))[
        :, 1
    ].argmax()
    QTest.mouseMove(plot.viewport(), point_in(plot, *layout.points[loneliest]))
    qtbot.waitUntil(page.preview.isVisible)
    assert page.preview.card.id == view.dataset.ids[layout.rows[loneliest]]
    xs = np.sort(layout.points[: layout.queries, 0])
    gap, edge = np.diff(xs[5:-5]).argmax() + 5, plot._reach * 1.01
    cut = xs[gap : gap + 2].mean()
    corners = [(cut, -edge), (cut, edge), (edge, edge), (edge, -edge), (cut, -edge)]
    drag(plot.viewport(), *(point_in(plot, *corner) for corner in corners), pause=30)
    assert window.frame.queries.grid.count == (xs > cut).sum()


def test_a_confusion_cell_lists_its_queries(qtbot, window):
    page = tab(qtbot, window, "Errors").confusion
    click_plot(page.figure.plots[0], 2, 0)
    evaluation = window.state.session.view.evaluation
    expected = {
        evaluation.dataset.ids[row]
        for position, row in enumerate(evaluation.partition.queries)
        if evaluation.dataset.label_of(row) == "1"
        and "3" in {hit.label for hit in evaluation.ranking(position, 10).hits()}
    }
    assert set(shown_ids(window.frame.queries.grid, 99)) == expected != set()


def test_gains_and_losses_against_the_pinned_run(qtbot, window, noisy_path):
    errors = tab(qtbot, window, "Errors")
    click(errors.switch.buttons["changes"])
    page = errors.changes
    window.set_parameter("beta1", 60)
    settle(qtbot, window)
    old, new = (
        evaluations(noisy_path, s, "validation")[0]
        for s in (Settings.of(), window.state.session.settings)
    )
    change, rows = new.merits - old.merits, new.partition.queries
    assert [grid.card(0).id for grid in page.grids] == [
        str(rows[at] + 1) for at in (change.argmax(), change.argmin())
    ]
    click_card(page.grids[1], 0)
    assert window.state.session.request.query == rows[change.argmin()]


def test_why_this_result(qtbot, shapes):
    trigger(shapes, "Why this result")
    settle(qtbot, shapes)
    dialog, view = shapes.findChild(WhyDialog), shapes.state.session.view
    bars = dialog.figure.figure.panels[0]
    assert (bars.categories[0], bars.series[0].values[0]) == (
        view.query.label,
        view.ranking.query.max(),
    )
    assert dialog.words.text().splitlines()[1].endswith(view.query.label)


def test_marks_rerank_but_never_enter_map(qtbot, window):
    grid, before = window.frame.results.grid, window.current_map
    first, last = shown_ids(grid, 99)[:: grid.count - 1]
    for position, action in ((grid.count - 1, "Mark as right"), (1, "Mark as wrong")):
        grid.setCurrentIndex(grid.index_of(position))
        marked = grid.card(position).id
        trigger(window, action)
        settle(qtbot, window)
    assert shown_ids(grid, 99)[:: grid.count - 1] == [last, marked]
    assert window.current_map == before
    trigger(window, "Clear marks")
    settle(qtbot, window)
    assert grid.card(0).id == first


def test_calibrated_matching_is_offered_and_shows_probabilities(qtbot, window):
    click(window.frame.parameters.offer)
    settle(qtbot, window)
    grid, space = window.frame.results.grid, window.state.session.view.evaluation.space
    assert 1 > grid.card(0).probability > grid.card(grid.count - 1).probability > 0
    assert window.frame.parameters.rows["item"].box.value() == space.chosen["item"]


def test_compare_fills_its_table_and_figures_and_exports(
    qtbot, window, noisy_path, choose, tmp_path
):
    page = tab(qtbot, window, "Compare")
    page.methods.tick(["grmd", "jlslr"])
    click(page.start)
    settle(qtbot, window)
    expected = maps(noisy_path, Settings.of("jlslr"))[1]
    assert [page.table.item(1, c).text().rstrip("*") for c in (0, 1, 4)] == [
        "JLSLR-style",
        "reconstructed",
        f"{expected:.3f}",
    ]
    choose(tmp_path / "table.tex")
    click(page.export)
    settle(qtbot, window)
    assert f"{expected:.3f}" in (tmp_path / "table.tex").read_text("utf-8")
    page.pages.setCurrentIndex(1)
    qtbot.waitUntil(lambda: [len(plot.curves) for plot in page.figures[0].plots] == [2, 2])
    page.pages.setCurrentIndex(3)
    settle(qtbot, window)
    cca = evaluations(noisy_path, Settings.of("cca"), "validation")[0].ranking(0, 10)
    assert shown_ids(page.pair.grids[0]) == shown_ids(window.frame.results.grid)
    assert shown_ids(page.pair.grids[1]) == [hit.id for hit in cca.hits()]


def test_a_sensitivity_cell_moves_the_sliders_there(qtbot, window):
    page = tab(qtbot, window, "Experiments")
    click(page.start)
    settle(qtbot, window)
    qtbot.waitUntil(lambda: len(page.figure.plots) == 6)
    qtbot.wait(50)
    click_plot(plot := page.figure.plots[3], 1, 5)
    settle(qtbot, window)
    assert [
        window.frame.parameters.rows[name].box.value() for name in ("alpha", "beta1", "beta2")
    ] == [
        10,
        0.001,
        0.1,
    ]
    assert window.current_map == pytest.approx(plot.panel.values[5, 1])


def test_convergence_and_ablations(qtbot, window, noisy_path):
    page = tab(qtbot, window, "Experiments")
    for position in (1, 2):
        page.kind.setCurrentIndex(position)
        click(page.start)
        settle(qtbot, window)
    without = maps(noisy_path, Settings.of("mdcr"), "validation")
    assert page.figure.figure.panels[0].series[1].values[:2] == pytest.approx(without)
    page.kind.setCurrentIndex(1)
    qtbot.waitUntil(lambda: len(page.figure.plots) == 4)
    assert page.figure.plots[2].curves[0].yData[-1] == pytest.approx(window.current_map, abs=1e-4)


def test_attribute_search(qtbot, shapes):
    trigger(shapes, "Search by attributes")
    settle(qtbot, shapes)
    dialog = shapes.findChild(AttributeDialog)
    dialog.attributes.tick(["red"])
    settle(qtbot, shapes)
    assert {dialog.grid.card(rank).label for rank in range(12)} == {"red"}
    assert "NDCG@10" in dialog.status.text()
