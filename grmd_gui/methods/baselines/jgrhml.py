"""Joint graph regularised heterogeneous metric learning."""

from dataclasses import dataclass

import numpy as np

from grmd_gui.common.arrays import Array, Direction
from grmd_gui.methods.core.classes import class_roughness, shares
from grmd_gui.methods.core.graphs import knn_graph, normalised, propagate
from grmd_gui.methods.core.method import Method
from grmd_gui.methods.core.parameters import number
from grmd_gui.methods.core.pooling import vote
from grmd_gui.methods.core.problem import Problem
from grmd_gui.methods.core.solvers import joint, leading, ridged, singular
from grmd_gui.methods.core.space import Space
from grmd_gui.methods.core.standard import GRAPH_PAIRS, Data, Projection
from grmd_gui.methods.core.steps import Linear, Standardise, Steps, apply


@dataclass(frozen=True)
class Jgrhml(Method):
    """A metric between modalities, smoothed by the label graph and made semantic by label
    propagation.

    The published objective has no minimum but zero, so this takes one update, as the authors'
    code does. From the leading singular vectors U₀ and V₀ of XᵀY,

    U minimises ‖XU − YV₀‖² + ω·tr(UᵀXᵀLXU) + β₁‖U‖²
    V minimises ‖YV − XU₀‖² + ω·tr(VᵀYᵀLYV) + β₂‖V‖²

    where L is the normalised Laplacian that joins a class's items. The standardised projections
    of all items, labelled or not, then form one graph Ŵ of k nearest neighbours. Items are scored
    by the dot product of their rows of F = (1 − a)(I − aŴ)⁻¹F₀.
    """

    name, title, source, fidelity = "jgrhml", "JGRHML", "Zhai, Peng and Xiao, 2013", "checked"
    directed = False
    late_imports = ("scipy.sparse",)
    transductive = True
    max_pairs = GRAPH_PAIRS

    omega: float = number(
        10.0, 0.01, 1000, "ω", "Higher keeps each class compact.", word="tightness"
    )
    beta1: float = number(
        1e4, 0.1, 1e6, "β₁", "Higher simplifies the image projection.", word="image ridge"
    )
    beta2: float = number(
        10.0, 0.1, 1e6, "β₂", "Higher simplifies the text projection.", word="text ridge"
    )
    reach: float = number(
        0.1, 0.01, 0.95, "a", "Higher spreads labels further.", "linear", word="reach"
    )
    k: int = number(
        90, 5, 300, "k", "More neighbours smooth over wider regions.", word="neighbours"
    )

    def fit(self, problem: Problem, direction: Direction) -> Space:
        data = Data.of(problem)
        X, Y, S = data.matrices
        U_0, _, V_0 = singular(X.T @ Y, data.dimension())
        image = self._update(X, Y @ V_0, S, self.beta1)
        text = self._update(Y, X @ U_0, S, self.beta2)
        nodes = np.vstack([apply(image, data.image.everything), apply(text, data.text.everything)])

        # In each column of F₀, the class's items share +1 and the other labelled items share −1.
        sizes = S.sum(axis=0)
        known = np.where(S > 0, 1 / sizes.clip(min=1), -1 / (len(S) - sizes).clip(min=1))
        unknown = np.zeros((len(data.image.pool), S.shape[1]))
        graph = normalised(knn_graph(nodes, self.k, "sigmoid"))
        F = propagate(graph.dot, np.vstack([known, unknown, known, unknown]), self.reach)
        look_up = vote(problem, nodes, F, self.k, exact=True)
        return data.space((*image, look_up), (*text, look_up), "dot", class_axes=True)

    def _update(self, X: Array, target: Array, S: Array, penalty: float) -> Steps:
        matrix = ridged(X.T @ X + self.omega * class_roughness(S, X), penalty)
        U = np.linalg.solve(matrix, X.T @ target)
        return Linear(U), Standardise.fit(X @ U)


@dataclass(frozen=True)
class ConstrainedJgrhml(Projection):
    """JGRHML's published objective, given a minimum by our own constraint on the scale.

    Σᵢⱼ zᵢⱼ‖xᵢU − yⱼV‖² + ω·tr(OᵀLO) + λ‖W‖², with Wᵀ(blockdiag(XᵀX, YᵀY) + 0.01nI)W = I

    W = [U; V] and O = [XU; YV]. For a text j in a class of size m, zᵢⱼ is 1/m if image i is in that
    class, and otherwise −1/(n − m). L is the normalised Laplacian that joins a class's items,
    of both modalities.
    """

    name, title, fidelity = "jgrhml-constrained", "Constrained JGRHML", "reconstructed"
    directed = False
    source = Jgrhml.source

    omega: float = number(
        0.1, 0.001, 100, "ω", "Higher keeps each class compact.", word="tightness"
    )
    lam: float = number(1.0, 0.01, 1e4, "λ", "Higher guards against overfitting.", word="ridge")

    def project(self, data: Data, direction: Direction) -> tuple[Array, Array]:
        X, Y, S = data.matrices
        S, n = shares(S), len(S)
        sizes = S.sum(axis=0)
        within, across = 1 / sizes.clip(min=1), 1 / (n - sizes).clip(min=1)
        z = S * (within + across) - across  # the weights are z @ Sᵀ
        # The first term multiplied out. Each text's weights sum to zero, and so does its block.
        pairs = joint(
            X.T @ ((z @ sizes)[:, None] * X),
            np.zeros((Y.shape[1],) * 2),
            -(X.T @ z) @ (S.T @ Y),
        )
        both = np.block([[X, np.zeros_like(Y)], [np.zeros_like(X), Y]])
        H = ridged(pairs + self.omega * class_roughness(np.vstack([S, S]), both), self.lam)
        _, W = leading(-H, ridged(both.T @ both, 0.01 * n), data.dimension())
        return W[: X.shape[1]], W[X.shape[1] :]
