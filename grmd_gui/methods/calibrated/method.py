"""Calibrated matching: class probabilities, plus a term that tells one item from another."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from grmd_gui.common.arrays import MODALITIES, Array, Direction, dense
from grmd_gui.common.progress import track
from grmd_gui.methods.calibrated.classifier import Classifier
from grmd_gui.methods.calibrated.held_out import Fold, Pairs, partner_weight, starting_weight
from grmd_gui.methods.calibrated.inputs import Inputs, inputs, uses_shared_space
from grmd_gui.methods.calibrated.item_term import item_maps, reduction, shared_maps
from grmd_gui.methods.calibrated.kernel_ridge import kernel_ridge
from grmd_gui.methods.calibrated.names import name_scores
from grmd_gui.methods.core.method import Method
from grmd_gui.methods.core.parameters import AUTO, number
from grmd_gui.methods.core.problem import Problem, prepared
from grmd_gui.methods.core.rare_words import merging
from grmd_gui.methods.core.space import Space
from grmd_gui.methods.core.steps import UNIT, Join, Linear, Standardise, Steps, apply, fused

LANDMARKS = 2500  # with more items than this, the kernel is approximated
HELD = 6000  # the most items whose held-out predictions are used
TRUST = 0.3  # in the other modality's probabilities, as targets
_JUDGED, _FOLDS = 2400, 4
_CCA_ITEMS, _CCA_AXES = 20_000, 128


@dataclass(frozen=True)
class Calibrated(Method):
    """Ranks by the probability that two items share a class, from kernel models calibrated on
    held-out predictions, plus their cosine in a CCA space. Where the encoders share a space, it
    uses that one, and the classes' names. It needs no tuning.

    score = p(x)·p(y) + t/(1 − t)·cos(xU, yV)
    """

    name, title, source, fidelity = "calibrated", "Calibrated matching", "This project", "original"
    directed = False
    late_imports = ("scipy.optimize",)
    quick = True
    uses_class_names = True

    item: float | str = number(
        AUTO, 0, 0.99, "Same item", "To the left, ranks purely by the chance of a shared class; to "
        "the right, looks for the query's very own partner. It starts where held-out training "
        "predictions put it.", "linear",
    )  # fmt: skip

    def fit(self, problem: Problem, direction: Direction) -> Space:
        trained = _trained(problem)
        weight = trained.start if isinstance(self.item, str) else self.item
        worth = weight / (1 - weight)
        divisor = worth**-0.5 if worth else np.inf
        divisors = np.repeat([1, divisor], [problem.labels.shape[1], trained.axes])
        mix = Standardise(np.zeros(len(divisors)), divisors)
        return Space(
            (*trained.image, mix),
            (*trained.text, mix),
            "probability",
            class_axes=True,
            chance=trained.pairs.reliability(worth),
            notes=trained.notes,
            chosen={"item": weight},
        )


@dataclass(frozen=True, eq=False)
class _Trained:
    """Everything that the slider leaves alone."""

    image: Steps  # to [class probabilities, unit item vector]
    text: Steps
    axes: int  # of the item vector
    pairs: Pairs
    start: float  # the slider's
    notes: tuple[str, ...]


@prepared
def _trained(problem: Problem) -> _Trained:
    S, groups = problem.targets, problem.near_copies
    shuffled = np.argsort(groups, kind="stable")  # at random, with each group together
    held = shuffled[:HELD]
    landmarks = np.sort(problem.rng().permutation(len(S))[:LANDMARKS])
    images, texts = (inputs(problem, side, landmarks, held) for side in MODALITIES)

    classifiers, targets = [], S - S.mean(axis=0)
    for side in track((images, texts), "Fitting kernels"):
        regression = kernel_ridge(
            side.rows, side.landmarks, side.width, targets, held, groups[held], side.as_new
        )
        classifiers.append(Classifier(regression, S, held))
    notes = _offer_names(problem, classifiers, (images, texts), held)
    of_images, of_texts = classifiers
    image = of_images.fit(of_texts.fit().held_out, TRUST)
    text = of_texts.fit(of_images.fit().held_out, TRUST)

    merge, paired = merging(problem, by_class=True), shuffled[:_CCA_ITEMS]
    X, Y = images.rows[paired], apply(merge, texts.rows, paired)
    maps: Callable[[Array, Array], tuple[Linear, Linear]] = shared_maps
    reduce_x: Steps = ()
    reduce_y: Steps = ()
    shared = uses_shared_space(problem)
    if not shared:
        # The principal axes know nothing of who is whose partner, so the folds can share them.
        reduce_x, reduce_y = (reduction(X),), (reduction(Y),)
        # Axes that span all the captions would give their words back by elimination.
        axes = min(_CCA_AXES, max(2, len(S) // 4)) if problem.has_words else _CCA_AXES
        maps = partial(item_maps, count=axes)
    X, Y = dense(apply(reduce_x, X)), dense(apply(reduce_y, Y))
    new_Y = Y if texts.as_new is None else apply((*merge, *reduce_y), texts.as_new)
    judged = min(len(held), _JUDGED)
    folds = []
    for rows in track(np.array_split(np.arange(judged), min(_FOLDS, judged)), "Holding items out"):
        others = np.delete(np.arange(X.shape[0]), rows)
        item_x, item_y = maps(X[others], Y[others])
        by_class = image.held_out[rows] @ text.held_out[rows].T
        cosines = UNIT(item_x(X[rows])) @ UNIT(item_y(new_Y[rows])).T
        labels = S[held[rows]]
        owners = rows if problem.by_class else groups[held[rows]]
        folds.append(Fold(by_class, cosines, labels @ labels.T > 0, owners[:, None] == owners))

    item_x, item_y = maps(X, Y)
    image_item, text_item = fused((*reduce_x, item_x, UNIT)), fused((*reduce_y, item_y, UNIT))
    return _Trained(
        image=(*images.steps, Join((image.steps, image_item))),
        text=(*texts.steps, *merge, Join((_on_merged(text.steps, merge), text_item))),
        axes=item_x.matrix.shape[1],
        pairs=Pairs(folds),
        start=starting_weight(folds, shared) if problem.by_class else partner_weight(folds),
        notes=notes,
    )


def _offer_names(
    problem: Problem, classifiers: list[Classifier], sides: tuple[Inputs, Inputs], held: Array
) -> tuple[str, ...]:
    """Each modality takes the class names or leaves them. The result tells the user which."""
    if problem.class_names is None or not uses_shared_space(problem):
        return ()
    helped = []
    for noun, classifier, side in zip(("pictures", "texts"), classifiers, sides, strict=True):
        rows = dense(side.rows[held])
        if classifier.offer_names(name_scores(rows, problem.class_names), rows):
            helped.append(noun)
    if not helped:
        return ("The class names tell nothing more here, so they are not used.",)
    return (f"The class names help to classify the {' and '.join(helped)}.",)


def _on_merged(classifier: Steps, merge: Steps) -> Steps:
    """A linear classifier of words, with each merged word at the mean of its words' weights.

    Fitting on the merged words instead would overrate them, and costs about .02 of MAP.
    """
    if not merge:
        return classifier
    linear, *calibration = classifier
    assert isinstance(linear, Linear)
    sizes = apply(merge, np.ones((1, len(linear.matrix))))
    return Linear((apply(merge, linear.matrix.T) / sizes).T, linear.offset), *calibration
