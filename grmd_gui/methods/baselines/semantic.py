"""Semantic matching, alone and after CCA."""

from dataclasses import dataclass

from grmd_gui.common.arrays import Direction
from grmd_gui.methods.core.classes import logistic
from grmd_gui.methods.core.method import Method
from grmd_gui.methods.core.parameters import AUTO, number
from grmd_gui.methods.core.problem import Problem
from grmd_gui.methods.core.solvers import canonical
from grmd_gui.methods.core.space import Space
from grmd_gui.methods.core.standard import DENSE_PAIRS, Data, ranking, ridge, with_choices
from grmd_gui.methods.core.steps import Linear, Steps

MOST_DIMENSIONS = 256


@dataclass(frozen=True)
class Sm(Method):
    """Represents each item by its class probabilities, from one logistic model a modality.

    Each minimises the log loss + ‖weights‖²/2C.
    """

    name, title, source, fidelity = "sm", "SM", "Rasiwasia et al., 2010", "textbook"
    directed = False
    late_imports = ("sklearn.linear_model", "sklearn.cluster")  # SEP, a subclass, clusters
    max_pairs = DENSE_PAIRS

    penalty: float = number(
        1.0, 0.001, 1000, "Penalty", "Multiplies the classifiers' ℓ2 penalty: higher guards "
        "against overfitting, lower fits closer.",
    )  # fmt: skip
    ranking: str = ranking("centred-cosine")

    def classifiers(self, data: Data) -> tuple[Steps, Steps]:
        """From the standardised images, and texts, to class probabilities."""
        X, Y, S = data.matrices
        return logistic(X, S, self.penalty), logistic(Y, S, self.penalty)

    def fit(self, problem: Problem, direction: Direction) -> Space:
        data = Data.of(problem)
        return data.space(*self.classifiers(data), self.ranking, class_axes=True)


@dataclass(frozen=True)
class Scm(Sm):
    """Semantic matching on the CCA projections.

    `Sm`'s objective, on XU and YV.
    """

    name, title = "scm", "SCM"
    directed = False

    ridge: float = ridge(0.01)
    dimensions: int | str = number(
        AUTO, 2, MOST_DIMENSIONS, "Dimensions", "More keep more detail and more noise. Auto keeps "
        f"all, up to {MOST_DIMENSIONS}; 0 takes the number of classes, but at least 10.",
        "log or zero", typical=128,
    )  # fmt: skip

    def fit(self, problem: Problem, direction: Direction) -> Space:
        space = super().fit(problem, direction)
        return with_choices(space, self, dimensions=self._dimension(Data.of(problem)))

    def classifiers(self, data: Data) -> tuple[Steps, Steps]:
        X, Y, S = data.matrices
        U, _, V = canonical(X, Y, self.ridge, self._dimension(data))
        image, text = logistic(X @ U, S, self.penalty), logistic(Y @ V, S, self.penalty)
        return (Linear(U), *image), (Linear(V), *text)

    def _dimension(self, data: Data) -> int:
        """CCA orders its directions without the labels, so the classes may lie in any of them."""
        wanted = MOST_DIMENSIONS if isinstance(self.dimensions, str) else self.dimensions
        return data.dimension(wanted)
