"""A fitted space on a caller's own features, which are checked first."""

from typing import Any

import numpy as np

from grmd_gui.common.arrays import DIRECTIONS, Array, Direction, Matrix, Modality, sides
from grmd_gui.common.copies import copies_in
from grmd_gui.common.errors import InputError
from grmd_gui.data.matrices import as_matrix
from grmd_gui.methods.core.space import Space


def scores_of(
    spaces: dict[Direction, Space],
    widths: dict[Modality, int],
    images: Matrix,
    texts: Matrix,
    direction: Direction,
) -> Array:
    """(queries, gallery), higher first."""
    space = spaces[checked_direction(direction)]
    features = {"image": checked(images, "image", widths), "text": checked(texts, "text", widths)}
    scores = space.scores(*(space.embed(side, features[side]) for side in sides(direction)))
    later, earlier = copies_in(features[sides(direction)[1]])
    scores[:, later] = scores[:, earlier]
    return scores


def checked(given: Matrix, modality: Modality, widths: dict[Modality, int]) -> Matrix:
    """As a matrix of floats. One item may be a plain vector."""
    values = as_matrix(given if hasattr(given, "toarray") else np.atleast_2d(given), f"{modality}s")
    if values.shape[1] != widths[modality]:
        raise InputError(
            f"The model was fitted to {widths[modality]} {modality} features, "
            f"but these have {values.shape[1]}."
        )
    return as_floats(values)


def checked_direction(name: Any) -> Direction:
    if name not in DIRECTIONS:
        raise InputError(f'The direction is "i2t" or "t2i", not {name!r}.')
    return name


def as_floats(values: Matrix) -> Matrix:
    return values if values.dtype == np.float32 else values.astype(np.float64, copy=False)
