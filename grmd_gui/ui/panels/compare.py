"""The Compare tab: a table that fills in, its figures, and one query under two methods."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QHeaderView,
    QMenu,
    QSpinBox,
    QTableWidget,
    QTableWidgetItem,
    QTabWidget,
    QWidgetAction,
)

from grmd_gui.common.errors import InputError
from grmd_gui.data.dataset import Dataset
from grmd_gui.reports import captions, catalogue, table_files, tables
from grmd_gui.reports.layouts import Layout
from grmd_gui.studies.comparison import compare
from grmd_gui.studies.entries import with_ours
from grmd_gui.studies.results import Comparison, Entry
from grmd_gui.studies.tuning import COMPARISON_BUDGET
from grmd_gui.ui.dialogs import files
from grmd_gui.ui.dialogs.adding import AddDialog
from grmd_gui.ui.loop import queue_for
from grmd_gui.ui.panels.side_by_side import SideBySide
from grmd_gui.ui.panels.tab import Tab
from grmd_gui.ui.state import comparisons
from grmd_gui.ui.state.jobs import Job
from grmd_gui.ui.state.state import State
from grmd_gui.ui.state.views import Ranker, View
from grmd_gui.ui.widgets.controls import (
    Checklist,
    Choice,
    Hint,
    Text,
    button,
    menu_button,
    named,
    tooltip,
)
from grmd_gui.ui.widgets.figure import FigureView
from grmd_gui.ui.widgets.layout import column, holding, row
from grmd_gui.ui.widgets.style import SMALL, TIGHT
from grmd_gui.ui.widgets.thumbnails import Thumbnails

_TITLES = {
    "pr": "PR curves",
    "recall": "Recall against K",
    "per-class": "Per class",
    "ranks": "Partner ranks",
}
_USUAL = ("grmd", "calibrated", "cca", "sm", "mdcr")
_USUAL_WITHOUT_LABELS = ("cca", "kcca", "pls", "zero-shot")
_HINT = "Choose methods and press Run. Each uses its parameters as you left them."


class CompareTab(Tab):
    def __init__(self, state: State, thumbnails: Thumbnails) -> None:
        super().__init__(state, thumbnails)
        self.comparison: Comparison | None = None
        self._dataset: Dataset | None = None
        self._unavailable: dict[str, str] = {}
        self._loader = queue_for(self)
        self.methods = named(Checklist(), "Methods to compare")
        self.chosen = menu_button("Methods")
        self._list_methods(_USUAL)
        self.split = Choice(
            "Split to compare on", {"test": "On test", "validation": "On validation"}
        )
        self.split.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self.splits = named(QSpinBox(maximum=100), "Random splits")
        self.splits.setSpecialValueText("Its own split")
        self.splits.setSuffix(" random splits")
        self.tune = named(QCheckBox("Tune each first"), "Tune each first")
        self.tune.setToolTip(
            tooltip(f"Every method gets {COMPARISON_BUDGET} trials on validation data.")
        )
        self.start, self.export = (
            button("Run", self.run, kind="primary"),
            button("Export…", self.ask_export),
        )
        self.add = button("Add yours…", lambda: AddDialog(self, state.add_own).open())
        tip = "Write a TOML file, from which grmd study makes this table and its figures."
        self.save = button("Save as a study…", self.ask_save, tip)
        self.export.setEnabled(False)
        self.save.setEnabled(False)

        self.table = named(QTableWidget(), "Comparison")
        self.table.setObjectName("cards")
        self.table.setShowGrid(False)
        self.table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.table.setAlternatingRowColors(True)
        self.table.verticalHeader().hide()
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 10)
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.table.setStyleSheet("QTableView::item { padding: 0 7px; }")
        self.table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.table.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self.table.setTabKeyNavigation(False)
        self.table.setToolTip(tooltip("Double-click a row to browse that method."))
        self.figures = [FigureView("Curves"), FigureView("Bars")]
        self.pair, self.caption = SideBySide(state, thumbnails), Text("", SMALL, quiet=True)
        self.pages = named(QTabWidget(documentMode=True), "Comparison views")
        self.pages.tabBar().setExpanding(False)
        self.pages.addTab(self.table, "Table")
        for figure, kind in zip(self.figures, ("pr", "per-class"), strict=True):
            self.pages.addTab(figure, _TITLES[kind])
        self.pages.addTab(self.pair, "Side by side")

        self.hints = [Hint(page, _HINT) for page in (self.table, *self.figures)]
        self._lay_out()
        self.table.cellActivated.connect(self._browse)
        self.pages.currentChanged.connect(self._draw_figure)
        state.roster.changed.connect(self._list_methods)

    def _lay_out(self) -> None:
        self.all = button("All", lambda: self.methods.tick(self.state.roster.methods))
        ticks = row(self.all, button("None", lambda: self.methods.tick(())), None, self.add)
        self.methods.setMinimumSize(QSize(27, 30) * self.fontInfo().pixelSize())
        menu = QMenu(self)
        menu.addAction(chooser := QWidgetAction(menu))
        chooser.setDefaultWidget(holding(column(self.methods, ticks, margin=TIGHT)))
        self.add.clicked.connect(menu.close)
        self.chosen.setMenu(menu)
        self.methods.itemChanged.connect(self._count_methods)
        controls = row(self.chosen, self.split, self.splits, self.tune, None, self.start)
        below = row((self.caption, 1), self.save, self.export)
        self.setLayout(column(controls, (self.pages, 1), below))

    def _count_methods(self) -> None:
        count = len(self.methods.ticked())
        self.chosen.setText(f"{count} method{'s' * (count != 1)}")

    def _list_methods(self, ticked: Sequence[str] = ()) -> None:
        """By default what was ticked stays so. The user's own are ticked too."""
        roster = self.state.roster
        own = [name for name, method in roster.methods.items() if method.is_own]
        ticked = [*(ticked or self.methods.ticked()), *own]
        self.methods.offer(roster.options(self._unavailable), ticked, self._unavailable)
        self._count_methods()

    def draw(self, view: View) -> None:
        self.start.setEnabled(view.evaluation is not None)
        if view.unavailable != self._unavailable:
            self._unavailable = view.unavailable
            self._list_methods(_USUAL if view.dataset.has_labels else _USUAL_WITHOUT_LABELS)
        if not self.comparison:
            self._name_figures(catalogue.usual_overviews(view.dataset, view.relevance))
        if view.dataset is self._dataset:
            return
        self._dataset, shown = view.dataset, self.comparison
        if shown and shown.dataset is not view.dataset:
            self.caption.setText(f"From earlier data. {captions.source_of(shown)}"[:700])

        def work() -> tuple[Comparison, tables.Table] | None:
            kept = comparisons.kept(view.dataset)
            return (kept, tables.table(kept)) if kept else None

        def done(found: tuple[Comparison, tables.Table] | None) -> None:
            if found and self.comparison is shown:  # no new run has begun meanwhile
                self._show(*found)

        self._loader.replace(Job("Reading the last table", work, done, self.state.messages.report))

    def run(self) -> None:
        state, view = self.state, self.session.view
        chosen = [state.editor.settings_for(name) for name in self.methods.ticked()]
        if not view or not chosen:
            return state.messages.warn("Open a dataset and tick at least one method.")
        protocol = replace(
            view.request.protocol,
            split=self.split.value,
            splits=self.splits.value() or None,
            budget=COMPARISON_BUDGET if self.tune.isChecked() else 0,
        )
        remarks = state.peeking.look(protocol.split, *chosen)

        def update(comparison: Comparison) -> None:
            comparison = replace(comparison, remarks=remarks)
            state.jobs.post(partial(self._show, comparison, tables.table(comparison)))
            if comparison.scored:
                with suppress(InputError):  # a full disk need not stop the comparison
                    comparisons.keep(comparison)

        entries = with_ours(list(map(Entry.of, chosen)))
        work = partial(compare, view.dataset, entries, protocol, on_update=update)
        state.run(
            "Comparing methods", work, lambda _: state.messages.say("The comparison is complete")
        )

    def _show(self, comparison: Comparison, table: tables.Table) -> None:
        self.comparison = comparison
        self._name_figures(catalogue.usual_overviews(comparison.dataset, comparison.relevance))
        self.table.setRowCount(len(table.rows))
        self.table.setColumnCount(len(table.headings))
        self.table.setHorizontalHeaderLabels(["\n".join(path).strip() for path in table.paths])
        for r, cells in enumerate(table.rows):
            for c, cell in enumerate(cells):
                item, font = QTableWidgetItem(cell.text), self.font()
                font.setBold(cell.best)
                item.setFont(font)
                item.setTextAlignment(Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignLeft)
                self.table.setItem(r, c, item)
        self.caption.setText(table.caption[:700])
        for hint in self.hints:
            hint.hide()
        self.export.setEnabled(bool(comparison.scored))
        self.save.setEnabled(bool(comparison.scored))
        self._draw_figure()

    def _name_figures(self, kinds: tuple[str, str]) -> None:
        for figure, kind in zip(self.figures, kinds, strict=True):
            self.pages.setTabText(self.pages.indexOf(figure), _TITLES[kind])

    def _kind(self) -> str | None:
        """Of the figure on show, if one is."""
        page, comparison = self.pages.currentWidget(), self.comparison
        if not comparison or page not in self.figures:
            return None
        return catalogue.usual_overviews(comparison.dataset, comparison.relevance)[
            self.figures.index(page)
        ]

    def _draw_figure(self) -> None:
        if (kind := self._kind()) and self.comparison and self.comparison.scored:
            self.pages.currentWidget().show_figure(catalogue.overview(self.comparison, kind))

    def _browse(self, position: int) -> None:
        if self.comparison:
            entry = self.comparison.entries[position]
            self.state.editor.use(
                Ranker(entry.done[0].settings if entry.done else entry.settings), by_hand=False
            )

    def ask_save(self) -> None:
        from grmd_gui.paper.saving import save_study

        comparison = self.comparison
        assert comparison

        def chosen(path: Path) -> None:
            files.write(self, self.state, "Saving the study", partial(save_study, comparison, path))

        files.save(self, "Save as a study", "study.toml", {".toml": "Study"}, chosen)

    def ask_export(self) -> None:
        """Whichever page is on show."""
        comparison, kind = self.comparison, self._kind()
        if self.pair.isVisible():
            return self.pair.ask_export()
        if not comparison or not comparison.scored:
            return self.state.messages.warn("Run a comparison first.")
        if kind:
            make = partial(catalogue.overview, comparison, kind)
            return files.export_figure(self, self.state, kind, make)

        def chosen(path: Path) -> None:
            work = partial(table_files.export_table, Layout.of(comparison), path)
            files.write(self, self.state, "Exporting the table", work)

        files.save(self, "Export the table", "comparison.tex", files.TABLES, chosen)
