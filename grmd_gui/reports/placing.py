"""Moves the names on a map apart."""

from typing import Any

import numpy as np

from grmd_gui.common.arrays import Array

_STEPS = 120  # places tried along each side of the map
_GAP = 0.4  # ems kept clear around a name


def free_places(anchors: Array, halves: Array, frame: Array, steps: int = _STEPS) -> Array:
    """(n, 2): for each box, the centre nearest its anchor that hides no other box and no anchor.

    `halves` are half the boxes' widths and heights, and `frame` is two corners, the lower first.
    Earlier boxes choose first. One that is left with no room gets NaN.
    """
    across, up = np.linspace(frame[0], frame[1], steps).T
    taken, taken_halves = anchors, np.zeros_like(anchors)
    places = np.full(anchors.shape, np.nan)
    for box, (anchor, half) in enumerate(zip(anchors, halves, strict=True)):
        xs = across[(across - half[0] >= across[0]) & (across + half[0] <= across[-1])]
        ys = up[(up - half[1] >= up[0]) & (up + half[1] <= up[-1])]
        # A place is taken if some one box is too near both across and up.
        near_across = np.abs(xs[:, None] - taken[:, 0]) < half[0] + taken_halves[:, 0]
        near_up = np.abs(ys[:, None] - taken[:, 1]) < half[1] + taken_halves[:, 1]
        columns, rows = np.nonzero(near_across.astype(float) @ near_up.T == 0)
        if len(rows):
            free = np.column_stack([xs[columns], ys[rows]])
            places[box] = free[((free - anchor) ** 2).sum(axis=1).argmin()]
            taken, taken_halves = np.vstack([taken, places[box]]), np.vstack([taken_halves, half])
    return places


def spread_names(axis: Any) -> int:
    """Move a matplotlib axis's annotations apart, once its layout is final.

    Those left with no room are hidden, and their number is returned.
    """
    anchors = axis.transData.transform([name.xy for name in axis.texts])
    sizes = np.array([name.get_window_extent().size for name in axis.texts])
    halves = sizes / 2 + _GAP * axis.figure.font_size * axis.figure.dpi / 72
    places = free_places(anchors, halves, axis.bbox.get_points())
    for name, place in zip(axis.texts, places, strict=True):
        if np.isnan(place[0]):
            name.set_visible(False)
            continue
        name.set_position(axis.transData.inverted().transform(place))
        line = np.transpose([name.xy, name.get_position()])
        axis.plot(*line, color="0.15", linewidth=0.4, scalex=False, scaley=False)
    return int(np.isnan(places[:, 0]).sum())
