"""GRMD as a scikit-learn estimator, with the paper's presets and its projections."""

from typing import Any, Self

from grmd_gui.api.estimators import Estimator
from grmd_gui.common.arrays import DIRECTIONS, Array, Direction
from grmd_gui.methods.core.applying import checked_direction
from grmd_gui.methods.core.steps import Linear, Steps
from grmd_gui.methods.grmd.method import GrmdMethod
from grmd_gui.methods.settings import Settings

PerDirection = Any  # one value, or {"i2t": value, "t2i": value}


class GRMD(Estimator):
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

    method = GrmdMethod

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
        space = self._spaces()[checked_direction(direction)]
        return _projection(space.image), _projection(space.text)


def _projection(steps: Steps) -> Array:
    return next(step.matrix for step in steps if isinstance(step, Linear))
