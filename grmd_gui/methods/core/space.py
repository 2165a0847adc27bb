"""A trained shared space, and the rules that score a query against a gallery in it."""

from dataclasses import dataclass, field, replace

import numpy as np

from grmd_gui.common.archive import storable
from grmd_gui.common.arrays import Array, Matrix, Modality, squared_lengths, unit_rows
from grmd_gui.common.errors import InputError
from grmd_gui.evaluation.order import ranked
from grmd_gui.methods.core.chance import Chance, Reliability
from grmd_gui.methods.core.neighbours import squared_distances
from grmd_gui.methods.core.pooling import vote
from grmd_gui.methods.core.problem import FeatureRows, Problem
from grmd_gui.methods.core.steps import Steps, apply, fused

RANKINGS = ("euclidean", "cosine", "centred-cosine", "dot", "vote")
RANKING_HELP = (
    "How a query is scored against an item in the shared space. Vote compares the classes of "
    "their 100 nearest training items."
)
RULES = (*RANKINGS, "hamming", "probability")
GIVEN_SCORES = "given"  # the rule of a user's score matrix, whose items have no vectors
VOTERS = 100


@storable
@dataclass(frozen=True, eq=False)
class Space:
    image: Steps
    text: Steps
    rule: str  # one of RULES, or GIVEN_SCORES
    class_axes: bool = False  # the first coordinates are one score for each class
    chance: Reliability | Chance | None = None
    notes: tuple[str, ...] = ()  # what the fit chose or found, for the user
    chosen: dict[str, float] = field(default_factory=dict)  # for parameters left at "auto"
    hub_axis: bool = False  # the last coordinate corrects for hubs, and places nothing

    def steps(self, modality: Modality) -> Steps:
        return self.image if modality == "image" else self.text

    def embed(self, modality: Modality, features: Matrix) -> Array:
        return apply(fused(self.steps(modality)), features)

    def compact(self) -> "Space":
        """The same space without its solver's bases, for saving."""
        return replace(self, image=fused(self.image), text=fused(self.text))

    def ranked_by(self, rule: str, problem: Problem) -> "Space":
        """The same embedding under another rule, which may be the neighbour vote."""
        if rule != "vote":
            return replace(self, rule=rule)
        if not problem.labels.shape[1]:
            others = ", ".join(name for name in RANKINGS if name != "vote")
            raise InputError(
                f"Ranking by vote compares classes, and this data has no labels. "
                f"Choose from {others}."
            )
        points = np.vstack([problem.images.through(self.image), problem.texts.through(self.text)])
        step = vote(problem, points.astype(float), np.vstack([problem.targets] * 2), VOTERS)
        return Space((*self.image, step), (*self.text, step), rule, class_axes=True)

    def scores(self, queries: Array, gallery: Array) -> Array:
        """(queries, gallery) float64, higher first: minus a distance, a cosine or a product."""
        queries, gallery = (self.normal(side.astype(float)) for side in (queries, gallery))
        if self.rule == "euclidean":
            return -np.sqrt(squared_distances(queries - gallery[:1], gallery - gallery[:1]))
        products = queries @ gallery.T
        return (products - queries.shape[1]) / 2 if self.rule == "hamming" else products

    def places(self, vectors: Array) -> Array:
        """Where the vectors lie, for showing them."""
        return vectors[:, :-1] if self.hub_axis else self.normal(vectors)

    def normal(self, vectors: Array) -> Array:
        if self.rule == "centred-cosine":
            vectors = vectors - vectors.mean(axis=1, keepdims=True)
        return unit_rows(vectors) if self.rule.endswith("cosine") else vectors


class Index:
    """A gallery as one float32 matrix, which ranks as `Space.scores` does but faster."""

    def __init__(self, space: Space, modality: Modality, items: FeatureRows) -> None:
        self.space, self.copies = space, items.copies
        self.gallery: Array = items.through(space.steps(modality))
        rows = space.normal(self.gallery)
        if space.rule == "euclidean":
            # Centring, and leaving out the query's own length, keep float32's digits for the rank.
            self._centre = np.ones(len(rows), rows.dtype) @ rows / len(rows)
            rows = rows - self._centre
            rows = np.column_stack([rows, squared_lengths(rows)])
        self._matrix = _single(rows)

    def scores(self, queries: Array, count: int | None = None) -> Array:
        """(queries, gallery) float32, or for its first `count` items. Good only for ranking within
        a row."""
        if self.space.rule == GIVEN_SCORES:
            return self.space.scores(queries, self.gallery[:count])
        rows = self.space.normal(queries)
        if self.space.rule == "euclidean":
            rows = np.column_stack([rows - self._centre, np.full(len(rows), -0.5, rows.dtype)])
        scores = _single(rows) @ self._matrix[:count].T
        later, earlier = (places[self.copies[0] < scores.shape[1]] for places in self.copies)
        scores[:, later] = scores[:, earlier]
        return scores

    def ranking(self, query: Array, top: int | None = None) -> Array:
        """Gallery positions for one (1, d) query, best first."""
        return ranked(self.scores(query)[0], top)


def _single(values: Array) -> Array:
    """float32 whose products stay below 2, scaled by a power of two so that ties stay exact."""
    exponent = np.frexp(max(values.max(initial=0), -values.min(initial=0)))[1]
    scale = 0.5 ** (max(-100, int(exponent)) + values.shape[1].bit_length() // 2)
    return (values * scale).astype(np.float32, copy=False)
