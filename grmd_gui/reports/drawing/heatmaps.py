"""Heatmaps, on one scale of colours."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from matplotlib.colors import Normalize
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from grmd_gui.reports.drawing.bars import value_text
from grmd_gui.reports.drawing.canvas import Canvas
from grmd_gui.reports.drawing.grid import Painter
from grmd_gui.reports.drawing.labels import name_columns, name_rows, short_names
from grmd_gui.reports.fitting import LINE, SMALL, TINY, em, width_of
from grmd_gui.reports.looks import OURS
from grmd_gui.reports.plots import Heatmap, value_range
from grmd_gui.reports.ticks import as_powers

_TALLEST = 540  # points
_LONGEST_ROW_NAME = 14  # ems


class HeatmapPainter(Painter):
    has_colour_bar = True

    def __init__(self, panels: list[Heatmap]) -> None:
        super().__init__(panels)
        self._scale = Normalize(*value_range(panels))

    def is_wide(self) -> bool:
        return len(self.panels) > 1 or len(self.panels[0].columns) > 12

    def most_columns(self, width: float) -> int:
        names = self._row_names(self.panels[0], width)
        labels = max(width_of(name, em(SMALL)) for name in names) + em(2)
        cells = max(em(8), len(self.panels[0].columns) * em(SMALL) * 1.1) + em(0.6)
        if self.panels[0].is_large:  # no width would let every column be named
            cells = em(20)
        if len({panel.rows for panel in self.panels}) == 1:  # neighbours can share their names
            return int((width - labels) / cells)
        return int(width / (labels + cells))

    def draw(self, axis: Any, panel: Heatmap) -> None:
        rows, columns = panel.values.shape
        shading = {"cmap": "viridis", "norm": self._scale}
        if panel.is_large:  # as a picture with a pixel for each cell, not a shape for each
            self._mesh = axis.imshow(
                panel.values, aspect="auto", origin="lower", interpolation="none", **shading
            )
        else:
            edges = np.arange(columns + 1) - 0.5, np.arange(rows + 1) - 0.5
            self._mesh = axis.pcolormesh(*edges, panel.values, edgecolors="face", lw=0.2, **shading)
        if panel.present:
            corner = panel.present[1] - 0.5, panel.present[0] - 0.5
            axis.add_patch(Rectangle(corner, 1, 1, fill=False, ec=OURS, lw=em(0.16), clip_on=False))
        axis.set(xlabel=panel.x_label, ylabel=panel.y_label, xticks=[])
        names = self._row_names(panel, axis.figure.get_figwidth() * 72)
        axis.set_yticks([0], [max(names, key=lambda name: width_of(name, em(SMALL)))])  # until fit
        axis.invert_yaxis()
        axis.tick_params(length=0)
        axis.spines[:].set_visible(False)

    def x_scale(self, panel: Heatmap) -> Hashable:
        return panel.x_label, panel.columns

    def y_scale(self, panel: Heatmap) -> Hashable:
        return panel.y_label, panel.rows

    def add_key(self, canvas: Canvas, axes: list[Any], colour_bar: Any) -> None:
        is_below = colour_bar.colspan.start == 0
        bar: Any = canvas.colorbar(
            self._mesh,
            canvas.add_subplot(colour_bar),
            orientation="horizontal" if is_below else "vertical",
            label=self.panels[0].value_label,
            ticks=MaxNLocator(4 if is_below else 6, steps=[1, 2, 5, 10]),
        )
        bar.outline.set_visible(False)

    def height(self, panel: Heatmap, width: float) -> float:
        rows, columns = panel.values.shape
        if panel.is_large and rows == columns:
            return width
        line = LINE * em(SMALL)
        each = line if rows > columns + 2 else np.clip(width / columns, line, em(2.4))
        return float(np.clip(rows * each, em(5), max(_TALLEST, width)))

    def fit(self, axis: Any, panel: Heatmap, width: float, height: float) -> list[str]:
        names = self._row_names(panel, axis.figure.get_figwidth() * 72)
        ours = [at for at, name in enumerate(panel.rows) if name in panel.ours]
        notices = name_rows(axis, names, height / len(names), ours)
        return notices + name_columns(
            axis, _texts(panel, panel.columns), width / len(panel.columns)
        )

    def settle(self, axis: Any, panel: Heatmap) -> list[str]:
        """Writes each value in its cell, where there is room."""
        across, up = axis.bbox.size * 72 / axis.figure.dpi / panel.values.shape[::-1]
        size = em(TINY)
        # A parameter's effect is often in the third digit.
        counts = (3,) if panel.of_numbers else (3, 2)
        digits = next((n for n in counts if across > width_of("." + "0" * n, size) + 1), 0)
        if up > size and digits:
            for (row, column), value in np.ndenumerate(panel.values):
                ink = "black" if self._scale(value) > 0.55 else "white"
                text = value_text(value, digits)
                axis.text(column, row, text, ha="center", va="center_baseline", c=ink, size=size)
        return []

    def _row_names(self, panel: Heatmap, figure_width: float) -> list[str]:
        return short_names(_texts(panel, panel.rows), figure_width, _LONGEST_ROW_NAME)


def _texts(panel: Heatmap, names: Sequence[str]) -> Sequence[str]:
    return as_powers(names) if panel.of_numbers else names
