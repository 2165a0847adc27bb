"""Every method as a scikit-learn estimator."""

import inspect
import textwrap
from functools import cache
from typing import Any, ClassVar, Self

import numpy as np
from sklearn import exceptions
from sklearn.base import BaseEstimator

from grmd_gui.api.pairs import Pairs
from grmd_gui.common.arrays import (
    DIRECTIONS,
    MODALITIES,
    Array,
    Direction,
    Matrix,
    Modality,
    blocks,
    dense,
    sides,
)
from grmd_gui.common.errors import InputError
from grmd_gui.data.labels import indicators
from grmd_gui.data.matrices import require_computable
from grmd_gui.evaluation.precision import average_precision
from grmd_gui.evaluation.ranks import first_partner_ranks
from grmd_gui.methods.core.applying import as_floats, checked, checked_direction, scores_of
from grmd_gui.methods.core.method import Method
from grmd_gui.methods.core.problem import FeatureRows, Problem
from grmd_gui.methods.core.space import Index, Space
from grmd_gui.methods.registry import method_named
from grmd_gui.methods.settings import Settings


class NotFittedError(InputError, exceptions.NotFittedError):
    pass


class Estimator(BaseEstimator):
    """A method on plain arrays. `fit` and `score` take `images, texts, labels`; or, as
    scikit-learn's model selection calls them, `Pairs(images, texts), labels`."""

    method: ClassVar[type[Method]]

    def fit(self, images: Matrix | Pairs, texts: Any = None, labels: Any = None) -> Self:
        """Learn both directions. Row i of each argument belongs to one pair.

        Parameters
        ----------
        images : array or sparse matrix of shape (n_pairs, n_image_features), or Pairs
        texts : array or sparse matrix of shape (n_pairs, n_text_features)
        labels : array of shape (n_pairs,) or (n_pairs, n_classes), optional
            Class names or numbers; or zeros and ones, where a pair may have several classes.
            Without them, a method that needs none is fitted to find each item's own partner.

        Returns
        -------
        self

        Raises
        ------
        InputError
            If a parameter is out of range, a feature is not finite, the numbers of rows differ, or
            there are fewer than two classes.
        """
        settings = self.settings()
        pairs, classes, targets = _arguments(images, texts, labels)
        self._require_suited(pairs, targets)
        require_computable(pairs.images, "images")
        require_computable(pairs.texts, "texts")
        problem = Problem(
            FeatureRows(as_floats(pairs.images)),
            FeatureRows(as_floats(pairs.texts)),
            targets,
            by_class=bool(len(classes)),
        )
        self.spaces_ = {side: settings[side].space(problem, side) for side in DIRECTIONS}
        self.widths_ = {side: problem.items(side).width for side in MODALITIES}
        self.classes_ = classes
        return self

    def transform(
        self,
        images: Matrix | Pairs = None,
        texts: Matrix = None,
        direction: Direction = "i2t",
    ) -> Array | tuple[Array, Array]:
        """Put images, texts or both in the shared space.

        Parameters
        ----------
        images : array or sparse matrix of shape (n_images, n_image_features), or Pairs, optional
        texts : array or sparse matrix of shape (n_texts, n_text_features), optional
        direction : {"i2t", "t2i"}
            Whose space it is. Some methods, GRMD among them, learn one for each.

        Returns
        -------
        ndarray of shape (n_items, n_dimensions); or, given both, the images' and the texts'
        """
        if isinstance(images, Pairs):
            images, texts = images.images, images.texts
        given = zip(MODALITIES, (images, texts), strict=True)
        found = [self._embed(side, rows, direction) for side, rows in given if rows is not None]
        if not found:
            raise InputError("Give images, texts or both to transform.")
        return found[0] if len(found) == 1 else (found[0], found[1])

    def fit_transform(self, images: Matrix | Pairs, texts: Any = None, labels: Any = None) -> Any:
        """`fit`, and then `transform` both modalities."""
        self.fit(images, texts, labels)
        return self.transform(images, None if isinstance(images, Pairs) else texts)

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
        return scores_of(self._spaces(), self.widths_, images, texts, direction)

    def score(self, images: Matrix | Pairs, texts: Any = None, labels: Any = None) -> float:
        """How well these pairs find each other, as the mean of both directions.

        Parameters
        ----------
        images, texts, labels
            As for `fit`. They are both the queries and the gallery.

        Returns
        -------
        float
            MAP by class or, without labels, Recall@1.
        """
        pairs, _, targets = _arguments(images, texts, labels)
        return float(np.mean([self._per_query(pairs, targets, side) for side in DIRECTIONS]))

    def set_params(self, **parameters: Any) -> Self:
        """As scikit-learn's. `lambda` may stand for `lam`."""
        if "lambda" in parameters:
            parameters["lam"] = parameters.pop("lambda")
        return super().set_params(**parameters)

    def settings(self) -> Settings:
        """These parameters, as `evaluate`, `compare` and `train` take them."""
        settings = Settings.of(self.method)
        for name, parameter in self.method.parameters().items():
            given = getattr(self, parameter.field)
            if isinstance(given, dict):
                for side, value in given.items():
                    settings = settings.changed({name: value}, checked_direction(side))
            else:
                settings = settings.changed({name: given})
        return settings

    def _require_suited(self, pairs: Pairs, targets: Array) -> None:
        method, found = self.method, targets.any(axis=0).sum()
        if "labels" in method.needs and not targets.shape[1]:
            raise InputError(f"{method.title} needs labels: call fit(images, texts, labels).")
        if targets.shape[1] and (found < 2 or len(targets) < 2):
            raise InputError(f"The labels name {found} class; at least 2 are needed.")
        if "a shared space" in method.needs and pairs.images.shape[1] != pairs.texts.shape[1]:
            raise InputError(f"{method.title} needs a shared space, and these are {pairs!r}.")
        if reason := method.why_too_large(len(pairs)):
            raise InputError(reason)

    def _spaces(self) -> dict[Direction, Space]:
        if not hasattr(self, "spaces_"):
            raise NotFittedError("Call fit first.")
        return self.spaces_

    def _embed(self, modality: Modality, features: Matrix, direction: Direction) -> Array:
        space = self._spaces()[checked_direction(direction)]
        return space.embed(modality, checked(features, modality, self.widths_))

    def _per_query(self, pairs: Pairs, targets: Array, direction: Direction) -> Array:
        (asking, answering), features = (
            sides(direction),
            {"image": pairs.images, "text": pairs.texts},
        )
        queries = self._embed(asking, features[asking], direction)
        gallery = FeatureRows(checked(features[answering], answering, self.widths_))
        index, found = Index(self.spaces_[direction], answering, gallery), []
        for part in blocks(len(pairs), len(pairs)):
            scores, rows = index.scores(queries[part]), np.arange(part.start, part.stop)
            if targets.shape[1]:
                relevant = targets[part].astype(np.float32) @ targets.T > 0
                found.append(average_precision(scores, relevant))
            else:
                found.append(first_partner_ranks(scores, rows - part.start, rows) == 1)
        return np.concatenate(found)


def _arguments(images: Matrix | Pairs, texts: Any, labels: Any) -> tuple[Pairs, Array, Array]:
    """The pairs, their classes, and (n, c) bool; with no labels, c is 0."""
    if isinstance(images, Pairs):
        pairs, labels = images, texts if labels is None else labels
    elif texts is None:
        raise InputError("Give images and texts, or Pairs(images, texts).")
    else:
        pairs = Pairs(images, texts)
    if labels is None:
        return pairs, np.empty(0), np.zeros((len(pairs), 0), dtype=bool)
    values = dense(labels) if hasattr(labels, "toarray") else np.asarray(labels)
    classes, targets = indicators(
        values.ravel() if values.size in values.shape else values, "labels"
    )
    if len(targets) != len(pairs):
        raise InputError(f"The numbers of items differ: {len(pairs)} pairs, {len(targets)} labels.")
    return pairs, classes, targets


def estimator(method: str | type[Method], **parameters: Any) -> Estimator:
    """Any method as a scikit-learn estimator.

    Parameters
    ----------
    method : str or class
        A name from `grmd methods`, `my.py:Class`, or your own class.
    **parameters
        The method's own; `lambda` is written `lam`. Each is one value, or a dictionary with one for
        "i2t" and one for "t2i". `help` on the result lists them.

    Returns
    -------
    An estimator with `fit`, `transform`, `scores` and `score`.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.model_selection import GridSearchCV
    >>> rng = np.random.default_rng(0)
    >>> labels = np.arange(90) % 3
    >>> images = np.eye(8)[labels] + 0.1 * rng.normal(size=(90, 8))
    >>> texts = np.eye(5)[labels] + 0.1 * rng.normal(size=(90, 5))
    >>> search = GridSearchCV(estimator("cca"), {"dimensions": [2, 5]}, cv=3)
    >>> search.fit(Pairs(images, texts), labels).best_estimator_
    Cca(dimensions=2)
    """
    return _estimator_class(method_named(method))(**parameters)


@cache
def _estimator_class(method: type[Method]) -> type[Estimator]:
    """scikit-learn reads an estimator's parameters from its constructor's signature."""
    usual, defaults = Settings.of(method), {}
    for name, parameter in method.parameters().items():
        values = {side: usual[side][name] for side in DIRECTIONS}
        defaults[parameter.field] = values["i2t"] if values["i2t"] == values["t2i"] else values

    def construct(self: Estimator, **given: Any) -> None:
        for name in given.keys() - defaults.keys():
            known = ", ".join(defaults) or "none"
            raise InputError(f"{method.title} has no parameter {name!r}. It has: {known}.")
        for name, value in (defaults | given).items():
            setattr(self, name, value)

    def reduce(self: Estimator) -> tuple[Any, ...]:
        return estimator, (method,), vars(self)

    own = inspect.Parameter("self", inspect.Parameter.POSITIONAL_OR_KEYWORD)
    keywords = [inspect.Parameter(n, own.KEYWORD_ONLY, default=v) for n, v in defaults.items()]
    construct.__signature__ = inspect.Signature([own, *keywords])  # type: ignore[attr-defined]
    about = {"__doc__": _docstring(method, defaults), "__module__": __name__, "method": method}
    members = about | {"__init__": construct, "__reduce__": reduce}
    return type(method.__name__.removesuffix("Method"), (Estimator,), members)


def _docstring(method: type[Method], defaults: dict[str, Any]) -> str:
    lines = [inspect.cleandoc(method.__doc__ or method.title), "", "Parameters", "----------"]
    for parameter in method.parameters().values():
        lines.append(
            f"{parameter.field} : {parameter.range_text}; default={defaults[parameter.field]!r}"
        )
        lines += textwrap.wrap(parameter.help, 90, initial_indent="    ", subsequent_indent="    ")
    return "\n".join([*lines, "", "See `fit` for the shapes, and `estimator` for an example."])
