"""Cosine in a space that the two encoders already share."""

from dataclasses import dataclass

from grmd_gui.common.arrays import Direction
from grmd_gui.methods.core.method import Method
from grmd_gui.methods.core.problem import Problem
from grmd_gui.methods.core.space import Space
from grmd_gui.methods.core.steps import UNIT, Function


@dataclass(frozen=True)
class ZeroShot(Method):
    """Ranks by the cosine of features that already share a space, as CLIP's do. Nothing is trained,
    so a test split alone is enough."""

    name, title, source, fidelity = "zero-shot", "Zero-shot", "Radford et al., 2021", "textbook"
    needs = ("a shared space",)
    directed = False

    def fit(self, problem: Problem, direction: Direction) -> Space:
        steps = UNIT, Function("dense")
        return Space(steps, steps, "cosine")
