"""A seeded user who does anything at any moment. GRMD_ACTIONS sets for how long."""

import os
import random

import numpy as np
import psutil
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog

from grmd_gui.common.files import state_folder
from grmd_gui.data.dataset import ImportOptions
from grmd_gui.methods.registry import METHODS
from grmd_gui.ui.dialogs.viewer import Viewer
from tests.making import PLAIN, captioned, feature_file, features
from tests.ui.driving import click, click_card, drag, drag_slider, drop, settle, shown_ids, trigger
from tests.ui.test_review import random_review_action

ACTIONS = int(os.environ.get("GRMD_ACTIONS", 150))
HELD, KEY = Qt.KeyboardModifier, Qt.Key
MENU = [
    "Undo", "Redo", "Reset parameters", "Pin this run", "Unpin", "Back", "Validation", "Test",
    "Image → text", "Text → image", "Mark as right", "Mark as wrong", "Why this result", "Reload",
    "Cancel what is running", "Training split", "Default", "Database split", "Results", "Map",
    "Errors", "Review", "Compare", "Experiments", "Reset the layout", "Search by attributes",
    "Import with options", "The same class", "The query's own partner", "Everything", "Model",
    "Captions", "Find pictures like this", "Classic and TF-IDF, with no download", "View large",
    "Copy", "Copy path", "Larger results", "Smaller results", "Queries", "Plots", "History", "Dark",
    "Light", "Manual", "Shortcuts", "Add your results or method",
]  # fmt: skip
SLOW = [
    "Auto-tune",
    "Run the comparison",
    "Run the experiment",
    "Export what is on show",
    "Save model",
]
SLOW += [f"Selected results as {form}" for form in ("files", "CSV", "a web page")]


def assert_nothing_is_stale(window):
    session, view = window.state.session, window.state.session.view
    request, ranker = view.request, view.request.ranker
    assert (request.context, ranker) == (session.request.context, session.request.ranker)
    assert (request.query, request.match) == (session.request.query, session.request.match)
    if not view.evaluation:  # a saved model that was trained on every query
        assert ranker.model and "none is left" in window.frame.parameters.score.notices.text()
        return
    # Small data's first view is solved directly, and the later ones in their eigenbases.
    fresh = [request.protocol.experiment(view.dataset, live) for live in (True, False)]
    if ranker.model:
        found = [fresh[0].run_model(ranker.model, request.direction)]
    else:
        found = [each.run(ranker.settings[request.direction], request.direction) for each in fresh]
    assert (window.current_score, window.current_map) in [(each.score, each.map) for each in found]
    measures, drawn = view.evaluation.measures, window.frame.curves.curve.panel.series[0].values
    curve = measures.pr_curve if view.relevance == "class" else measures.recall_curve(len(drawn))
    assert drawn.tolist() == curve.tolist()
    assert shown_ids(window.frame.results.grid) == [
        hit.id for hit in (view.ranking.hits(slice(10)) if view.ranking else [])
    ]


def test_random_actions(qtbot, opened, choose, pictures_path, noisy_path, tmp_path):
    rng = random.Random(0)
    several = feature_file(tmp_path / "several.npz", *features(90, 40, 30, 12, several=True))
    images, texts = captioned()
    np.savez(unlabelled := tmp_path / "unlabelled.npz", image_features=images, text_features=texts)
    paths = [
        pictures_path,
        noisy_path,
        several,
        unlabelled,
        tmp_path / "missing.mat",
        tmp_path / "out.grmd",
        pictures_path / "red/0.png",
    ]
    window, sizes = opened(pictures_path, options=ImportOptions(**PLAIN)), []
    choose(tmp_path / "out")

    def card(grid):
        if grid.count and grid.isVisible():
            held = rng.choice([HELD.NoModifier, HELD.ControlModifier, HELD.ShiftModifier])
            click_card(grid, rng.randrange(grid.count), held)
            QTest.keyClick(
                grid, rng.choice([KEY.Key_Return, KEY.Key_Space, KEY.Key_Right, KEY.Key_A])
            )

    def in_viewer():
        for viewer in window.findChildren(Viewer)[-1:]:
            buttons = [viewer.next, viewer.previous, *viewer.buttons.values()]
            click(rng.choice([button for button in buttons if button.text() != "Show in folder"]))

    def scroll_by_strip():
        strip = window.frame.results.strip
        drag(strip, QPoint(rng.randint(-9, strip.width() + 9), 5))

    def slide():
        if rows := list(window.frame.parameters.rows.values()):
            drag_slider(rng.choice(rows).slider, rng.random())

    actions = {
        slide: 8,
        in_viewer: 2,
        lambda: random_review_action(window, rng): 4,
        scroll_by_strip: 1,
        lambda: trigger(window, rng.choice(MENU)): 12,
        lambda: trigger(window, rng.choice(SLOW)): 1,
        lambda: card(rng.choice([window.frame.queries.grid, window.frame.results.grid])): 5,
        lambda: window.state.editor.set_method(rng.choice([*METHODS, *["grmd"] * 30])): 2,
        lambda: window.state.browser.search(rng.choice(["red circle", "xyzzy"])): 1,
        lambda: drop(window, rng.choice(paths)): 1,
        lambda: window.resize(rng.randint(1100, 1600), rng.randint(650, 1000)): 1,
    }
    for step in range(1, ACTIONS + 1):
        rng.choices(list(actions), list(actions.values()))[0]()
        qtbot.wait(rng.choice([1, 1, 5, 30]))
        if step % 25 == 0:
            window.state.jobs.cancel()
            for dialog in window.findChildren(QDialog):
                dialog.close()
            settle(qtbot, window)
            assert_nothing_is_stale(window)
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            sizes.append(psutil.Process().memory_info().rss)
        if step % 130 == 0:
            window._shut_down()
            window.deleteLater()
            window = opened()
    assert not (state_folder() / "grmd.log").exists(), (state_folder() / "grmd.log").read_text()
    print("Resident MB:", [size >> 20 for size in sizes[:: max(1, len(sizes) // 20)]])
    assert sizes[-1] < sizes[len(sizes) // 2] + 150e6
