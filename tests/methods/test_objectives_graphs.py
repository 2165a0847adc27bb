"""The methods that build a graph on their own embedding, against each stage done densely."""

import numpy as np
import pytest
from scipy.linalg import block_diag
from scipy.spatial.distance import cdist
from scipy.special import expit

from grmd_gui.methods.baselines.jgrhml import Jgrhml
from grmd_gui.methods.baselines.match_graph import MatchGraph
from grmd_gui.methods.baselines.s2upg import S2upg
from grmd_gui.methods.core.problem import FeatureRows, Problem
from tests.methods.textbook import (
    Case,
    among_nearest,
    assert_near,
    cca,
    class_laplacian,
    distances_to_others,
    normalised,
    reweighting,
    single_and_multiple,
    vote_weights,
)


@single_and_multiple
def test_jgrhml(several):
    case = Case.drawn(p=14, q=12, several=several)
    X, Y, S, n = case.X, case.Y, case.S, case.n
    left, _, right = np.linalg.svd(X.T @ Y)

    def projection(rows, target, penalty):
        smooth = rows.T @ (np.eye(n) + 3 * class_laplacian(S)) @ rows
        U = np.linalg.solve(smooth + penalty * np.eye(len(smooth)), rows.T @ target)
        return U / (rows @ U).std(axis=0)

    U, V = projection(X, Y @ right[:10].T, 200), projection(Y, X @ left[:, :10], 40)
    nodes = np.vstack([case.X_all @ U, case.Y_all @ V])
    distances = distances_to_others(nodes)
    W = among_nearest(distances, 12) * expit(-distances)
    start = np.zeros((len(case.X_all), 3))
    start[:n] = np.where(S > 0, 1 / S.sum(axis=0), -1 / (n - S.sum(axis=0)))
    spreading = np.eye(len(nodes)) - 0.6 * normalised((W + W.T) / 2)
    F = 0.4 * np.linalg.solve(spreading, np.vstack([start, start]))

    space = Jgrhml(omega=3, beta1=200, beta2=40, reach=0.6, k=12).fit(case.problem, "i2t")
    assert_near(np.vstack(case.embedded(space)), F, 1e-4)
    # The probes are not in the graph, and project to the rows of U and V.
    fresh = vote_weights(np.vstack([U, V]), nodes, 12) @ F
    assert_near(np.vstack(case.projections(space)), fresh, 1e-4)


def hypergraph_laplacian(nodes):
    incidence = among_nearest(cdist(nodes, nodes), 101).T.astype(float)  # nodes × edges
    scaled = incidence / np.sqrt(incidence.sum(axis=1, keepdims=True))
    return np.eye(len(nodes)) - scaled @ scaled.T / 101


def hypergraph_regression(X_all, Y_all, S, gamma, omega):
    """U and V: fitted without the graph, then twice with that of the last fit's embedding."""
    everything, labelled = block_diag(X_all, Y_all), block_diag(X_all[: len(S)], Y_all[: len(S)])
    L = np.zeros((len(everything), len(everything)))
    for _ in range(3):
        H = labelled.T @ labelled + omega * everything.T @ L @ everything
        W = np.ones((len(H), S.shape[1]))
        for _ in range(100):
            W = np.linalg.solve(H + gamma * reweighting(W), labelled.T @ np.vstack([S, S]))
        L = hypergraph_laplacian(everything @ W)
    return np.split(W, [X_all.shape[1]])


def test_s2upg():
    case = Case.drawn(100, 40)
    U, V = hypergraph_regression(case.X_all, case.Y_all, case.S, 3, 2)
    points = np.vstack([case.X @ U, case.Y @ V])
    weights = vote_weights(np.vstack([case.X_all @ U, case.Y_all @ V]), points, 100)
    found = case.embedded(S2upg(gamma=3, omega=2).fit(case.problem, "i2t"))
    assert_near(np.vstack(found), weights @ np.vstack([case.S, case.S]), 1e-3)


@pytest.mark.parametrize(("direction", "whole_weight"), [("i2t", 5), ("t2i", 1)])
def test_s2upg_with_patches(direction, whole_weight):
    """An item's features are its own, then those of its two patches."""
    case = Case.drawn(60, 20, 3 * 4, 3 * 3)
    n, S = case.n, case.S
    parts = []
    for rows in (case.images, case.texts):
        split = rows.reshape(80, 3, -1)
        parts.append((split - split[:n].mean(axis=(0, 1))) / split[:n].std(axis=(0, 1)))
    averages = [split[:, 0] / 2 + split[:, 1] / 4 + split[:, 2] / 4 for split in parts]
    U, V = hypergraph_regression(*averages, S, 1, 2)
    images, texts = parts[0] @ U, parts[1] @ V
    points = np.vstack([side[:n, part] for side in (images, texts) for part in range(3)])

    def votes(rows):
        return vote_weights(rows, points, 100) @ np.tile(S, (6, 1))

    whole = votes(images[:, 0]) @ votes(texts[:, 0]).T
    patches = [votes(images[:, i]) @ votes(texts[:, j]).T for i in (1, 2) for j in (1, 2)]

    training = FeatureRows(case.images[:n]), FeatureRows(case.texts[:n])
    problem = Problem(*training, S > 0, case.problem.pool, parts=3)
    space = S2upg(gamma=1, omega=2).fit(problem, direction)
    expected = whole_weight * whole + np.mean(patches, axis=0)
    assert_near(space.scores(*case.embedded(space)), expected, 1e-3)


@single_and_multiple
def test_match_graph(several):
    case = Case.drawn(several=several)
    n, (U, _, V) = case.n, cca(case.X, case.Y, 0.01, 5)
    places = np.hstack([case.X @ U, case.Y @ V])
    closeness = 1e-6 / (1 + cdist(places, places))
    tested, edges, confidence, ratios = set(), np.zeros((n, n)), np.zeros((n, n)), []
    for _ in range(3):
        proposed = set()
        for i in range(n):
            by_merit = np.argsort(-confidence[i] - closeness[i])
            untested = [j for j in by_merit if j != i and frozenset((i, j)) not in tested]
            proposed |= {frozenset((i, j)) for j in untested[:2]}
        accepted = [(i, j) for i, j in proposed if case.S[i] @ case.S[j]]
        for i, j in accepted:
            edges[i, j] = edges[j, i] = 1
        tested |= proposed
        ratios.append(f"{len(accepted) / len(proposed):.2f}")
        confidence = 0.2 * np.linalg.inv(np.eye(n) - 0.8 * normalised(edges))
    on_images = vote_weights(case.X_all @ U, case.X @ U, 7)
    on_texts = vote_weights(case.Y_all @ V, case.Y @ V, 7)

    space = MatchGraph(rounds=3, reach=0.8, k=7).fit(case.problem, "i2t")
    assert_near(space.scores(*case.embedded(space)), on_images @ confidence @ on_texts.T, 1e-5)
    assert ", ".join(ratios) in space.notes[0]
