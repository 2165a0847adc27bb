"""The `adapted` method: GRMD's sliders, for a shared space and pairs without labels."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from grmd_gui.common.arrays import MODALITIES, Array, Direction, Modality, sides
from grmd_gui.methods.adapted.choosing import PRETRAINED, Choice, choose
from grmd_gui.methods.adapted.equations import Equations, Weights
from grmd_gui.methods.adapted.pairs import Pairs
from grmd_gui.methods.core.method import Method
from grmd_gui.methods.core.parameters import AUTO, number
from grmd_gui.methods.core.problem import Problem, prepared
from grmd_gui.methods.core.space import Space
from grmd_gui.methods.core.steps import UNIT, Function, Hubness, Join, Linear, Steps

MOST_PAIRS = 10_000  # a larger training set is sampled


@dataclass(frozen=True)
class Adapted(Method):
    """Tunes a space that the encoders already share to these pairs, and corrects for hubs. Uses no
    labels, and stays near zero-shot until held-out pairs show a gain.

    I2T: λ‖XU − YV‖² + (1 − λ)(‖XU − X̃‖² + ‖YV − Ỹ‖²) + α·tr(UᵀXᵀLₓXU) + β₁‖U − I‖² + β₂‖V − I‖²
    T2I: the same, with α·tr(VᵀYᵀLᵧYV)
    score = cos(xU, yV) − hubs × the gallery item's hubness

    X̃ and Ỹ are a contrastive adapter's outputs (`contrast.py`). `equations.py` has the details.
    """

    name, title, source, fidelity = "adapted", "Adapted", "This project", "original"
    needs = ("training pairs", "a shared space")
    quick = True
    late_imports = ("scipy.sparse",)
    order: ClassVar = ("lambda", "alpha", "beta1", "beta2")

    lam: float | str = number(
        AUTO, 0.01, 0.99, "λ", "Pairing against contrast: higher pulls each picture towards its "
        "own text, lower keeps it where it is best told from the others.", "linear", typical=0.2,
        word="pairing",
    )  # fmt: skip
    alpha: float | str = number(
        AUTO, 1e-4, 10, "α", "Smoothness against fit: higher keeps queries that are neighbours "
        "close after projection; 0 turns the graph off.", "log or zero", typical=0.0,
        word="smoothness",
    )  # fmt: skip
    beta1: float | str = number(
        AUTO, 1e-4, 100, "β₁", "Fit against simplicity for the image projection: higher keeps to "
        "the pretrained space, lower follows the training pictures closely.", typical=0.1,
        word="image ridge",
    )  # fmt: skip
    beta2: float | str = number(
        AUTO, 1e-4, 100, "β₂", "Fit against simplicity for the text projection: higher keeps to "
        "the pretrained space, lower follows the training texts closely.", typical=0.1,
        word="text ridge",
    )  # fmt: skip
    hubs: float | str = number(
        AUTO, 0, 1, "Hubs", "How far to mark down items that lie close to many queries; 0 turns "
        "that off.", "linear", typical=0.5,
    )  # fmt: skip

    def fit(self, problem: Problem, direction: Direction) -> Space:
        values = self.values()
        if AUTO in values.values():
            choice = _choice(problem)
            weights = choice.weights
            automatic = weights.lam, weights.alpha, weights.beta1, weights.beta2, choice.hubs
            for name, value in zip(list(values), automatic, strict=True):
                if values[name] == AUTO:
                    values[name] = value
        chosen = {name: float(value) for name, value in values.items()}
        *sliders, hubs = chosen.values()
        weights = Weights(*sliders)
        notes: tuple[str, ...] = ()
        if weights == PRETRAINED and AUTO in (self.beta1, self.beta2):
            notes = ("Held-out pairs showed no clear gain, so the pretrained space is kept.",)

        equations, (asking, answering) = _equations(problem), sides(direction)
        adapt = equations.solve(weights, direction)
        steps: dict[Modality, Steps] = {
            side: (UNIT, Function("dense"), adapt[side]) for side in MODALITIES
        }
        if not hubs:
            return Space(steps["image"], steps["text"], "cosine", notes=notes, chosen=chosen)
        # One more coordinate holds the item's hubness, and the query's weight on it.
        bank = adapt[asking](equations.banks[asking])
        weight = Linear(np.zeros((bank.shape[1], 1), np.float32), np.array([-hubs], np.float32))
        steps[asking] += (Join(((), (weight,))),)
        steps[answering] += (Join(((), (Hubness(bank),))),)
        return Space(
            steps["image"], steps["text"], "dot", notes=notes, chosen=chosen, hub_axis=True
        )


def _sample(problem: Problem) -> tuple[Pairs, Array]:
    """The pairs in a random order with each group together, and their groups."""
    drawn = np.sort(problem.rng().permutation(problem.images.count)[:MOST_PAIRS])
    positions = drawn[np.argsort(problem.near_copies[drawn], kind="stable")]
    return Pairs.of(problem, positions), problem.near_copies[positions]


@prepared
def _choice(problem: Problem) -> Choice:
    return choose(*_sample(problem), problem.by_class)


@prepared
def _equations(problem: Problem) -> Equations:
    pairs, _ = _sample(problem)
    return Equations(pairs)
