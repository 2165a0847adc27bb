"""A whole figure on screen: its legend and its panels."""

import html
from collections.abc import Sequence

from PySide6.QtCore import QEvent, Qt, QTimer, Signal
from PySide6.QtWidgets import QGridLayout, QLabel, QSizePolicy, QWidget

from grmd_gui.reports.looks import DASHES, class_colour, looks_of
from grmd_gui.reports.plots import Bars, Figure, Heatmap, Lines, shortened, value_range
from grmd_gui.ui.widgets.controls import Text
from grmd_gui.ui.widgets.inks import bar_key, curve_key
from grmd_gui.ui.widgets.layout import column, holding, scroller
from grmd_gui.ui.widgets.plots import BarPlot, HeatmapPlot, LinePlot, Plot, heat

_PLOTS: dict[type, type[Plot]] = {Lines: LinePlot, Bars: BarPlot, Heatmap: HeatmapPlot}
_NARROWEST = 300  # pixels of a panel


def _unbroken(name: str) -> str:
    return html.escape(shortened(name, 34)).replace(" ", "&nbsp;").replace("-", "\u2011")


def _key(mark: str, ink: str, name: str) -> str:
    return (
        f'<span style="white-space: pre"><span style="color: {ink}">{mark}</span>'
        f"&nbsp;{_unbroken(name)}</span>"
    )


class Legend(QLabel):
    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self.setMinimumWidth(1)

    def show_classes(self, names: Sequence[str]) -> None:
        keys = (_key("■", class_colour(position), name) for position, name in enumerate(names))
        self.setText(" &nbsp; ".join(keys))

    def show_scale(self, name: str, low: float, high: float) -> None:
        inks = heat().getLookupTable(nPts=12, alpha=False).tolist()
        steps = "".join(
            f'<span style="background: rgb{tuple(ink)}">&nbsp;&nbsp;</span>' for ink in inks
        )
        self.setText(f"{html.escape(name)}: &nbsp;{low:.3f} {steps} {high:.3f}")

    def show_series(self, panel: Lines | Bars) -> None:
        looks, keys = looks_of(panel.series), []
        for position, (series, look) in enumerate(zip(panel.series, looks, strict=True)):
            if isinstance(panel, Lines):
                mark = curve_key(look, marked=bool(panel.ticks) or len(looks) > len(DASHES))
            else:
                mark = bar_key(looks, position)
            key = _key(mark, look.colour, series.name)
            keys.append(f"<b>{key}</b>" if look.strong else key)
        self.setText(" &nbsp; ".join(keys))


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
        if (shape := (figure and figure.columns, [type(panel) for panel in panels])) != self._shape:
            self._shape, self.plots, self._titles, self._grid = shape, [], [], QGridLayout()
            self._grid.setContentsMargins(0, 0, 0, 0)
            self._scroll.setWidget(holding(self._grid))
        for position in range(len(self.plots)):
            self._draw(position)
        self._add_plot()
        self._show_legend()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange:
            self._show_legend()

    def _show_legend(self) -> None:
        panels = self.figure.panels if self.figure else ()
        self.legend.setVisible(bool(panels))
        if panels and isinstance(panels[0], Lines | Bars):
            self.legend.show_series(panels[0])
        elif heatmaps := [panel for panel in panels if isinstance(panel, Heatmap)]:
            self.legend.show_scale(heatmaps[0].value_label, *value_range(heatmaps))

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
        columns = max(1, min(self.figure.columns, self.width() // _NARROWEST))
        columns = 2 if self.figure.columns == 4 and columns > 1 else columns  # two by two
        self._grid.addLayout(column(title, (plot, 1)), *divmod(position, columns))
        self._grid.setColumnStretch(position % columns, 1)
        title.setVisible(self._with_titles)
        self._draw(position)
        QTimer.singleShot(15, self, self._add_plot)

    def _draw(self, position: int) -> None:
        assert self.figure
        plot, panel = self.plots[position], self.figure.panels[position]
        self._titles[position].setText(panel.title if self.figure.titled else "")
        if isinstance(panel, Bars):
            # Once it must scroll anyway, each class gets room for its whole name.
            each = 17 if len(panel.categories) <= 24 else 2 * self.fontMetrics().height() + 4
            plot.setMinimumWidth(
                60 + min(30_000, len(panel.categories) * max(each, 4 * len(panel.series)))
            )
        elif isinstance(panel, Heatmap):
            assert isinstance(plot, HeatmapPlot)
            plot.ends = value_range([p for p in self.figure.panels if isinstance(p, Heatmap)])
            rows = min(len(panel.rows), 300)
            plot.setMinimumSize(*((180 + 17 * rows, 120 + 16 * rows) if rows > 8 else (0, 190)))
        plot.show_panel(panel)
