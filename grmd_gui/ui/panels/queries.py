"""The left dock: direction, search box and the list of queries."""

from dataclasses import replace

import numpy as np
from PySide6.QtWidgets import QLineEdit, QWidget

from grmd_gui.common.arrays import Array, sides
from grmd_gui.data.splits import Partition
from grmd_gui.reports.figures import TITLES, item_card
from grmd_gui.reports.plots import Card
from grmd_gui.ui.state.session import Selection, Session
from grmd_gui.ui.state.workspace import FreeQuery
from grmd_gui.ui.widgets.basics import Choice, Switch, Text, button, column, named, row, tooltip
from grmd_gui.ui.widgets.cards import CardGrid
from grmd_gui.ui.widgets.thumbnails import Thumbnails

_INVITATION = "Type a sentence, or drop a picture"


class QueryPanel(QWidget):
    def __init__(self, session: Session, thumbnails: Thumbnails) -> None:
        super().__init__()
        self.session = session
        self.positions: Array = np.empty(0, dtype=int)  # among the split's queries, as listed
        self._selection: Selection | None = None
        self._partition: Partition | None = None
        self._classes: tuple[str, ...] = ()
        self._words: list[str] = []
        self._matches: Array | None = None
        self._asked: object = None
        self._listed: object = None  # the outcome whose APs are on the cards

        self.direction = Switch(
            "Direction",
            {
                "i2t": (TITLES["i2t"], "Pictures are the queries, and texts are ranked."),
                "t2i": (TITLES["t2i"], "Texts are the queries, and pictures are ranked."),
            },
        )
        self.search = named(QLineEdit(clearButtonEnabled=True), "Search")
        self.search.setPlaceholderText(_INVITATION)
        self.search.setAcceptDrops(False)  # the window takes dropped pictures
        self.words = named(
            QLineEdit(placeholderText="Filter by words", clearButtonEnabled=True), "Filter by words"
        )
        self.label = Choice("Filter by class")
        self.order = Choice("Order", {0: "Shuffled", 1: "Worst first", -1: "Best first"})
        self.count = Text(quiet=True)
        self.clear = button("Show all", self.clear_filters)
        self.clear.hide()
        self.grid = CardGrid("Queries", thumbnails)
        self.setLayout(
            column(
                self.direction,
                self.search,
                row((self.label, 1), (self.order, 1)),
                self.words,
                (self.grid, 1),
                row((self.count, 1), self.clear),
                margin=6,
            )
        )

        self.direction.chosen.connect(session.set_direction)
        self.search.returnPressed.connect(self._search)
        self.words.textChanged.connect(self._refilter)
        self.label.chosen.connect(self._refilter)
        self.order.chosen.connect(self._refilter)
        self.grid.picked.connect(self._ask)
        self.grid.reached.connect(self._ask)
        session.requested.connect(self._follow_request)
        session.shown.connect(self._show)
        session.selected.connect(self._select)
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
        request = self.session.request
        self.direction.show_value(request.direction)
        if (request.workspace, request.query) != self._asked:  # else the user may be typing
            self._asked = request.workspace, request.query
            content = request.query.content if isinstance(request.query, FreeQuery) else ""
            self.search.setText(content if isinstance(content, str) else "")

    def _search(self) -> None:
        if text := self.search.text().strip():
            self.session.search(text)

    def _ask(self, listed: int) -> None:
        assert self._partition
        self.session.ask(int(self._partition.queries[self.positions[listed]]))

    def _refilter(self) -> None:
        self._matches = None
        self.grid.scrollToTop()
        self._show()

    def _show(self) -> None:
        view = self.session.view
        reason = view.why_no_search("text") if view else ""
        self.search.setEnabled(not reason)
        self.search.setPlaceholderText("No search by sentence" if reason else _INVITATION)
        self.search.setToolTip(tooltip(reason) if reason else "")
        if not view or not (outcome := view.outcome):
            self.grid.empty_text = "Nothing here is scored, so no queries are listed."
            self.count.clear()
            self._listed = None
            return self.grid.show_cards(0, None)
        dataset, rows, ap = view.dataset, outcome.partition.queries, outcome.measures.ap
        if outcome.partition is not self._partition:
            self._partition, self._selection, self._matches, self._words = (
                outcome.partition,
                None,
                None,
                [],
            )
        if dataset.classes is not self._classes:
            self._classes = dataset.classes
            self.label.offer({-1: "All classes"} | dict(enumerate(dataset.classes)))
        if self._matches is not None and outcome is self._listed:
            return self._mark(view.position)
        self._listed = outcome
        if self._matches is None:
            self._matches = self._filter()
        positions = self._matches
        if self.order.value:
            positions = positions[np.argsort(self.order.value * ap[positions])]
        self.positions = positions

        def card(listed: int) -> Card:
            value = ap[positions[listed]]
            found = item_card(dataset, rows[positions[listed]], sides(outcome.direction)[0])
            return replace(found, note="" if np.isnan(value) else f"{value:.2f}")

        self._mark(view.position)
        self.grid.empty_text = "No query matches these filters."
        self.grid.show_cards(len(positions), card, width=104)
        part = "" if len(positions) == len(rows) else f"{len(positions):,} of "
        detail = f": {self._selection.title}" if self._selection else ", each with its AP"
        detail = "" if part and not self._selection else detail
        self.count.setText(f"{part}{len(rows):,} {outcome.partition.split} queries{detail}")
        self.clear.setVisible(bool(part or self._selection))

    def _mark(self, position: int | None) -> None:
        self.grid.mark(next(iter(np.flatnonzero(self.positions == position).tolist()), None))

    def _filter(self) -> Array:
        assert self.session.view and self._partition
        dataset, rows = self.session.view.dataset, self._partition.queries
        keep = np.ones(len(rows), dtype=bool)
        if self.label.value >= 0:
            keep &= dataset.labels[rows, self.label.value]
        if self._selection:
            keep &= np.isin(rows, self._selection.rows)
        for word in self.words.text().casefold().split():
            texts = dataset.texts or dataset.ids
            self._words = self._words or [
                f"{texts[r]} {dataset.ids[r]}".casefold() for r in rows.tolist()
            ]
            keep &= np.array([word in text for text in self._words])
        return np.flatnonzero(keep)
