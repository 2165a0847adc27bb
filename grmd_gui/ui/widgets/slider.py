"""A parameter's slider and number box."""

from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QPolygonF, QValidator
from PySide6.QtWidgets import QDoubleSpinBox, QSlider, QWidget

from grmd_gui.common.arrays import Array
from grmd_gui.common.errors import InputError
from grmd_gui.methods.core.parameters import Parameter
from grmd_gui.ui.widgets.controls import Elided, tooltip
from grmd_gui.ui.widgets.layout import column, holding, row
from grmd_gui.ui.widgets.style import SMALL, colours

STEPS = 1000
_INSET = 8  # pixels from a slider's end to its groove's


class Slider(QSlider):
    def __init__(self, low: int, high: int) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setRange(low, high)
        self.setMinimumHeight(20)
        self.setSingleStep(max(1, (high - low) // 100))
        self.setPageStep((high - low) // 10)

    def _place(self) -> float:
        """Of the handle."""
        share = (self.value() - self.minimum()) / (self.maximum() - self.minimum())
        return _INSET + (self.width() - 2 * _INSET) * share

    def _level(self) -> float:
        return self.height() / 2

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """A click anywhere, such as on the trace's peak, takes the handle there and drags on."""
        if event.button() == Qt.MouseButton.LeftButton:
            self.setSliderDown(True)
            if abs(event.position().x() - self._place()) > _INSET:
                self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isSliderDown():
            along = (event.position().x() - _INSET) / (self.width() - 2 * _INSET)
            self.setValue(round(self.minimum() + along * (self.maximum() - self.minimum())))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(False)

    def paintEvent(self, event: QPaintEvent) -> None:
        ink, x, y = colours(), self._place(), self._level()
        accent = ink.accent if self.isEnabled() else ink.faint
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for end, colour in ((self.width() - _INSET, ink.line), (x, accent)):
                painter.setPen(QPen(colour, 3, c=Qt.PenCapStyle.RoundCap))
                painter.drawLine(QPointF(_INSET, y), QPointF(end, y))
            painter.setPen(QPen(accent, 2))
            painter.setBrush(accent if self.hasFocus() else ink.surface)
            painter.drawEllipse(QPointF(x, y), _INSET - 2, _INSET - 2)


class TraceSlider(Slider):
    """Over the groove it draws the score that each position would give; a dot marks the best."""

    def __init__(self) -> None:
        super().__init__(0, STEPS)
        self.trace: Array | None = None
        self.stale = False
        self.setMinimumHeight(32)

    def show_trace(self, trace: Array | None, stale: bool = False) -> None:
        if trace is not self.trace or stale != self.stale:
            self.trace, self.stale = trace, stale
            self.update()

    def _level(self) -> float:
        return self.height() - _INSET - 1

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.trace is not None:
            self._paint_trace(self.trace)
        super().paintEvent(event)

    def _paint_trace(self, trace: Array) -> None:
        floor, best, green = self._level(), int(trace.argmax()), colours().good
        # Under 0.02 of range is drawn small, so that noise does not look like a peak.
        low = min(trace.min(), trace.max() - 0.02)
        xs = np.linspace(_INSET, self.width() - _INSET, len(trace))
        ys = floor - (floor - 3) * (trace - low) / (trace.max() - low)
        points = [QPointF(x, y) for x, y in zip(xs.tolist(), ys.tolist(), strict=True)]
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setOpacity(0.3 if self.stale else 1)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(green.red(), green.green(), green.blue(), 32))
            painter.drawPolygon(QPolygonF([QPointF(xs[0], floor), *points, QPointF(xs[-1], floor)]))
            painter.setPen(QPen(green, 1))
            painter.drawPolyline(QPolygonF(points))
            painter.setBrush(green)
            painter.drawEllipse(points[best], 2, 2)


class NumberBox(QDoubleSpinBox):
    """Shows significant digits, takes a point or a comma, and steps along the slider's scale."""

    def __init__(self, parameter: Parameter) -> None:
        super().__init__()
        self.parameter = parameter
        self.setDecimals(10)
        self.setKeyboardTracking(False)
        self.setRange(0 if parameter.scale == "log or zero" else parameter.low, parameter.high)
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("0.00000") + 14)
        self.setButtonSymbols(self.ButtonSymbols.NoButtons)

    def textFromValue(self, value: float) -> str:
        return f"{value:g}"

    def valueFromText(self, text: str) -> float:
        return float(self.parameter.checked(text.replace(",", ".")))

    def validate(self, text: str, position: int) -> Any:
        try:
            float(self.valueFromText(text))
        except (InputError, ValueError):
            return QValidator.State.Intermediate, text, position
        return QValidator.State.Acceptable, text, position

    def stepBy(self, steps: int) -> None:
        along = self.parameter.position(self.value()) + steps / 50
        value = self.parameter.at(min(max(along, 0), 1))
        stuck = self.parameter.is_whole and value == self.value()
        self.setValue(max(self.value() + steps, self.parameter.low) if stuck else value)


class ParameterRow(QWidget):
    edited = Signal(str, object)
    dragging = Signal(bool)

    def __init__(self, parameter: Parameter) -> None:
        super().__init__()
        self.parameter, self.slider, self.box = parameter, TraceSlider(), NumberBox(parameter)
        self.slider.setObjectName(parameter.name)
        self.slider.setAccessibleName(f"{parameter.name} ({parameter.label})")
        self.box.setAccessibleName(f"{parameter.name} value")
        self.show_trace(None)
        self.slider.valueChanged.connect(lambda step: self._edit(parameter.at(step / STEPS)))
        self.slider.sliderPressed.connect(lambda: self.dragging.emit(True))
        self.slider.sliderReleased.connect(lambda: self.dragging.emit(False))
        self.box.valueChanged.connect(self._edit)
        self.label, self.word = Elided("Parameter"), Elided("Its meaning", 1, SMALL, quiet=True)
        self.label.setText(parameter.label)
        self.word.setText(parameter.word)
        self.word.setVisible(bool(parameter.word))
        names = holding(column(None, self.label, self.word, None, gap=0))
        names.setFixedWidth(self.fontMetrics().horizontalAdvance("Temperature") + 2)
        names.setToolTip(tooltip(parameter.help))
        self.setLayout(row(names, (self.slider, 1), self.box, gap=2))

    def _edit(self, value: float) -> None:
        self.edited.emit(self.parameter.name, value)

    def show_value(self, value: float) -> None:
        with QSignalBlocker(self.slider), QSignalBlocker(self.box):
            # The handle stays where the user put it, even between two whole numbers.
            if self.parameter.at(self.slider.value() / STEPS) != value:
                self.slider.setValue(round(self.parameter.position(value) * STEPS))
            if self.box.value() != value:
                self.box.setValue(value)

    def show_trace(self, trace: Array | None, measure: str = "") -> None:
        lines = [self.parameter.help]
        if trace is not None:
            best = self.parameter.at(int(trace.argmax()) / (len(trace) - 1))
            lines.append(
                f"The green curve is validation {measure} along this slider: {trace.min():.3f} at "
                f"worst, {trace.max():.3f} at {best:g}."
            )
        for widget in (self.slider, self.box):
            widget.setToolTip(tooltip(*lines))
        self.slider.show_trace(trace)
