"""Free search: a sentence or a picture against all that is known of a collection.

Scored evaluation never comes here, since this looks at each gallery item's own partner.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Literal, TypeAlias

import numpy as np
from PIL import Image

from grmd_gui.common.arrays import Array, Direction, Matrix, Modality, sides
from grmd_gui.common.errors import InputError
from grmd_gui.data.dataset import Dataset
from grmd_gui.data.text import tidy
from grmd_gui.evaluation.order import ranked
from grmd_gui.features.encoder import Given
from grmd_gui.methods.baselines.zero_shot import ZeroShot
from grmd_gui.methods.core.method import Method
from grmd_gui.methods.core.space import GIVEN_SCORES, Space
from grmd_gui.models import blending
from grmd_gui.models.blending import Evidence
from grmd_gui.models.catalogue import catalogue_of
from grmd_gui.models.collection import Picture
from grmd_gui.models.findings import Findings, Kind, Results
from grmd_gui.models.mentions import mentions
from grmd_gui.models.search import Searcher

Match: TypeAlias = Literal["all", "model", "captions"]
MATCHES: tuple[Match, ...] = ("all", "model", "captions")
_SEE_PICTURES = " With the siglip2 encoder it would look at the pictures too."


@dataclass(frozen=True, eq=False)
class FreeQuery:
    """A sentence finds pictures. A picture finds texts or, with `like`, pictures; it is a file, a
    picture in memory, or a row of the dataset."""

    content: str | Path | Image.Image | int
    like: bool = False

    @classmethod
    def of(
        cls, dataset: Dataset, text: str | None, image: Picture | None, like: Picture | None
    ) -> "FreeQuery":
        """From a user's arguments. `like` may also be an item's id."""
        if not isinstance(dataset, Dataset):
            raise InputError(f"Open the data first, with load_dataset({str(dataset)[:60]!r}).")
        given = [content for content in (text, image, like) if content is not None]
        if len(given) != 1:
            raise InputError("Give one of text, image and like to search with.")
        if text is not None:
            if not tidy(text):
                raise InputError("The text to search for is empty.")
            return cls(str(text))
        picture = given[0]
        if isinstance(picture, Image.Image):
            return cls(picture, like is not None)
        path = Path(picture).expanduser()
        if like is not None:
            if dataset.pictures and path.absolute() in dataset.pictures:
                return cls(dataset.pictures.index(path.absolute()), like=True)
            if not path.is_file() and str(like) in dataset.ids:
                return cls(dataset.ids.index(str(like)), like=True)
        return cls(path, like is not None)

    @property
    def modality(self) -> Modality:
        return "text" if isinstance(self.content, str) else "image"

    @property
    def direction(self) -> Direction:
        return "t2i" if self.modality == "text" or self.like else "i2t"


@dataclass(frozen=True, eq=False)
class Finder:
    dataset: Dataset
    searcher: Searcher | None = None  # None where nothing is encoded, which leaves the captions
    method: type[Method] = ZeroShot
    spaces: Mapping[Direction, Space] = field(default_factory=dict)  # empty if nothing is trained

    def search(self, query: FreeQuery, match: Match = "all", top: int | None = None) -> Results:
        if match not in MATCHES:
            raise InputError(f"match is one of {', '.join(MATCHES)}; not {match!r}.")
        if top is not None and top < 1:
            raise InputError(f"top must be at least 1, not {top}.")
        features = self.encode(query) if self.needs_features(query, match) else None
        return self.rank(query, features, match, top)

    def needs_features(self, query: FreeQuery, match: Match) -> bool:
        """False for a sentence that can only be looked for among the captions' words."""
        if not isinstance(query.content, str) or match == "model":
            return True
        if match == "captions" or not self.searcher:
            return False
        if not self.dataset.has_words:
            return True
        encoder = self.searcher.collection.encoders["text"]
        return not isinstance(encoder, Given) and encoder.knows(tidy(query.content))

    def encode(self, query: FreeQuery) -> Matrix:
        """(1, p)."""
        if not self.searcher:
            raise InputError("Nothing is encoded yet, so only captions can be searched.")
        if any(space.rule == GIVEN_SCORES for space in self.spaces.values()):
            raise InputError(f"{self.method.title} has scores only for its own queries.")
        collection = self.searcher.collection
        if isinstance(query.content, int):
            return collection.features("image")[[query.content]]
        return collection.encode_query(query.content, query.modality)

    def browse(self) -> Findings:
        """Every picture, in the files' order."""
        rows = catalogue_of(self.dataset).rows["image"]
        scores = np.zeros(len(rows), np.float32)
        return Findings(self.dataset, "t2i", rows, np.argsort(rows), scores, {}, lambda _: scores)

    def rank(
        self, query: FreeQuery, features: Matrix | None, match: Match, top: int | None = None
    ) -> Results:
        """Without `features`, by the captions' words alone."""
        direction, space = query.direction, self.spaces.get(query.direction)
        if match == "model" and space and not query.like:
            assert self.searcher
            return self.searcher.search(space, direction, features, top)
        answering = sides(direction)[1]
        rows = catalogue_of(self.dataset).searchable(answering)
        evidence = self._evidence(query, features, match)
        evidence = {kind: found for kind, found in evidence.items() if not np.isnan(found).all()}
        known = np.zeros(len(rows), dtype=bool)
        for kind, scores in evidence.items():
            known |= scores > 0 if kind == "words" else ~np.isnan(scores)
        if not known.any():
            raise InputError(self._nothing_for(query, match))
        parts = self._parts(query, evidence, match)
        scores = np.nan_to_num(np.sum(list(parts.values()), axis=0))
        listed = np.flatnonzero(known)
        order = listed[ranked(scores[listed], top)]
        likeness = self._likeness if features is not None else self._shared_words
        return Findings(
            self.dataset, direction, rows, order, scores, parts, partial(likeness, answering)
        )

    def _evidence(self, query: FreeQuery, features: Matrix | None, match: Match) -> Evidence:
        """Each kind's score for every item that is ranked; NaN where it has none."""
        catalogue, evidence = catalogue_of(self.dataset), Evidence()
        if isinstance(query.content, str) and match != "model" and self.dataset.has_words:
            scores = catalogue.keywords.scores(tidy(query.content))
            evidence["words"] = np.where(catalogue.keywords.has_words, scores, np.float32("nan"))
        if features is None:
            return evidence
        assert self.searcher
        collection = self.searcher.collection
        if query.like:
            return {"picture": collection.cosines("image").centred(features)}
        asking, answering = sides(query.direction)
        kinds: dict[Modality, Kind] = {"image": "picture", "text": "meaning"}
        if collection.shares_space:
            evidence[kinds[answering]] = collection.across(features, answering, match != "model")
        if match != "all":
            return evidence
        rough = "picture" in evidence  # which then outweighs the rest
        space = self.spaces.get(query.direction)
        if space and "training pairs" in self.method.needs:
            evidence["model"] = self.searcher.scores(space, query.direction, features, rough)
        if len(catalogue.owners) and collection.compares_within(asking):
            within = collection.cosines(asking).plain(features, rough)
            evidence[kinds[asking]] = catalogue.handed_over(within, asking)
        return evidence

    def _parts(self, query: FreeQuery, evidence: Evidence, match: Match) -> Evidence:
        if not isinstance(query.content, str):
            return blending.for_picture(evidence)
        named = None
        if match == "all" and "picture" in evidence:
            named = mentions(tidy(query.content), catalogue_of(self.dataset))
        return blending.for_sentence(evidence, named)

    def _nothing_for(self, query: FreeQuery, match: Match) -> str:
        name = self.dataset.name
        if isinstance(query.content, str) and match != "model":
            if self.dataset.has_words:
                words = tidy(query.content)[:80]
                knows_only_words = self.dataset.text_encoder in ("tfidf", "lda")
                advice = _SEE_PICTURES if knows_only_words and match == "all" else ""
                return f"The search knows no word of “{words}”: no caption has one.{advice}"
            if match == "captions" or (self.dataset.is_checked and not self.searcher):
                return f"{name} has no captions to search."
        if not self.dataset.is_checked:
            return "Nothing that could match this is encoded yet."
        return (
            f"The encoders of {name} share no space, and no trained model links them. Use "
            "--encoder siglip2, or a saved model."
        )

    def _likeness(self, modality: Modality, positions: Array) -> Array:
        assert self.searcher
        cosines = self.searcher.collection.cosines(modality)
        return cosines.centred(cosines.directions(positions).mean(axis=0, keepdims=True))

    def _shared_words(self, modality: Modality, positions: Array) -> Array:
        catalogue = catalogue_of(self.dataset)
        return catalogue.keywords.scores(" ".join(catalogue.captions[at] for at in positions))
