"""Moves the names on a map apart."""

from typing import Any

import numpy as np

_STEPS = 120  # places tried along each side of the map
_GAP = 2.5  # points kept clear around a name


def spread_names(axis: Any) -> int:
    """Put each annotation in the nearest place that hides no other name and no point named.

    The layout must be final. Earlier names choose first. Those left with no room are hidden,
    and their number is returned.
    """
    frame, gap = axis.bbox, _GAP * axis.figure.dpi / 72
    across, up = np.linspace(frame.x0, frame.x1, _STEPS), np.linspace(frame.y0, frame.y1, _STEPS)
    anchors = axis.transData.transform([name.xy for name in axis.texts])
    centres, halves = anchors, np.zeros_like(anchors)  # of the boxes to keep clear of
    hidden = 0
    for name, anchor in zip(axis.texts, anchors, strict=True):
        half = name.get_window_extent().size / 2 + gap
        xs = across[(across - half[0] >= frame.x0) & (across + half[0] <= frame.x1)]
        ys = up[(up - half[1] >= frame.y0) & (up + half[1] <= frame.y1)]
        # A place is taken if some one box is too near both across and up.
        near_across = np.abs(xs[:, None] - centres[:, 0]) < half[0] + halves[:, 0]
        near_up = np.abs(ys[:, None] - centres[:, 1]) < half[1] + halves[:, 1]
        columns, rows = np.nonzero(near_across.astype(float) @ near_up.T == 0)
        if not len(rows):
            name.set_visible(False)
            hidden += 1
            continue
        free = np.column_stack([xs[columns], ys[rows]])
        place = free[np.linalg.norm(free - anchor, axis=1).argmin()]
        centres, halves = np.vstack([centres, place]), np.vstack([halves, half])
        name.set_position(axis.transData.inverted().transform(place))
        line = np.transpose([name.xy, name.get_position()])
        axis.plot(*line, color="0.15", linewidth=0.4, scalex=False, scaley=False)
    return hidden
