"""A trained model, which searches without its training data."""

from dataclasses import dataclass, field

import numpy as np

from grmd_gui.common.arrays import Array, Direction, Matrix, Modality
from grmd_gui.common.memo import Memo
from grmd_gui.data.dataset import Dataset
from grmd_gui.features.encoder import Encoder
from grmd_gui.methods.core.applying import scores_of
from grmd_gui.methods.core.space import Space
from grmd_gui.methods.settings import Settings
from grmd_gui.models.collection import Collection, Picture
from grmd_gui.models.finder import Finder, FreeQuery, Match
from grmd_gui.models.search import Hit, Searcher


@dataclass(frozen=True, eq=False, repr=False)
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
    trained_on: Array  # hashes of the training pairs
    trained_pictures: Array  # and of their pictures; format 1 holds none
    _searchers: Memo = field(default_factory=lambda: Memo(2))

    def __repr__(self) -> str:
        return (
            f"<{self.settings.method.label()} model, fitted on {self.split} of {self.dataset_name}>"
        )

    def search(
        self,
        dataset: Dataset,
        text: str | None = None,
        image: Picture | None = None,
        top: int = 10,
        *,
        like: Picture | None = None,
        match: Match = "all",
    ) -> list[Hit]:
        """As `grmd_gui.search`, with this model."""
        query = FreeQuery.of(dataset, text, image, like)
        return self.finder(dataset).search(query, match, top).hits()

    def finder(self, dataset: Dataset) -> Finder:
        return Finder(dataset, self.searcher(dataset), self.settings.method, self.spaces)

    def embed(self, dataset: Dataset, modality: Modality, direction: Direction) -> Array:
        """(len(dataset), d): every item of one modality in that direction's shared space."""
        features = self.searcher(dataset).collection.features(modality)
        return self.spaces[direction].embed(modality, features)

    def scores(self, images: Matrix, texts: Matrix, direction: Direction) -> Array:
        """(queries, gallery) from features, as `GRMD.scores`."""
        return scores_of(self.spaces, self.widths, images, texts, direction)

    def searcher(self, dataset: Dataset) -> Searcher:
        """Of the dataset under this model's encoders."""
        return self._searchers.get(dataset, lambda: Searcher(Collection(dataset, self.encoders)))

    def seen(self, dataset: Dataset, rows: Array) -> Array:
        """(len(rows),) bool: whether the model was trained on each pair, or on its picture."""
        if dataset.fingerprint == self.fingerprint:
            return np.isin(dataset.split[rows], self.split.split("+"))
        seen = np.isin(dataset.pair_keys(rows), self.trained_on)
        seen |= np.isin(dataset.keys[rows, 0], self.trained_pictures)
        pictures = dataset.picture_of[rows]
        return np.isin(pictures, pictures[seen])
