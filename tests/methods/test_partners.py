"""The choices that methods make by themselves when the task is to find the partner."""

import numpy as np
import pytest

from grmd_gui import Settings
from grmd_gui.methods.core.problem import FeatureRows, Problem
from tests.making import captioned, features


def by_pair(images, texts, each=1):
    nothing, groups = np.zeros((len(texts), 0), bool), np.arange(len(texts)) // each
    rows = FeatureRows(images.repeat(each, axis=0)), FeatureRows(texts)
    return Problem(*rows, nothing, groups=groups, by_class=False)


def fitted(name, problem, **values):
    return Settings.of(name).i2t.changed(values).fit(problem, "i2t")


def scores(space, images, texts):
    return space.scores(space.embed("image", images), space.embed("text", texts))


def first(found):
    """Recall@1 of texts, each of which is the partner of the image in its own place."""
    return (found.argmax(axis=0) == np.arange(len(found))).mean()


@pytest.mark.parametrize("name", ["cca", "kcca", "pls"])
@pytest.mark.parametrize("each", [1, 5])
def test_they_come_near_the_true_map(name, each):
    X, Y = captioned(700, each, 40, 40, noise=1.2)
    problem, test = by_pair(X[:500], Y[: 500 * each], each), (X[500:], Y[500 * each :: each])
    best = first(-((test[0][:, None] - test[1]) ** 2).sum(axis=2))  # by the true likelihood
    assert first(scores(fitted(name, problem), *test)) > 0.75 * best
    assert first(scores(fitted(name, problem, dimensions=10), *test)) < 0.4 * best


@pytest.mark.parametrize("name", ["cca", "kcca", "pls"])
@pytest.mark.parametrize("pair", [False, True])
def test_the_choices_shown_are_those_used_and_a_setting_overrides_them(name, pair):
    X, Y, S = features(150, 30, 20)
    problem = by_pair(X, Y) if pair else Problem(FeatureRows(X), FeatureRows(Y), S)
    automatic = fitted(name, problem)
    assert automatic.chosen["dimensions"] == (20 if pair else 10)
    assert ("ridge" in automatic.chosen) == (name != "pls")
    explicit = fitted(name, problem, **automatic.chosen)
    assert explicit.chosen == {}
    np.testing.assert_array_equal(scores(explicit, X, Y), scores(automatic, X, Y))
    for parameter in automatic.chosen:
        changed = scores(fitted(name, problem, **{parameter: 5}), X, Y)
        assert abs(changed - scores(automatic, X, Y)).max() > 0.05


def test_the_ridge_is_lower_where_the_partner_shows_only_in_faint_features():
    rng = np.random.default_rng(0)
    shared, turn = rng.normal(size=(300, 20)), np.linalg.qr(rng.normal(size=(40, 40)))[0]

    def ridge(strength):
        X, Y = (
            np.hstack([strength * shared, np.zeros((300, 20))])
            + rng.normal(size=(300, 40)) * np.repeat([strength, 1], 20)
            for _ in range(2)
        )
        return fitted("cca", by_pair(X @ turn, Y @ turn)).chosen["ridge"]

    assert ridge(0.03) < ridge(10) / 2


@pytest.mark.parametrize("name", ["cca", "pls"])
def test_a_few_strong_directions_do_not_drown_the_rest(name):
    X, Y = captioned(3200, 1, 20, 20, noise=0.5)
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(20, 20)))[0]
    stretch = np.repeat([5, 1], [2, 18])[:, None] * turn
    space = fitted(name, by_pair(X[:3000] @ stretch, Y[:3000] @ stretch))
    assert first(scores(space, X[3000:] @ stretch, Y[3000:] @ stretch)) > 0.9


def test_a_feature_in_other_units_drowns_nothing():
    X, Y = captioned(500, 1, 30, 30, noise=0.8)
    plain = first(scores(fitted("cca", by_pair(X[:300], Y[:300])), X[300:], Y[300:]))
    X[:, :3] *= 1e6
    found = first(scores(fitted("cca", by_pair(X[:300], Y[:300])), X[300:], Y[300:]))
    assert found == pytest.approx(plain, abs=0.05)


def test_calibrated_matching_favours_the_partner_and_stays_honest_about_classes():
    X, Y, S = features(900, c=5, noise=1.5)
    own_x, own_y = captioned(900, 1, noise=1.0)
    X, Y = np.hstack([X, own_x]), np.hstack([Y, own_y])
    rows, test = (FeatureRows(X[:600]), FeatureRows(Y[:600]), S[:600]), (X[600:], Y[600:])
    for_class, space = (
        fitted("calibrated", Problem(*rows, by_class=by_class)) for by_class in (True, False)
    )
    assert first(scores(space, *test)) > 1.2 * first(scores(for_class, *test))
    chances = space.chance(space.embed("image", test[0])[:, None], space.embed("text", test[1]))
    chances, relevant = chances.ravel(), (S[600:] @ S[600:].T).ravel()
    for tenth in np.array_split(np.argsort(chances), 10):
        assert chances[tenth].mean() == pytest.approx(relevant[tenth].mean(), abs=0.05)
