"""Why queries succeed or fail: confusion between classes, a map, and one result explained."""

from dataclasses import dataclass

import numpy as np

from grmd_gui.common.arrays import Array, Matrix, sides, unit_rows
from grmd_gui.features.words import Tfidf
from grmd_gui.methods.core.components import principal_axes
from grmd_gui.models.outcome import Outcome
from grmd_gui.models.search import Collection, Ranking

CONFUSION_TOP = 10
MAP_POINTS = 2000  # of each modality


@dataclass(frozen=True, eq=False)
class Confusion:
    shares: Array  # (c, c): of the top results for a row's queries, the share in a column's class
    by_query: Array  # (queries, c)


def confusion(outcome: Outcome) -> Confusion:
    by_query = outcome.judge.confusion(outcome.scores, CONFUSION_TOP)
    labels = outcome.judge.query_labels
    sizes = labels.sum(axis=0)
    return Confusion(labels.T @ by_query / np.where(sizes, sizes, np.nan)[:, None], by_query)


class Layout:
    """The shared space seen on a plane.

    Each modality is centred and its items put at unit distance, since one is often projected much
    smaller than the other. The plane is the one, among the leading principal axes, that best lays
    the classes round a circle in their order. Unlike the first two axes themselves it shows every
    class, and it moves with the parameters without jumps or flips.
    """

    def __init__(self, outcome: Outcome) -> None:
        self.outcome, partition = outcome, outcome.partition
        vectors = outcome.queries[:MAP_POINTS], outcome.index.gallery[:MAP_POINTS]
        self.queries = len(vectors[0])  # the points are these, then gallery items
        self.rows = np.append(partition.queries[:MAP_POINTS], partition.gallery[:MAP_POINTS])
        self._centres = [outcome.space.normal(side).mean(axis=0) for side in vectors]
        points = np.vstack([self._directions(found, side) for side, found in enumerate(vectors)])
        labels = outcome.dataset.labels[self.rows]
        angles = 2 * np.pi * np.arange(labels.shape[1]) / max(3, labels.shape[1])
        members = labels / labels.sum(axis=0).clip(min=1)
        target = members @ np.column_stack([np.sin(angles), np.cos(angles)])
        span = principal_axes(points, max(10, labels.shape[1]))
        left, _, right = np.linalg.svd(span.T @ (points.T @ target), full_matrices=False)
        self._axes = span @ left @ right
        self.points = points @ self._axes

    def place(self, vectors: Array, side: int) -> Array:
        """Where further queries (side 0) or gallery items (side 1) fall."""
        return self._directions(vectors, side) @ self._axes

    def _directions(self, vectors: Array, side: int) -> Array:
        return unit_rows(self.outcome.space.normal(vectors) - self._centres[side])


@dataclass(frozen=True, eq=False)
class Explanation:
    measure: str  # what the class scores are
    classes: tuple[str, ...]
    query_scores: Array
    result_scores: Array
    words: tuple[tuple[str, float], ...]  # what the score would lose without each; largest first


def explain_result(
    collection: Collection, ranking: Ranking, query: Matrix, row: int, classes: tuple[str, ...]
) -> Explanation:
    """Why the dataset's `row` ranks where it does for the features `query`.

    `classes` are those that the space was trained on.
    """
    space, dataset = ranking.index.space, ranking.dataset
    result = ranking.index.gallery[np.flatnonzero(ranking.rows == row)[:1]]
    pair = np.vstack([ranking.query, result])
    if space.class_axes:
        measure, scores = "Class score", pair[:, : len(classes)]
    else:
        classes, gallery = dataset.classes, space.normal(ranking.index.gallery)
        centre = gallery.mean(axis=0)
        means = unit_rows(dataset.labels[ranking.rows].T @ (gallery - centre))
        measure, scores = (
            "Cosine to the class's mean",
            unit_rows(space.normal(pair) - centre) @ means.T,
        )

    words: list[tuple[str, float]] = []
    if isinstance(encoder := collection.encoders["text"], Tfidf):
        asks_text = sides(ranking.direction)[0] == "text"
        text = query if asks_text else collection.features("text")[[row]]
        without = np.repeat(text.toarray(), text.nnz + 1, axis=0)
        without[np.arange(text.nnz) + 1, text.indices] = 0
        vectors = space.embed("text", unit_rows(without))
        if asks_text:  # a word may move every score; what counts is this result's lead
            usual = space.scores(vectors, ranking.index.gallery[:MAP_POINTS]).mean(axis=1)
            found = space.scores(vectors, result)[:, 0] - usual
        else:
            found = space.scores(ranking.query, vectors)[0]
        losses = (found[0] - found[1:]).tolist()
        words = [
            (encoder.words[word], loss) for word, loss in zip(text.indices, losses, strict=True)
        ]
    return Explanation(
        measure, classes, scores[0], scores[1], tuple(sorted(words, key=lambda w: -abs(w[1])))
    )
