"""Deep multimodal learning."""

from dataclasses import dataclass

import numpy as np

from grmd_gui.common.arrays import Array, Direction, softmax
from grmd_gui.common.progress import track
from grmd_gui.methods.core.classes import shares
from grmd_gui.methods.core.descent import Adam
from grmd_gui.methods.core.method import Method
from grmd_gui.methods.core.parameters import number
from grmd_gui.methods.core.problem import Problem
from grmd_gui.methods.core.space import Space
from grmd_gui.methods.core.standard import DENSE_PAIRS, Data, ranking
from grmd_gui.methods.core.steps import Function, Linear, Steps

Layer = tuple[Array, Array]


@dataclass(frozen=True)
class Dml(Method):
    """A two-layer network for each modality, trained through one shared classifier g.

    CE(g(a)) + CE(g(b)) + CE(g((a + b)/2)) + μ·mean((a − b)²) + decay·‖weights‖²/2

    a and b are the networks' outputs for a pair, and CE is the mean cross-entropy with its labels.
    """

    name, title, source, fidelity = "dml", "DML", "Qi, Huang and Peng, 2016", "reconstructed"
    directed = False
    max_pairs = DENSE_PAIRS

    mu: float = number(
        1.0, 0.01, 100, "μ", "Higher pulls each picture towards its own text.", word="pairing"
    )
    decay: float = number(0.001, 1e-6, 0.1, "Decay", "Higher guards against overfitting.")
    epochs: int = number(20, 1, 200, "Epochs", "More fit closer, and in the end overfit.")
    ranking: str = ranking("centred-cosine")

    def fit(self, problem: Problem, direction: Direction) -> Space:
        data, rng = Data.of(problem), problem.rng()
        X, Y, S = (matrix.astype(np.float32) for matrix in data.matrices)
        image = [_layer(X.shape[1], 256, rng), _layer(256, 64, rng)]
        text = [_layer(Y.shape[1], 256, rng), _layer(256, 64, rng)]
        head = _layer(64, S.shape[1], rng)
        weights = [weight for layer in (*image, *text, head) for weight in layer]
        adam, targets = Adam(weights), shares(S)
        for _ in track(range(self.epochs), "Training"):
            for batch in np.split(rng.permutation(len(X)), range(128, len(X), 128)):
                towers = _Pass(image, X[batch], rng), _Pass(text, Y[batch], rng)
                gradients = self.gradients(*towers, head, targets[batch])
                decayed = [g + self.decay * w for g, w in zip(gradients, weights, strict=True)]
                adam.step(decayed, rate=1e-3)

        def steps(tower: list[Layer]) -> Steps:
            hidden = Linear(*tower[0]), Function("relu"), Linear(*tower[1]), Function("tanh")
            return *hidden, Linear(*head), Function("softmax")

        return data.space(steps(image), steps(text), self.ranking, class_axes=True)

    def gradients(self, image: "_Pass", text: "_Pass", head: Layer, targets: Array) -> list[Array]:
        """By backpropagation, in the order of `fit`'s weights, and without the decay.

        The cross-entropy's gradient in the logits is their softmax less the targets.
        """
        a, b = image.output, text.output
        codes = np.vstack([a, b, (a + b) / 2])
        errors = (softmax(codes @ head[0] + head[1]) - np.vstack([targets] * 3)) / len(a)
        on_a, on_b, on_both = np.split(errors @ head[0].T, 3)
        gap = 2 * self.mu * (a - b) / a.size
        return [
            *image.gradients(on_a + on_both / 2 + gap),
            *text.gradients(on_b + on_both / 2 - gap),
            codes.T @ errors,
            errors.sum(axis=0),
        ]


class _Pass:
    """A batch through a tower: linear, ReLU, dropout of one half, linear, tanh."""

    def __init__(self, tower: list[Layer], rows: Array, rng: np.random.Generator) -> None:
        (first, first_bias), (self._second, second_bias) = tower
        hidden = rows @ first + first_bias
        is_kept = (hidden > 0) & (rng.random(hidden.shape) < 0.5)
        # Doubling the kept units keeps the mean, so queries need no dropout.
        self._gate = 2 * is_kept.astype(np.float32)
        self._rows, self._hidden = rows, hidden * self._gate
        self.output = np.tanh(self._hidden @ self._second + second_bias)

    def gradients(self, on_output: Array) -> list[Array]:
        """Of each layer's weights and bias, from the loss's gradient in the output."""
        second = on_output * (1 - self.output**2)
        first = second @ self._second.T * self._gate
        return [
            self._rows.T @ first,
            first.sum(axis=0),
            self._hidden.T @ second,
            second.sum(axis=0),
        ]


def _layer(inputs: int, outputs: int, rng: np.random.Generator) -> Layer:
    """Weights and a bias, uniform within ±1/√inputs, as PyTorch starts them."""
    values = (rng.uniform(-1, 1, (inputs + 1, outputs)) / np.sqrt(inputs)).astype(np.float32)
    return values[:-1], values[-1]
