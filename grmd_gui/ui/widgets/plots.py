"""Draws plot descriptions on screen with pyqtgraph, reusing its items from frame to frame."""

import html
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QCursor, QFontMetrics, QPainter
from PySide6.QtWidgets import QToolTip

from grmd_gui.reports.looks import DASHES, OURS, looks_of
from grmd_gui.reports.plots import Bars, Heatmap, Lines, shortened, value_range
from grmd_gui.studies.varying import round_step
from grmd_gui.ui.widgets.controls import tooltip
from grmd_gui.ui.widgets.curve import ceiling
from grmd_gui.ui.widgets.inks import bar_style, curve_style, mark_style
from grmd_gui.ui.widgets.style import colours

_CENTRED, _MOST_LINES = Qt.AlignmentFlag.AlignHCenter | Qt.TextFlag.TextWordWrap, 3


class _NameAxis(pg.AxisItem):
    """A bottom axis whose labels wrap, or else slant, when they would collide."""

    names: tuple[str, ...] = ()

    def drawPicture(self, painter: QPainter, axis: Any, ticks: Any, texts: Any) -> None:
        super().drawPicture(painter, axis, ticks, [] if self.names else texts)
        if not self.names:
            return
        width, metrics = self.geometry().width() / len(self.names), painter.fontMetrics()
        level = self.level_lines(metrics, width)
        painter.setPen(self.textPen())
        painter.setClipping(False)
        step = int(np.ceil(0.9 * metrics.height() / width))
        for position in range(0, len(self.names), step):
            painter.save()
            painter.translate((position + 0.5) * width, 4)
            if level:
                area = QRectF(-width / 2, 0, width, _MOST_LINES * metrics.lineSpacing())
                painter.drawText(area, _CENTRED, self.names[position])
            else:
                sine = 0.5 if width > 2 * metrics.height() else 0.77
                room = min(
                    (self.height() - 16) / sine,
                    ((position + 0.5) * width + 46) / (1 - sine**2) ** 0.5,
                )
                text = metrics.elidedText(
                    self.names[position], Qt.TextElideMode.ElideMiddle, int(room)
                )
                painter.rotate(-np.degrees(np.arcsin(sine)))
                painter.drawText(
                    QPointF(-metrics.horizontalAdvance(text), metrics.ascent() - 2), text
                )
            painter.restore()

    def level_lines(self, metrics: QFontMetrics, width: float) -> int:
        """How many lines the names take if they stand level; 0 if they cannot."""
        room = QRect(0, 0, int(width), 0)
        sizes = [metrics.boundingRect(room, _CENTRED, name).size() for name in self.names[:300]]
        lines = round(max(size.height() for size in sizes) / metrics.lineSpacing())
        fit = max(size.width() for size in sizes) <= width and lines <= _MOST_LINES
        return lines if fit else 0

    def boundingRect(self) -> QRectF:
        return super().boundingRect().adjusted(-50, 0, 12, 0)  # room for the first and last label


class Plot(pg.PlotWidget):
    """Follows the theme, shows values under the pointer, and reports clicks in data units."""

    cell_clicked = Signal(int, int)  # the column and row, or the category and 0

    def __init__(self, view_box: Any = None) -> None:
        self.panel: Any = None
        self._setup: Any = None
        self.names_axis = _NameAxis("bottom")
        super().__init__(enableMenu=False, viewBox=view_box, axisItems={"bottom": self.names_axis})
        self.box = self.plotItem.getViewBox()
        self.box.setMouseEnabled(False, False)
        self.box.disableAutoRange()
        for side in ("left", "bottom"):
            # Only while the axis has no label: after that, this call itself rescales the ticks.
            self.getAxis(side).enableAutoSIPrefix(False)
        self.plotItem.hideButtons()
        self.plotItem.layout.setContentsMargins(2, 6, 12, 2)
        self.scene().sigMouseClicked.connect(self._on_click)
        self.scene().sigMouseMoved.connect(self._on_hover)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._apply_theme()

    def show_panel(self, panel: Any) -> None:
        self.panel = panel
        self.setAccessibleName(f"Plot: {panel.title}")
        self.draw(panel)

    def draw(self, panel: Any) -> None:
        raise NotImplementedError

    def describe(self, x: float, y: float) -> list[str]:
        return []

    def is_new(self, *setup: Any) -> bool:
        """Whether the axes and items must be made again, rather than given new numbers."""
        if setup == self._setup:
            return False
        self._setup = setup
        self.plotItem.clear()
        return True

    def label_axes(self, x: str, y: str) -> None:
        for side, text in (("bottom", x), ("left", y)):
            self.getAxis(side).setLabel(html.escape(text), color=colours().text.name())

    def name_columns(self, names: tuple[str, ...]) -> None:
        self.names_axis.names = names
        self.names_axis.setTicks([[]])
        self.box.setXRange(-0.5, len(names) - 0.5, padding=0)
        self._fit_names()

    def _fit_names(self) -> None:
        if names := self.names_axis.names:
            metrics, width = self.fontMetrics(), max(1, self.box.width()) / len(names)
            longest = max(map(metrics.horizontalAdvance, names))
            slanted = min(
                longest * (0.5 if width > 2 * metrics.height() else 0.77) + 18, 0.46 * self.height()
            )
            title = metrics.height() + 4 if self.names_axis.labelText else 0
            lines = self.names_axis.level_lines(metrics, width)
            self.names_axis.setHeight(
                title + (lines * metrics.lineSpacing() + 8 if lines else slanted)
            )
            self.names_axis.picture = None

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        if self.panel is not None:
            self._fit_names()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange and "box" in vars(self):
            self._apply_theme()
            if self.panel is not None:
                self._setup = None
                self.draw(self.panel)

    def _apply_theme(self) -> None:
        self.setBackground(colours().surface)
        for side in ("left", "bottom"):
            self.getAxis(side).setPen(colours().faint)
            self.getAxis(side).setTextPen(colours().text)
            self.getAxis(side).setStyle(maxTickLevel=0, tickLength=3)

    def _on_hover(self, position: QPointF) -> None:
        if self.panel is not None and self.box.sceneBoundingRect().contains(position):
            point = self.box.mapSceneToView(position)
            if lines := self.describe(point.x(), point.y()):
                QToolTip.showText(QCursor.pos(), tooltip(*lines), self)

    def _on_click(self, event: Any) -> None:
        inside = self.box.sceneBoundingRect().adjusted(1, 1, -1, -1).contains(event.scenePos())
        if inside and self.panel is not None and event.button() == Qt.MouseButton.LeftButton:
            point = self.box.mapSceneToView(event.scenePos())
            self.on_click(point.x(), point.y())

    def on_click(self, x: float, y: float) -> None:
        self.cell_clicked.emit(round(x), round(y))


class LinePlot(Plot):
    """Its clicks give the nearest point's position, and the nearest series' there."""

    def draw(self, panel: Lines) -> None:
        looks, apart = looks_of(panel.series), len(panel.names)
        self._x = x = np.log10(panel.x) if panel.log else panel.x
        if self.is_new(looks, panel.x_label, panel.y_label, panel.x[-1], panel.ticks):
            self.label_axes(panel.x_label, panel.y_label)
            ratio = self.devicePixelRatio()
            self.curves = [pg.PlotCurveItem(**curve_style(look, ratio)) for look in looks]
            self._marks = [pg.ScatterPlotItem(**mark_style(look)) for look in looks]
            ink = colours().text
            self._rings = pg.ScatterPlotItem(size=15, pen=ink, brush=None)
            for at in sorted(range(len(looks)), key=lambda at: (looks[at].strong, -at)):
                self.addItem(self.curves[at])
                self.addItem(self._marks[at])
            self.addItem(self._rings)
            self.box.setXRange(x[0], x[-1], padding=0.08 if panel.ticks else 0.01)
            self.names_axis.setTicks(_ticks(panel))
        values = np.array([series.values for series in panel.series])
        low, high = (0, ceiling(values)) if panel.from_zero else (values.min(), values.max())
        self.box.setYRange(low, high, padding=0.08 if panel.ticks else 0.04)
        step = 1 if panel.ticks else max(1, len(x) // 6)
        for at, series in enumerate(panel.series):
            self.curves[at].setData(x[apart:], series.values[apart:])
            if panel.ticks or len(looks) > len(DASHES):  # else markers would only slow the sliders
                marked = slice(at * step // len(looks), None, step)
                self._marks[at].setData(x[marked], series.values[marked])
        if panel.ticks:
            used = [(s.present, s.values) for s in panel.series if s.present is not None]
            self._rings.setData([x[at] for at, _ in used], [found[at] for at, found in used])

    def describe(self, x: float, y: float) -> list[str]:
        at = int(np.abs(self._x - x).argmin())
        values = [f"{series.name}: {series.values[at]:.3f}" for series in self.panel.series]
        place = self.panel.x_at(at)
        text = place if isinstance(place, str) else f"{place:g}"
        return [f"{self.panel.x_label} {text}", *values]

    def on_click(self, x: float, y: float) -> None:
        at = int(np.abs(self._x - x).argmin())
        nearest = np.argmin([abs(series.values[at] - y) for series in self.panel.series])
        self.cell_clicked.emit(at, int(nearest))


class BarPlot(Plot):
    def draw(self, panel: Bars) -> None:
        places, width = np.arange(len(panel.categories)), 0.8 / len(panel.series)
        looks = looks_of(panel.series)
        if self.is_new(looks, panel.categories, panel.y_label):
            self.label_axes(panel.x_label if panel.shows_x_label else "", panel.y_label)
            self.bars = [
                pg.BarGraphItem(
                    x0=places - 0.4 + i * width,
                    width=width,
                    height=0,
                    **bar_style(looks, i),
                )
                for i in range(len(panel.series))
            ]
            self.spreads = pg.PlotCurveItem(pen=colours().text, connect="pairs")
            for item in (*self.bars, self.spreads):
                self.addItem(item)
            self.name_columns(panel.categories)
        heights = np.nan_to_num([series.values for series in panel.series])
        spreads = np.zeros_like(heights)
        for i, series in enumerate(panel.series):
            spreads[i] = 0 if series.spread is None else np.nan_to_num(series.spread)
        middles = places - 0.4 + width * (np.arange(len(heights))[:, None] + 0.5)
        ends = np.stack([heights - spreads, heights + spreads], axis=-1)
        self.spreads.setData(middles[spreads > 0].repeat(2), ends[spreads > 0].ravel())
        self.box.setYRange(min(0.0, float(heights.min())), ceiling(ends) * 1.04, padding=0)
        for bars, values in zip(self.bars, heights, strict=True):
            bars.setOpts(height=values)

    def describe(self, x: float, y: float) -> list[str]:
        at = int(np.clip(round(x), 0, len(self.panel.categories) - 1))
        values = [
            f"{s.name}: {s.values[at]:.3f}".replace(": nan", ": no queries")
            for s in self.panel.series
        ]
        return [self.panel.categories[at], *values]


class HeatmapPlot(Plot):
    ends: tuple[float, float] | None = None  # of a scale of colours that it shares

    def draw(self, panel: Heatmap) -> None:
        rows, columns = panel.values.shape
        if self.is_new(panel.rows, panel.columns, panel.x_label, panel.y_label):
            self.label_axes(panel.x_label, panel.y_label)
            self.cells = _Cells()
            self.addItem(self.cells)
            self.box.invertY()
            self.box.setYRange(-0.5, rows - 0.5, padding=0)
            self.getAxis("left").setTicks(
                [[(i, shortened(name, 22)) for i, name in enumerate(panel.rows)]]
            )
            self.name_columns(panel.columns)
        shades = panel.shades(*(self.ends or value_range([panel])))
        self.cells.panel, self.cells.shades = panel, shades
        self.cells.setImage(shades, levels=(0, 1), rect=(-0.5, -0.5, columns, rows))

    def describe(self, x: float, y: float) -> list[str]:
        panel = self.panel
        row, column = np.clip([round(y), round(x)], 0, np.array(panel.values.shape) - 1)
        return [
            f"{panel.y_label}: {panel.rows[row]}",
            f"{panel.x_label}: {panel.columns[column]}",
            f"{panel.value_label}: {panel.values[row, column]:.3f}",
        ]


def heat() -> pg.ColorMap:
    return pg.ColorMap((0, 1), (colours().card, colours().accent))


class _Cells(pg.ImageItem):
    """Writes each value in its cell where there is room."""

    panel: Heatmap
    shades: Any

    def __init__(self) -> None:
        super().__init__(axisOrder="row-major", colorMap=heat())

    def paint(self, painter: QPainter, *more: Any) -> None:
        super().paint(painter, *more)
        transform, shades = painter.transform(), self.shades
        if self.panel.present:
            painter.setPen(pg.mkPen(OURS, width=2))
            painter.drawRect(QRectF(self.panel.present[1], self.panel.present[0], 1, 1))
        cell, metrics = transform.mapRect(QRectF(0, 0, 1, 1)), painter.fontMetrics()
        if (
            cell.width() > metrics.horizontalAdvance(".000") + 2
            and cell.height() > metrics.ascent()
        ):
            painter.resetTransform()
            for (row, column), value in np.ndenumerate(self.panel.values):
                if value >= 0.0005:
                    is_strong = shades[row, column] > 0.65
                    painter.setPen(colours().on_accent if is_strong else colours().text)
                    area = transform.mapRect(QRectF(column, row, 1, 1))
                    painter.drawText(
                        area, Qt.AlignmentFlag.AlignCenter, f"{value:.3f}".removeprefix("0")
                    )


def _ticks(panel: Lines) -> Any:
    if panel.ticks:
        return [[(np.log10(place) if panel.log else place, text) for place, text in panel.ticks]]
    return _count_ticks(panel.x) if panel.x.dtype.kind == "i" else None


def _count_ticks(counts: Any) -> list[list[tuple[int, str]]]:
    """Round numbers, and the first count too, which is the one that is read most."""
    last = int(counts[-1])
    step = max(1, round(round_step(last, 5)))
    return [[(count, str(count)) for count in sorted({1, *range(step, last + 1, step)})]]
