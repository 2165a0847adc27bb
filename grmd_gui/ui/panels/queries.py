"""On the left: the direction, and the queries with how well each fares."""

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from grmd_gui.common.arrays import Array, sides
from grmd_gui.evaluation.task import Task
from grmd_gui.reports.cards import item_card, merit_text
from grmd_gui.reports.figures import TITLES
from grmd_gui.reports.plots import Card
from grmd_gui.ui.state.browser import Selection
from grmd_gui.ui.state.state import State
from grmd_gui.ui.widgets.card_forms import Listed
from grmd_gui.ui.widgets.cards import CardGrid
from grmd_gui.ui.widgets.controls import Choice, Elided, Switch, Text, button, named, tooltip
from grmd_gui.ui.widgets.layout import column, holding, row
from grmd_gui.ui.widgets.style import GAP, MARGIN, SMALL, TIGHT
from grmd_gui.ui.widgets.thumbnails import Thumbnails

_AP = "Average precision: 1 if all its relevant results come first."


class QueryPanel(QWidget):
    viewed = Signal(int)  # a place in the list

    def __init__(self, state: State, thumbnails: Thumbnails) -> None:
        super().__init__()
        self.state, self.session = state, state.session
        self.positions: Array = np.empty(0, dtype=int)  # among the split's queries, as listed
        self._selection: Selection | None = None
        self._task: Task | None = None
        self._classes: tuple[str, ...] | None = None
        self._words: list[str] = []
        self._matches: Array | None = None
        self._asked: int | None = None
        self._listed: object = None  # the evaluation whose scores are on the cards

        self.direction = Switch(
            "Direction",
            {
                "i2t": (TITLES["i2t"], "Pictures are the queries, and texts are ranked."),
                "t2i": (TITLES["t2i"], "Texts are the queries, and pictures are ranked."),
            },
        )
        self.words = named(QLineEdit(clearButtonEnabled=True), "Filter by words")
        self.label = Choice("Filter by class")
        self.order = Choice("Order", {0: "Shuffled", 1: "Worst first", -1: "Best first"})
        for choice in (self.label, self.order):
            choice.setMinimumContentsLength(3)
        self.count, self.measure = (
            Elided("Listed", scale=SMALL, quiet=True),
            Text("", SMALL, True, False),
        )
        self.clear = button("Show all", self.clear_filters, kind="flat")
        self.clear.setFont(self.measure.font())
        self.clear.hide()
        self.grid = CardGrid("Queries", thumbnails, Listed)
        heading = holding(row((self.count, 1), self.clear, self.measure))
        heading.layout().setContentsMargins(GAP, 0, GAP + 10, 0)  # type: ignore[union-attr]
        heading.setFixedHeight(self.clear.sizeHint().height())
        controls = column(self.direction, self.words, row((self.label, 1), (self.order, 1)))
        controls.setContentsMargins(TIGHT, 0, MARGIN, 0)
        layout = column(controls, heading, (self.grid, 1), gap=TIGHT)
        layout.setContentsMargins(GAP, MARGIN, 0, 0)
        self.setLayout(layout)

        self.direction.chosen.connect(state.browser.set_direction)
        self.words.textChanged.connect(self._refilter)
        self.label.chosen.connect(self._refilter)
        self.order.chosen.connect(self._refilter)
        self.grid.picked.connect(self._ask)
        self.grid.reached.connect(self._ask)
        self.grid.viewed.connect(self.viewed)
        state.session.requested.connect(self._follow_request)
        state.session.shown.connect(self._show)
        state.browser.selected.connect(self._select)
        self._follow_request()

    def filter_class(self, position: int) -> None:
        """Or, if that class is the filter already, show all."""
        self._selection = None
        self.label.show_value(-1 if self.label.value == position else position)
        self._refilter()

    def clear_filters(self) -> None:
        self._select(None)

    def _select(self, selection: Selection | None) -> None:
        self._selection = selection
        self.label.show_value(-1)
        self.words.clear()
        self._refilter()

    def _follow_request(self) -> None:
        self.direction.show_value(self.session.request.direction)

    def _ask(self, listed: int) -> None:
        assert self._task
        self.state.browser.ask(int(self._task.queries.rows[self.positions[listed]]))

    def _refilter(self) -> None:
        self._matches = None
        self.grid.scrollToTop()
        self._show()

    def _show(self) -> None:
        view = self.session.view
        if not view or not (evaluation := view.evaluation):
            self._listed = None
            return self.grid.show_cards(0, None)
        self.label.setVisible(view.dataset.has_labels)
        dataset, task = view.dataset, evaluation.task
        if task is not self._task:
            self._follow_task(task)
        if dataset.classes is not self._classes:
            self._classes = dataset.classes
            self.label.offer({-1: "All classes"} | dict(enumerate(dataset.classes)))
        if self._matches is not None and evaluation is self._listed:
            return self._mark(view.position)
        self._listed = evaluation
        if self._matches is None:
            self._matches = self._filter()
        positions = self._matches
        if self.order.value:
            positions = positions[np.argsort(self.order.value * evaluation.merits[positions])]
        self.positions = positions

        def card(listed: int) -> Card:
            position = positions[listed]
            row, merit = task.queries.rows[position], float(evaluation.merits[position])
            note = merit_text(evaluation, position, brief=True)
            shown = {"note": note, "merit": merit if note else 0.0}
            return item_card(dataset, row, sides(task.direction)[0], **shown)

        self.grid.empty_text = "No query matches these filters."
        self.grid.show_cards(len(positions), card)
        self._mark(view.position)
        total, is_filtered = len(task.queries), len(positions) < len(task.queries)
        self.words.setPlaceholderText(f"Filter {total:,} queries")
        if self._selection:
            self.count.setText(f"{len(positions):,}: {self._selection.title}")
        else:
            self.count.setText(f"{len(positions):,} of {total:,}" if is_filtered else "Query")
        self.measure.setText("Partner's rank" if task.relevance == "pair" else "AP")
        self.measure.setToolTip(tooltip(_AP) if task.relevance == "class" else "")
        self.clear.setVisible(is_filtered or self._selection is not None)

    def _follow_task(self, task: Task) -> None:
        """A selection is of one task's queries, and outlasts only a change of measure."""
        old, self._task, self._matches = self._task, task, None
        if not old or not np.array_equal(old.queries.rows, task.queries.rows):
            self._selection = None
            self.grid.scrollToTop()
        self._words = []

    def _mark(self, position: int | None) -> None:
        listed = next(iter(np.flatnonzero(self.positions == position).tolist()), None)
        if listed is not None and position != self._asked and listed not in self.grid.in_sight():
            self.grid.centre_on(listed)  # it was chosen elsewhere, such as on the map
        self._asked = position
        self.grid.mark(listed)

    def _filter(self) -> Array:
        assert self.session.view and self._task
        dataset, rows = self.session.view.dataset, self._task.queries.rows
        keep = np.ones(len(rows), dtype=bool)
        if self.label.value >= 0:
            keep &= self._task.queries.labels[:, self.label.value]
        if self._selection:
            keep &= np.isin(rows, self._selection.rows)
        for word in self.words.text().casefold().split():
            texts = dataset.texts or dataset.ids
            self._words = self._words or [
                f"{texts[r]} {dataset.ids[r]}".casefold() for r in rows.tolist()
            ]
            keep &= np.array([word in text for text in self._words])
        return np.flatnonzero(keep)
