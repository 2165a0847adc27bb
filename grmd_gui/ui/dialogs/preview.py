"""A figure as its file will show it, with its width and font size to set."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QDoubleSpinBox, QLabel, QWidget

from grmd_gui.common.errors import InputError
from grmd_gui.reports.plots import FONT_RANGE, WIDTH_RANGE, WIDTHS, Figure, Size
from grmd_gui.ui.dialogs.base import Dialog
from grmd_gui.ui.state.jobs import Job
from grmd_gui.ui.state.messages import worded
from grmd_gui.ui.widgets.controls import Choice, Text, button, named
from grmd_gui.ui.widgets.layout import column, row, scroller
from grmd_gui.ui.widgets.style import SMALL

_PIXELS_PER_INCH = 125
_WIDTHS = {"usual": "Automatic", "column": "One column", "page": "Whole page", "other": "Other"}
_LAST_SIZE = "figure_size"  # a property of the window


@dataclass(frozen=True)
class _Drawn:
    figure: Figure
    size: Size
    image: QImage
    inches: tuple[float, float]
    notices: list[str]


class PreviewDialog(Dialog):
    """`makers` are the figure's forms, by name. `then` is given the one that the user accepts."""

    def __init__(
        self,
        parent: QWidget,
        makers: Mapping[str, Callable[[], Figure]],
        then: Callable[[Figure, Size], None],
    ) -> None:
        super().__init__(parent, "Export the figure", 960, 660)
        self._makers, self._then, self._owner = makers, then, parent.window()
        self._figures: dict[str, Figure] = {}
        self._drawn: _Drawn | None = None
        self.widths = Choice("Width", _WIDTHS)
        self.widths.setMinimumContentsLength(11)
        self.inches = _spin_box("Width in inches", " in", WIDTH_RANGE, step=0.1, decimals=2)
        self.points = _spin_box("Font size", " pt", FONT_RANGE, step=0.5, decimals=1)
        self.forms = Choice("Projection", {name: name for name in makers})
        self.picture = named(QLabel(alignment=Qt.AlignmentFlag.AlignCenter), "The figure")
        self.status, self.about = Text(), Text(scale=SMALL, quiet=True)
        self.about.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.export = button("Export…", self._accept)
        self.export.setDefault(True)
        self._lay_out()
        self._show_size(self._owner.property(_LAST_SIZE) or Size())
        self.widths.chosen.connect(self._redraw)
        self.forms.chosen.connect(self._redraw)
        self.points.valueChanged.connect(self._redraw)
        self.inches.valueChanged.connect(self._use_inches)
        self._redraw()

    def _lay_out(self) -> None:
        area = scroller("Preview")
        area.setWidget(self.picture)
        self.picture.setStyleSheet("background: #8A8D91")
        controls = [Text("Width", wrap=False), self.widths, self.inches]
        controls += [Text("  Font size", wrap=False), self.points]
        if len(self._makers) > 1:
            controls += [Text("  Projection", wrap=False), self.forms]
        buttons = row((self.status, 1), button("Cancel", self.reject), self.export)
        self.setLayout(column(row(*controls, None), (area, 1), self.about, buttons, margin=10))

    def _show_size(self, size: Size) -> None:
        names = {None: "usual"} | {inches: name for name, inches in WIDTHS.items()}
        self.widths.show_value(names.get(size.width, "other"))
        self.inches.setValue(size.width or WIDTHS["column"])
        self.points.setValue(size.font_size)

    def _use_inches(self) -> None:
        self.widths.show_value("other")
        self._redraw()

    def _redraw(self) -> None:
        self._drawn = None
        self.export.setEnabled(False)
        width = {"usual": None, "other": self.inches.value()} | WIDTHS
        try:
            size = Size(width[self.widths.value], self.points.value())
        except InputError as error:
            self.queue.replace(None)
            return self._fail(error)
        self.status.setText("Drawing…")
        work = partial(self._draw, self.forms.value, size, self.devicePixelRatio())
        self.queue.replace(Job("Drawing the figure", work, self._show, self._fail))

    def _draw(self, form: str, size: Size, pixel_ratio: float) -> _Drawn:
        """On the worker."""
        from grmd_gui.reports.drawing import as_matplotlib

        if form not in self._figures:
            self._figures[form] = self._makers[form]()
        canvas = as_matplotlib(self._figures[form], size)
        image = QImage.fromData(canvas.png(_PIXELS_PER_INCH * pixel_ratio))
        image.setDevicePixelRatio(pixel_ratio)
        inches = canvas.get_figwidth(), canvas.get_figheight()
        return _Drawn(self._figures[form], size, image, inches, canvas.notices)

    def _show(self, drawn: _Drawn) -> None:
        self._drawn, (width, height) = drawn, drawn.inches
        self.picture.setPixmap(QPixmap.fromImage(drawn.image))
        if self.widths.value != "other":
            with QSignalBlocker(self.inches):
                self.inches.setValue(width)
        notices = dict.fromkeys(drawn.notices)
        self.status.setText(" ".join([f"{width:.2f} × {height:.2f} inches.", *notices]))
        self.about.setText(drawn.figure.about)
        self.export.setEnabled(True)

    def _fail(self, error: Exception) -> None:
        self.picture.clear()
        self.status.setText(worded(error))

    def _accept(self) -> None:
        if drawn := self._drawn:
            self._owner.setProperty(_LAST_SIZE, drawn.size)
            self.accept()
            self._then(drawn.figure, drawn.size)


def _spin_box(name: str, unit: str, ends: tuple[float, float], step: float, decimals: int) -> Any:
    box = QDoubleSpinBox(suffix=unit, decimals=decimals, singleStep=step)
    box.setKeyboardTracking(False)
    box.setRange(*ends)
    return named(box, name)
