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
    comparisons, and scores two items by the diffusion between their neighbours in it."""

    name, title = "match-graph", "Match graph"
    source, fidelity = "Kim et al., 2012", "reconstructed"
    directed = False
    late_imports = ("scipy.sparse",)
    max_pairs = DENSE_PAIRS

    rounds: int = number(5, 1, 20, "Rounds", "More spend more comparisons.", "linear", tuned=False)
    reach: float = number(0.99, 0.5, 0.999, "a", "Higher diffuses further.", "linear", tuned=False)
    k: int = number(100, 1, 500, "k", "More place an item by a wider neighbourhood.")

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
    places, n = np.hstack([X[nodes] @ U, Y[nodes] @ V]), len(nodes)
    closeness = 1e-6 / (1 + np.sqrt(squared_distances(places, places)))
    matches = S[nodes] @ S[nodes].T > 0
    tested, confidence, hits = np.eye(n, dtype=bool), np.zeros((n, n)), []
    for _ in track(range(rounds), "Verifying matches"):
        best = np.argpartition(np.where(tested, np.inf, -confidence - closeness), 1)[:, :2]
        proposed = np.zeros((n, n), dtype=bool)
        np.put_along_axis(proposed, best, True, axis=1)
        proposed = (proposed | proposed.T) & ~tested
        hits.append((proposed & matches).sum() / max(1, proposed.sum()))
        tested |= proposed
        edges = tested & matches & ~np.eye(n, dtype=bool)
        scale = 1 / np.sqrt(edges.sum(axis=1).clip(min=1))
        confidence = (1 - a) * np.linalg.inv(ridged(-a * edges * scale * scale[:, None], 1))
    return U, V, nodes, np.linalg.cholesky(confidence).astype(np.float32), hits
