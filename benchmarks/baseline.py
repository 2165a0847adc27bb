"""The paper's algorithm, written plainly and well: Gram matrices and graph cached, one Cholesky
factor for each side, seven iterations, and MAP by `argsort`."""

import numpy as np
from scipy import sparse
from scipy.linalg import cho_factor, cho_solve
from sklearn.neighbors import kneighbors_graph


def unit(rows):
    rows = rows.astype(float)
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


class Baseline:
    def __init__(self, images, texts, labels, k=10):
        X, Y, S = unit(images), unit(texts), labels.astype(float)
        self.grams, self.cross = (X.T @ X, Y.T @ Y), X.T @ Y
        self.graphs = tuple(A.T @ (_laplacian(A, k) @ A) for A in (X, Y))
        self.targets = X.T @ S, Y.T @ S

    def solve(self, method, direction):
        """The query modality's projection, then the gallery's."""
        a, b = (0, 1) if direction == "i2t" else (1, 0)
        lam, betas, C = method.lam, (method.beta1, method.beta2), self.cross.T if a else self.cross
        first, second = self.grams[a] + method.alpha * self.graphs[a], lam * self.grams[b]
        for matrix, beta in ((first, betas[a]), (second, betas[b])):
            matrix[np.diag_indices_from(matrix)] += beta
        first, second = (
            cho_factor(m.T, overwrite_a=True, check_finite=False) for m in (first, second)
        )
        G = np.eye(C.shape[1], self.targets[a].shape[1])
        for _ in range(7):
            P = cho_solve(first, lam * C @ G + (1 - lam) * self.targets[a], check_finite=False)
            G = cho_solve(second, lam * (C.T @ P), check_finite=False)
        return P, G

    def change(self, settings, images, texts, relevant):
        """Both directions solved and scored, from test rows of unit length."""
        maps = []
        for direction, (queries, gallery) in (("i2t", (images, texts)), ("t2i", (texts, images))):
            P, G = self.solve(settings[direction], direction)
            left, right = queries @ P, gallery @ G
            maps.append(argsort_map(2 * left @ right.T - (right**2).sum(axis=1), relevant))
        return maps


def argsort_map(scores, relevant):
    hit = np.take_along_axis(relevant, np.argsort(-scores, axis=1), axis=1)
    precision = hit.cumsum(axis=1) / np.arange(1, hit.shape[1] + 1)
    return ((precision * hit).sum(axis=1) / hit.sum(axis=1).clip(min=1)).mean()


def _laplacian(rows, k):
    graph = kneighbors_graph(rows, k)
    graph = graph.maximum(graph.T)
    scale = sparse.diags(np.asarray(graph.sum(axis=1)).ravel() ** -0.5)
    return sparse.identity(len(rows)) - scale @ graph @ scale
