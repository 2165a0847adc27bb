"""Maps of the shared space: a colour for each class, and a shape for each modality."""

from string import ascii_uppercase
from typing import Any

import numpy as np
from matplotlib.lines import Line2D
from scipy.spatial import KDTree

from grmd_gui.common.arrays import Array
from grmd_gui.reports.drawing.canvas import Canvas
from grmd_gui.reports.drawing.grid import Painter
from grmd_gui.reports.drawing.labels import add_legend
from grmd_gui.reports.fitting import SMALL, TINY, cut, em
from grmd_gui.reports.looks import CLASS_COLOURS, class_colour
from grmd_gui.reports.placing import spread_names
from grmd_gui.reports.plots import Scatter

_MOST_NAMES = 120
_SHAPES = {"Images": "o", "Texts": "^"}


class MapPainter(Painter):
    @property
    def _is_keyed(self) -> bool:
        """Whether each class has a colour of its own. If not, it is named where it lies."""
        return len(self.panels[0].classes) <= len(CLASS_COLOURS)

    def is_wide(self) -> bool:
        return len(self.panels) > 1 or not self._is_keyed

    def most_columns(self, width: float) -> int:
        return int(width / em(14 if self._is_keyed else 28))

    def draw(self, axis: Any, panel: Scatter) -> None:
        for is_image, marker in zip((True, False), _SHAPES.values(), strict=True):
            chosen = panel.is_image == is_image
            colours = [class_colour(position) for position in panel.class_of[chosen]]
            axis.scatter(*panel.points[chosen].T, c=colours, marker=marker, linewidths=0, alpha=0.8)
        low, high = panel.points.min(axis=0), panel.points.max(axis=0)
        reach = 0.53 * (max(high - low) or 1)  # the same both ways, so that distances are true
        across, up = ((middle - reach, middle + reach) for middle in (low + high) / 2)
        axis.set(xticks=[], yticks=[], xlim=across, ylim=up)
        axis.spines[:].set(visible=True, color="0.6")

    def add_key(self, canvas: Canvas, axes: list[Any], colour_bar: Any) -> None:
        panel = self.panels[0]
        keys = [
            (shape, "0.25" if panel.has_classes else class_colour(at), name)
            for at, (name, shape) in enumerate(_SHAPES.items())
        ]
        if panel.has_classes and self._is_keyed:
            keys += [
                ("s", class_colour(at), f"{ascii_uppercase[at]}: {cut(name, em(12), em(SMALL))}")
                for at, name in enumerate(panel.classes)
            ]
        handles = [
            Line2D([], [], linestyle="", marker=shape, color=ink, markersize=em(0.55))
            for shape, ink, _ in keys
        ]
        add_legend(canvas, handles, [name for _, _, name in keys], 0.8)

    def height(self, panel: Scatter, width: float) -> float:
        return width

    def settle(self, axis: Any, panel: Scatter) -> list[str]:
        side = axis.bbox.width * 72 / axis.figure.dpi
        for points in axis.collections:
            points.set_sizes([np.clip(0.2 * side**2 / len(panel.points), 2.5, 20)])
        if not panel.has_classes:
            return []
        self._name_classes(axis, panel)
        named = len(axis.texts) - spread_names(axis)
        classes = len(np.unique(panel.class_of))
        notice = (
            f"The map has room to name {named} of its {classes} classes, largest first. "
            "Its CSV file gives every point's class."
        )
        return [notice] if named < classes else []

    def _name_classes(self, axis: Any, panel: Scatter) -> None:
        """Rings each class, beside its name or its letter in the key, which suits grey."""
        present, sizes = np.unique(panel.class_of, return_counts=True)
        for at in present[np.argsort(-sizes, kind="stable")][:_MOST_NAMES]:
            centre, ink = _densest(panel.points[panel.class_of == at]), class_colour(at)
            axis.plot(*centre, "o", color=ink, markeredgecolor="black", zorder=2.5)
            frame = {"boxstyle": "round,pad=0.15", "fc": "white", "ec": ink, "lw": em(0.1)}
            name = ascii_uppercase[at] if self._is_keyed else panel.classes[at]
            text = cut(name, em(11), em(TINY))
            axis.annotate(text, centre, ha="center", va="center", size=em(TINY), bbox=frame)


def _densest(points: Array) -> Array:
    """The point that is nearest to a fifth of the rest. A median may lie between two clusters."""
    distances, _ = KDTree(points).query(points, [1 + len(points) // 5])
    return points[distances.argmin()]
