"""Measures while a slider moves: the last exact ones, plus the change on a fixed sample.

Queries differ from each other far more than one query does between two settings. So a sample tells
the change much better than it tells the level.
"""

from dataclasses import replace

import numpy as np

from grmd_gui.common.arrays import Array
from grmd_gui.evaluation.measures import Measures
from grmd_gui.evaluation.task import Task

_PRIOR = 3  # a class's change leans to the overall one as if this many of its queries had it


def shifted(task: Task, exact: Measures, before: Measures, after: Measures) -> Measures:
    """`before` is `exact`'s ranking measured on the sample, and `after` the new one's. The sample
    is the task's first queries, and each measure lies between 0 and 1."""
    arrays = {
        name: _shifted_values(task.queries.labels, values, after.arrays[name] - before.arrays[name])
        for name, values in exact.arrays.items()
    }
    assert exact.pr_curve is not None and before.pr_curve is not None
    curve = np.minimum.accumulate((exact.pr_curve + after.pr_curve - before.pr_curve).clip(0, 1))
    return replace(exact, arrays=arrays, pr_curve=curve, is_rough=True)


def _shifted_values(labels: Array, values: Array, changes: Array) -> Array:
    """Each query moves with its classes, and less the nearer it is to 0 or 1."""
    labels = labels.astype(np.float32)
    sampled, overall = labels[: len(changes)], changes.mean()
    by_class = (changes @ sampled + _PRIOR * overall) / (sampled.sum(axis=0) + _PRIOR)
    by_query = labels @ by_class / labels.sum(axis=1).clip(min=1)
    room = values * (1 - values) + 0.01
    room /= room.mean()
    by_query += overall - np.mean(by_query * room)  # so that the mean moves as the sample's did
    return (values + by_query * room).clip(0, 1)
