"""Images and their texts as one X, which scikit-learn can split."""

from typing import Any

from grmd_gui.common.arrays import Matrix
from grmd_gui.common.errors import InputError
from grmd_gui.data.matrices import as_matrix


class Pairs:
    """Two matrices of features that are indexed together.

    Cross-validation splits one X and one y. Give it `Pairs(images, texts)` and the labels.

    Parameters
    ----------
    images : array or sparse matrix of shape (n_pairs, n_image_features)
    texts : array or sparse matrix of shape (n_pairs, n_text_features)

    Examples
    --------
    >>> import numpy as np
    >>> Pairs(np.ones((9, 4)), np.ones((9, 2)))[:3]
    <3 pairs of 4 image and 2 text features>
    """

    def __init__(self, images: Matrix, texts: Matrix) -> None:
        self.images, self.texts = as_matrix(images, "images"), as_matrix(texts, "texts")
        if self.images.shape[0] != self.texts.shape[0]:
            raise InputError(
                f"The numbers of items differ: {self.images.shape[0]} images, "
                f"{self.texts.shape[0]} texts."
            )

    @property
    def shape(self) -> tuple[int]:
        return (len(self),)

    def __len__(self) -> int:
        return self.images.shape[0]

    def __getitem__(self, rows: Any) -> "Pairs":
        return Pairs(self.images[rows], self.texts[rows])

    def __repr__(self) -> str:
        widths = f"{self.images.shape[1]:,} image and {self.texts.shape[1]:,} text features"
        return f"<{len(self):,} pairs of {widths}>"
