"""Match-graph construction, extended to retrieval."""

from dataclasses import dataclass, replace

import numpy as np

from grmd_gui.common.arrays import Array, Direction
from grmd_gui.common.progress import track
from grmd_gui.methods.core.method import Method
from grmd_gui.methods.core.neighbours import squared_distances
from grmd_gui.methods.core.parameters import number
from grmd_gui.methods.core.pooling import vote
from grmd_gui.methods.core.problem import Problem, prepared
from grmd_gui.methods.core.solvers import canonical, ridged
from grmd_gui.methods.core.space import Space
from grmd_gui.methods.core.standard import DENSE_PAIRS, Data
from grmd_gui.methods.core.steps import Linear

NODES = 5000  # the confidence matrix is dense


@dataclass(frozen=True)
class MatchGraph(Method):
    """Grows a graph of verified matches (training pairs that share a label) on a budget of
    comparisons, and scores two items by the diffusion between their neighbours in it.

    It minimises nothing. In each round every node tests its two untested partners of highest
    confidence Π = (1 − a)(I − aŴ)⁻¹, where Ŵ is the normalised graph of the matches so far.
    Nearness in a CCA space settles ties. With u an item's weights on its k nearest nodes, the
    score is u_query·Π·u_galleryᵀ.
    """

    name, title = "match-graph", "Match graph"
    source, fidelity = "Kim et al., 2012", "reconstructed"
    directed = False
    late_imports = ("scipy.sparse.csgraph",)
    max_pairs = DENSE_PAIRS

    rounds: int = number(5, 1, 20, "Rounds", "More spend more comparisons.", "linear", tuned=False)
    reach: float = number(
        0.99, 0.5, 0.999, "a", "Higher diffuses further.", "linear", tuned=False, word="reach"
    )
    k: int = number(
        100, 1, 500, "k", "More place an item by a wider neighbourhood.", word="neighbours"
    )

    def fit(self, problem: Problem, direction: Direction) -> Space:
        data = Data.of(problem)
        X, Y, _ = data.matrices
        U, V, nodes, factor, hits = _grown(problem, self.rounds, self.reach)
        image = Linear(U), vote(problem, X[nodes] @ U, factor, self.k)
        text = Linear(V), vote(problem, Y[nodes] @ V, factor, self.k)
        note = f"Hit ratio in each round: {', '.join(f'{hit:.2f}' for hit in hits)}."
        return replace(data.space(image, text, "dot"), notes=(note,))


@prepared
def _grown(
    problem: Problem, rounds: int, a: float
) -> tuple[Array, Array, Array, Array, list[float]]:
    """CCA's U and V, the rows that are nodes, F with Π = FFᵀ, and each round's hit ratio."""
    data = Data.of(problem)
    X, Y, S = data.matrices
    U, _, V = canonical(X, Y, 0.01, data.dimension())
    nodes = np.sort(problem.rng().permutation(len(X))[:NODES])
    n = len(nodes)
    places = np.hstack([X[nodes] @ U, Y[nodes] @ V])
    closeness = 1e-6 / (1 + np.sqrt(squared_distances(places, places)))
    matches = S[nodes] @ S[nodes].T > 0
    tested = np.eye(n, dtype=bool)
    confidence = np.zeros((n, n))
    hits = []
    for _ in track(range(rounds), "Verifying matches"):
        proposed = _proposals(confidence, closeness, tested)
        hits.append((proposed & matches).sum() / max(1, proposed.sum()))
        tested |= proposed
        edges = tested & matches
        np.fill_diagonal(edges, False)
        confidence = _diffusion(edges, a)
    return U, V, nodes, np.linalg.cholesky(confidence).astype(np.float32), hits


def _proposals(confidence: Array, closeness: Array, tested: Array) -> Array:
    """(n, n) bool, symmetric: each node with its two untested partners of highest confidence."""
    merits, nodes = np.where(tested, -np.inf, confidence + closeness), np.arange(len(tested))
    proposed = np.zeros_like(tested)
    for _ in range(2):
        best = merits.argmax(axis=1)
        proposed[nodes, best], merits[nodes, best] = True, -np.inf
    return (proposed | proposed.T) & ~tested


def _diffusion(edges: Array, a: float) -> Array:
    """(1 − a)(I − aŴ)⁻¹, where Ŵ = D^(−½) W D^(−½) and W is 1 at the edges.

    Nothing diffuses between parts that no edge joins, so each part is inverted alone.
    """
    from scipy.sparse import csgraph, csr_array

    count, part_of = csgraph.connected_components(csr_array(edges), directed=False)
    result = np.zeros(edges.shape)
    for part in range(count):
        inside = np.ix_(part_of == part, part_of == part)
        scale = 1 / np.sqrt(edges[inside].sum(axis=1).clip(min=1))
        system = ridged(np.where(edges[inside], -a * scale, 0) * scale[:, None], 1)
        result[inside] = (1 - a) * np.linalg.inv(system)
    return result
