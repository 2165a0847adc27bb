"""The real window, from an action until its pixels are painted, and its longest stalls."""

import statistics
import subprocess
import sys
import time
from dataclasses import replace
from functools import partial
from unittest.mock import patch

import numpy as np
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication, QFileDialog

from benchmarks.driving import until_painted
from benchmarks.generated import INRIA, WIKIPEDIA, Shape, generate, write
from benchmarks.timing import duration, row, timed, within
from grmd_gui import load_dataset
from grmd_gui.methods.registry import METHODS
from grmd_gui.ui import open_window
from grmd_gui.ui.commands import saving, tuning
from grmd_gui.ui.dialogs.preview import PreviewDialog
from grmd_gui.ui.loop import QtLoop
from grmd_gui.ui.state.opening import Opening

_START = """
import sys, time
from grmd_gui.ui import open_window
from PySide6.QtWidgets import QApplication
window = open_window(sys.argv[1])
def shown():
    window.repaint(); print(time.time(), "torch" in sys.modules); window.close()
window.results_shown.connect(shown); QApplication.exec()
"""


def start_time(source):
    """From launching Python until the first results are painted."""
    launched = time.time()
    run = subprocess.run(
        [sys.executable, "-c", _START, source], check=True, capture_output=True, text=True
    )
    return float(run.stdout.split()[0]) - launched


class Stalls:
    """The longest gap between the ticks of a 1 ms timer, for each thing being done."""

    def __init__(self):
        self.longest, self.doing, self._last = {}, None, time.perf_counter()
        self._timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)

    def _tick(self):
        now = time.perf_counter()
        self.longest[self.doing] = max(self.longest.get(self.doing, 0), now - self._last)
        self._last = now

    def watch(self, window, doing, action):
        self.doing, self._last = doing, time.perf_counter()
        self._timer.start()
        seconds = timed(lambda: (action(), settle(window)))[0]
        self._timer.stop()
        assert not window.frame.banner.isVisible(), window.frame.banner.text.text()
        return seconds

    def report(self):
        worst = sorted(self.longest.items(), key=lambda entry: -entry[1])
        listing = ", ".join(f"{duration(seconds)} ({doing})" for doing, seconds in worst[:8])
        work = f"Longest event-loop stalls, over {len(worst)} methods and jobs"
        row(work, listing, "50 ms", worst[0][1] <= 0.05)


def settle(window):
    loop, poll = QEventLoop(), QTimer(interval=20)
    queues = [queue for found in window.findChildren(QtLoop) for queue in found.queues]
    poll.timeout.connect(lambda: any(queue.jobs for queue in queues) or loop.quit())
    poll.start()
    loop.exec()


def rest(window):
    """Until what the window does at a rest is done too."""
    settle(window)
    loop = QEventLoop()
    QTimer.singleShot(400, loop.quit)
    loop.exec()
    settle(window)


def typical(window, actions):
    return statistics.median([until_painted(window, action) for action in actions])


def sliders(window, name, limit):
    for direction in ("i2t", "t2i"):
        window.state.browser.set_direction(direction)
        rest(window)
        times = []
        for parameter in ("lambda", "alpha", "beta1", "beta2"):
            slider = window.frame.parameters.rows[parameter].slider
            start = min(max(slider.value(), 70), 930)  # at either end it could not move
            times.append(
                typical(
                    window, [partial(slider.setValue, start + d) for d in (*range(-60, 61, 11), 0)]
                )
            )
        within(
            f"{name}: slider to painted results, {direction.upper()}; the slowest of four",
            max(times),
            limit,
        )
    window.state.browser.set_direction("i2t")
    if "k" in window.frame.parameters.rows:
        moves = [partial(window.set_parameter, "k", k) for k in (12, 14, 16)]
        within(f"{name}: k", typical(window, moves))
    rest(window)


def clicks(window, name):
    picks = [partial(window.frame.queries.grid.picked.emit, position) for position in range(1, 30)]
    within(f"{name}: query click to painted results", typical(window, picks), 0.016)


def scrolling(window, stalls):
    """100,000 items, whose thumbnails cycle through the sample's files."""
    sample, shape = load_dataset("sample"), Shape("many", 100_000, 500, 64, 64, 9)
    images, texts, labels = generate(shape)
    count = len(labels)
    dataset = replace(
        sample, source="many", ids=tuple(map(str, range(count))), labels=labels,
        split=np.repeat(["train", "test"], [shape.train, shape.test]),
        keys=np.random.default_rng(0).integers(2**63, size=(count, 2), dtype=np.uint64),
        groups=np.arange(count, dtype=np.uint64), pictures=(sample.pictures * 60)[:count],
        texts=None, picture_of=np.arange(count), in_db=np.zeros(count, dtype=bool),
        image_features=images, text_features=texts, image_encoder="given", text_encoder="given",
    )  # fmt: skip
    window.state.browser.set_direction("t2i")
    window.state.opener.open(Opening("many", dataset=dataset, gallery="train"))
    stalls.watch(window, "loading 100,000 items", lambda: None)
    window.set_split("test")
    stalls.watch(
        window, "loading 100,000 items", partial(window.state.browser.set_direction, "t2i")
    )
    bar = window.frame.results.grid.verticalScrollBar()
    assert window.frame.results.grid.count == 100_000
    places = [*range(0, 12_000, 60), *range(0, bar.maximum(), bar.maximum() // 200)]
    frames = [
        timed(lambda at=at: (bar.setValue(at), QApplication.processEvents()))[0] for at in places
    ]
    within(
        "Scrolling and jumping through 100,000 thumbnails, 95th percentile frame",
        np.percentile(frames, 95),
        0.016,
    )
    clicks(window, "100,000 items")


def run(folder):
    within("Start to first results on the sample, empty cache", start_time("sample"))
    paths = {shape: write(shape, folder, seed=7) for shape in (WIKIPEDIA, INRIA)}
    window = open_window("sample")
    state, stalls = window.state, Stalls()
    watch = partial(stalls.watch, window)
    watch("starting", lambda: None)
    sliders(window, "Sample", 0.033)
    clicks(window, "Sample")
    watch("searching", partial(state.browser.search, "dog"))
    within(
        "Sample: free search to painted results",
        typical(window, [partial(state.browser.search, t) for t in ("cat", "red car", "flag")]),
    )
    for tab in ("Map", "Errors"):
        watch(f"opening {tab}", partial(window.frame.tabs.open, tab))
        moves = [partial(window.set_parameter, "beta1", value) for value in np.linspace(0.1, 1, 9)]
        within(f"Sample: slider to painted {tab} tab", typical(window, moves))
    window.frame.tabs.open("Results")

    for shape in (INRIA, WIKIPEDIA):
        opening = partial(window.state.opener.open, Opening(str(paths[shape])))
        watch(f"loading {shape.name}", opening)
        watch(f"loading {shape.name}", partial(window.set_split, "test"))
        sliders(window, shape.name, 0.033)
        watch(f"tracing {shape.name}", window.state.session.rested.emit)
    usable = [name for name in METHODS if "a shared space" not in METHODS[name].needs]
    for name in [*usable, "grmd"]:
        watch(name, partial(state.editor.set_method, name))
    within("Wikipedia: auto-tune", watch("tuning", partial(tuning.auto_tune, window.frame, state)))
    for doing, name, command in (
        ("saving", "window.grmd", saving.save_model),
        ("exporting", "pr.pdf", partial(saving.export_figure, kind="pr")),
    ):
        with patch.object(QFileDialog, "getSaveFileName", return_value=(str(folder / name), "")):
            watch(doing, partial(command, window.frame, state))
            for preview in window.findChildren(PreviewDialog):
                watch(doing, preview.export.click)
    for tab in ("Compare", "Experiments"):
        watch(f"opening {tab}", partial(window.frame.tabs.open, tab))
        within(
            f"Wikipedia: the {tab} tab's default run", watch(tab, window.frame.tabs.pages[tab].run)
        )
    window.frame.tabs.open("Results")
    scrolling(window, stalls)
    stalls.report()
    window.close()
