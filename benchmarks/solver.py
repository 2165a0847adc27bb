"""GRMD's solver and MAP against the paper's algorithm."""

import statistics
from functools import partial

import numpy as np

from benchmarks.baseline import Baseline, argsort_map, unit
from benchmarks.generated import INRIA, WIKIPEDIA, write
from benchmarks.timing import faster, median, timed, within
from grmd_gui import GRMD, Settings, average_precision, load_dataset
from grmd_gui.common.arrays import DIRECTIONS
from grmd_gui.studies.protocol import Protocol
from grmd_gui.studies.sweeps import sweep

NAMES = ("lambda", "alpha", "beta1", "beta2")


def run(folder):
    compare(folder, WIKIPEDIA, change_target=120, cold_target=2)
    compare(folder, INRIA, change_target=15, cold_target=1)


def changes(start, count):
    """Unrelated settings, each parameter within a factor of two of the preset."""
    rng = np.random.default_rng(0)
    for _ in range(count):
        settings = start
        for side in ("i2t", "t2i"):
            settings = settings.changed(
                {n: start[side][n] * 2 ** rng.uniform(-1, 1) for n in NAMES}, side
            )
        yield settings


def anywhere(start, count):
    """Each slider at a random place."""
    rng, parameters = np.random.default_rng(1), start.method.parameters()
    for _ in range(count):
        yield start.changed({name: parameters[name].at(rng.random()) for name in NAMES})


def roughly(experiment, settings):
    return [experiment.rough_score(settings[side], side) for side in DIRECTIONS]


def both(experiment, settings):
    return [experiment.run(settings[side], side, "headline").score for side in ("i2t", "t2i")]


def compare(folder, shape, change_target, cold_target):
    dataset, start = (
        load_dataset(write(shape, folder, seed=7)),
        Settings.of("grmd", shape.name.lower()),
    )
    arrays = dataset.image_features, dataset.text_features, dataset.labels
    fit, (images, texts, labels) = (
        [a[rows] for a in arrays] for rows in (slice(shape.train), slice(shape.train, None))
    )
    test = unit(images), unit(texts), labels @ labels.T

    preparing, baseline = timed(lambda: Baseline(*fit))
    solving = timed(lambda: [baseline.solve(start[side], side) for side in ("i2t", "t2i")])[0]
    cold = timed(lambda: GRMD.from_preset(shape.name.lower()).fit(*fit))[0]
    faster(f"{shape.name}: cold `GRMD.fit`", cold, preparing + solving, cold_target)

    live, tried = Protocol().experiment(dataset, live=True), list(changes(start, 21))
    within(
        f"{shape.name}: set-up for live changes, both directions",
        timed(lambda: [live.get_ready(start[side], side) for side in DIRECTIONS])[0],
    )
    theirs = statistics.median(timed(partial(baseline.change, s, *test))[0] for s in tried[:5])
    direct = Protocol().experiment(dataset)
    for where, settings in (("near the preset", tried), ("anywhere", list(anywhere(start, 21)))):
        expected = [both(direct, each) for each in settings[:5]]
        for how, change in (("from the reduced basis", roughly), ("as at rest", both)):
            times, found = zip(*(timed(partial(change, live, s)) for s in settings), strict=True)
            error = np.abs(np.subtract(expected, found[:5])).max()
            work = f"{shape.name}: parameter change {where}, {how} (MAP within {error:.0e})"
            faster(work, statistics.median(times), theirs, change_target)
            assert change is roughly or error < 1e-4

    if shape is WIKIPEDIA:
        validation = Protocol("validation").experiment(dataset, live=True)
        axes = dict.fromkeys(("alpha", "beta1", "beta2"), np.geomspace(1e-4, 10, 10))
        seconds = timed(
            lambda: [sweep(validation, start[side], side, axes) for side in ("i2t", "t2i")]
        )[0]
        faster(
            "Wikipedia: 1,000-point validation grid, both directions, with its set-up; "
            "against 10 points",
            seconds,
            10 * theirs,
            1,
        )
    else:
        scores = live.run(start.i2t, "i2t").scores(slice(None))
        ours, plain = (
            median(partial(measure, scores, test[2]))
            for measure in (average_precision, argsort_map)
        )
        faster("MAP over 4,409² scores, against NumPy `argsort`", ours, plain, 10)
