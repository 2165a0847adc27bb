"""A dataset as features, and the same for a new query."""

import os
from pathlib import Path

from PIL import Image

from grmd_gui.common.arrays import Array, Matrix, Modality
from grmd_gui.common.errors import InputError
from grmd_gui.common.memo import Memo
from grmd_gui.data.dataset import Dataset
from grmd_gui.data.pictures import open_picture, prepared
from grmd_gui.data.text import tidy
from grmd_gui.features.encoder import Encoder
from grmd_gui.features.extraction import encode, located
from grmd_gui.methods.core.problem import FeatureRows

Picture = str | os.PathLike[str] | Image.Image


class Collection:
    """A dataset under one pair of encoders. Features not given are encoded when first needed."""

    def __init__(
        self,
        dataset: Dataset,
        encoders: dict[Modality, Encoder],
        features: dict[Modality, Matrix] | None = None,
    ) -> None:
        self.dataset, self.encoders, self._features = dataset, encoders, features or {}
        self._items = Memo(12)

    def features(self, modality: Modality) -> Matrix:
        if modality not in self._features:
            self._features[modality] = encode(self.dataset, modality, self.encoders[modality])
        return self._features[modality]

    def items(self, modality: Modality, rows: Array, lean: bool = False) -> FeatureRows:
        """The same object for the same array of rows, so that its passes are remembered."""
        return self._items.get(
            (modality, id(rows)), lambda: FeatureRows(self.features(modality), rows, lean)
        )

    def encode_query(self, query: str | Picture, modality: Modality) -> Matrix:
        """(1, p) for a typed sentence, or for a picture or its path."""
        encoder = located(self.encoders[modality], self.dataset, modality)
        if modality == "text":
            sentence = tidy(query)
            if not encoder.knows(sentence):
                raise InputError(f"The text encoder knows no word of “{sentence[:80]}”.")
            return encoder.encode([sentence])
        if isinstance(query, Image.Image):
            return encoder.encode([prepared(query, *encoder.decoding)])
        return encoder.encode([open_picture(Path(query).expanduser(), *encoder.decoding)])
