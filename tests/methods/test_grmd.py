from itertools import islice, product

import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import pairwise_distances
from sklearn.neighbors import NearestNeighbors, kneighbors_graph

from grmd_gui import GRMD, InputError, Settings, load_dataset
from grmd_gui.methods.core import neighbours
from grmd_gui.methods.core.problem import FeatureRows, Problem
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


def dense_solve(X, Y, S, direction, lam, alpha, beta1, beta2):
    """Both stationarity conditions as one linear system."""
    way = 1 if direction == "i2t" else -1
    (A, B), (on_a, on_b) = (unit(X), unit(Y))[::way], (beta1, beta2)[::way]
    p, q = A.shape[1], B.shape[1]
    system = np.block(
        [
            [A.T @ A + alpha * A.T @ laplacian(A) @ A + on_a * np.eye(p), -lam * A.T @ B],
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
        method = GrmdMethod(**dict(zip(("lam", "alpha", "beta1", "beta2"), corner, strict=True)))
        for problem in problems:
            assert_close(projections(method.fit(problem, direction)), expected)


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
    assert_close(projections(method.space_of(problem, "i2t", system, *steps[-1])), (U, V))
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
