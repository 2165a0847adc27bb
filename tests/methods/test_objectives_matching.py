"""The methods that match class probabilities, against classifiers fitted here; and zero-shot."""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from scipy.special import expit, softmax

from grmd_gui.methods.baselines.semantic import Scm, Sm
from grmd_gui.methods.baselines.sep import Sep
from grmd_gui.methods.baselines.zero_shot import ZeroShot
from grmd_gui.methods.calibrated.method import Calibrated
from tests.making import unit
from tests.methods.textbook import Case, assert_near, cca, single_and_multiple, squared


def probabilities(logits, S):
    """One softmax if the classes of S are exclusive, and otherwise one sigmoid a class."""
    return softmax(logits, axis=1) if S.sum() == len(S) else expit(logits)


def log_loss(logits, S):
    chances = probabilities(logits, S)
    if S.sum() == len(S):
        return -np.log(chances[S > 0]).sum()
    return -np.log(np.where(S > 0, chances, 1 - chances)).sum()


def logistic(rows, S, penalty):
    """Every row's probabilities, by the model of the first rows that minimises the log loss plus
    penalty·‖weights‖²/2. The offsets are free."""
    rows = np.column_stack([rows, np.ones(len(rows))])
    shape = rows.shape[1], S.shape[1]

    def objective(flat):
        weights = flat.reshape(shape)
        return log_loss(rows[: len(S)] @ weights, S) + penalty / 2 * squared(weights[:-1])

    best = minimize(objective, np.zeros(shape).ravel(), method="L-BFGS-B").x
    return probabilities(rows @ best.reshape(shape), S)


def assert_matches(space, case, images, texts):
    """Ranking is by centred cosine, which is the correlation."""
    found = case.embedded(space)
    assert_near(np.vstack(found), np.vstack([images, texts]), 2e-3)
    assert_near(space.scores(*found), 1 - cdist(*found, "correlation"))


@single_and_multiple
def test_sm(several):
    case = Case.drawn(p=33, several=several)  # past 32 columns, the penalty is 100 times higher
    images, texts = logistic(case.X_all, case.S, 300), logistic(case.Y_all, case.S, 3)
    assert_matches(Sm(penalty=3).fit(case.problem, "i2t"), case, images, texts)


@single_and_multiple
def test_scm(several):
    case = Case.drawn(several=several)
    U, _, V = cca(case.X, case.Y, 0.4, 3)
    images, texts = logistic(case.X_all @ U, case.S, 3), logistic(case.Y_all @ V, case.S, 3)
    space = Scm(penalty=3, ridge=0.4, dimensions=3).fit(case.problem, "i2t")
    assert_matches(space, case, images, texts)


def test_sep():
    """Each class's texts lie in two tight clusters, which any k-means finds."""
    rng, entity = np.random.default_rng(0), np.arange(80) % 6
    owners = np.eye(3)[[0, 0, 1, 1, 2, 2]]
    images = rng.normal(size=(80, 4))
    texts = rng.normal(size=(6, 3))[entity] + 0.02 * rng.normal(size=(80, 3))
    case, entities = Case(images, texts, owners[entity] > 0, 60), np.eye(6)[entity[:60]]
    expected = [logistic(rows, entities, 3) @ owners for rows in (case.X_all, case.Y_all)]
    assert_matches(Sep(penalty=3, entities=2).fit(case.problem, "i2t"), case, *expected)


class KernelClassifier:
    """Calibrated matching's model of one modality, whose first len(S) rows are for training."""

    def __init__(self, rows, S):
        distances = cdist(rows, rows[: len(S)], "sqeuclidean")
        self.K = np.exp(-distances / (distances[: len(S)].mean() / 2)) + 1
        self.S, prior = S, S.mean(axis=0)
        self.prior_logits = np.log(prior if S.sum() == len(S) else prior / (1 - prior))
        self.ridge = min([0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30], key=self.held_out_loss)

    def outputs(self, ridge, targets):
        """For every row; and for each training row, by a fit without it."""
        n, targets = len(targets), targets - self.S.mean(axis=0)
        inverse = np.linalg.inv(self.K[:n] + ridge * np.eye(n))
        duals = inverse @ targets
        return self.K @ duals, targets - duals / np.diag(inverse)[:, None]

    def held_out_loss(self, ridge):
        _, held_out = self.outputs(ridge, self.S)
        scales = np.geomspace(2, 30, 16)
        return min(log_loss(scale * held_out + self.prior_logits, self.S) for scale in scales)

    def probabilities(self, targets):
        """The same two sets of outputs, calibrated on the second."""
        everything, held_out = self.outputs(self.ridge, targets)

        def logits(outputs, change):
            slopes, bias, mix = change[:3], change[3:6], change[6:].reshape(3, 3)
            knees = slopes[1] * (outputs - 0.15).clip(0) + slopes[2] * (outputs - 0.35).clip(0)
            return (6 + slopes[0]) * outputs + knees + self.prior_logits + bias + outputs @ mix

        def objective(change):
            penalty = 0.01 * squared(change[:3]) + 2 * squared(change[3:6])
            return log_loss(logits(held_out, change), self.S) + penalty + 0.3 * squared(change[6:])

        best = minimize(objective, np.zeros(15)).x
        return [probabilities(logits(outputs, best), self.S) for outputs in (everything, held_out)]


@single_and_multiple
def test_calibrated(several):
    case = Case.drawn(several=several)
    n, S, X, Y = case.n, case.S, unit(case.images), unit(case.texts)
    of_images, of_texts = KernelClassifier(X, S), KernelClassifier(Y, S)
    p_x, _ = of_images.probabilities(0.7 * S + 0.3 * of_texts.probabilities(S)[1])
    p_y, _ = of_texts.probabilities(0.7 * S + 0.3 * of_images.probabilities(S)[1])
    X, Y = ((Z - Z[:n].mean(axis=0)) / np.sqrt(Z[:n].var(axis=0).sum()) for Z in (X, Y))
    U, correlations, V = cca(X[:n], Y[:n], 0.003, 5)
    cosines = 1 - cdist(X @ U * correlations**2, Y @ V * correlations**2, "cosine")

    def scores(item):
        space = Calibrated(item=item).fit(case.problem, "i2t")
        return space.scores(*case.embedded(space))

    assert_near(scores(0), p_x @ p_y.T, 2e-3)
    assert_near(scores(0.6) - scores(0), 0.6 / 0.4 * cosines, 1e-5)


def test_zero_shot():
    case = Case.drawn(p=5, q=5)
    space = ZeroShot().fit(case.problem, "i2t")
    expected = 1 - cdist(case.images, case.texts, "cosine")
    assert space.scores(*case.embedded(space)) == pytest.approx(expected)
