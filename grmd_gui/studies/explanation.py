"""Why one result ranks where it does."""

from dataclasses import dataclass

import numpy as np

from grmd_gui.common.arrays import Array, Matrix, unit_rows
from grmd_gui.common.errors import InputError
from grmd_gui.features.words import Tfidf
from grmd_gui.methods.core.space import GIVEN_SCORES
from grmd_gui.models.collection import Collection
from grmd_gui.models.search import Ranking

_USUAL = 2000  # gallery items whose mean score stands for the usual one


@dataclass(frozen=True, eq=False)
class Explanation:
    measure: str  # what the scores are
    names: tuple[str, ...]  # of the classes or, without any, of the shared space's axes
    query_scores: Array
    result_scores: Array
    words: tuple[tuple[str, float], ...]  # what the score would lose without each; largest first
    of_classes: bool


def explain_result(
    collection: Collection, ranking: Ranking, query: Matrix, row: int, classes: tuple[str, ...]
) -> Explanation:
    """Why the dataset's `row` ranks where it does for the features `query`.

    `classes` are those that the space was trained on.
    """
    space, dataset = ranking.index.space, ranking.dataset
    if space.rule == GIVEN_SCORES:
        raise InputError("These scores were read from a file, which does not say how they came.")
    result = ranking.index.gallery[np.flatnonzero(ranking.rows == row)[:1]]
    pair = np.vstack([ranking.query, result])
    if space.class_axes:
        measure, names, scores = "Class score", classes, pair[:, : len(classes)]
    elif dataset.has_labels:
        gallery = space.places(ranking.index.gallery)
        centre = gallery.mean(axis=0)
        means = unit_rows(dataset.labels[ranking.rows].T @ (gallery - centre))
        measure, names = "Cosine to the class's mean", dataset.classes
        scores = unit_rows(space.places(pair) - centre) @ means.T
    else:
        measure, scores = "Coordinate in the shared space", space.places(pair)
        names = tuple(f"Axis {axis + 1}" for axis in range(scores.shape[1]))
    words = _word_weights(collection, ranking, query, row, result)
    return Explanation(
        measure, names, scores[0], scores[1], words, space.class_axes or dataset.has_labels
    )


def _word_weights(
    collection: Collection, ranking: Ranking, query: Matrix, row: int, result: Array
) -> tuple[tuple[str, float], ...]:
    space, encoder = ranking.index.space, collection.encoders["text"]
    if not isinstance(encoder, Tfidf):
        return ()
    asks_text = ranking.direction == "t2i"
    text = query if asks_text else collection.features("text")[[row]]
    # The whole text, and then the text without each of its words.
    variants = np.repeat(text.toarray(), text.nnz + 1, axis=0)
    variants[np.arange(text.nnz) + 1, text.indices] = 0
    vectors = space.embed("text", unit_rows(variants))
    if asks_text:  # a word may move every score; what counts is this result's lead
        usual = space.scores(vectors, ranking.index.gallery[:_USUAL]).mean(axis=1)
        scores = space.scores(vectors, result)[:, 0] - usual
    else:
        scores = space.scores(ranking.query, vectors)[0]
    losses = zip(text.indices, (scores[0] - scores[1:]).tolist(), strict=True)
    words = [(encoder.words[word], loss) for word, loss in losses]
    return tuple(sorted(words, key=lambda word: -abs(word[1])))
