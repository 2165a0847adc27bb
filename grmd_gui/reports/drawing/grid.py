"""Lays panels out in as many columns as fit, and makes the figure as tall as they need."""

import math
from collections.abc import Hashable
from typing import Any

from matplotlib.layout_engine import ConstrainedLayoutEngine

from grmd_gui.reports.drawing.canvas import Canvas
from grmd_gui.reports.fitting import em, paragraph

_NARROW = 45  # ems, below which a colour bar lies under the panels and not beside them


class Painter:
    """Draws one kind of panel. `draw_grid` calls its methods in this order; lengths are points."""

    has_colour_bar = False

    def __init__(self, panels: list[Any]) -> None:
        self.panels = panels

    def is_wide(self) -> bool:
        """Whether the figure takes the page's width unless it is told otherwise."""
        raise NotImplementedError

    def most_columns(self, width: float) -> int:
        """How many panels fit side by side."""
        raise NotImplementedError

    def parts(self, width: float) -> list[Any]:
        """The panels to draw, in which one may continue in another."""
        return self.panels

    def draw(self, axis: Any, panel: Any) -> None:
        raise NotImplementedError

    def x_scale(self, panel: Any) -> Hashable:
        """Where this equals that of the panel below, only that one is labelled."""
        return id(panel)

    def y_scale(self, panel: Any) -> Hashable:
        """Likewise, for the panel to the left."""
        return id(panel)

    def add_key(self, canvas: Canvas, axes: list[Any], colour_bar: Any) -> None:
        raise NotImplementedError

    def height(self, panel: Any, width: float) -> float:
        raise NotImplementedError

    def fit(self, axis: Any, panel: Any, width: float, height: float) -> list[str]:
        """Add the texts that depend on the room. Returns notices."""
        return []

    def settle(self, axis: Any, panel: Any) -> list[str]:
        """The last touches, once nothing will move. Returns notices."""
        return []


def draw_grid(canvas: Canvas, painter: Painter, columns: int, titled: bool) -> None:
    width = canvas.get_figwidth() * 72
    panels, columns = _arranged(painter.parts(width), columns, painter.most_columns(width))
    rows = math.ceil(len(panels) / columns)
    grid, colour_bar = _grid(canvas, rows, columns, painter.has_colour_bar)
    axes = [canvas.add_subplot(grid[divmod(at, columns)]) for at in range(len(panels))]
    for axis, panel in zip(axes, panels, strict=True):
        painter.draw(axis, panel)
    _label_outer(axes, panels, painter, columns)
    painter.add_key(canvas, axes, colour_bar)

    # First with height to spare, to learn how wide the panels are.
    engine = ConstrainedLayoutEngine(h_pad=em(0.35) / 72, w_pad=em(0.4) / 72, hspace=0, wspace=0)
    spare = em(24) + sum(legend.get_window_extent().height for legend in canvas.legends)
    canvas.set_figheight(
        (rows * (painter.height(panels[0], width / columns) + em(16)) + spare) / 72
    )
    engine.execute(canvas)
    across = _extent(axes[0])[0]
    height = painter.height(panels[0], across)
    for axis, panel in zip(axes, panels, strict=True):
        canvas.notices += painter.fit(axis, panel, across, height)
        axis.set_title(_title(panel.title, across) if titled else "")
        axis.set_xlabel(paragraph(axis.get_xlabel(), across, em(), 2))
        axis.set_ylabel(paragraph(axis.get_ylabel(), height + em(), em(), 3))
    if grid.nrows > rows:
        grid.set_height_ratios([height] * rows + [em(0.7)])
    if grid.ncols > columns:
        grid.set_width_ratios([across] * columns + [em(0.8)])
    engine.execute(canvas)
    for _ in range(4):
        across, up = _extent(axes[0])
        lacking = painter.height(panels[0], across) - up
        if abs(lacking) < 0.5:
            break
        canvas.set_figheight(canvas.get_figheight() + rows * lacking / 72)
        engine.execute(canvas)
    for axis, panel in zip(axes, panels, strict=True):
        canvas.notices += painter.settle(axis, panel)


def _arranged(panels: list[Any], wanted: int, most: int) -> tuple[list[Any], int]:
    """The panels in reading order, and the number of columns."""
    wanted, most = min(wanted, len(panels)), max(1, most)
    if most >= wanted:
        return panels, wanted
    if wanted % most and len(panels) == wanted * most:  # each row becomes a column
        return [panel for start in range(wanted) for panel in panels[start::wanted]], most
    return panels, math.ceil(wanted / math.ceil(wanted / most))


def _grid(canvas: Canvas, rows: int, columns: int, has_colour_bar: bool) -> tuple[Any, Any]:
    """The places of the panels, and the colour bar's axes."""
    if not has_colour_bar:
        return canvas.add_gridspec(rows, columns), None
    if canvas.get_figwidth() * 72 < em(_NARROW):
        grid = canvas.add_gridspec(rows + 1, columns, height_ratios=[1] * rows + [0.1])
        return grid, grid[-1, :]
    grid = canvas.add_gridspec(rows, columns + 1, width_ratios=[1] * columns + [0.04])
    return grid, grid[: min(rows, 2), -1]


def _label_outer(axes: list[Any], panels: list[Any], painter: Painter, columns: int) -> None:
    for at, (axis, panel) in enumerate(zip(axes, panels, strict=True)):
        if at % columns and painter.y_scale(panel) == painter.y_scale(panels[at - 1]):
            axis.set_ylabel("")
            axis.tick_params(labelleft=False)
        below = at + columns
        if below < len(panels) and painter.x_scale(panel) == painter.x_scale(panels[below]):
            axis.set_xlabel("")
            axis.tick_params(labelbottom=False)


def _title(title: str, room: float) -> str:
    """One that needs two lines breaks at its last comma, so that no phrase is parted."""
    whole = paragraph(title, room, em(), 3)
    if "\n" not in whole or ", " not in title:
        return whole
    return ",\n".join(paragraph(part, room, em(), 2) for part in title.rsplit(", ", 1))


def _extent(axis: Any) -> tuple[float, float]:
    """Its width and height in points."""
    return tuple(axis.bbox.size * 72 / axis.figure.dpi)
