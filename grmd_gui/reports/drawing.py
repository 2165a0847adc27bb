"""Draws figures with matplotlib. Dashes, markers and hatching keep them legible in grey."""

import io
import math
import threading
from pathlib import Path
from typing import Any

import matplotlib.figure
import matplotlib.style
import numpy as np
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator

from grmd_gui.common.files import bundled
from grmd_gui.data.pictures import open_picture
from grmd_gui.reports.fitting import cut, letters_wide, one_line, paragraph
from grmd_gui.reports.fonts import fonts_for
from grmd_gui.reports.placing import spread_names
from grmd_gui.reports.plots import (
    COLOURS,
    Bars,
    Card,
    Figure,
    Heatmap,
    Lines,
    Panel,
    Results,
    Scatter,
    colour,
)

ONE_COLUMN, TWO_COLUMNS = 3.5, 7.16  # inches
_DASHES = ("-", "--", "-.", ":")
_MARKERS = "os^Dv<>pXP*hd"
_HATCHES = ("", "//////", "......", "\\\\\\\\\\\\", "xxxxxx")
_BARS_IN_A_ROW = 110
_NAMES_ON_A_MAP = 120
# Matplotlib's settings belong to the whole process, so two exports must take turns with them.
_SETTINGS_LOCK = threading.Lock()


def draw(figure: Figure, path: Path) -> list[str]:
    """Write the figure in the format that the suffix names. Returns notices of what it lacks."""
    # Drawn in memory: matplotlib's PDF writer does not survive a full disk.
    content, kind = io.BytesIO(), path.suffix[1:].lower()
    style: list[Any] = ["default", bundled("resources") / "figure.mplstyle"]
    with _SETTINGS_LOCK, matplotlib.style.context(style):
        canvas = _laid_out(figure)
        texts = canvas.findobj(Text)
        characters = "".join(text.get_text() for text in texts)
        with fonts_for(characters, embedded=kind == "pdf") as fonts:
            for text in texts:
                text.set_fontfamily(fonts.families)
            notices = [*fonts.notices, *_settle_maps(canvas, figure)]
            canvas.savefig(content, format=kind)
    path.write_bytes(content.getbuffer())
    return notices


def _settle_maps(canvas: matplotlib.figure.Figure, figure: Figure) -> list[str]:
    """Names can be moved apart only once their fonts and the layout are known."""
    notices = []
    for axis, panel in zip(canvas.axes, figure.panels, strict=False):
        if isinstance(panel, Scatter) and axis.texts:
            canvas.draw_without_rendering()
            named, classes = len(axis.texts) - spread_names(axis), len(np.unique(panel.class_of))
            if named < classes:
                notices.append(
                    f"The map has room to name {named} of its {classes} classes, largest first. "
                    "Its CSV file gives every point's class."
                )
    return list(dict.fromkeys(notices))


def _laid_out(figure: Figure) -> matplotlib.figure.Figure:
    panels = [part for panel in figure.panels for part in _wrapped(panel)]
    first, rows = panels[0], math.ceil(len(panels) / figure.columns)
    width, height = _size(first, figure.columns)
    caption = paragraph(figure.caption, int(width * 20.5))
    names = len(getattr(first, "series", getattr(first, "classes", ())))
    legend_columns = min(max(1, names), int(width / 1.4))
    extra = 0.11 * (caption.count("\n") + 1) + 0.15 * math.ceil(min(names, 32) / legend_columns)
    canvas = matplotlib.figure.Figure((width, rows * height + extra), layout="constrained")
    axes = canvas.subplots(
        rows, figure.columns, squeeze=False, sharey=isinstance(first, Bars)
    ).ravel()
    for axis, panel in zip(axes, panels, strict=False):
        axis.set_title(one_line(panel.title))
        handles = _DRAWERS[type(panel)](axis, panel)
    if handles:
        labels = [cut(handle.get_label(), 28) for handle in handles]
        canvas.legend(handles, labels, loc="outside upper center", ncols=legend_columns)
    canvas.supxlabel(caption, x=0.01, ha="left", fontsize=6, color="0.3")
    return canvas


def _wrapped(panel: Panel) -> list[Panel]:
    """Too many bars for one row continue on further rows."""
    if not isinstance(panel, Bars):
        return [panel]
    rows = math.ceil(len(panel.categories) * (len(panel.series) + 1) / _BARS_IN_A_ROW)
    parts = np.array_split(np.arange(len(panel.categories)), min(rows, len(panel.categories), 12))
    return [panel.part(int(part[0]), int(part[-1]) + 1) for part in parts]


def _size(panel: Panel, columns: int) -> tuple[float, float]:
    """The figure's width and one row's height."""
    if isinstance(panel, Bars):
        narrow = len(panel.categories) * (len(panel.series) + 1) <= 20
        return ONE_COLUMN if narrow else TWO_COLUMNS, 1.8 + 0.045 * min(
            22, max(map(letters_wide, panel.categories))
        )
    if isinstance(panel, Results):
        return TWO_COLUMNS, 3.1
    if isinstance(panel, Heatmap) and columns == 1:
        return (TWO_COLUMNS, 6.4) if len(panel.rows) > 12 else (ONE_COLUMN, 3.3)
    if isinstance(panel, Scatter):
        return TWO_COLUMNS, 4.6
    many = isinstance(panel, Lines) and len(panel.series) > 6
    return TWO_COLUMNS if columns > 1 else ONE_COLUMN, 3.3 if many else 2.3


def _lines(axis: Any, panel: Lines) -> list[Any]:
    step = max(1, len(panel.x) // 7)
    for position, series in enumerate(panel.series):
        axis.plot(
            panel.x,
            series.values,
            _DASHES[position % len(_DASHES)],
            color=colour(position),
            marker=_MARKERS[position % len(_MARKERS)],
            markerfacecolor="white" if position % 2 else colour(position),
            markevery=(position * step // len(panel.series), step),
            label=series.name,
        )
    axis.set(xlabel=panel.x_label, ylabel=panel.y_label, xmargin=0)
    if panel.from_zero:
        axis.set_ylim(0, min(1.02, axis.get_ylim()[1]))
    if panel.x.dtype.kind == "i":
        axis.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    axis.grid(True)
    return list(axis.lines)


def _bars(axis: Any, panel: Bars) -> list[Any]:
    places, width = np.arange(len(panel.categories)), 0.84 / len(panel.series)
    for position, series in enumerate(panel.series):
        bars = axis.bar(
            places - 0.42 + width * (position + 0.5),
            series.values,
            width,
            color=colour(position),
            hatch=_HATCHES[position % len(_HATCHES)],
            edgecolor="black",
            linewidth=0.3,
        )
        bars.set_label(series.name)
        if len(places) * len(panel.series) <= 12:
            axis.bar_label(bars, fmt="%.3f", fontsize=6, padding=1)
    _name_ticks(axis, panel.categories, axis.figure.get_figwidth())
    axis.set(ylabel=panel.y_label, xlim=(-0.55, len(places) - 0.45), ymargin=0.1)
    if panel.shows_x_label:
        axis.set_xlabel(panel.x_label)
    axis.grid(True, axis="y")
    return list(axis.containers)


def _name_ticks(axis: Any, names: tuple[str, ...], inches: float) -> None:
    """Level if they fit, else slanted, else upright and smaller."""
    short, room = [cut(name, 22) for name in names], (inches - 0.6) / len(names)
    options: dict[str, Any] = {}
    if max(map(letters_wide, short)) * 0.062 > room:
        options = {"rotation": 35 if room > 0.2 else 90, "ha": "right", "rotation_mode": "anchor"}
        options |= {"fontsize": min(7, 62 * room), "va": "top" if room > 0.2 else "center"}
    axis.set_xticks(range(len(names)), short, **options)


def _heatmap(axis: Any, panel: Heatmap) -> list[Any]:
    mesh = axis.pcolormesh(
        range(len(panel.columns)),
        range(len(panel.rows)),
        panel.values,
        cmap="viridis",
        edgecolors="face",
        linewidth=0.2,
    )
    inches = axis.figure.get_figwidth() / axis.get_gridspec().ncols
    _name_ticks(axis, panel.columns, inches - 0.7)
    names = [cut(name, 22) for name in panel.rows]
    axis.set_yticks(range(len(names)), names, fontsize=min(7, 320 / len(names)))
    axis.set(xlabel=panel.x_label, ylabel=panel.y_label)
    axis.invert_yaxis()
    axis.spines[:].set_visible(False)
    if len(panel.rows) > 8:
        axis.figure.colorbar(mesh, label=panel.value_label, shrink=0.7).outline.set_visible(False)
        return []
    shades = panel.shades
    for (row, column), value in np.ndenumerate(panel.values):
        ink = "black" if shades[row, column] > 0.55 else "white"
        text = f"{value:.3f}".removeprefix("0")
        axis.text(column, row, text, ha="center", va="center", color=ink, fontsize=6)
    return []


def _scatter(axis: Any, panel: Scatter) -> list[Any]:
    for is_image, marker in ((True, "o"), (False, "^")):
        chosen = panel.is_image == is_image
        colours = [colour(position) for position in panel.class_of[chosen]]
        axis.scatter(*panel.points[chosen].T, 10, colours, marker=marker, linewidths=0, alpha=0.8)
    axis.set(xticks=[], yticks=[], xlabel="First axis", ylabel="Second axis")
    keys = [("o", "black", "Images"), ("^", "black", "Texts")]
    if len(panel.classes) <= len(COLOURS):
        keys += [("s", colour(position), name) for position, name in enumerate(panel.classes)]
    else:  # colours repeat, so each class is named where it lies
        _name_classes(axis, panel)
    return [Line2D([], [], ls="", marker=shape, color=ink, label=name) for shape, ink, name in keys]


def _name_classes(axis: Any, panel: Scatter) -> None:
    """Rings each class's median, and frames its name in its colour."""
    present, sizes = np.unique(panel.class_of, return_counts=True)
    for position in present[np.argsort(-sizes, kind="stable")][:_NAMES_ON_A_MAP]:
        centre, ink = np.median(panel.points[panel.class_of == position], axis=0), colour(position)
        axis.plot(*centre, "o", color=ink, markeredgecolor="black", markersize=4.5, zorder=2.5)
        frame = {"boxstyle": "round,pad=0.2", "facecolor": "white", "edgecolor": ink, "lw": 0.8}
        name = cut(panel.classes[position], 28)
        axis.annotate(name, centre, ha="center", va="center", size=6, bbox=frame, in_layout=False)


def _results(axis: Any, panel: Results) -> list[Any]:
    axis.set(xlim=(0, 6.5), ylim=(2.72, -0.04), aspect="equal")
    axis.set_axis_off()
    _card(axis, panel.query, 0.02, 0.6, 1.25)
    for position, card in enumerate(panel.cards):
        _card(axis, card, 1.45 + position % 5 * 1.01, position // 5 * 1.36, 0.94)
    return []


def _card(axis: Any, card: Card, x: float, y: float, side: float) -> None:
    ink = {True: COLOURS[0], False: COLOURS[3], None: "0.4"}[card.relevant]
    dash = "--" if card.relevant is False else "-"
    axis.add_patch(Rectangle((x, y), side, side, fill=False, edgecolor=ink, ls=dash, zorder=3))
    if card.picture is None:
        lines = paragraph(card.text or card.id, int(side * 19), max_lines=int(side * 9))
        axis.text(x + side / 2, y + side / 2, lines, ha="center", va="center", fontsize=6)
    else:
        picture = open_picture(card.picture) if isinstance(card.picture, Path) else card.picture
        width, height = 0.96 * side * np.array(picture.size) / max(picture.size)
        left, top = x + (side - width) / 2, y + (side - height) / 2
        axis.imshow(picture, extent=(left, left + width, top + height, top))
    heading = "Query" if card.rank is None else f"{card.heading}  {card.score:.3f}"
    footing = f"{heading}\n{cut(card.label, 20)}"
    axis.text(x + side / 2, y + side + 0.04, footing, ha="center", va="top", fontsize=6.5)


_DRAWERS: dict[type, Any] = {
    Lines: _lines,
    Bars: _bars,
    Heatmap: _heatmap,
    Scatter: _scatter,
    Results: _results,
}
