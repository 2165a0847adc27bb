from dataclasses import dataclass, replace
from itertools import islice, product

import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import pairwise_distances
from sklearn.neighbors import NearestNeighbors, kneighbors_graph

from grmd_gui import GRMD, InputError, Settings, load_dataset
from grmd_gui.methods.core import neighbours
from grmd_gui.methods.core.parameters import number
from grmd_gui.methods.core.problem import FeatureRows, Problem, if_prepared
from grmd_gui.methods.core.steps import Mix
from grmd_gui.methods.grmd import bases, solving
from grmd_gui.methods.grmd.method import GrmdMethod, Uncoupled
from grmd_gui.studies.comparison import Protocol
from tests.making import features, maps, unit

CORNERS = list(product((0.01, 0.99), (0, 10), (1e-4, 100), (1e-4, 100)))
SHAPES = {
    "tall": (120, 20, 9),
    "wide": (40, 90, 60),
    "iterated": (330, 420, 310),
    "iterated tall": (400, 320, 30),
}


def laplacian(A, k=10):
    W = kneighbors_graph(A, k).toarray()
    W = np.maximum(W, W.T)
    return np.eye(len(A)) - W / np.sqrt(np.outer(W.sum(axis=1), W.sum(axis=1)))


def dense_solve(X, Y, S, direction, lam, alpha, beta1, beta2, k=10):
    """Both stationarity conditions as one linear system."""
    way = 1 if direction == "i2t" else -1
    (A, B), (on_a, on_b) = (unit(X), unit(Y))[::way], (beta1, beta2)[::way]
    p, q = A.shape[1], B.shape[1]
    system = np.block(
        [
            [A.T @ A + alpha * A.T @ laplacian(A, k) @ A + on_a * np.eye(p), -lam * A.T @ B],
            [-lam * B.T @ A, lam * B.T @ B + on_b * np.eye(q)],
        ]
    )
    W = np.linalg.solve(system, np.vstack([(1 - lam) * A.T @ S, np.zeros((q, S.shape[1]))]))
    return (W[:p], W[p:])[::way]


def assert_close(found, expected, tolerance=1e-3):
    for ours, theirs in zip(found, expected, strict=True):
        assert np.linalg.norm(ours - theirs) < tolerance * np.linalg.norm(theirs)


def projections(space):
    return [steps[-1].matrix for steps in (space.compact().image, space.compact().text)]


@pytest.mark.parametrize("several", [False, True], ids=["single", "multiple"])
@pytest.mark.parametrize("shape", SHAPES)
def test_both_solvers_agree_with_a_dense_solve_at_every_corner(shape, several):
    X, Y, S = (part.astype(float) for part in features(*SHAPES[shape], 4, several))
    problems = [Problem(FeatureRows(X), FeatureRows(Y), S > 0, live=live) for live in (False, True)]
    for corner, direction in product([(0.4, 0.2, 0.3, 1.0), *CORNERS], ("i2t", "t2i")):
        expected = dense_solve(X, Y, S, direction, *corner)
        for problem in problems:
            assert_close(projections(at(corner).fit(problem, direction)), expected)


def decaying(n, p, q, c=4):
    """Features whose variance falls off, as a network's does."""
    X, Y, S = features(n, p, q, c)
    return X * np.arange(1, p + 1) ** -0.6, Y * np.arange(1, q + 1) ** -0.6, S


def at(corner, **more):
    return GrmdMethod(**dict(zip(("lam", "alpha", "beta1", "beta2"), corner, strict=True)), **more)


@pytest.mark.parametrize("direction", ["i2t", "t2i"])
@pytest.mark.parametrize("shape", [(330, 420, 310), (400, 320, 3)])
def test_the_reduced_basis_is_close_everywhere_and_a_start_for_exact_solves(shape, direction):
    X, Y, S = decaying(*shape)
    S = np.column_stack([S, np.zeros(len(S), bool)])  # a class with no training item
    problem = Problem(FeatureRows(X), FeatureRows(Y), S, live=True)
    GrmdMethod().get_ready(problem, direction)
    rng = np.random.default_rng(0)
    near = [(0.4, 0.2, 0.3, 1.0) * 2 ** rng.uniform(-1, 1, 4) for _ in range(4)]
    far = [(0.9, 0.2, 0.3, 1), (0.4, 5, 0.3, 1), (0.4, 0.2, 1e-3, 1), (0.4, 0.2, 0.3, 50)]
    for corner, tolerance in [*product(near, [2e-3]), *product(far, [0.06])]:
        rough = at(corner).rough_space(problem, direction)
        assert isinstance(rough.image[-1], Mix)
        U, V = dense_solve(X, Y, S, direction, *corner)
        found = problem.images.through(rough.image), rough.embed("text", Y)
        assert_close(found, (unit(X) @ U, unit(Y) @ V), tolerance)
    for corner in [*near, *(corner for corner in CORNERS if corner[1])]:
        expected = dense_solve(X, Y, S, direction, *corner)
        assert_close(projections(at(corner).fit(problem, direction)), expected)


@pytest.mark.parametrize("direction", ["i2t", "t2i"])
def test_a_hurried_fit_makes_no_eigenbasis_and_a_new_k_no_graph_term(direction, monkeypatch):
    monkeypatch.setattr(solving, "_SLOW_FROM", 300)
    monkeypatch.setattr(solving, "_LONG_FROM", 300)
    X, Y, S = decaying(400, 350, 320)
    problem = Problem(FeatureRows(X), FeatureRows(Y), S, live=True)
    usual = 0.4, 0.2, 0.3, 1.0
    expected = dense_solve(X, Y, S, direction, *usual)
    assert_close(projections(at(usual).fit(problem.in_a_hurry, direction)), expected)
    assert not if_prepared(problem, solving._iteration, direction, "unit")
    moved = 0.45, 0.2, 0.4, 1.0
    rough = at(moved).rough_space(problem.in_a_hurry, direction)
    assert_close(projections(rough), dense_solve(X, Y, S, direction, *moved), 0.05)

    at(usual).get_ready(problem, direction)
    other = at(usual, k=3)
    expected = dense_solve(X, Y, S, direction, *usual, k=3)
    assert_close(projections(other.fit(problem.in_a_hurry, direction)), expected)
    assert not if_prepared(problem, solving._graph_term, other.shape(direction))


@pytest.mark.parametrize("scaling", ["unit", "none"])
def test_wide_sparse_features_are_solved_without_a_basis(scaling, monkeypatch):
    X, _, S = features(200, 30)
    rng = np.random.default_rng(0)
    Y = rng.random((200, 600)) * (rng.random((200, 600)) < 2 / np.arange(2, 602) ** 0.8)
    problem = Problem(FeatureRows(X), FeatureRows(sparse.csr_array(Y)), S)
    direct = Problem(FeatureRows(X.astype(float)), FeatureRows(Y), S)
    monkeypatch.setattr(solving, "_SPARSE_UP_TO", 100)
    for corner, direction in product([(0.4, 0.2, 0.3, 1.0), *CORNERS], ("i2t", "t2i")):
        method = at(corner, scaling=scaling)
        expected = projections(method.fit(direct, direction))
        assert_close(projections(method.fit(problem, direction)), expected)
    assert not if_prepared(problem, bases.basis, "text", scaling, False)


def test_a_subclass_with_its_own_parameter_and_fit_gets_no_rough_space_of_grmds():
    @dataclass(frozen=True)
    class Mine(GrmdMethod):
        extra: float = number(1.0, 0.1, 10)

        def fit(self, problem, direction):
            return replace(super().fit(problem, direction), rule="dot")

    X, Y, S = decaying(330, 420, 20)
    problem = Problem(FeatureRows(X), FeatureRows(Y), S, live=True)
    Mine().get_ready(problem, "i2t")
    assert GrmdMethod().rough_space(problem, "i2t")
    assert Mine().rough_space(problem, "i2t") is None


def test_the_estimator():
    X, Y, S = (part.astype(float) for part in features(80))
    names = np.array(["pear", "apple", "fig"])[S.argmax(axis=1)]
    model = GRMD.from_preset("wikipedia").fit(X, Y, names)
    assert model.classes_.tolist() == ["apple", "fig", "pear"]
    U, V = model.projections("t2i")
    assert_close((U, V), dense_solve(X, Y, S[:, [1, 2, 0]], "t2i", 0.4, 0.1, 1.0, 0.2), 1e-8)
    expected = -pairwise_distances(unit(Y[:5]) @ V, unit(X[:9]) @ U)
    np.testing.assert_allclose(model.scores(X[:9], Y[:5], "t2i"), expected, atol=1e-9)


@pytest.mark.parametrize("shape", [(60, 9, 8), (30, 70, 50)])
@pytest.mark.parametrize("scaling", ["unit", "none", "standardise"])
def test_sparse_features_and_repeated_rows(shape, scaling):
    X, Y, S = features(*shape)
    X[1], Y[2], X[:, 0] = X[0], 0, 1
    options = {"alpha": 0, "scaling": scaling}
    found = GRMD(**options).fit(sparse.csr_matrix(X), sparse.csc_array(Y), S).projections("i2t")
    assert_close(found, GRMD(**options).fit(X, Y, S).projections("i2t"), 1e-4)


def test_algorithm_1_descends_to_the_direct_solution():
    X, Y, S = features(80)
    method, problem = GrmdMethod(), Problem(FeatureRows(X), FeatureRows(Y), S)
    system, weights = method.equations(problem, "i2t", True), method.weights("i2t")
    steps = list(islice(system.alternate(weights, np.ones((7, 3))), 40))
    objectives = [
        system.objective(weights, *step) + method.label_terms(problem, "i2t") for step in steps
    ]
    assert (np.diff(objectives) < 1e-9).all()
    U, V = dense_solve(X, Y, S, "i2t", 0.4, 0.2, 0.3, 1.0)
    u, g = steps[-1]
    space = method.space_of(problem, "i2t", system.query.steps(u), system.gallery.steps(g))
    assert_close(projections(space), (U, V))
    A, B, L, S = unit(X) @ U, unit(Y) @ V, laplacian(unit(X)), S * 1.0
    fits = 0.4 * ((A - B) ** 2).sum() + 0.6 * ((A - S) ** 2).sum()
    paper = fits + 0.2 * np.trace(A.T @ L @ A - S.T @ L @ S) + 0.3 * (U**2).sum() + (V**2).sum()
    assert objectives[-1] == pytest.approx(paper, rel=1e-5)


def test_ablation_b_fits_each_side_to_the_labels():
    X, Y, S = features(80)
    expected = [
        np.linalg.solve(A.T @ A + 0.2 * A.T @ laplacian(A) @ A + beta * np.eye(A.shape[1]), A.T @ S)
        for A, beta in ((unit(X), 0.3), (unit(Y), 1.0))
    ]
    assert_close(
        projections(Uncoupled().fit(Problem(FeatureRows(X), FeatureRows(Y), S), "t2i")), expected
    )


def test_neighbours_exact_and_approximate():
    X = features(3000, 40, c=10, noise=0.3)[0] + 1000  # far from the origin
    true = NearestNeighbors(n_neighbors=10).fit(X.astype(float)).kneighbors()[1]
    np.testing.assert_array_equal(np.sort(neighbours.neighbours(X, 10)[0]), np.sort(true))
    for items in (X - 1000, sparse.csr_array(X - 1000)):
        found = neighbours.approximate(items, 10)[0]
        assert (found[:, :, None] == true[:, None]).any(axis=2).mean() > 0.95


def test_neighbours_that_float32_cannot_tell_apart():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(40, 6)).repeat(8, axis=0) + 1e-6 * rng.normal(size=(320, 6))
    X[:5] += 9  # so that only some rows are in doubt
    distances = np.linalg.norm(X[:, None] - X, axis=2) + np.diag(np.full(320, np.inf))
    for reach in (3, 20):
        found = neighbours.Neighbourhoods(X, reach).nearest(3)[0]
        lengths = np.take_along_axis(distances, found, axis=1)
        np.testing.assert_allclose(np.sort(lengths), np.sort(distances)[:, :3], rtol=0.02)


def test_approximate_neighbours_are_distinct_others_even_where_the_cells_hold_too_few():
    X = features(700, 5)[0]
    X[:300] = X[0]
    found = neighbours.approximate(X, 200)[0]
    assert all(len(set(near) - {row, -1}) == 200 for row, near in enumerate(found))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda X, Y, S: GRMD(lam=1).fit(X, Y, S), "lambda must be a number, 0.01 to 0.99"),
        (lambda X, Y, S: GRMD().fit(X[1:], Y, S), "89 images, 90 texts"),
        (lambda X, Y, S: GRMD().fit(X * np.nan, Y, S), "images holds NaN"),
        (lambda X, Y, S: GRMD().fit(X, Y, np.ones(90)), "1 class"),
        (
            lambda X, Y, S: GRMD().fit(X, Y, S).scores(Y, Y, "i2t"),
            "12 image features, but these have 7",
        ),
        (lambda X, Y, S: GRMD().fit(X, Y, S).projections("both"), "i2t"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(InputError, match=message):
        call(*features())


def test_equal_items_tie_exactly_so_both_solvers_give_one_map():
    """Fifty of the sample's test captions have the same known words."""
    dataset, method = load_dataset("sample"), Settings.of().i2t
    cold, live = (Protocol().experiment(dataset, live).run(method, "i2t") for live in (False, True))
    assert live.map == pytest.approx(cold.map, abs=5e-5)
    X, Y, S = features(90)
    scores = GRMD().fit(X, Y, S).scores(X, Y[[0] * 37], "i2t")
    assert (scores == scores[:, :1]).all()


def test_the_known_wikipedia_figures(public_data):
    found = maps(public_data / "wikipedia", Settings.of("grmd", "wikipedia"))
    assert found == pytest.approx([0.270, 0.223], abs=0.003)
