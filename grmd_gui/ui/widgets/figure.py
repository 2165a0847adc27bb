"""A whole figure on screen: its legend and its panels."""

import html
from collections.abc import Sequence

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QGridLayout, QLabel, QSizePolicy, QWidget

from grmd_gui.reports.plots import Bars, Figure, Heatmap, Lines, colour, shortened
from grmd_gui.ui.widgets.controls import Text
from grmd_gui.ui.widgets.layout import column, holding, scroller
from grmd_gui.ui.widgets.plots import BarPlot, HeatmapPlot, LinePlot, Plot

_PLOTS: dict[type, type[Plot]] = {Lines: LinePlot, Bars: BarPlot, Heatmap: HeatmapPlot}
_STROKES = ("━━", "╍╍", "━·", "┅┅")


def _unbroken(name: str) -> str:
    return html.escape(shortened(name, 34)).replace(" ", "&nbsp;").replace("-", "\u2011")


class Legend(QLabel):
    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self.setMinimumWidth(1)

    def show_names(self, names: Sequence[str], marks: Sequence[str] = ("■",)) -> None:
        self.setText(
            " &nbsp; ".join(
                f'<span style="white-space: pre"><span style="color: {colour(position)}">'
                f"{marks[position % len(marks)]}</span>&nbsp;{_unbroken(name)}</span>"
                for position, name in enumerate(names)
            )
        )


class FigureView(QWidget):
    """Scrolls where the classes need more room than there is."""

    cell_clicked = Signal(int, int, int)  # panel, column, row

    def __init__(self, name: str, titles: bool = True) -> None:
        super().__init__()
        self.figure: Figure | None = None
        self.plots: list[Plot] = []
        self._titles: list[Text] = []
        self._shape: object = None
        self._with_titles, self.legend = titles, Legend()
        self._scroll = scroller(name)
        self.setLayout(column(self.legend, (self._scroll, 1)))

    def show_figure(self, figure: Figure | None) -> None:
        self.figure = figure
        panels = figure.panels if figure else ()
        if (shape := [type(panel) for panel in panels]) != self._shape:
            self._shape, self.plots, self._titles, self._grid = shape, [], [], QGridLayout()
            self._grid.setContentsMargins(0, 0, 0, 0)
            self._scroll.setWidget(holding(self._grid))
        for position in range(len(self.plots)):
            self._draw(position)
        self._add_plot()
        names = [series.name for series in getattr(panels[0], "series", ())] if panels else []
        self.legend.show_names(names, _STROKES if Lines in shape else ("■",))
        self.legend.setVisible(bool(names))

    def _add_plot(self) -> None:
        """One at a time, since each takes most of a frame to make."""
        position = len(self.plots)
        if not self.figure or position >= len(self.figure.panels):
            return
        plot, title = _PLOTS[type(self.figure.panels[position])](), Text()
        self.plots.append(plot)
        self._titles.append(title)
        title.setAlignment(Qt.AlignmentFlag.AlignCenter)
        plot.setMinimumHeight(190 if len(self.figure.panels) > 1 else 90)
        plot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        plot.cell_clicked.connect(lambda x, y: self.cell_clicked.emit(position, x, y))
        self._grid.addLayout(column(title, (plot, 1)), *divmod(position, self.figure.columns))
        self._grid.setColumnStretch(position % self.figure.columns, 1)
        title.setVisible(self._with_titles)
        self._draw(position)
        QTimer.singleShot(15, self, self._add_plot)

    def _draw(self, position: int) -> None:
        assert self.figure
        plot, panel = self.plots[position], self.figure.panels[position]
        self._titles[position].setText(panel.title)
        if isinstance(panel, Bars):
            # Once it must scroll anyway, each class gets room for its whole name.
            each = 17 if len(panel.categories) <= 24 else 2 * self.fontMetrics().height() + 4
            plot.setMinimumWidth(
                60 + min(30_000, len(panel.categories) * max(each, 4 * len(panel.series)))
            )
        elif isinstance(panel, Heatmap):
            rows = min(len(panel.rows), 300)
            plot.setMinimumSize(*((180 + 17 * rows, 120 + 16 * rows) if rows > 8 else (0, 190)))
        plot.show_panel(panel)
