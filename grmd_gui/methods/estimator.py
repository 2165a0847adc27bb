"""GRMD on plain arrays, in the manner of scikit-learn."""

from typing import Any, Self

import numpy as np

from grmd_gui.common.arrays import (
    DIRECTIONS,
    MODALITIES,
    Array,
    Direction,
    Matrix,
    Modality,
    dense,
    sides,
)
from grmd_gui.common.copies import copies_in
from grmd_gui.common.errors import InputError
from grmd_gui.data.labels import indicators
from grmd_gui.data.matrices import as_matrix, require_computable
from grmd_gui.methods.core.problem import FeatureRows, Problem
from grmd_gui.methods.core.space import Space
from grmd_gui.methods.core.steps import Linear
from grmd_gui.methods.settings import Settings

PerDirection = Any  # one value, or {"i2t": value, "t2i": value}


class GRMD:
    """Modality-dependent cross-modal retrieval with graph regularisation (Wang et al., 2020).

    Each parameter is one value, or a dictionary with one for "i2t" and one for "t2i". `scaling`
    is "unit", "none" or "standardise"; `ranking` is "euclidean", "cosine" or "vote".
    """

    def __init__(
        self,
        lam: PerDirection = 0.4,
        alpha: PerDirection = 0.2,
        beta1: PerDirection = 0.3,
        beta2: PerDirection = 1.0,
        k: PerDirection = 10,
        scaling: PerDirection = "unit",
        ranking: PerDirection = "euclidean",
    ) -> None:
        self.lam, self.alpha, self.beta1, self.beta2 = lam, alpha, beta1, beta2
        self.k, self.scaling, self.ranking = k, scaling, ranking

    @classmethod
    def from_preset(cls, name: str, **overrides: PerDirection) -> Self:
        """The paper's parameters for "wikipedia", "pascal" or "inria"."""
        settings = Settings.of("grmd", name)
        values = {
            parameter.field: {side: settings[side][parameter.name] for side in DIRECTIONS}
            for parameter in settings.method.parameters().values()
        }
        return cls(**(values | overrides))

    def fit(self, images: Matrix, texts: Matrix, labels: Any) -> Self:
        """`images` (n, p) and `texts` (n, q) may be sparse. `labels` is (n,) class names or
        numbers, or (n, c) zeros and ones."""
        settings = Settings.of("grmd")
        for name, parameter in settings.method.parameters().items():
            given = getattr(self, parameter.field)
            for side, value in given.items() if isinstance(given, dict) else [(None, given)]:
                settings = settings.changed({name: value}, side and _direction(side))
        images, texts = as_matrix(images, "images"), as_matrix(texts, "texts")
        require_computable(images, "images")
        require_computable(texts, "texts")
        self.classes_, targets = _targets(labels)
        if not images.shape[0] == texts.shape[0] == len(targets):
            raise InputError(
                f"The numbers of items differ: {images.shape[0]} images, {texts.shape[0]} texts "
                f"and {len(targets)} labels."
            )
        if (found := targets.any(axis=0).sum()) < 2 or len(targets) < 2:
            raise InputError(f"The labels name {found} class; at least 2 are needed.")
        problem = Problem(FeatureRows(_floats(images)), FeatureRows(_floats(texts)), targets)
        self._widths: dict[Modality, int] = {"image": images.shape[1], "text": texts.shape[1]}
        self._spaces = {side: settings[side].space(problem, side) for side in DIRECTIONS}
        return self

    def projections(self, direction: Direction) -> tuple[Array, Array]:
        """U (p, c) and V (q, c), which act on scaled features; columns follow `classes_`."""
        space = self._fitted()[_direction(direction)]
        U, V = (
            next(s for s in steps if isinstance(s, Linear)) for steps in (space.image, space.text)
        )
        return U.matrix, V.matrix

    def scores(self, images: Matrix, texts: Matrix, direction: Direction) -> Array:
        """(queries, gallery), higher is better. The images are the queries for "i2t"."""
        return scores_of(self._fitted(), self._widths, images, texts, direction)

    def _fitted(self) -> dict[Direction, Space]:
        if not hasattr(self, "_spaces"):
            raise InputError("Call fit first.")
        return self._spaces


def scores_of(
    spaces: dict[Direction, Space],
    widths: dict[Modality, int],
    images: Matrix,
    texts: Matrix,
    direction: Direction,
) -> Array:
    """Check a caller's features, embed them and score them."""
    space, features = spaces[_direction(direction)], {}
    for modality, given in zip(MODALITIES, (images, texts), strict=True):
        values = as_matrix(
            given if hasattr(given, "toarray") else np.atleast_2d(given), f"{modality}s"
        )
        if values.shape[1] != widths[modality]:
            raise InputError(
                f"The model was fitted to {widths[modality]} {modality} features, "
                f"but these have {values.shape[1]}."
            )
        features[modality] = _floats(values)
    scores = space.scores(*(space.embed(side, features[side]) for side in sides(direction)))
    later, earlier = copies_in(features[sides(direction)[1]])
    scores[:, later] = scores[:, earlier]
    return scores


def _direction(name: Any) -> Direction:
    if name not in DIRECTIONS:
        raise InputError(f'The direction is "i2t" or "t2i", not {name!r}.')
    return name


def _floats(values: Matrix) -> Matrix:
    return values if values.dtype == np.float32 else values.astype(np.float64, copy=False)


def _targets(labels: Any) -> tuple[Array, Array]:
    values = dense(labels) if hasattr(labels, "toarray") else np.asarray(labels)
    is_vector = values.size in values.shape
    return indicators(values.ravel() if is_vector else values, "labels")
