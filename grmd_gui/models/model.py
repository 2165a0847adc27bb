"""A trained model, which searches without its training data."""

import os
import weakref
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from grmd_gui.common.arrays import Array, Direction, Matrix, Modality, sides
from grmd_gui.common.errors import InputError
from grmd_gui.data.dataset import Dataset
from grmd_gui.data.pictures import as_rgb, open_picture
from grmd_gui.data.text import tidy
from grmd_gui.features.encoder import Encoder
from grmd_gui.features.extraction import encode
from grmd_gui.methods.core.space import Index, Space
from grmd_gui.methods.estimator import scores_of
from grmd_gui.methods.settings import Settings

Picture = str | os.PathLike[str] | Image.Image


@dataclass(frozen=True)
class Hit:
    id: str
    label: str  # class names joined by "|"; empty if the item has none
    score: float
    row: int  # in the dataset
    probability: float | None = None  # that the item is relevant, if the method gives one


def query_features(encoder: Encoder, query: str | Picture, modality: Modality) -> Matrix:
    """(1, p) for a typed sentence, or for a picture or its path."""
    if modality == "text":
        if not encoder.knows(sentence := tidy(query)):
            raise InputError(f"The text encoder knows no word of “{sentence[:80]}”.")
        return encoder.encode([sentence])
    if isinstance(query, Image.Image):
        return encoder.encode([as_rgb(ImageOps.exif_transpose(query))])
    return encoder.encode([open_picture(Path(query).expanduser())])


@dataclass(frozen=True, eq=False)
class Model:
    settings: Settings
    spaces: dict[Direction, Space]
    encoders: dict[Modality, Encoder]
    widths: dict[Modality, int]  # of the features
    classes: tuple[str, ...]
    dataset_name: str
    fingerprint: str
    split: str  # the splits that it was fitted on, such as "train+val"
    seed: int
    trained_on: Array  # sorted hashes of the training pairs
    _galleries: Any = field(default_factory=weakref.WeakKeyDictionary, repr=False)

    def search(
        self, dataset: Dataset, text: str | None = None, image: Picture | None = None, top: int = 10
    ) -> list[Hit]:
        """The `top` pictures for a sentence, or texts for a picture, from every split."""
        query = text if image is None else image
        if query is None or (text is not None and image is not None):
            raise InputError("Give either a text or an image to search with.")
        if top < 1:
            raise InputError(f"top must be at least 1, not {top}.")
        direction: Direction = "t2i" if image is None else "i2t"
        space, (asking, answering) = self.spaces[direction], sides(direction)
        vector = space.embed(asking, query_features(self.encoders[asking], query, asking))
        galleries = self._galleries.setdefault(dataset, {})
        if direction not in galleries:
            rows = dataset.searchable(answering)
            galleries[direction] = (
                rows,
                Index(space, self.embed(dataset, answering, direction)[rows]),
            )
        rows, index = galleries[direction]
        order = index.ranking(vector, top)
        scores = space.scores(vector, index.gallery[order])[0].tolist()
        chances = space.chance(vector, index.gallery[order]).tolist() if space.chance else None
        return [
            Hit(
                dataset.ids[row],
                dataset.label_of(row),
                scores[rank],
                row,
                chances and chances[rank],
            )
            for rank, row in enumerate(rows[order].tolist())
        ]

    def embed(self, dataset: Dataset, modality: Modality, direction: Direction) -> Array:
        """(len(dataset), d): every item of one modality in that direction's shared space."""
        features = encode(dataset, modality, self.encoders[modality])
        return self.spaces[direction].embed(modality, features)

    def scores(self, images: Matrix, texts: Matrix, direction: Direction) -> Array:
        """(queries, gallery) from features, as `GRMD.scores`."""
        return scores_of(self.spaces, self.widths, images, texts, direction)

    def seen(self, dataset: Dataset, rows: Array) -> int:
        """How many of these pairs the model was trained on."""
        return int(np.isin(dataset.pair_keys(rows), self.trained_on).sum())
