"""Reviews every item of a dataset, whatever its split."""

import numpy as np

from grmd_gui.common.arrays import Matrix
from grmd_gui.data.dataset import Dataset
from grmd_gui.features.extraction import extract
from grmd_gui.review.captions import doubted_captions
from grmd_gui.review.duplicates import find_duplicates
from grmd_gui.review.findings import Review
from grmd_gui.review.labels import doubted_labels

FEWEST_ITEMS = 10  # with fewer, nothing can be learnt from the others
_FEWEST_LISTED = 20


def review(dataset: Dataset, top: int | None = None) -> Review:
    """Find labels and captions that are probably wrong, duplicates, and labels for the unlabelled.

    Parameters
    ----------
    top : int, optional
        How many labels and captions to list. By default a tenth of the items, and at least 20.
    """
    top = top or max(_FEWEST_LISTED, -(-len(dataset) // 10))
    duplicates = find_duplicates(dataset)
    captioned = np.flatnonzero(dataset.is_kept & dataset.has_caption)
    labelled = dataset.labels[dataset.is_kept]
    has_labels = labelled.any(axis=0).sum() >= 2 and labelled.any(axis=1).sum() >= FEWEST_ITEMS
    has_captions = len(np.unique(dataset.picture_of[captioned])) >= FEWEST_ITEMS
    notices = []
    if not has_labels and len(dataset.classes) >= 2:
        notices.append(f"Labels are reviewed only where {FEWEST_ITEMS} items have them.")
    if not has_captions and len(captioned):
        notices.append(f"Captions are reviewed only where {FEWEST_ITEMS} pictures have them.")
    if not has_labels and not has_captions:
        return Review(duplicates=duplicates, notices=tuple(notices))

    images = extract(dataset, "image", captioned).values
    texts: Matrix | None = extract(dataset, "text", captioned).values if has_captions else None
    labels, unlabelled = doubted_labels(dataset, images, texts, top) if has_labels else ((), ())
    captions = doubted_captions(dataset, images, texts, captioned, top) if has_captions else ()
    return Review(labels, captions, duplicates, unlabelled, tuple(notices))
