"""The regression methods' objectives are convex, so a zero gradient shows the minimum."""

import numpy as np
import pytest

from grmd_gui.methods.baselines.crcmr import Crcmr
from grmd_gui.methods.baselines.crlda import Crlda
from grmd_gui.methods.baselines.gsssl import Gsssl
from grmd_gui.methods.baselines.jfssl import Jfssl
from grmd_gui.methods.baselines.jrl import Jrl
from grmd_gui.methods.grmd.method import Mdcr
from tests.making import unit
from tests.methods.textbook import (
    Case,
    among_nearest,
    assert_near,
    assert_stationary,
    both_directions,
    class_means,
    coupling,
    distances_to_others,
    knn_laplacian,
    l21,
    plain_laplacian,
    roughness,
    single_and_multiple,
    squared,
    vote_weights,
)

REWEIGHTED = 1e-4  # the ℓ2,1 solver stops after a fixed number of rounds


@both_directions
def test_mdcr(direction):
    case = Case.drawn()
    X, Y = unit(case.images[: case.n]), unit(case.texts[: case.n])

    def objective(U, V):
        queries = X @ U if direction == "i2t" else Y @ V
        fits = 0.3 * squared(X @ U - Y @ V) + 0.7 * squared(queries - case.S)
        return fits + 2 * squared(U) + 5 * squared(V)

    space = Mdcr(lam=0.3, beta1=2, beta2=5).fit(case.problem, direction)
    assert_stationary(objective, space.embed("image", np.eye(6)), space.embed("text", np.eye(5)))


def heat_graph(rows, k):
    distances = distances_to_others(rows)
    near = among_nearest(distances, k)
    W = near * np.exp(-(distances**2) / (2 * np.mean(distances[near] ** 2)))
    return np.maximum(W, W.T)


@single_and_multiple
def test_jfssl(several):
    case = Case.drawn(several=several)
    X, Y, S = case.X, case.Y, case.S
    W = np.block([[heat_graph(X, 10), S @ S.T], [S @ S.T, heat_graph(Y, 10)]])
    L = plain_laplacian(W) / W.sum(axis=1).mean()

    def objective(U, V):
        fits = squared(X @ U - S) + squared(Y @ V - S)
        return fits + 2 * l21(U, V) + 1.5 * roughness(L, np.vstack([X @ U, Y @ V]))

    space = Jfssl(gamma=2, omega=1.5).fit(case.problem, "i2t")
    assert_stationary(objective, *case.projections(space), REWEIGHTED)


@single_and_multiple
def test_gsssl(several):
    case = Case.drawn(several=several)
    n, S_0, P = case.n, case.S - case.S.mean(axis=0), class_means(case.S)
    L_x, L_y = knn_laplacian(case.X_all, 10), knn_laplacian(case.Y_all, 10)

    def at_best_targets(outputs, L):
        """The least ‖outputs − T‖² + β·tr(TᵀLT) over the pool's rows of T."""
        free = np.eye(len(L) - n) + 2.5 * L[n:, n:]
        T = np.vstack([S_0, np.linalg.solve(free, outputs[n:] - 2.5 * L[n:, :n] @ S_0)])
        return squared(outputs - T) + 2.5 * roughness(L, T)

    def objective(U, V):
        fits = at_best_targets(case.X_all @ U, L_x) + at_best_targets(case.Y_all @ V, L_y)
        return fits + 0.7 * coupling(P, case.X @ U, case.Y @ V) + 2 * l21(U, V)

    space = Gsssl(beta=2.5, mu=0.7, gamma=2).fit(case.problem, "i2t")
    assert_stationary(objective, *case.projections(space), REWEIGHTED)


@single_and_multiple
def test_jrl(several):
    case = Case.drawn(120, 60, several=several)  # well over its 100 neighbours
    X, Y, S = case.X, case.Y, case.S
    L_x, L_y = knn_laplacian(case.X_all, 100), knn_laplacian(case.Y_all, 100)

    def objective(U, V):
        fits = squared(X @ U - S) + squared(Y @ V - S) + 0.6 * squared(X @ U - Y @ V)
        graphs = roughness(L_x, case.X_all @ U) + roughness(L_y, case.Y_all @ V)
        return fits + 1.7 * graphs + 3 * l21(U, V)

    weights = {"lam": 0.6, "sigma": 1.7, "gamma": 3}
    U, V = case.projections(Jrl(**weights, ranking="cosine").fit(case.problem, "i2t"))
    assert_stationary(objective, U, V, REWEIGHTED)

    voted, _ = case.embedded(Jrl(**weights).fit(case.problem, "i2t"))
    votes = vote_weights(case.X_all @ U, np.vstack([X @ U, Y @ V]), 100)
    assert_near(voted, votes @ np.vstack([S, S]))


@both_directions
@pytest.mark.parametrize(
    ("rho", "used"), [(0.2, 0.2), (1, 0.3 * 0.7 / 0.6)], ids=["free", "capped"]
)
def test_crlda(direction, rho, used):
    case = Case.drawn()
    X, Y, P = case.X, case.Y, class_means(case.S)

    def objective(U, V):
        queries = X @ U if direction == "i2t" else Y @ V
        fits = 0.3 * squared(X @ U - Y @ V) + 0.7 * squared(queries - case.S)
        within, between = squared(Y @ V - P @ Y @ V), squared(P @ Y @ V)
        return fits + 0.6 * (within - used * between) + 8 * (squared(U) + squared(V))

    space = Crlda(lam=0.3, alpha=0.6, rho=rho, beta=8).fit(case.problem, direction)
    assert_stationary(objective, *case.projections(space))


def learnt_coder(X, atoms):
    """The map from rows to codes, after ten sweeps down ‖X − JΘ‖² + ‖J‖² from `atoms`."""

    def coder():
        return atoms.T @ np.linalg.inv(atoms @ atoms.T + np.eye(len(atoms)))

    for _ in range(10):
        J = X @ coder()
        for j in range(len(atoms)):
            unexplained = X - np.delete(J, j, axis=1) @ np.delete(atoms, j, axis=0)
            best = J[:, j] @ unexplained / squared(J[:, j])
            atoms[j] = best / max(1, np.linalg.norm(best))
    return coder()


@single_and_multiple
def test_crcmr(several):
    case = Case.drawn(several=several)
    S, P, first = case.S, class_means(case.S), case.problem.rng().permutation(case.n)[:4]
    code_x, code_y = (learnt_coder(rows, unit(rows[first])) for rows in (case.X, case.Y))
    J_x, J_y = case.X @ code_x, case.Y @ code_y

    def objective(U, V):
        fits = squared(J_x @ U - S) + squared(J_y @ V - S) + 0.8 * coupling(P, J_x @ U, J_y @ V)
        return fits + 0.2 * case.n * (squared(U) + squared(V))

    image, text = case.projections(Crcmr(mu=0.8, ridge=0.2, atoms=4).fit(case.problem, "i2t"))
    U, V = np.linalg.pinv(code_x) @ image, np.linalg.pinv(code_y) @ text
    assert_near(np.vstack([code_x @ U, code_y @ V]), np.vstack([image, text]))
    assert_stationary(objective, U, V)
