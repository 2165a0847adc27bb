"""NUS-WIDE's size and a tenth of it: 2,000 queries against all the training items."""

import subprocess
import sys
import threading
import time
from dataclasses import replace
from functools import partial

import numpy as np
import psutil

from benchmarks.generated import NUS_WIDE, write
from benchmarks.timing import median, row, timed, within
from grmd_gui import Settings, load_dataset
from grmd_gui.methods.core import neighbours
from grmd_gui.studies.protocol import Protocol

SIDES = ("i2t", "t2i")


def run(folder, train=None):
    if train:
        return measure(folder, replace(NUS_WIDE, train=int(train)))
    for size in (18_000, 198_000):  # a process each, for its own peak memory
        write(replace(NUS_WIDE, train=size), folder)
        subprocess.run([sys.executable, "-m", "benchmarks", "scale", str(size)], check=True)
    approximation(folder)


def watch_memory():
    peak, process = [0], psutil.Process()

    def poll():
        while True:
            peak[0] = max(peak[0], process.memory_info().rss)
            time.sleep(0.005)

    threading.Thread(target=poll, daemon=True).start()
    return peak


def measure(folder, shape):
    peak, pairs, full = watch_memory(), shape.train + shape.test, shape == NUS_WIDE
    name, start = f"{pairs:,} pairs", Settings.of()

    def set_up():
        experiment = Protocol(gallery="train").experiment(
            load_dataset(write(shape, folder)), live=True
        )
        return experiment, [
            experiment.run(start[side], side, "window", estimate=True) for side in SIDES
        ]

    seconds, (experiment, rough) = timed(set_up)
    within(f"{name}: load and set-up, both directions", seconds, full and 90)
    moves = [
        partial(experiment.run, start[s].changed({"beta1": b}), s, "window", estimate=True)
        for s in SIDES
        for b in (1, 2, 3)
    ]
    within(
        f"{name}: slowest slider move, MAP estimated",
        max(timed(move)[0] for move in moves),
        full and 1,
    )
    seconds, exact = timed(lambda: experiment.run(start.t2i, "t2i", "window"))
    within(
        f"{name}: exact MAP at rest ({exact.map:.3f}; estimate {rough[1].map:.3f})",
        seconds,
    )
    searcher = exact.searcher
    query = searcher.collection.features("text")[:1]
    within(
        f"{name}: search",
        median(lambda: searcher.search(exact.space, "t2i", query, 10).hits(), 9),
        full and 0.02,
    )
    size = 4 * pairs * (shape.image + shape.text)
    row(
        f"{name}: peak memory",
        f"{peak[0] / 1e9:.2f} GB, {peak[0] / size:.1f}× the features",
        "3×" * full,
        peak[0] <= 3 * size if full else None,
    )
    seconds, found = timed(lambda: experiment.run(Settings.of("calibrated").t2i, "t2i", "window"))
    within(f"{name}: calibrated matching, fitted and scored (MAP {found.map:.3f})", seconds)


def approximation(folder):
    dataset, found = load_dataset(write(replace(NUS_WIDE, train=18_000), folder)), []
    for neighbours.EXACT_UP_TO in (10**9, 0):
        experiment = Protocol(gallery="train").experiment(dataset)
        found.append([experiment.run(Settings.of()[side], side).map for side in SIDES])
    row(
        "20,000 pairs: change in MAP from approximate neighbours",
        f"{np.abs(np.subtract(*found)).max():.0e}",
    )
