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
    """An 8×8×8 RGB histogram beside histograms of oriented gradients at two scales.

    The fourth root keeps a plain background from swamping the other colours.
    """

    profiles: bool = False

    @property
    def name(self) -> str:
        return "classic"

    @property
    def uses_profiles(self) -> bool:
        return self.profiles

    def encode(self, items: Sequence[Image.Image]) -> Array:
        from skimage.feature import hog

        colours, fine, coarse = [], [], []
        for picture in items:
            small = picture.resize((64, 64), Image.Resampling.BILINEAR)
            bins = (np.asarray(small) // 32) @ np.array([64, 8, 1])
            colours.append(np.bincount(bins.ravel(), minlength=512) ** 0.25)
            rgb, grey = (np.asarray(view, np.float32) / 255 for view in (small, small.convert("L")))
            fine.append(hog(grey, pixels_per_cell=(8, 8), cells_per_block=(2, 2)))
            coarse.append(
                hog(rgb, pixels_per_cell=(16, 16), cells_per_block=(2, 2), channel_axis=-1)
            )
        weighted = zip((colours, fine, coarse), (1, 0.7, 0.7), strict=True)
        return np.hstack([w * unit_rows(np.array(part)) for part, w in weighted], dtype=np.float32)
