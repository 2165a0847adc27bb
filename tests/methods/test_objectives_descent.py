"""The methods that learn by descent, against PyTorch's gradients and optimisers.

`test_references.py` checks BPRHML's and DML's gradients.
"""

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from grmd_gui.methods.baselines.bprhml import Bprhml
from grmd_gui.methods.baselines.cmolrs import Cmolrs
from grmd_gui.methods.baselines.dml import Dml
from grmd_gui.methods.core.steps import Linear, apply
from tests.making import unit
from tests.methods.textbook import (
    Case,
    assert_near,
    assert_same_space,
    both_directions,
    class_means,
    roughness,
    squared,
)


@pytest.fixture
def torch():
    import torch

    torch.manual_seed(0)
    with threadpool_limits(1):  # these matrices are too small to share out
        yield torch


def all_triplets(S):
    """Each query, positive and negative, and the chance of drawing those three."""
    same = S @ S.T > 0
    i, j, k = np.nonzero(same[:, :, None] & ~same[:, None, :])
    return i, j, k, 1 / (len(S) * same.sum(axis=1) * (~same).sum(axis=1))[i]


def assert_minimised(torch, loss, U, V):
    """L-BFGS finds no loss much lower, and the same space. With no more features than
    dimensions, these losses are convex in WWᵀ, so its start does not matter."""
    best = [(0.1 * torch.randn(W.shape, dtype=float)).requires_grad_() for W in (U, V)]
    optimiser = torch.optim.LBFGS(best, max_iter=100, line_search_fn="strong_wolfe")

    def evaluate():
        optimiser.zero_grad()
        value = loss(*best)
        value.backward()
        return value

    optimiser.step(evaluate)
    best = [W.detach() for W in best]
    found = loss(torch.tensor(U, dtype=float), torch.tensor(V, dtype=float))
    assert found.item() == pytest.approx(loss(*best).item(), rel=2e-3)
    assert_same_space((U, V), [W.numpy() for W in best], 0.05)


@both_directions
def test_cmolrs(torch, direction):
    case = Case.drawn(24, p=5, q=4)
    X, Y, S = unit(case.X), unit(case.Y), case.S
    i, j, k, chances = all_triplets(S)
    gallery = Y if direction == "i2t" else X
    apart = np.linalg.norm(gallery[j] - gallery[k], axis=1)
    margins = torch.tensor(0.8 * (0.3 * apart + 0.7 * np.abs(S[j] - S[k]).sum(axis=1)))

    def hinges(U, V):
        scores = (torch.tensor(X) @ U) @ (torch.tensor(Y) @ V).T
        if direction == "t2i":
            scores = scores.T
        return torch.relu(margins - scores[i, j] + scores[i, k])

    def loss(U, V):
        return hinges(U, V) @ torch.tensor(chances) + 0.05 * (squared(U) + squared(V))

    method = Cmolrs(alpha=0.3, beta=0.8, decay=0.05)
    U, V = case.projections(method.fit(case.problem, direction))
    assert_minimised(torch, loss, U, V)

    weights = [torch.tensor(W, dtype=float, requires_grad=True) for W in (U, V)]
    hinges(*weights).mean().backward()
    found = method.gradient(X, Y, S, direction)(U, V, i, j, k)
    assert_near(np.vstack(found), np.vstack([W.grad for W in weights]))


def test_bprhml(torch):
    case = Case.drawn(24, p=5, q=4)
    X, Y, P = torch.tensor(unit(case.X)), torch.tensor(unit(case.Y)), class_means(case.S)
    L = torch.tensor(np.eye(48) - np.block([[P, P], [P, P]]) / 2)
    i, j, k, chances = all_triplets(case.S)

    def ranking_loss(distances):
        each = torch.nn.functional.softplus(distances[i, j] - distances[i, k])
        return each @ torch.tensor(chances)

    def loss(U, V):
        distances = (((X @ U)[:, None] - Y @ V) ** 2).sum(dim=2)
        ranking = (ranking_loss(distances) + ranking_loss(distances.T)) / 2
        graph = roughness(L, torch.vstack([X @ U, Y @ V]))
        return ranking + 0.1 / 24 * graph + 0.02 * (squared(U) + squared(V))

    space = Bprhml(omega=0.1, decay=0.02).fit(case.problem, "i2t")
    assert_minimised(torch, loss, *case.projections(space))


def trained_in_torch(torch, case, mu, decay, steps):
    """DML's codes a and b, their probabilities, and its weight matrices. One batch holds all."""
    nn = torch.nn
    X, Y, S = (torch.tensor(rows, dtype=torch.float32) for rows in (case.X, case.Y, case.S))
    image, text = (
        nn.Sequential(nn.Linear(p, 256), nn.ReLU(), nn.Dropout(0.5), nn.Linear(256, 64), nn.Tanh())
        for p in (X.shape[1], Y.shape[1])
    )
    head = nn.Linear(64, S.shape[1])
    network = nn.ModuleList([image, text, head])
    optimiser = torch.optim.Adam(network.parameters(), lr=1e-3, weight_decay=decay)
    for _ in range(steps):
        a, b = image(X), text(Y)
        fits = sum(nn.functional.cross_entropy(head(code), S) for code in (a, b, (a + b) / 2))
        optimiser.zero_grad()
        (fits + mu * ((a - b) ** 2).mean()).backward()
        optimiser.step()
    network.eval().requires_grad_(False)
    codes = image(X), text(Y)
    chances = [head(code).softmax(dim=1).numpy() for code in codes]
    matrices = [weight.numpy() for weight in network.parameters() if weight.ndim == 2]
    return [code.numpy() for code in codes], chances, matrices


def test_dml(torch):
    """Each term of the loss ends where it does in PyTorch, from another random start."""
    case = Case.drawn(100)

    def terms(codes, chances, matrices):
        cross_entropy = -np.log(chances)[:, case.S > 0].mean()
        return cross_entropy, np.mean((codes[0] - codes[1]) ** 2), sum(map(squared, matrices))

    space = Dml(mu=8, decay=0.03, epochs=200).fit(case.problem, "i2t")
    images, texts = case.images[:100], case.texts[:100]
    found = terms(
        (apply(space.image[:-2], images), apply(space.text[:-2], texts)),
        (space.embed("image", images), space.embed("text", texts)),
        [step.matrix for step in (*space.image, *space.text[:-2]) if isinstance(step, Linear)],
    )
    assert found == pytest.approx(terms(*trained_in_torch(torch, case, 8, 0.03, 200)), rel=0.1)
