"""A dataset's pictures and captions, laid out for free search."""

import re
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from grmd_gui.common.arrays import Array, Modality
from grmd_gui.common.errors import InputError
from grmd_gui.data.dataset import Dataset
from grmd_gui.models.keywords import Keywords

_LETTERS = re.compile(r"[^\W\d_]{3,}")


class Catalogue:
    """`rows` are the dataset's for each picture and each caption. A *position* is one in them."""

    def __init__(self, dataset: Dataset) -> None:
        pictures, captions = dataset.searchable("image"), dataset.searchable("text")
        self.rows: dict[Modality, Array] = {"image": pictures, "text": captions}
        positions = np.empty(dataset.picture_of.max() + 1, np.intp)
        positions[dataset.picture_of[pictures]] = np.arange(len(pictures))
        self.owners: Array = positions[dataset.picture_of[captions]]  # each caption's picture
        self._name, self._texts, self._ids = dataset.name, dataset.texts, dataset.ids

    def searchable(self, modality: Modality) -> Array:
        if not len(self.rows[modality]):
            raise InputError(f"{self._name} has no texts to search.")
        return self.rows[modality]

    @cached_property
    def captions(self) -> list[str]:
        """Each picture's, joined."""
        found: list[list[str]] = [[] for _ in self.rows["image"]]
        for owner, row in zip(self.owners.tolist(), self.rows["text"].tolist(), strict=True):
            found[owner].append(self._texts[row] if self._texts else "")
        return [" ".join(texts) for texts in found]

    @cached_property
    def keywords(self) -> Keywords:
        return Keywords(self.captions)

    @cached_property
    def places(self) -> Keywords:
        """Of each picture's folders and file name."""
        return Keywords([_place(self._ids[row]) for row in self.rows["image"].tolist()])

    def all_words(self, position: int) -> str:
        return f"{self.captions[position]} {_place(self._ids[self.rows['image'][position]])}"

    def handed_over(self, scores: Array, modality: Modality) -> Array:
        """The other modality's scores from this one's: a caption takes its picture's, and a
        picture its best caption's, or NaN."""
        if modality == "image":
            return scores[self.owners]
        best = np.full(len(self.rows["image"]), np.nan, scores.dtype)
        np.fmax.at(best, self.owners, scores)
        return best


def _place(name: str) -> str:
    """A folder's number may be a year, but that of IMG_1920.jpg means nothing."""
    *folders, file = name.split("/")
    return " ".join([*folders, *_LETTERS.findall(file.rpartition(".")[0])])


_made: WeakKeyDictionary[Dataset, Catalogue] = WeakKeyDictionary()


def catalogue_of(dataset: Dataset) -> Catalogue:
    if dataset not in _made:
        _made[dataset] = Catalogue(dataset)
    return _made[dataset]
