"""Groups of bars, with their spread. Hatching keeps them apart in grey."""

import math
from collections.abc import Hashable
from typing import Any

import numpy as np
from matplotlib.colors import to_rgb
from matplotlib.ticker import MaxNLocator

from grmd_gui.reports.drawing.canvas import Canvas
from grmd_gui.reports.drawing.grid import Painter
from grmd_gui.reports.drawing.labels import add_legend, name_columns
from grmd_gui.reports.fitting import SMALL, TINY, em, width_of
from grmd_gui.reports.looks import looks_of
from grmd_gui.reports.plots import Bars

_GROUP = 0.84  # of the distance between groups
_THINNEST = 2.4  # points
_MOST_PARTS = 12
_CAPPED = 30  # bars in a row, beyond which caps on error bars would touch


class BarPainter(Painter):
    def is_wide(self) -> bool:
        return len(self.panels[0].categories) * (len(self.panels[0].series) + 1) > 24

    def most_columns(self, width: float) -> int:
        return int((width - em(4)) / (1.6 * self._least_width()))

    def parts(self, width: float) -> list[Bars]:
        """Too many bars for one row continue on further rows."""
        count = len(self.panels[0].categories)
        rows = min(math.ceil(self._least_width() / (width - em(4))), count, _MOST_PARTS)
        self._groups = math.ceil(count / rows)
        starts = range(0, count, self._groups)
        return [panel.part(at, at + self._groups) for at in starts for panel in self.panels]

    def draw(self, axis: Any, panel: Bars) -> None:
        places, width = np.arange(len(panel.categories)), _GROUP / max(2, len(panel.series))
        for at, (series, look) in enumerate(zip(panel.series, looks_of(panel.series), strict=True)):
            is_dark = np.dot(to_rgb(look.colour), (0.3, 0.59, 0.11)) < 0.4
            axis.bar(
                places + width * (at - (len(panel.series) - 1) / 2),
                series.values,
                width,
                yerr=series.spread,
                capsize=em(0.18) if len(places) * len(panel.series) <= _CAPPED else 0,
                error_kw={"elinewidth": em(0.07), "capthick": em(0.07), "zorder": 4},
                label=series.name,
                color=look.colour,
                hatch=look.hatch * 6,
                hatchcolor="white" if is_dark else "black",
                edgecolor="black",
                linewidth=em(0.11 if look.strong else 0.035),
                zorder=3 if look.strong else 2,
            )
        axis.set(ylabel=panel.y_label, xlim=(-0.55, self._groups - 0.45), xticks=[], ymargin=0.06)
        axis.set_xlabel(panel.x_label if panel.shows_x_label else "")
        axis.grid(True, axis="y")

    def x_scale(self, panel: Bars) -> Hashable:
        return panel.categories

    def y_scale(self, panel: Bars) -> Hashable:
        return panel.y_label

    def add_key(self, canvas: Canvas, axes: list[Any], colour_bar: Any) -> None:
        self._top = max(axis.get_ylim()[1] for axis in axes)
        for axis in axes:
            axis.set_ylim(0, self._top)
        series = self.panels[0].series
        handles = [found for found in axes[0].containers if hasattr(found, "patches")]
        strong = [at for at, look in enumerate(looks_of(series)) if look.strong]
        add_legend(canvas, handles, [found.name for found in series], 2, strong)

    def height(self, panel: Bars, width: float) -> float:
        if len(self.panels) == 1:
            return float(np.clip(0.5 * width, em(9), em(16)))
        return float(np.clip(0.3 * width, em(7.5), em(9.5)))

    def fit(self, axis: Any, panel: Bars, width: float, height: float) -> list[str]:
        axis.yaxis.set_major_locator(MaxNLocator(int(height / em(1.4)), steps=[1, 2, 2.5, 5, 10]))
        each = width / (self._groups + 0.1)
        if each * _GROUP / max(2, len(panel.series)) > width_of(".000", em(TINY)) + em(0.4):
            axis.set_ylim(0, self._top * (1 + em(SMALL) / height))
            for bars in [found for found in axis.containers if hasattr(found, "patches")]:
                axis.bar_label(bars, fmt=value_text, fontsize=em(TINY), padding=1)
        return name_columns(axis, panel.categories, each, self.panels[0].categories)

    def _least_width(self) -> float:
        panel = self.panels[0]
        return len(panel.categories) * max(len(panel.series) * _THINNEST / _GROUP, em(1.1))


def value_text(value: float, digits: int = 3) -> str:
    text = f"{value:.{digits}f}"
    return "" if np.isnan(value) else "1" if float(text) == 1 else text.removeprefix("0")
