"""The shared space as a scatter plot, with a lasso."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt, QVariantAnimation, Signal
from PySide6.QtGui import QPolygonF

from grmd_gui.common.arrays import Array
from grmd_gui.reports.looks import CLASS_COLOURS
from grmd_gui.reports.placing import free_places
from grmd_gui.reports.plots import COLOURS, Scatter, shortened
from grmd_gui.ui.widgets.plots import Plot
from grmd_gui.ui.widgets.style import colours


class _LassoBox(pg.ViewBox):
    drawn = Signal(object, bool)  # the outline so far, and whether it is finished

    def mouseDragEvent(self, event: Any, axis: Any = None) -> None:
        event.accept()
        if event.isStart():
            self._outline = [self.mapSceneToView(event.buttonDownScenePos())]
        self._outline.append(self.mapSceneToView(event.scenePos()))
        self.drawn.emit(list(self._outline), event.isFinish())


class MapPlot(Plot):
    hovered = Signal(int)  # a point, or −1
    point_clicked = Signal(int)
    lassoed = Signal(object)  # (m,) bool

    def __init__(self) -> None:
        super().__init__(_LassoBox(enableMenu=False))
        self.hideAxis("left")
        self.hideAxis("bottom")
        self.box.setAspectLocked()
        self.box.drawn.connect(self._on_lasso)
        self.points = self._start = np.empty((0, 2))
        self.star = np.empty((0, 2))  # the query, then its results
        self._glide = QVariantAnimation(self, duration=160, startValue=0.0, endValue=1.0)
        self._glide.valueChanged.connect(self._place)
        self._glide.finished.connect(self._spread_names)

    def draw(self, panel: Scatter) -> None:
        ink = colours().text
        if self.is_new(panel.ids, panel.title):
            self.points = panel.points
            brushes = [pg.mkBrush(f"{name}c8") for name in CLASS_COLOURS]
            self._dots = pg.ScatterPlotItem(
                pos=panel.points,
                symbol=["o" if is_image else "t1" for is_image in panel.is_image],
                brush=[brushes[position % len(brushes)] for position in panel.class_of],
                size=7,
                pen=None,
            )
            self._rays = pg.PlotCurveItem(
                pen=pg.mkPen(ink, width=self.devicePixelRatio()), connect="pairs", antialias=True
            )
            self._centre = pg.ScatterPlotItem(symbol="star", size=20, pen=ink, brush="#F0E442")
            self._lasso = pg.PlotCurveItem(pen=pg.mkPen(ink, style=Qt.PenStyle.DashLine))
            present = np.unique(panel.class_of)
            self._names = {
                position: pg.TextItem(
                    shortened(panel.classes[position], 18), ink, anchor=(0.5, 0.5)
                )
                for position in (present if len(COLOURS) < len(panel.classes) <= 40 else ())
            }
            self._leaders = pg.PlotCurveItem(pen=pg.mkPen(ink), connect="pairs", antialias=True)
            names = self._leaders, *self._names.values()
            for item in (self._dots, *names, self._rays, self._centre, self._lasso):
                self.addItem(item)
            self._reach, self._offsets = 0.0, np.zeros((len(self._names), 2))
        # The frame only ever grows, so that it does not breathe as the sliders move.
        self._reach = max(self._reach, float(np.abs(panel.points).max()), 0.1)
        self.box.setRange(xRange=(-self._reach, self._reach), yRange=(-self._reach, self._reach))
        self._glide.stop()
        self._start = self.points
        self._place(0.3)
        self._glide.setStartValue(0.3)
        self._glide.start()

    def _place(self, along: float) -> None:
        self.points = self._start + along * (self.panel.points - self._start)
        # `setData` would look every point's symbol up again.
        self._dots.data["x"], self._dots.data["y"] = self.points.T
        self._dots.prepareGeometryChange()
        self._dots.bounds = [None, None]
        self._dots.update()
        centres = self._class_centres()
        for name, place in zip(self._names.values(), centres + self._offsets, strict=True):
            name.setPos(*place)
        self._leaders.setData(*np.hstack([centres, centres + 0.8 * self._offsets]).reshape(-1, 2).T)
        ends = self.star[1:]
        self._rays.setData(*np.hstack([self.star[:1].repeat(len(ends), 0), ends]).reshape(-1, 2).T)
        self._centre.setData(pos=self.star[:1])

    def _class_centres(self) -> Array:
        members = (self.points[self.panel.class_of == position] for position in self._names)
        return np.array([np.median(points, axis=0) for points in members]).reshape(-1, 2)

    def _spread_names(self) -> None:
        """Only once the points rest: while they glide, each name keeps its offset."""
        if self._names:
            sizes = np.array(
                [name.boundingRect().size().toTuple() for name in self._names.values()]
            )
            halves = (sizes / 2 - (1, 3)) * self.box.viewPixelSize()  # less the text's own margins
            centres = self._class_centres()
            places = free_places(centres, halves, np.transpose(self.box.viewRange()), steps=70)
            self._offsets = np.nan_to_num(places - centres)
            self._place(1.0)

    def _nearest(self, x: float, y: float) -> int:
        distances = np.hypot(*(self.points - (x, y)).T)
        return int(distances.argmin()) if distances.min() < 8 * self.box.viewPixelSize()[0] else -1

    def describe(self, x: float, y: float) -> list[str]:
        self.hovered.emit(self._nearest(x, y))
        return []

    def on_click(self, x: float, y: float) -> None:
        if (point := self._nearest(x, y)) >= 0:
            self.point_clicked.emit(point)

    def leaveEvent(self, event: Any) -> None:
        super().leaveEvent(event)
        self.hovered.emit(-1)

    def _on_lasso(self, outline: list[QPointF], finished: bool) -> None:
        if self.panel is None:
            return
        corners: Array = np.array([point.toTuple() for point in (*outline, outline[0])])
        self._lasso.setData(*corners[: 0 if finished else None].T)
        if finished:
            polygon, rule = QPolygonF(outline), Qt.FillRule.WindingFill
            inside = [polygon.containsPoint(QPointF(x, y), rule) for x, y in self.points.tolist()]
            self.lassoed.emit(np.array(inside))
