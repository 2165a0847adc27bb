"""The Compare tab: a table that fills in, its figures, and one query under two methods."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QFormLayout,
    QHeaderView,
    QSpinBox,
    QTableWidget,
    QTableWidgetItem,
    QTabWidget,
)

from grmd_gui.common.errors import InputError
from grmd_gui.data.dataset import Dataset
from grmd_gui.methods.registry import METHODS
from grmd_gui.reports import tables
from grmd_gui.reports.plots import Figure
from grmd_gui.reports.study import Study
from grmd_gui.studies.comparison import Comparison, Entry, compare
from grmd_gui.studies.tuning import COMPARISON_BUDGET
from grmd_gui.ui.dialogs import files
from grmd_gui.ui.panels.insight import Tab
from grmd_gui.ui.panels.parameters import method_options
from grmd_gui.ui.panels.side_by_side import SideBySide
from grmd_gui.ui.state import comparisons
from grmd_gui.ui.state.lane import Job, Lane
from grmd_gui.ui.state.session import Session
from grmd_gui.ui.state.workspace import Source, View
from grmd_gui.ui.widgets.basics import (
    Checklist,
    Choice,
    Text,
    button,
    column,
    holding,
    named,
    row,
    tooltip,
)
from grmd_gui.ui.widgets.figure import FigureView
from grmd_gui.ui.widgets.thumbnails import Thumbnails

Rows = list[list[tables.Cell]]
_FIGURES = {"pr": "PR curves", "per-class": "Per class"}
_HINT = "Tick methods and press Run. Each uses its parameters as you left them."


class CompareTab(Tab):
    def __init__(self, session: Session, thumbnails: Thumbnails) -> None:
        super().__init__(session, thumbnails)
        self.comparison: Comparison | None = None
        self._dataset: Dataset | None = None
        self._loader = Lane(self)
        self.methods = named(Checklist(), "Methods to compare")
        self.methods.offer(method_options(), ["grmd", "calibrated", "cca", "sm", "mdcr"])
        self.split = Choice("Split to compare on", {"test": "Test", "validation": "Validation"})
        self.splits = named(QSpinBox(maximum=100), "Random splits")
        self.splits.setSpecialValueText("the data's own")
        self.tune = named(QCheckBox("Tune each first"), "Tune each first")
        self.tune.setToolTip(
            tooltip(f"Every method gets {COMPARISON_BUDGET} trials on validation data.")
        )
        self.start, self.export = button("Run", self.run), button("Export…", self.ask_export)
        self.export.setEnabled(False)

        self.table = named(
            QTableWidget(0, len(tables.HEADINGS)),
            "Comparison",
        )
        self.table.setShowGrid(False)
        self.table.setAlternatingRowColors(True)
        self.table.setHorizontalHeaderLabels(tables.HEADINGS)
        self.table.verticalHeader().hide()
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.table.setStyleSheet("QTableView::item { padding: 0 7px; }")
        self.table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.table.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self.table.setTabKeyNavigation(False)
        self.table.setToolTip(tooltip("Double-click a row to browse that method."))
        self.figures = {kind: FigureView(title) for kind, title in _FIGURES.items()}
        self.pair, self.caption = SideBySide(session, thumbnails), Text(_HINT, 0.9, quiet=True)
        self.pages = named(QTabWidget(), "Comparison views")
        self.pages.addTab(self.table, "Table")
        for kind, title in _FIGURES.items():
            self.pages.addTab(self.figures[kind], title)
        self.pages.addTab(self.pair, "Side by side")

        form = QFormLayout()
        form.addRow("Queries", self.split)
        form.addRow("Splits", self.splits)
        self.all = button("All", lambda: self.methods.tick(METHODS))
        ticks = row(self.all, button("None", lambda: self.methods.tick(())))
        controls = holding(
            column((self.methods, 1), ticks, form, self.tune, row(self.start, self.export))
        )
        controls.setFixedWidth(
            self.fontMetrics().horizontalAdvance("Match graph-style  (reconstructed)") + 40
        )
        self.setLayout(row(controls, (column((self.pages, 1), self.caption), 1), margin=6))
        self.table.cellActivated.connect(self._browse)
        self.pages.currentChanged.connect(self._draw_figure)

    def draw(self, view: View) -> None:
        self.start.setEnabled(view.outcome is not None)
        if view.dataset is self._dataset:
            return
        self._dataset, shown = view.dataset, self.comparison
        if shown and shown.dataset is not view.dataset:
            self.caption.setText(f"From earlier data. {tables.caption_of(shown)}"[:700])

        def work() -> tuple[Comparison, Rows] | None:
            kept = comparisons.kept(view.dataset)
            return (kept, tables.cells(kept)) if kept else None

        def done(found: tuple[Comparison, Rows] | None) -> None:
            if found and self.comparison is shown:  # no new run has begun meanwhile
                self._show(*found)

        self._loader.replace(Job("Reading the last table", work, done, self.session.report))

    def run(self) -> None:
        session, view = self.session, self.session.view
        chosen = [session.settings_for(name) for name in self.methods.ticked()]
        if not view or not chosen:
            return session.warned.emit("Open a dataset and tick at least one method.")
        protocol = replace(
            view.request.protocol,
            split=self.split.value,
            splits=self.splits.value() or None,
            budget=COMPARISON_BUDGET if self.tune.isChecked() else 0,
        )
        remarks = session.look(protocol.split, *chosen)
        session.history_changed.emit()

        def update(comparison: Comparison) -> None:
            comparison = replace(comparison, remarks=remarks)
            session.jobs.post(partial(self._show, comparison, tables.cells(comparison)))
            if comparison.scored:
                with suppress(InputError):  # a full disk need not stop the comparison
                    comparisons.keep(comparison)

        entries = [Entry(settings.method.name, settings) for settings in chosen]
        work = partial(compare, view.dataset, entries, protocol, on_update=update)
        session.run(
            "Comparing methods", work, lambda _: session.said.emit("The comparison is complete")
        )

    def _show(self, comparison: Comparison, rows: Rows) -> None:
        self.comparison = comparison
        self.table.setRowCount(len(rows))
        for r, cells in enumerate(rows):
            for c, cell in enumerate(cells):
                item, font = QTableWidgetItem(cell.text), self.font()
                font.setBold(cell.best)
                item.setFont(font)
                item.setTextAlignment(Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignLeft)
                self.table.setItem(r, c, item)
        self.caption.setText(tables.caption_of(comparison)[:700])
        self.export.setEnabled(bool(comparison.scored))
        self._draw_figure()

    def _kind(self) -> str | None:
        return next(
            (kind for kind, view in self.figures.items() if view is self.pages.currentWidget()),
            None,
        )

    def _draw_figure(self) -> None:
        if (kind := self._kind()) and self.comparison and self.comparison.scored:
            self.figures[kind].show_figure(_overview(kind, self.comparison))

    def _browse(self, position: int) -> None:
        if self.comparison:
            entry = self.comparison.entries[position]
            self.session.use(
                Source(entry.done[0].settings if entry.done else entry.settings), by_hand=False
            )

    def ask_export(self) -> None:
        """Whichever page is on show."""
        comparison, kind = self.comparison, self._kind()
        if self.pair.isVisible():
            return self.pair.ask_export()
        if not comparison or not comparison.scored:
            return self.session.warned.emit("Run a comparison first.")
        if kind:
            make = partial(_overview, kind, comparison)
            return files.export_figure(self, self.session, kind, make)

        def chosen(path: Path) -> None:
            work = partial(tables.export_table, comparison, path)
            files.write(self, self.session, "Exporting the table", work)

        files.save(self, "Export the table", "comparison.tex", files.TABLES, chosen)


def _overview(kind: str, comparison: Comparison) -> Figure:
    methods = [entry.settings for entry in comparison.entries]
    return Study(comparison.dataset, methods, comparison.protocol).overview(kind, comparison)
