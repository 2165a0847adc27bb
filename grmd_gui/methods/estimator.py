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
from grmd_gui.methods.core.steps import Linear, Steps
from grmd_gui.methods.settings import Settings

PerDirection = Any  # one value, or {"i2t": value, "t2i": value}


class GRMD:
    """Modality-dependent cross-modal retrieval with graph regularisation (Wang et al., 2020).

    For each query direction it learns U and V, which map images X and texts Y to one score for
    each class. For "i2t", with labels S and the Laplacian L of the images' neighbour graph, they
    minimise

        λ‖XU − YV‖² + (1 − λ)‖XU − S‖² + α·tr(UᵀXᵀLXU) + β₁‖U‖² + β₂‖V‖².

    For "t2i", the texts take the images' place in the second and third terms.

    Every parameter is one value, or a dictionary with one for "i2t" and one for "t2i". They are
    checked by `fit`. `from_preset` gives the paper's.

    Parameters
    ----------
    lam : float, default=0.4
        λ, from 0.01 to 0.99. Higher draws each pair together; lower fits queries to their labels.
    alpha : float, default=0.2
        α. Higher keeps neighbouring queries together. At 0 the method is MDCR.
    beta1 : float, default=0.3
        β₁, the ridge on the images' projection U.
    beta2 : float, default=1.0
        β₂, the ridge on the texts' projection V.
    k : int, default=10
        Each item's neighbours in the graph.
    scaling : {"unit", "none", "standardise"}, default="unit"
        Scale each row to unit length, leave the features alone, or give each feature zero mean and
        unit deviation.
    ranking : {"euclidean", "cosine", "vote"}, default="euclidean"
        How a query is scored against an item: by minus their distance, by their cosine, or by the
        classes of their 100 nearest training items.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The classes, in the order of the projections' columns.

    Examples
    --------
    >>> import numpy as np
    >>> rng = np.random.default_rng(0)
    >>> labels = np.arange(60) % 3
    >>> images = np.eye(8)[labels] + 0.1 * rng.normal(size=(60, 8))
    >>> texts = np.eye(5)[labels] + 0.1 * rng.normal(size=(60, 5))
    >>> model = GRMD(lam={"i2t": 0.3, "t2i": 0.5}).fit(images, texts, labels)
    >>> scores = model.scores(images[:3], texts, "i2t")
    >>> scores.shape
    (3, 60)
    >>> labels[scores.argmax(axis=1)]
    array([0, 1, 2])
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
        """Learn both directions' projections. Row i of each argument belongs to one pair.

        Parameters
        ----------
        images : array or sparse matrix of shape (n_pairs, n_image_features)
        texts : array or sparse matrix of shape (n_pairs, n_text_features)
        labels : array of shape (n_pairs,) or (n_pairs, n_classes)
            Class names or numbers; or zeros and ones, where a pair may have several classes.

        Returns
        -------
        self

        Raises
        ------
        InputError
            If a parameter is out of range, a feature is not finite, the numbers of rows differ, or
            there are fewer than two classes.
        """
        settings = self._settings()
        images, texts = as_matrix(images, "images"), as_matrix(texts, "texts")
        require_computable(images, "images")
        require_computable(texts, "texts")
        self.classes_, targets = _targets(labels)
        if not images.shape[0] == texts.shape[0] == len(targets):
            raise InputError(
                f"The numbers of items differ: {images.shape[0]} images, {texts.shape[0]} texts "
                f"and {len(targets)} labels."
            )
        found = targets.any(axis=0).sum()
        if found < 2 or len(targets) < 2:
            raise InputError(f"The labels name {found} class; at least 2 are needed.")
        problem = Problem(FeatureRows(_floats(images)), FeatureRows(_floats(texts)), targets)
        self._widths: dict[Modality, int] = {"image": images.shape[1], "text": texts.shape[1]}
        self._spaces = {side: settings[side].space(problem, side) for side in DIRECTIONS}
        return self

    def projections(self, direction: Direction) -> tuple[Array, Array]:
        """The learnt maps, which act on the features once those are scaled.

        Parameters
        ----------
        direction : {"i2t", "t2i"}

        Returns
        -------
        U : ndarray of shape (n_image_features, n_classes)
        V : ndarray of shape (n_text_features, n_classes)
            Their columns follow `classes_`.
        """
        space = self._fitted()[_direction(direction)]
        return _projection(space.image), _projection(space.text)

    def scores(self, images: Matrix, texts: Matrix, direction: Direction) -> Array:
        """Score every query against every gallery item.

        Parameters
        ----------
        images : array or sparse matrix of shape (n_images, n_image_features)
        texts : array or sparse matrix of shape (n_texts, n_text_features)
            Unscaled, as for `fit`. They need not be pairs, and one item may be a plain vector.
        direction : {"i2t", "t2i"}
            The images are the queries for "i2t", and the texts for "t2i".

        Returns
        -------
        ndarray of shape (n_images, n_texts) for "i2t", or (n_texts, n_images) for "t2i"
            Higher is better.
        """
        return scores_of(self._fitted(), self._widths, images, texts, direction)

    def _settings(self) -> Settings:
        settings = Settings.of("grmd")
        for name, parameter in settings.method.parameters().items():
            given = getattr(self, parameter.field)
            if isinstance(given, dict):
                for side, value in given.items():
                    settings = settings.changed({name: value}, _direction(side))
            else:
                settings = settings.changed({name: given})
        return settings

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


def _projection(steps: Steps) -> Array:
    return next(step.matrix for step in steps if isinstance(step, Linear))


def _floats(values: Matrix) -> Matrix:
    return values if values.dtype == np.float32 else values.astype(np.float64, copy=False)


def _targets(labels: Any) -> tuple[Array, Array]:
    values = dense(labels) if hasattr(labels, "toarray") else np.asarray(labels)
    is_vector = values.size in values.shape
    return indicators(values.ravel() if is_vector else values, "labels")
