"""A dataset from a program's own arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from grmd_gui.common.arrays import Array, Matrix
from grmd_gui.common.errors import InputError
from grmd_gui.data import labels as labelling
from grmd_gui.data.assembly import Draft
from grmd_gui.data.matrices import as_features, as_matrix


def draft_of(
    images: Matrix, texts: Matrix, labels: Any, split: Any, ids: Any, classes: Sequence[str]
) -> Draft:
    """As `Dataset.from_arrays` describes them."""
    (images,) = as_features([as_matrix(images, "images")], "images")
    (texts,) = as_features([as_matrix(texts, "texts")], "texts")
    pictures, count = images.shape[0], texts.shape[0]
    if not pictures or not count or count % pictures:
        raise InputError(
            f"There are {pictures:,} images and {count:,} texts. Give one text for each image, or "
            "the same number for each."
        )
    picture_of = np.arange(count) // (count // pictures)

    def for_each_text(values: Any, what: str) -> Array:
        found = values.toarray() if hasattr(values, "toarray") else np.asarray(values)
        if found.ndim == 2 and len(found) == 1:  # as MATLAB saves a vector
            found = found[0]
        if not found.ndim or len(found) not in (pictures, count):
            raise InputError(f"{what} has shape {found.shape}, but there are {count:,} pairs.")
        return found if len(found) == count else found[picture_of]

    def as_texts(values: Any, what: str) -> list[str]:
        return [str(value).strip() for value in for_each_text(values, what).ravel().tolist()]

    found = labelling.absent(count)
    if labels is not None:
        values = for_each_text(labels, "labels")
        if values.dtype == object:  # as pandas holds names, with None or NaN where one is missing
            values = np.array(["" if value is None else str(value) for value in values.ravel()])
        found = labelling.from_values(values, "labels", list(classes))
    if split is not None and np.asarray(split).dtype.kind in "biuf":
        raise InputError(
            'split holds a name for each pair, as from np.where(is_test, "test", "train").'
        )
    return Draft(
        ids=as_texts(range(count) if ids is None else ids, "ids"),
        labels=found,
        split=None if split is None else as_texts(split, "split"),
        picture_of=picture_of if count > pictures else None,
        image_features=images[picture_of] if count > pictures else images,
        text_features=texts,
    )
