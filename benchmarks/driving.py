"""Drives a window by its public names alone, so that any release can run it; prints JSON.

python driving.py DATASET GALLERY start|drag|all
"""

import json
import statistics
import sys
import time
from functools import partial

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from grmd_gui.ui import open_window

DRAGS = {"lambda": 0.4, "alpha": 0.2, "beta1": 0.3, "beta2": 1.0}


def until_painted(window, action):
    loop, start = QEventLoop(), time.perf_counter()
    window.results_shown.connect(loop.quit)
    action()
    loop.exec()
    QApplication.processEvents()
    window.results_shown.disconnect(loop.quit)
    return time.perf_counter() - start


def until_idle():
    """Waits for a second in which the process does next to nothing."""
    while True:
        loop, used = QEventLoop(), time.process_time()
        QTimer.singleShot(1000, loop.quit)
        loop.exec()
        if time.process_time() - used < 0.1:
            return


def moves(window, name, values):
    actions = [partial(window.set_parameter, name, value) for value in values]
    return statistics.median(until_painted(window, action) for action in actions)


def main(source, gallery, steps):
    opened = time.perf_counter()
    window = open_window(source, gallery=gallery)
    until_painted(window, lambda: None)
    found = {"open": time.perf_counter() - opened, "shown at": time.time()}
    if steps != "start":
        found["early drag"] = moves(window, "beta1", (0.31, 0.32, 0.33, 0.34, 0.35))
        until_idle()
        drags, errors = [], []
        for name, usual in DRAGS.items():
            drags.append(moves(window, name, [usual * 1.05**step for step in range(1, 12)]))
            estimate = window.current_map
            until_idle()
            errors.append(abs(window.current_map - estimate))
        found |= {"drag": max(drags), "estimate": max(errors)}
    if steps == "all":
        changes = []
        for k in (12, 20, 6):
            changes.append(moves(window, "k", [k]))
            until_idle()
        found["k"] = statistics.median(changes)
    print(json.dumps(found))
    window.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
