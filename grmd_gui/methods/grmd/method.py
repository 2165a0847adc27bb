"""GRMD as a method, with MDCR and the paper's ablation, which share its solver."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from grmd_gui.common.arrays import Direction, sides
from grmd_gui.methods.core.method import Method
from grmd_gui.methods.core.parameters import Parameter, choice, number
from grmd_gui.methods.core.problem import Problem
from grmd_gui.methods.core.space import RANKING_HELP, Space
from grmd_gui.methods.core.steps import Steps
from grmd_gui.methods.grmd.bases import SCALINGS, laplacian
from grmd_gui.methods.grmd.equations import Equations, Weights, equations
from grmd_gui.methods.grmd.solving import Shape, get_ready, rough_solution, solution

_WEIGHTS = ("lambda", "alpha", "beta1", "beta2")
_NEAR = 2.2  # the factor around the present values within which a reduced basis is exact
# Where a reduced basis is built: points that cover four sliders evenly, pushed towards their ends.
_POSITIONS = (1 - np.cos(np.pi * (np.arange(1, 17)[:, None] * np.sqrt([2, 3, 5, 7]) % 1))) / 2


@dataclass(frozen=True)
class Coupled(Method):
    """The terms that GRMD and MDCR share."""

    quick = True
    budget = 160  # a trial costs far less than the set-up that they share

    lam: float = number(
        0.4, 0.01, 0.99, "λ", "Pairing against classes: higher pulls each picture towards its own "
        "text, lower pulls queries towards their class labels.", "linear", word="pairing",
    )  # fmt: skip
    beta1: float = number(
        0.3, 1e-4, 100, "β₁", "Fit against simplicity for the image projection: higher guards "
        "against overfitting, lower follows the training pictures closely.", word="image ridge",
    )  # fmt: skip
    beta2: float = number(
        1.0, 1e-4, 100, "β₂", "Fit against simplicity for the text projection: higher guards "
        "against overfitting, lower follows the training texts closely.", word="text ridge",
    )  # fmt: skip
    scaling: str = choice(
        "unit", SCALINGS, "Scaling", "Done to the features first: rows to unit length, nothing, "
        "or each feature to zero mean and unit deviation.",
    )  # fmt: skip
    ranking: str = choice("euclidean", ("euclidean", "cosine", "vote"), "Ranking", RANKING_HELP)

    def graph(self) -> tuple[float, int | None]:
        """The graph term's weight, and its neighbour count if it is needed."""
        return 0.0, None

    def weights(self, direction: Direction) -> Weights:
        alpha, _ = self.graph()
        if direction == "i2t":
            return Weights(self.lam, alpha, query_penalty=self.beta1, gallery_penalty=self.beta2)
        return Weights(self.lam, alpha, query_penalty=self.beta2, gallery_penalty=self.beta1)

    def equations(self, problem: Problem, direction: Direction, diagonal: bool) -> Equations:
        _, k = self.graph()
        return equations(problem, direction, self.scaling, k, diagonal)

    def shape(self, direction: Direction) -> Shape:
        return Shape(direction, self.scaling, self.graph()[1])

    def fit(self, problem: Problem, direction: Direction) -> Space:
        steps = solution(problem, self.shape(direction), self.weights(direction))
        return self.space_of(problem, direction, *steps)

    def rough_space(self, problem: Problem, direction: Direction) -> Space | None:
        # A vote is itself the slow part, and a subclass with its own fit has its own solution.
        if self.ranking == "vote" or type(self).fit is not Coupled.fit:
            return None
        steps = rough_solution(problem, self.shape(direction), self.weights(direction))
        return self.space_of(problem, direction, *steps) if steps else None

    def get_ready(self, problem: Problem, direction: Direction) -> None:
        sliders = [found for name, found in self.parameters().items() if name in _WEIGHTS]
        near, far = [self], []
        for position in _POSITIONS:
            placed = list(zip(sliders, position, strict=False))
            near.append(self.changed({s.name: _near(s, self[s.name], at) for s, at in placed}))
            far.append(self.changed({s.name: s.at(at) for s, at in placed}))
        weights = ([method.weights(direction) for method in methods] for methods in (near, far))
        get_ready(problem, self.shape(direction), *weights)

    def space_of(
        self, problem: Problem, direction: Direction, query: Steps, gallery: Steps
    ) -> Space:
        image, text = (query, gallery) if direction == "i2t" else (gallery, query)
        return Space(image, text, "euclidean", class_axes=True).ranked_by(self.ranking, problem)


def _near(parameter: Parameter, value: float, position: float) -> float:
    moved = value * _NEAR ** (2 * position - 1)
    return min(max(moved, parameter.low), parameter.high) if value else 0


@dataclass(frozen=True)
class Mdcr(Coupled):
    """A pair of projections for each direction that ties partners together and regresses the
    query modality onto the labels. It is GRMD with α = 0.

    I2T: λ‖XU − YV‖² + (1 − λ)‖XU − S‖² + β₁‖U‖² + β₂‖V‖²
    T2I: λ‖XU − YV‖² + (1 − λ)‖YV − S‖² + β₁‖U‖² + β₂‖V‖²
    """

    name, title, source, fidelity = "mdcr", "MDCR", "Wei et al., 2016", "textbook"


@dataclass(frozen=True)
class GrmdMethod(Coupled):
    """A pair of projections for each direction that ties partners together, regresses the query
    modality onto the labels, and keeps its neighbours close.

    I2T: λ‖XU − YV‖² + (1 − λ)‖XU − S‖² + α·tr(UᵀXᵀLₓXU) + β₁‖U‖² + β₂‖V‖²
    T2I: λ‖XU − YV‖² + (1 − λ)‖YV − S‖² + α·tr(VᵀYᵀLᵧYV) + β₁‖U‖² + β₂‖V‖²
    """

    name, title, source, fidelity = "grmd", "GRMD", "Wang et al., 2020", "textbook"
    late_imports = ("scipy.sparse",)
    order: ClassVar = ("lambda", "alpha", "beta1", "beta2")

    alpha: float = number(
        0.2, 1e-4, 10, "α", "Smoothness against fit: higher keeps queries that are neighbours "
        "close after projection; 0 turns the graph off.", "log or zero", word="smoothness",
    )  # fmt: skip
    k: int = number(
        10, 1, 200, "k", "Neighbours of each item in the graph: more smooths over wider regions, "
        "fewer keeps to near-copies.", tuned=False, word="neighbours",
    )  # fmt: skip

    def graph(self) -> tuple[float, int | None]:
        if self.alpha == 0:
            return 0.0, None
        return self.alpha, self.k

    def label_terms(self, problem: Problem, direction: Direction) -> float:
        """The objective's constant: (1 − λ)‖S‖² − α·tr(SᵀLS)."""
        asking, _ = sides(direction)
        S, L = problem.targets, laplacian(problem, asking, self.scaling, self.k)
        return float(np.vdot(S, (1 - self.lam) * S - self.alpha * (L @ S)))


@dataclass(frozen=True)
class Uncoupled(GrmdMethod):
    """Ablation B: each modality is fitted to the labels alone, with its own graph term.

    ‖XU − S‖² + α·tr(UᵀXᵀLₓXU) + β₁‖U‖² + ‖YV − S‖² + α·tr(VᵀYᵀLᵧYV) + β₂‖V‖²
    """

    def fit(self, problem: Problem, direction: Direction) -> Space:
        image = self._alone(problem, "i2t", self.beta1)
        text = self._alone(problem, "t2i", self.beta2)
        return Space(image, text, "euclidean", class_axes=True).ranked_by(self.ranking, problem)

    def _alone(self, problem: Problem, direction: Direction, penalty: float) -> Steps:
        """The steps of that direction's query modality: GRMD's at λ = 0."""
        weights = Weights(lam=0, alpha=self.alpha, query_penalty=penalty, gallery_penalty=1)
        return solution(problem, self.shape(direction), weights)[0]
