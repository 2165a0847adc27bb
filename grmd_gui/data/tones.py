"""From a picture's own numbers to 8-bit sRGB."""

import io
from functools import lru_cache
from typing import Any

import numpy as np
from PIL import Image

from grmd_gui.common.arrays import Array

_SENSOR_WHITES = [2**bits - 1 for bits in (8, 10, 12, 14, 16)]
_FAINT = 1 / 16  # of white: next to black


def eight_bit(values: Array, white: float | None = None) -> Array:
    """Deep samples as uint8. Files seldom state their range, so without `white` it is inferred.

    NaN and minus infinity are black; infinity is white.
    """
    finite = values[np.isfinite(values)] if values.dtype.kind == "f" else values
    black = 0.0
    if white is None and finite.size:
        black = _black(finite)
        white = float(finite.max()) if black < 0 else _white(finite)
    span = (white or 0.0) - black
    if span == 0:
        span = 1.0
    with np.errstate(over="ignore", invalid="ignore"):
        scaled = values.astype(np.float32)
        scaled *= 255 / span
        scaled -= black * 255 / span
    np.nan_to_num(scaled, copy=False)
    return scaled.round(out=scaled).clip(0, 255, out=scaled).astype(np.uint8)


def _black(values: Array) -> float:
    """Zero, unless the picture is of a signed quantity."""
    low, high = float(values.min()), float(values.max())
    if low >= 0:
        return 0.0
    next_lowest = float(values.min(where=values > low, initial=values.max()))
    if next_lowest - low > high - next_lowest > 0:  # a mark for missing data, such as -9999
        low = next_lowest
    is_overshoot = -low < high * _FAINT
    return 0.0 if is_overshoot else low


def _white(values: Array) -> float:
    high = float(values.max())
    if values.dtype.kind == "f":
        return 1.0 if _FAINT < high < 1 else high
    if high > _SENSOR_WHITES[-1]:
        return high
    white = next(white for white in _SENSOR_WHITES if high <= white)
    if white < _SENSOR_WHITES[-1] and not (values % 257).any():  # 8 bits, spread over 16
        return _SENSOR_WHITES[-1]
    return white


def in_srgb(picture: Image.Image, profile: bytes | None) -> Image.Image:
    """An RGB or CMYK picture as RGB, through its ICC profile if that is sound and fits it."""
    transform = _transform(profile, picture.mode) if isinstance(profile, bytes) else None
    if transform is None:
        return picture if picture.mode == "RGB" else picture.convert("RGB")
    converted = transform.apply(picture.convert(transform.input_mode))
    converted.info.clear()
    return converted


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> Any:
    from PIL import ImageCms

    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        is_grey = mode == "RGB" and source.profile.xcolor_space == "GRAY"
        return ImageCms.buildTransform(
            source,
            ImageCms.createProfile("sRGB"),
            "L" if is_grey else mode,
            "RGB",
            flags=ImageCms.Flags.NOCACHE,  # threads share it
        )
    except (OSError, ValueError, ImageCms.PyCMSError):
        return None
