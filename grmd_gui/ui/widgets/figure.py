"""A whole figure on screen: its legend and its panels."""

import html
from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from grmd_gui.reports.plots import Bars, Figure, Heatmap, Lines, colour, shortened
from grmd_gui.ui.widgets.basics import Text, column, holding, scroller
from grmd_gui.ui.widgets.plots import BarPlot, HeatmapPlot, LinePlot, Plot

_PLOTS: dict[type, type[Plot]] = {Lines: LinePlot, Bars: BarPlot, Heatmap: HeatmapPlot}
_STROKES = ("━━", "╍╍", "━·", "┅┅")


class Legend(QLabel):
    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self.setMinimumWidth(1)

    def show_names(self, names: Sequence[str], marks: Sequence[str] = ("■",)) -> None:
        self.setText(
            " &nbsp; ".join(
                f'<span style="white-space: pre"><span style="color: {colour(position)}">'
                f"{marks[position % len(marks)]}</span> {html.escape(shortened(name, 34))}</span>"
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
            self._shape = shape
            self._build(figure.columns if figure else 1, shape)
        for plot, title, panel in zip(self.plots, self._titles, panels, strict=True):
            title.setText(panel.title)
            if isinstance(panel, Bars):
                plot.setMinimumWidth(60 + len(panel.categories) * max(17, 4 * len(panel.series)))
            elif isinstance(panel, Heatmap) and len(panel.rows) > 8:
                plot.setMinimumSize(
                    180 + 17 * min(len(panel.rows), 300), 120 + 16 * min(len(panel.rows), 300)
                )
            plot.show_panel(panel)
        names = [series.name for series in getattr(panels[0], "series", ())] if panels else []
        self.legend.show_names(names, _STROKES if Lines in shape else ("■",))
        self.legend.setVisible(bool(names))

    def _build(self, columns: int, kinds: Sequence[type]) -> None:
        grid = QGridLayout()
        grid.setContentsMargins(0, 0, 0, 0)
        self.plots, self._titles = [_PLOTS[kind]() for kind in kinds], [Text() for _ in kinds]
        for position, (plot, title) in enumerate(zip(self.plots, self._titles, strict=True)):
            title.setAlignment(Qt.AlignmentFlag.AlignCenter)
            plot.setMinimumHeight(190 if len(kinds) > 1 else 90)
            plot.cell_clicked.connect(lambda x, y, at=position: self.cell_clicked.emit(at, x, y))
            grid.addLayout(column(title, (plot, 1)), *divmod(position, columns))
            grid.setColumnStretch(position % columns, 1)
        self._scroll.setWidget(holding(grid))
        for title in self._titles:
            title.setVisible(self._with_titles)
