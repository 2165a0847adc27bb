"""A split that a feature file gives as masks or as vectors of row numbers."""

import numpy as np

from grmd_gui.common.arrays import Array
from grmd_gui.common.errors import InputError, Roles, UnclearInput

_BASES = {"0": "as in Python", "1": "as in MATLAB"}
_COUNTED = {"pictures": "each number is a picture", "captions": "each number is a caption"}


def is_mask(vector: Array) -> bool:
    """Two values or fewer may as well be row numbers."""
    return len(vector) > 2 and bool(np.isin(vector, (0, 1)).all())


def split_by_index(
    vectors: dict[str, Array], pictures: int, captions: int, mapping: dict[str, str], source: str
) -> tuple[list[str], Array]:
    """Each caption's split, and whether it is in the db gallery.

    Each vector is a mask, or numbers from 0 or 1, of the pictures or of the captions. A lone
    vector leaves the rest to the other split. Validation rows may be listed under training too,
    and any row under db too.
    """
    masks, numbered = {}, {}
    for split, vector in vectors.items():
        if len(vector) in (pictures, captions) and np.isin(vector, (0, 1)).all():
            masks[split] = vector > 0
        elif is_mask(vector):
            raise InputError(
                f"{source}: the {split} mask has {len(vector)} rows, the features {captions}."
            )
        else:
            numbered[split] = vector
    if numbered:
        masks |= _as_masks(numbered, pictures, captions, mapping, source)
    masks = {split: np.repeat(mask, captions // len(mask)) for split, mask in masks.items()}

    if "train" in masks and "test" in masks:
        both = int((masks["train"] & masks["test"]).sum())
        if both:
            raise InputError(
                f"{source}: {both} items are listed in both the train and test indices."
            )
        rest = ""
    else:
        rest = "train" if "test" in masks else "test"
    splits = np.full(captions, rest, dtype="U5")
    for split in ("db", "train", "val", "test"):  # each overrides those before it
        if split in masks:
            splits[masks[split]] = split
    return splits.tolist(), masks.get("db", np.zeros(captions, dtype=bool))


def _as_masks(
    numbered: dict[str, Array], pictures: int, captions: int, mapping: dict[str, str], source: str
) -> dict[str, Array]:
    numbers = np.concatenate(list(numbered.values()))
    if numbers.dtype.kind not in "iuf" or not np.isfinite(numbers).all() or (numbers % 1).any():
        raise InputError(f"{source}: the split's index vectors are not whole numbers.")
    counts_pictures = _counts_pictures(numbered, pictures, captions, mapping, source)
    total = pictures if counts_pictures else captions
    first = _base(int(numbers.min()), int(numbers.max()), total, mapping, source)
    return {split: np.isin(np.arange(total) + first, rows) for split, rows in numbered.items()}


def _counts_pictures(
    numbered: dict[str, Array], pictures: int, captions: int, mapping: dict[str, str], source: str
) -> bool:
    if "index_of" in mapping:
        if mapping["index_of"] not in _COUNTED:
            raise InputError(f"--map index_of={mapping['index_of']}: use pictures or captions.")
        return mapping["index_of"] == "pictures"
    numbers = np.unique(np.concatenate(list(numbered.values())))
    if pictures == captions or numbers[-1] > pictures or numbers[-1] - numbers[0] >= pictures:
        return False
    if len(numbers) == pictures:
        return True
    each = captions // pictures
    for first in (0, 1):
        if all(_names_whole_pictures(rows, first, each) for rows in numbered.values()):
            raise UnclearInput(
                f"{source}: the split's indices may count its {pictures} pictures or its "
                f"{captions} captions. Say which with --map index_of=pictures or "
                "index_of=captions.",
                Roles({"index_of": _COUNTED}),
            )
    return True


def _names_whole_pictures(rows: Array, first: int, each: int) -> bool:
    """Whether these, taken as captions counted from `first`, leave out none of their pictures'."""
    _, counts = np.unique((np.unique(rows).astype(np.int64) - first) // each, return_counts=True)
    return bool((counts == each).all())


def _base(low: int, high: int, total: int, mapping: dict[str, str], source: str) -> int:
    """The number of the first row."""
    if mapping.get("index_base") in _BASES:
        first = int(mapping["index_base"])
    elif low <= 0:
        first = 0
    elif high >= total:
        first = 1
    else:
        raise UnclearInput(
            f"{source}: the split's indices run from {low} to {high} among {total} items, so "
            "may count from 0 or from 1. Say which with --map index_base=0 or index_base=1.",
            Roles({"index_base": _BASES}),
        )
    if low < first or high - first >= total:
        raise InputError(f"{source}: indices {low} to {high} do not fit its {total} items.")
    return first
