"""Sparse neighbour graphs, their Laplacians, and label propagation."""

from typing import Any, Literal, TypeAlias

import numpy as np

from grmd_gui.common.arrays import Array, Matrix
from grmd_gui.common.progress import check
from grmd_gui.methods.core.neighbours import neighbours, spread

Graph: TypeAlias = Any  # a symmetric SciPy CSR array
Weights: TypeAlias = Literal["binary", "heat", "sigmoid"]


def knn_graph(items: Matrix, count: int, weights: Weights = "binary") -> Graph:
    return graph_of(*neighbours(items, count), weights)


def graph_of(found: Array, distances: Array, weights: Weights = "binary") -> Graph:
    """Joins two items if either is among the other's neighbours."""
    if weights == "sigmoid":
        directed = spread(found, np.exp(-np.logaddexp(0, distances)), len(found))
        return (directed + directed.T) / 2
    values = np.ones(found.shape)
    if weights == "heat" and distances.any():
        values = np.exp(-(distances**2) / (2 * np.mean(distances**2)))
    directed = spread(found, values, len(found))
    return directed.maximum(directed.T).tocsr()


def normalised(graph: Graph) -> Graph:
    """D^(−½) W D^(−½), with 0 for isolated nodes."""
    degrees = graph.sum(axis=1)
    scale = np.divide(1, np.sqrt(degrees), out=np.zeros(len(degrees)), where=degrees > 0)
    return graph.multiply(scale[:, None]).multiply(scale).tocsr()


def laplacian(graph: Graph) -> Graph:
    """I − D^(−½) W D^(−½)."""
    from scipy.sparse import eye_array

    return (eye_array(graph.shape[0]) - normalised(graph)).tocsr()


def roughness(graph: Graph, rows: Array) -> Array:
    """Xᵀ(D − W)X, with the plain Laplacian."""
    return rows.T @ (graph.sum(axis=1)[:, None] * rows - graph @ rows)


def propagate(smooth: Any, known: Array, reach: float) -> Array:
    """(1 − a)(I − aŴ)⁻¹F₀, where `smooth` multiplies by Ŵ and `reach` is a."""
    labels = known
    while True:
        check()
        before, labels = labels, reach * smooth(labels) + (1 - reach) * known
        if not np.linalg.norm(labels - before) > 1e-6 * np.linalg.norm(labels):
            return labels
