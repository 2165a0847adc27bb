"""Draws figures with matplotlib, at an exact width and as tall as their content needs."""

import dataclasses
import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from grmd_gui.reports.drawing.bars import BarPainter
from grmd_gui.reports.drawing.canvas import Canvas, styled
from grmd_gui.reports.drawing.grid import Painter, draw_grid
from grmd_gui.reports.drawing.heatmaps import HeatmapPainter
from grmd_gui.reports.drawing.lines import LinePainter
from grmd_gui.reports.drawing.maps import MapPainter
from grmd_gui.reports.drawing.results import PAGE_HEIGHT, draw_results
from grmd_gui.reports.plots import WIDTHS, Bars, Figure, Heatmap, Lines, Results, Scatter, Size

_PAINTERS: dict[type, type[Painter]] = {
    Lines: LinePainter,
    Bars: BarPainter,
    Heatmap: HeatmapPainter,
    Scatter: MapPainter,
}
_LARGEST_IN_A_COLUMN = 10  # points


def as_matplotlib(figure: Figure, size: Size = Size()) -> Canvas:  # noqa: B008  (immutable)
    """A finished `matplotlib.figure.Figure`, to edit or to save."""
    first = figure.panels[0]
    panels: list[Any] = list(figure.panels)
    if isinstance(first, Bars) and first.is_crowded:
        panels = [panel.as_table() for panel in panels]
        figure = dataclasses.replace(figure, columns=len(panels))
    with styled(size.font_size, "".join(_texts(figure.panels))):
        if isinstance(first, Results):
            canvas = _blank(size, is_wide=True)
            draw_results(canvas, panels)
        else:
            painter = _PAINTERS[type(panels[0])](panels)
            canvas = _blank(size, painter.is_wide())
            draw_grid(canvas, painter, figure.columns, figure.titled)
    if canvas.get_figheight() > PAGE_HEIGHT and canvas.get_figwidth() <= WIDTHS["page"]:
        wider = "the page's width, " if canvas.get_figwidth() < 6 else ""
        canvas.notices.append(
            f"The {figure.name} figure is {canvas.get_figheight():.1f} inches tall, which is more "
            f"than a page. Try {wider}one direction, or fewer methods."
        )
    return canvas


def draw(figure: Figure, path: Path, size: Size = Size()) -> list[str]:  # noqa: B008  (immutable)
    """Write the figure in the format that the suffix names. Returns notices of what it lacks."""
    # Drawn in memory: matplotlib's PDF writer does not survive a full disk.
    canvas, content = as_matplotlib(figure, size), io.BytesIO()
    canvas.savefig(content, format=path.suffix[1:].lower())
    path.write_bytes(content.getbuffer())
    return list(dict.fromkeys(canvas.notices))


def _blank(size: Size, is_wide: bool) -> Canvas:
    usual = "page" if is_wide or size.font_size > _LARGEST_IN_A_COLUMN else "column"
    canvas = Canvas((size.width or WIDTHS[usual], 1), dpi=100)
    canvas.font_size, canvas.notices = size.font_size, []
    return canvas


def _texts(part: Any) -> Iterator[str]:
    """Every string in a description: the fonts must be known before any is measured."""
    if isinstance(part, str):
        yield part
    elif isinstance(part, tuple):
        for item in part:
            yield from _texts(item)
    elif dataclasses.is_dataclass(part):
        yield from _texts(tuple(vars(part).values()))
