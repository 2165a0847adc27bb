"""Small problems and dense textbook formulas, with which the objectives' tests are written.

Nothing here calls the product's mathematics. Rows are items: images X, texts Y and labels S.
"""

import numpy as np
import pytest
from scipy.linalg import block_diag, eigh
from scipy.spatial.distance import cdist
from scipy.special import expit

from grmd_gui.methods.core.problem import FeatureRows, Problem
from tests.making import features

single_and_multiple = pytest.mark.parametrize("several", [False, True], ids=["single", "multiple"])
both_directions = pytest.mark.parametrize("direction", ["i2t", "t2i"])


class Case:
    """A problem of the first n rows. The other rows are its unlabelled pool.

    X and Y are the standardised training rows; X_all and Y_all go on to the pool.
    """

    def __init__(self, images, texts, labels, n):
        self.images, self.texts, self.n = images, texts, n
        self.X_all = (images - images[:n].mean(axis=0)) / images[:n].std(axis=0)
        self.Y_all = (texts - texts[:n].mean(axis=0)) / texts[:n].std(axis=0)
        self.X, self.Y, self.S = self.X_all[:n], self.Y_all[:n], labels[:n].astype(float)
        pool = FeatureRows(images[n:]), FeatureRows(texts[n:])
        self.problem = Problem(FeatureRows(images[:n]), FeatureRows(texts[:n]), labels[:n], pool)

    @classmethod
    def drawn(cls, n=60, pool=20, p=6, q=5, c=3, several=False):
        """The classes differ in size, so that a weight that depends on the size shows."""
        images, texts, labels = features(1200, p, q, c, several)
        odds = 1.0 + np.arange(1200) % c
        rows = np.random.default_rng(0).choice(1200, n + pool, False, odds / odds.sum())
        return cls(images[rows].astype(float), texts[rows].astype(float), labels[rows], n)

    def probes(self):
        """The images, and the texts, that standardise to the identity matrix."""
        training = self.images[: self.n], self.texts[: self.n]
        return [rows.mean(axis=0) + np.diag(rows.std(axis=0)) for rows in training]

    def projections(self, space):
        """U and V, of a space that is linear in the standardised features."""
        images, texts = self.probes()
        return space.embed("image", images), space.embed("text", texts)

    def embedded(self, space):
        """All the images, and all the texts."""
        return space.embed("image", self.images), space.embed("text", self.texts)


def squared(matrix):
    return (matrix**2).sum()


def l21(*matrices):
    return sum(np.linalg.norm(matrix, axis=1).sum() for matrix in matrices)


def reweighting(W):
    """D, such that the gradient of ‖W‖₂,₁ is 2DW."""
    return np.diag(1 / (2 * np.sqrt((W**2).sum(axis=1) + 1e-8)))


def roughness(L, rows):
    return (rows * (L @ rows)).sum()


def class_means(S):
    """P, which replaces each row by its class's mean."""
    shares = S / S.sum(axis=1, keepdims=True)
    return shares @ np.diag(1 / shares.sum(axis=0)) @ shares.T


def coupling(weights, A, B):
    """Σᵢⱼ weightsᵢⱼ‖aᵢ − bⱼ‖²."""
    return (weights * cdist(A, B, "sqeuclidean")).sum()


def among_nearest(distances, k):
    """Whether each entry is among the k least of its row, and finite."""
    return (distances.argsort(axis=1).argsort(axis=1) < k) & np.isfinite(distances)


def distances_to_others(rows):
    return cdist(rows, rows) + np.diag(np.full(len(rows), np.inf))


def binary_graph(distances, k):
    near = among_nearest(distances, k)
    return (near | near.T).astype(float)


def normalised(W):
    degrees = W.sum(axis=1)
    degrees[degrees == 0] = np.inf
    return W / np.sqrt(np.outer(degrees, degrees))


def normalised_laplacian(W):
    return np.eye(len(W)) - normalised(W)


def plain_laplacian(W):
    return np.diag(W.sum(axis=1)) - W


def knn_laplacian(rows, k):
    return normalised_laplacian(binary_graph(distances_to_others(rows), k))


def class_laplacian(S):
    """Of the graph that joins all distinct items of a class."""
    W = S @ S.T
    np.fill_diagonal(W, 0)
    return normalised_laplacian(W)


def vote_weights(rows, points, k):
    distances = cdist(rows, points)
    weights = among_nearest(distances, k) * expit(-distances)
    return weights / weights.sum(axis=1, keepdims=True)


def leading(A, B, d):
    """The d largest eigenvalues of Aw = λBw, and their vectors, with WᵀBW = I."""
    values, vectors = eigh(A, B)
    return values[::-1][:d], vectors[:, ::-1][:, :d]


def cca(X, Y, ridge, d):
    """U, the correlations and V, with Uᵀ(Cₓₓ + rI)U = Vᵀ(Cᵧᵧ + rI)V = I."""
    both = np.hstack([X, Y])
    within = block_diag(X.T @ X, Y.T @ Y) / len(X)
    across = both.T @ both / len(X) - within
    correlations, W = leading(across, within + ridge * np.eye(len(within)), d)
    U, V = np.split(np.sqrt(2) * W, [X.shape[1]])
    return U, correlations, V


def latent_target(G, X, Y, d, mu, on_U, on_V):
    """Z, U and V that minimise −‖GᵀZ‖² + μ(‖XU − Z‖² + ‖YV − Z‖² + penalties), with ZᵀZ = nI.

    The penalties are tr(Uᵀ·on_U·U) and tr(Vᵀ·on_V·V). With the best U and V put in, this is an
    n×n eigenproblem.
    """
    G = G - G.mean(axis=0)
    to_U, to_V = np.linalg.solve(X.T @ X + on_U, X.T), np.linalg.solve(Y.T @ Y + on_V, Y.T)
    _, Z = leading(G @ G.T + mu * (X @ to_U + Y @ to_V), np.eye(len(X)) / len(X), d)
    return Z, to_U @ Z, to_V @ Z


def slope(objective, U, V, step=1e-6):
    """The gradient in [U; V], by central differences."""
    W = np.vstack([U, V])
    gradient = np.zeros_like(W)
    for place in np.ndindex(W.shape):
        move = np.zeros_like(W)
        move[place] = step
        above, below = np.split(W + move, [len(U)]), np.split(W - move, [len(U)])
        gradient[place] = (objective(*above) - objective(*below)) / (2 * step)
    return gradient


def assert_stationary(objective, U, V, tolerance=1e-6):
    """The gradient at U and V is nothing beside that at half of them."""
    here, halfway = slope(objective, U, V), slope(objective, U / 2, V / 2)
    assert np.linalg.norm(here) < tolerance * np.linalg.norm(halfway)


def assert_near(found, expected, tolerance=1e-6):
    assert found.shape == expected.shape
    assert np.linalg.norm(found - expected) < tolerance * np.linalg.norm(expected)


def assert_same_space(found, expected, tolerance=1e-6):
    """Two (image, text) pairs of matrices differ at most by one rotation or reflection of both."""
    found, expected = np.vstack(found), np.vstack(expected)
    assert_near(found @ found.T, expected @ expected.T, tolerance)
