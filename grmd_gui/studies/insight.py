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
    by_query = outcome.judge.confusion(*outcome.factors, CONFUSION_TOP)
    labels = outcome.judge.query_labels
    sizes = labels.sum(axis=0)
    return Confusion(labels.T @ by_query / np.where(sizes, sizes, np.nan)[:, None], by_query)


@dataclass(frozen=True, eq=False)
class Layout:
    """The shared space on a plane. Each modality is centred and scaled on its own, since one is
    often projected much smaller than the other."""

    outcome: Outcome
    points: Array  # (m, 2): the first queries, then the first of the gallery
    queries: int  # how many of them are queries
    axes: Array
    frames: tuple[tuple[Array, float], ...]  # each side's centre and spread

    @property
    def rows(self) -> Array:
        """The dataset's row for each point."""
        rows = self.outcome.partition
        return np.append(
            rows.queries[: self.queries], rows.gallery[: len(self.points) - self.queries]
        )

    def place(self, vectors: Array, side: int) -> Array:
        """Where further queries (side 0) or gallery items (side 1) fall."""
        centre, spread = self.frames[side]
        return (self.outcome.space.normal(vectors) - centre) / spread @ self.axes


def lay_out(outcome: Outcome, previous: Layout | None = None) -> Layout:
    """The two leading principal axes; or, to move without jumps or flips, the two orthonormal
    axes that best keep the `previous` layout of the same items."""
    parts = [outcome.space.normal(v[:MAP_POINTS]) for v in (outcome.queries, outcome.index.gallery)]
    frames = tuple((v.mean(axis=0), float(np.sqrt(v.var(axis=0).sum())) or 1.0) for v in parts)
    points = np.vstack(
        [(v - centre) / spread for v, (centre, spread) in zip(parts, frames, strict=True)]
    )
    alike = previous and (previous.outcome.partition, previous.outcome.direction) == (
        outcome.partition,
        outcome.direction,
    )
    if previous and alike and points.shape[1] > 1:
        left, _, right = np.linalg.svd(points.T @ previous.points, full_matrices=False)
        axes = left @ right
    else:
        axes = principal_axes(points, 2)
        axes = np.pad(axes, [(0, 0), (0, 2 - axes.shape[1])])
    return Layout(outcome, points @ axes, len(parts[0]), axes, frames)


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
        found = (
            space.scores(vectors, result) if asks_text else space.scores(ranking.query, vectors).T
        )
        losses = (found[0] - found[1:]).ravel().tolist()
        words = [
            (encoder.words[word], loss) for word, loss in zip(text.indices, losses, strict=True)
        ]
    return Explanation(measure, classes, *scores, tuple(sorted(words, key=lambda w: -abs(w[1]))))
