"""Calibrated matching: class probabilities, plus a term that tells one item from another."""

from dataclasses import dataclass

import numpy as np

from grmd_gui.common.arrays import MODALITIES, Array, Direction, Matrix, Modality, dense
from grmd_gui.common.progress import track
from grmd_gui.evaluation.measures import average_precision
from grmd_gui.methods.calibrated.classifier import Classifier
from grmd_gui.methods.core.classes import is_exclusive, logistic
from grmd_gui.methods.core.components import principal_axes
from grmd_gui.methods.core.method import Method
from grmd_gui.methods.core.parameters import AUTO, number
from grmd_gui.methods.core.problem import Problem, prepared
from grmd_gui.methods.core.solvers import canonical
from grmd_gui.methods.core.space import Chance, Space
from grmd_gui.methods.core.steps import UNIT, Function, Join, Linear, Steps

LANDMARKS = 2500  # with more items than this, the kernel is approximated
HELD = 6000  # the most items whose held-out predictions are used
TRUST = 0.3  # in the other modality's probabilities, as targets
WEIGHTS = (0.0, 0.01, 0.03, 0.06, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5)
PARTNER_WORTH = 0.15  # the MAP that would be given up to find every partner
_JUDGED, _CCA_ITEMS, _CCA_RIDGE = 2400, 20_000, 0.003


@dataclass(frozen=True)
class Calibrated(Method):
    """Ranks by the probability that two items share a class, from kernel models calibrated on
    held-out predictions, plus their cosine in a CCA space. It needs no tuning.

    score = p(x)·p(y) + t/(1 − t)·cos(xU, yV)
    """

    name, title, source, fidelity = "calibrated", "Calibrated matching", "This project", "original"
    directed = False
    late_imports = ("scipy.optimize",)
    quick = True

    item: float | str = number(
        AUTO, 0, 0.99, "Same class ↔ item", "To the left, ranks purely by the chance of a shared "
        "class; to the right, looks for the query's very own partner. It starts where held-out "
        "training predictions put it.", "linear",
    )  # fmt: skip

    def fit(self, problem: Problem, direction: Direction) -> Space:
        image, text, size, chance, start = _trained(problem)
        weight, c = start if isinstance(self.item, str) else self.item, chance.classes
        mix = Linear(np.diag(np.repeat([1, np.sqrt(weight / (1 - weight))], [c, size])))
        return Space(
            (*image, mix), (*text, mix), "probability", True, chance, chosen={"item": weight}
        )


@prepared
def _trained(problem: Problem) -> tuple[Steps, Steps, int, Chance, float]:
    """Each modality's steps to [probabilities, unit CCA vector], that vector's size, the chance of
    relevance, and the starting weight."""
    S, n = problem.targets, len(problem.labels)
    groups = np.arange(n) if problem.groups is None else problem.groups
    _, groups, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    # Leaving a group out costs its size cubed, and one this large is no set of near-copies.
    groups = np.where(sizes[groups] > 50, len(sizes) + np.arange(n), groups)
    groups = problem.rng().permutation(groups.max() + 1)[groups]
    shuffled = np.argsort(groups, kind="stable")  # at random, with each group together
    held = shuffled[:HELD]
    landmarks = np.sort(problem.rng().permutation(n)[:LANDMARKS])

    scalings = [_scaling(problem, side) for side in MODALITIES]
    rows = [
        problem.items(side).through(steps) for side, steps in zip(MODALITIES, scalings, strict=True)
    ]
    classifiers = [
        Classifier(X, S, landmarks, held, groups[held]) for X in track(rows, "Fitting kernels")
    ]
    alone = [classifier.fit().held_out for classifier in classifiers]
    image, text = (
        mine.fit(theirs, TRUST) for mine, theirs in zip(classifiers, alone[::-1], strict=True)
    )

    (reduce_x, X), (reduce_y, Y) = (_reduced(found[shuffled[:_CCA_ITEMS]]) for found in rows)
    U, V = _item_axes(X, Y)
    judged = slice(_JUDGED)
    labels, p_x, p_y = S[held[judged]], image.held_out[judged], text.held_out[judged]
    relevant = labels @ labels.T > 0
    return (
        (*scalings[0], Join((image.steps, (reduce_x, Linear(U), UNIT)))),
        (*scalings[1], Join((text.steps, (reduce_y, Linear(V), UNIT)))),
        U.shape[1],
        _chance(p_x, p_y, relevant, is_exclusive(S)),
        _starting_weight(p_x @ p_y.T, X, Y, relevant),
    )


def _scaling(problem: Problem, modality: Modality) -> Steps:
    """Square roots suit counts and histograms, which have no negative value."""
    return (Function("root-unit") if problem.items(modality).is_nonnegative() else UNIT,)


def _reduced(rows: Matrix) -> tuple[Linear, Array]:
    """The leading principal components, scaled to a total variance of 1."""
    rows = dense(rows).astype(float)
    mean = rows.mean(axis=0)
    axes = principal_axes(rows - mean, 256)
    axes = axes / (np.sqrt(((rows - mean) @ axes).var(axis=0).sum()) or 1)
    step = Linear(axes, -mean @ axes)
    return step, step(rows)


def _item_axes(X: Array, Y: Array) -> tuple[Array, Array]:
    """Ridge CCA, each direction weighted by its squared correlation."""
    U, correlations, V = canonical(X, Y, _CCA_RIDGE, 128)
    return U * correlations**2, V * correlations**2


def _starting_weight(by_class: Array, X: Array, Y: Array, relevant: Array) -> float:
    """The weight with the best held-out MAP plus PARTNER_WORTH × partner recall.

    A fold's gallery is small, so MAP leaves the partner out, and recall counts the top fortieth.
    """
    merits = np.zeros(len(WEIGHTS))
    for fold in np.array_split(np.arange(len(relevant)), min(4, len(relevant))):
        U, V = _item_axes(np.delete(X, fold, axis=0), np.delete(Y, fold, axis=0))
        cosines = UNIT(X[fold] @ U) @ UNIT(Y[fold] @ V).T
        within, others = np.ix_(fold, fold), ~np.eye(len(fold), dtype=bool)
        for position, weight in enumerate(WEIGHTS):
            scores = (1 - weight) * by_class[within] + weight * cosines
            for side in (scores, scores.T):
                found = (side > side.diagonal()[:, None]).sum(axis=1) <= len(fold) // 40
                ap = average_precision(np.where(others, side, -2), relevant[within] & others)
                merits[position] += (ap + PARTNER_WORTH * found).sum()
    return WEIGHTS[int(merits.argmax())]


def _chance(p_x: Array, p_y: Array, relevant: Array, exclusive: bool) -> Chance:
    """Fits the probability of relevance to what is observed among held-out pairs of items."""
    plain = Chance(p_x.shape[1], exclusive)
    first, second = np.random.default_rng(0).integers(len(p_x), size=(2, 40_000))
    odds = plain.log_odds(p_x[first], p_y[second])[:, None]
    line = logistic(odds, relevant[first, second, None], exclusive=False)[0]
    assert isinstance(line, Linear) and line.offset is not None
    return Chance(plain.classes, exclusive, float(line.matrix[0, 0]), float(line.offset[0]))
