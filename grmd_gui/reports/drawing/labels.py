"""Legends and names along an axis, fitted to the room that there is."""

import math
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from grmd_gui.reports.drawing.canvas import Canvas
from grmd_gui.reports.fitting import LINE, SMALL, cut, em, one_line, paragraph, width_of

_LONGEST_NAME = 11  # ems
_GAPS = 0.5, 1.2  # after a handle and after a column, in the legend's font size


def add_legend(
    canvas: Canvas,
    handles: Sequence[Any],
    names: Sequence[str],
    handle_length: float,
    bold: Collection[int] = (),
) -> None:
    """Above the panels, in as few rows as fit."""
    size, room = em(SMALL), canvas.get_figwidth() * 72 - em(0.6)
    handle = (handle_length + _GAPS[0]) * size
    labels = [paragraph(name, room - handle, size, 2, at in bold) for at, name in enumerate(names)]
    widths = [handle + width_of(label, size, at in bold) for at, label in enumerate(labels)]

    def fits(columns: int) -> bool:
        used = sum(max(column) for column in np.array_split(widths, columns))
        return used + (columns - 1) * _GAPS[1] * size <= room

    counts = (math.ceil(len(labels) / rows) for rows in range(1, len(labels) + 1))
    legend = canvas.legend(
        handles,
        labels,
        loc="outside upper center",
        ncols=next(filter(fits, counts), 1),
        handlelength=handle_length,
        handleheight=0.9,
        handletextpad=_GAPS[0],
        columnspacing=_GAPS[1],
    )
    for at in bold:
        legend.get_texts()[at].set_fontweight("bold")


def short_names(
    names: Sequence[str], figure_width: float, most: float = _LONGEST_NAME
) -> list[str]:
    return [cut(name, min(em(most), 0.38 * figure_width), em(SMALL)) for name in names]


def name_columns(
    axis: Any, names: Sequence[str], each: float, others: Sequence[str] = ()
) -> list[str]:
    """Level if they, and the `others` on further rows, fit in `each` points; else slanted; else
    upright. Returns notices."""
    size, short = em(SMALL), short_names(names, axis.figure.get_figwidth() * 72)
    room, options = each - 0.4 * size, dict[str, Any]()
    words = one_line(" ".join([*names, *others])).split()
    if all(width_of(word, size) <= room for word in words):
        wrapped = [paragraph(name, room, size, 3) for name in names]
        if not any(text.endswith("…") for text in wrapped):
            axis.set_xticks(range(len(names)), wrapped)
            return []
    if each > 1.6 * size:
        options = {"rotation": 40, "ha": "right", "va": "top", "rotation_mode": "anchor"}
    else:
        options = {"rotation": 90}
    step = math.ceil(size / each)
    axis.set_xticks(range(0, len(names), step), short[::step], **options)
    return _left_out(step)


def name_rows(axis: Any, names: Sequence[str], each: float, bold: Collection[int]) -> list[str]:
    step = math.ceil(0.85 * LINE * em(SMALL) / each)
    axis.set_yticks(range(0, len(names), step), names[::step])
    for at, label in zip(range(0, len(names), step), axis.get_yticklabels(), strict=False):
        label.set_fontweight("bold" if at in bold else "normal")
    return _left_out(step)


def _left_out(step: int) -> list[str]:
    notice = f"An axis has room for one name in {step}. The figure's CSV file has them all."
    return [notice] if step > 1 else []
