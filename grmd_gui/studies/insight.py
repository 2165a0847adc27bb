"""Where queries succeed or fail: confusion between classes, and a map."""

from dataclasses import dataclass

import numpy as np

from grmd_gui.common.arrays import Array, dense, unit_rows
from grmd_gui.common.errors import InputError
from grmd_gui.evaluation.evaluator import score_blocks
from grmd_gui.evaluation.order import ranked
from grmd_gui.methods.core.components import principal_axes
from grmd_gui.methods.core.space import GIVEN_SCORES
from grmd_gui.models.evaluation import Evaluation

CONFUSION_TOP = 10
MAP_POINTS = 2000  # of each modality
PROJECTIONS = {"plane": "Plane", "tsne": "t-SNE"}
PERPLEXITY = 30


@dataclass(frozen=True, eq=False)
class Confusion:
    shares: Array  # (c, c): of the top results for a row's queries, the share in a column's class
    by_query: Array  # (queries, c)


def confusion(evaluation: Evaluation) -> Confusion:
    if not evaluation.dataset.has_labels:
        raise InputError(f"{evaluation.dataset.name} has no labels, so no classes to confuse.")
    task, labels = evaluation.task, evaluation.task.queries.labels
    by_query = np.concatenate(
        [
            task.gallery.labels[ranked(scores, CONFUSION_TOP)].mean(axis=1)
            for _, scores in score_blocks(task, evaluation.scores)
        ]
    )
    sizes = labels.sum(axis=0)
    return Confusion(labels.T @ by_query / np.where(sizes, sizes, np.nan)[:, None], by_query)


class Layout:
    """The shared space seen on a plane.

    Each modality is centred and its items put at unit distance, since one is often projected much
    smaller than the other. The plane is the one, among the leading principal axes, that best lays
    the classes round a circle in their order. Unlike the first two axes themselves it shows every
    class, and it moves with the parameters without jumps or flips. Without labels, the
    pictures' own features stand in for the classes.
    """

    def __init__(self, evaluation: Evaluation) -> None:
        if evaluation.space.rule == GIVEN_SCORES:
            raise InputError(
                f"{evaluation.label} was added as scores, so it has no vectors to put on a map. "
                "Add its vectors instead, or leave the map out."
            )
        self.evaluation, task = evaluation, evaluation.task
        vectors = evaluation.queries[:MAP_POINTS], evaluation.index.gallery[:MAP_POINTS]
        self.queries = len(vectors[0])  # the points are these, then gallery items
        self.rows = np.append(task.queries.rows[:MAP_POINTS], task.gallery.rows[:MAP_POINTS])
        self._centres = [evaluation.space.places(side).mean(axis=0) for side in vectors]
        points = np.vstack([self._directions(found, side) for side, found in enumerate(vectors)])
        target = self._circle() if evaluation.dataset.has_labels else self._feature_plane()
        span = principal_axes(points, max(10, len(evaluation.dataset.classes)))
        left, _, right = np.linalg.svd(span.T @ (points.T @ target), full_matrices=False)
        self._axes = span @ left @ right
        self._spread, self.points = points, points @ self._axes

    def tsne(self, seed: int) -> Array:
        """(points, 2) the same centred vectors, placed by t-SNE and not on the plane."""
        from sklearn.manifold import TSNE

        vectors = np.pad(self._spread, ((0, 0), (0, 1)))  # its start needs two dimensions
        if not np.ptp(vectors, axis=0).any():  # it would divide by their spread
            return np.zeros((len(vectors), 2))
        perplexity = min(PERPLEXITY, (len(vectors) - 1) / 3)
        return TSNE(perplexity=perplexity, random_state=seed % 2**32).fit_transform(vectors)

    def place(self, vectors: Array, side: int) -> Array:
        """Where further queries (side 0) or gallery items (side 1) fall."""
        return self._directions(vectors, side) @ self._axes

    def _circle(self) -> Array:
        """(points, 2) the place of each point's class on a circle; every class weighs the same."""
        labels = self.evaluation.dataset.labels[self.rows]
        angles = 2 * np.pi * np.arange(labels.shape[1]) / max(3, labels.shape[1])
        members = labels / labels.sum(axis=0).clip(min=1)
        return members @ np.column_stack([np.sin(angles), np.cos(angles)])

    def _feature_plane(self) -> Array:
        """(points, 2) the first two principal components of the points' image features."""
        features = unit_rows(
            dense(self.evaluation.searcher.collection.features("image")[self.rows])
        )
        features = features - features.mean(axis=0)
        plane = features @ principal_axes(features, 2)
        return np.pad(plane, ((0, 0), (0, 2 - plane.shape[1])))

    def _directions(self, vectors: Array, side: int) -> Array:
        return unit_rows(self.evaluation.space.places(vectors) - self._centres[side])
