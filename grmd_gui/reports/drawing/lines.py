"""Curves. Dashes and markers keep them apart in grey."""

from collections.abc import Hashable
from typing import Any

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, NullLocator

from grmd_gui.reports.drawing.canvas import Canvas
from grmd_gui.reports.drawing.grid import Painter
from grmd_gui.reports.drawing.labels import add_legend, name_columns
from grmd_gui.reports.fitting import SMALL, em, width_of
from grmd_gui.reports.looks import Look, looks_of
from grmd_gui.reports.plots import Lines

_FEW, _MANY = 3, 8  # curves, above which a panel must be wider, and taller
_STEPS = [1, 2, 5, 10]


class LinePainter(Painter):
    def is_wide(self) -> bool:
        return len(self.panels) > 1

    def most_columns(self, width: float) -> int:
        if len({panel.y_label for panel in self.panels}) > 1:  # each has its own numbers
            return int(width / em(14.5))
        return int((width - em(3.5)) / em(12 if len(self.panels[0].series) <= _FEW else 20))

    def draw(self, axis: Any, panel: Lines) -> None:
        apart, step = len(panel.names), max(1, len(panel.x) // 6)
        for at, (series, look) in enumerate(zip(panel.series, looks_of(panel.series), strict=True)):
            # Staggered, so that close curves' markers do not hide each other.
            every = None if panel.ticks else (at * step // len(panel.series), step)
            style = _style(look) | {"label": series.name}
            axis.plot(panel.x[apart:], series.values[apart:], markevery=every, **style)
            if apart:
                axis.plot(panel.x[:apart], series.values[:apart], **style | {"linestyle": ""})
            if series.present is not None:
                axis.plot(panel.x[series.present], series.values[series.present], **_ring())
        axis.set(xlabel=panel.x_label, ylabel=panel.y_label, ymargin=0.08)
        axis.set_xmargin(0.06 if panel.ticks else 0.0 if panel.from_zero else 0.03)
        if panel.log:
            axis.set_xscale("log")
            minor = LogLocator(subs=range(2, 10), numticks=99)
            is_plain = not apart and np.ptp(np.log10(panel.x)) <= 6
            axis.xaxis.set_minor_locator(minor if is_plain else NullLocator())
            axis.xaxis.set_minor_formatter(NullFormatter())
        if apart == len(panel.x):
            axis.set_xlim(-0.5, apart - 0.5)
        axis.set_xticks([])  # until `fit` knows the room
        axis.grid(True)

    def x_scale(self, panel: Lines) -> Hashable:
        return panel.x_label, tuple(panel.x)

    def y_scale(self, panel: Lines) -> Hashable:
        is_shared = panel.from_zero or panel.ticks
        return panel.y_label if is_shared else id(panel)

    def add_key(self, canvas: Canvas, axes: list[Any], colour_bar: Any) -> None:
        first = self.panels[0]
        if len(set(map(self.y_scale, self.panels))) == 1:
            lows, highs = zip(*(axis.get_ylim() for axis in axes), strict=True)
            limits = (0, min(1.02, max(highs))) if first.from_zero else (min(lows), max(highs))
            for axis in axes:
                axis.set_ylim(limits)
        looks = looks_of(first.series)
        handles = [Line2D([], [], **_style(look)) for look in looks]
        names = [series.name for series in first.series]
        if any(series.present is not None for panel in self.panels for series in panel.series):
            handles.append(Line2D([], [], **_ring()))
            names.append("Value in use")
        add_legend(
            canvas, handles, names, 2.6, [at for at, look in enumerate(looks) if look.strong]
        )

    def height(self, panel: Lines, width: float) -> float:
        if len(panel.series) > _MANY:
            return min(0.75 * width, em(30))
        tallest = 13 if len(self.panels) > 2 else max(17, 0.4 * width / em())
        return float(np.clip(0.66 * width, em(10.5), em(tallest)))

    def fit(self, axis: Any, panel: Lines, width: float, height: float) -> list[str]:
        axis.yaxis.set_major_locator(MaxNLocator(min(9, int(height / em(1.7))), steps=_STEPS))
        if len(panel.names) == len(panel.x):
            return name_columns(axis, panel.names, width / len(panel.names))
        if panel.ticks:
            axis.set_xticks(*zip(*_clear_ticks(axis, panel, width), strict=True))
        elif panel.x.dtype.kind == "i":
            last = int(panel.x[-1])
            count = int(np.clip(width / em(1.4 + 0.6 * len(str(last))), 2, 6))
            ticks = MaxNLocator(count, integer=True, steps=_STEPS).tick_values(0, last)
            axis.set_xticks([1, *(tick for tick in ticks if 1 < tick <= last)])
        else:
            axis.xaxis.set_major_locator(MaxNLocator(5 if width > em(10) else 2, steps=_STEPS))
            axis.xaxis.set_major_formatter("{x:g}")
        return []


def _clear_ticks(axis: Any, panel: Lines, width: float) -> list[tuple[float, str]]:
    """Every tick, or every second or third, so that their texts do not touch."""
    axis.autoscale_view(scaley=False)
    named, others = panel.ticks[: len(panel.names)], panel.ticks[len(panel.names) :]
    to_share = axis.transScale + axis.transLimits
    for step in range(1, len(others) + 1):
        ticks = [*named, *others[min(step - 1, len(named)) :: step]]
        places = width * to_share.transform([(place, 0) for place, _ in ticks])[:, 0]
        halves = np.array([width_of(text, em(SMALL)) / 2 + em(0.15) for _, text in ticks])
        if np.all(np.diff(places) >= halves[1:] + halves[:-1]):
            return ticks
    return list(panel.ticks[:1])


def _style(look: Look) -> dict[str, Any]:
    return {
        "color": look.colour,
        "linestyle": (0, look.dashes) if look.dashes else "-",
        "linewidth": em(0.22 if look.strong else 0.12),
        "marker": look.marker,
        "markersize": em((0.5 if look.strong else 0.42) * (1.5 if look.marker == "*" else 1)),
        "markerfacecolor": look.colour if look.filled else "white",
        "zorder": 3 if look.strong else 2,
    }


def _ring() -> dict[str, Any]:
    ring = {"marker": "o", "markersize": em(1), "markerfacecolor": "none", "color": "black"}
    return ring | {"linestyle": "", "zorder": 4}
