"""Defaults follow the data, so that a table at defaults does not undersell a method."""

import numpy as np
import pytest
from sklearn.metrics import average_precision_score

from grmd_gui import Settings
from grmd_gui.methods.core.problem import FeatureRows, Problem
from tests.making import features


def split(n, width, classes, noise):
    """A problem of n pairs, and 300 more pairs to score."""
    X, Y, S = features(n + 300, width, width, classes, noise=noise)
    return Problem(FeatureRows(X[:n]), FeatureRows(Y[:n]), S[:n]), (X[n:], Y[n:], S[n:])


def fitted(name, problem, **values):
    return Settings.of(name).i2t.changed(values).fit(problem, "i2t")


def scores(space, images, texts):
    return space.scores(space.embed("image", images), space.embed("text", texts))


def held_out_map(space, images, texts, labels):
    relevant = labels @ labels.T
    return average_precision_score(relevant, scores(space, images, texts), average="samples")


@pytest.mark.parametrize("name", ["cmolrs", "bprhml"])
def test_the_decay_does_not_erase_the_classes_when_there_are_many(name):
    problem, held = split(800, 100, classes=40, noise=1.5)
    lowest, *others = (
        held_out_map(fitted(name, problem, steps=500, decay=decay), *held)
        for decay in (3e-3, 3e-4, 3e-5)
    )
    assert lowest < max(others) - 0.1  # so the decay matters here
    assert held_out_map(fitted(name, problem, steps=500), *held) > max(others) - 0.05


@pytest.mark.parametrize(
    ("name", "parameter", "other"),
    [
        ("cmolrs", "decay", 0.05),
        ("bprhml", "decay", 0.05),
        ("cca", "ridge", 50),
        ("scm", "dimensions", 2),
        ("s2upg", "gamma", 100),
        ("cmstl", "topics", 3),
    ],
)
def test_the_choice_follows_the_data_is_shown_and_yields_to_a_setting(name, parameter, other):
    quick = {"steps": 100} if parameter == "decay" else {}
    problem, (X, Y, _) = split(120, 30, classes=4, noise=1)
    automatic = fitted(name, problem, **quick)
    explicit = fitted(name, problem, **quick, **automatic.chosen)
    assert explicit.chosen == {}
    np.testing.assert_array_equal(scores(explicit, X, Y), scores(automatic, X, Y))
    changed = fitted(name, problem, **quick, **{parameter: other})
    assert not np.allclose(scores(changed, X, Y), scores(automatic, X, Y), atol=0.01)

    larger, _ = split(400, 40, classes=20, noise=1)
    assert fitted(name, larger, **quick).chosen[parameter] != automatic.chosen[parameter]
