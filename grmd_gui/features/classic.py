"""Colour and edges: an image encoder that needs no download."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from grmd_gui.common.archive import storable
from grmd_gui.common.arrays import Array, unit_rows
from grmd_gui.features.encoder import Encoder


@storable
@dataclass(frozen=True)
class Classic(Encoder):
    """The square root of a 4×4×4 RGB histogram beside a histogram of oriented gradients."""

    @property
    def name(self) -> str:
        return "classic"

    def encode(self, items: Sequence[Image.Image]) -> Array:
        from skimage.feature import hog

        colours, edges = [], []
        for picture in items:
            small = picture.resize((64, 64), Image.Resampling.BILINEAR)
            bins = (np.asarray(small) // 64) @ np.array([16, 4, 1])
            colours.append(np.sqrt(np.bincount(bins.ravel(), minlength=64)))
            grey = np.asarray(small.convert("L"), dtype=np.float32) / 255
            edges.append(hog(grey, pixels_per_cell=(12, 12), cells_per_block=(2, 2)))
        parts = [unit_rows(np.array(part)) for part in (colours, edges)]
        return np.hstack(parts, dtype=np.float32)
