"""The Errors tab: which classes are confused, and which queries gained and lost."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtWidgets import QStackedWidget

from grmd_gui.common.arrays import Array, sides
from grmd_gui.reports import figures
from grmd_gui.reports.cards import item_card, merit_text
from grmd_gui.reports.plots import Card
from grmd_gui.studies.insight import CONFUSION_TOP, Confusion
from grmd_gui.ui.panels.tab import Tab
from grmd_gui.ui.state.browser import Selection
from grmd_gui.ui.state.state import State
from grmd_gui.ui.state.views import View
from grmd_gui.ui.widgets.card_forms import Listed
from grmd_gui.ui.widgets.cards import CardGrid
from grmd_gui.ui.widgets.controls import Switch, Text
from grmd_gui.ui.widgets.figure import FigureView
from grmd_gui.ui.widgets.layout import column, row
from grmd_gui.ui.widgets.style import SMALL, TITLE
from grmd_gui.ui.widgets.thumbnails import Thumbnails

_VIEWS = {
    "confusion": ("Confused classes", "Which classes each class's queries find."),
    "changes": ("Gained and lost", "Each query's change from the pinned run."),
}


class ErrorsTab(Tab):
    def __init__(self, state: State, thumbnails: Thumbnails) -> None:
        super().__init__(state, thumbnails)
        self.confusion, self.changes = (
            ConfusionPage(state, thumbnails),
            ChangesPage(state, thumbnails),
        )
        self.switch, self._pages = Switch("Errors to show", _VIEWS), QStackedWidget()
        self._pages.addWidget(self.confusion)
        self._pages.addWidget(self.changes)
        self.setLayout(column(row(self.switch, None), (self._pages, 1)))
        self.switch.chosen.connect(self._choose)
        self._turn_to("confusion")

    def draw(self, view: View) -> None:
        self.switch.setVisible(view.dataset.has_labels)
        if not view.dataset.has_labels:
            self._turn_to("changes")

    def _turn_to(self, name: str) -> None:
        self.switch.show_value(name)
        self._pages.setCurrentIndex(list(_VIEWS).index(name))
        self.extra = "confusion" if name == "confusion" else ""

    def _choose(self, name: str) -> None:
        self._turn_to(name)
        self.session.change(extra=self.extra)


class ConfusionPage(Tab):
    def __init__(self, state: State, thumbnails: Thumbnails) -> None:
        super().__init__(state, thumbnails)
        self.figure = FigureView("Class confusion", titles=False)
        self._drawn: View | None = None
        key = (
            f"The share of each class's top {CONFUSION_TOP} results that falls in each class. "
            "Click a cell for those queries."
        )
        self.setLayout(column((self.figure, 1), Text(key, SMALL, quiet=True)))
        self.figure.cell_clicked.connect(self._select)

    def draw(self, view: View) -> None:
        if not view.evaluation:
            self.figure.show_figure(None)
        elif isinstance(view.extra, Confusion):
            self._drawn = view
            self.figure.show_figure(figures.confusion(view.extra, view.evaluation))

    def let_go(self) -> None:
        self._drawn = None

    def _select(self, panel: int, found: int, asked: int) -> None:
        if (view := self._drawn) and (evaluation := view.evaluation):
            chosen = evaluation.task.queries.labels[:, asked] & (view.extra.by_query[:, found] > 0)
            title = f"{view.dataset.classes[asked]} finding {view.dataset.classes[found]}"
            self.state.browser.selected.emit(Selection(title, evaluation.task.queries.rows[chosen]))


class ChangesPage(Tab):
    def __init__(self, state: State, thumbnails: Thumbnails) -> None:
        super().__init__(state, thumbnails)
        self.grids = [
            CardGrid(f"Queries that {verb} most", thumbnails, Listed) for verb in ("gained", "lost")
        ]
        self.titles = [Text(scale=TITLE), Text(scale=TITLE)]
        self.rows: list[Array] = [np.empty(0), np.empty(0)]
        sides_ = [
            (column(title, (grid, 1)), 1)
            for title, grid in zip(self.titles, self.grids, strict=True)
        ]
        key = Text("Each query's change from the pinned run, largest first.", SMALL, quiet=True)
        self.setLayout(column((row(*sides_), 1), key))
        for side, grid in enumerate(self.grids):
            grid.picked.connect(lambda at, side=side: state.browser.ask(int(self.rows[side][at])))

    def draw(self, view: View) -> None:
        evaluation, pinned = view.evaluation, view.pinned
        change = evaluation.merits - pinned.merits if evaluation and pinned else np.empty(0)
        for side, (sign, verb) in enumerate(((1, "gained"), (-1, "lost"))):
            order = np.argsort(-sign * change)[: (sign * change > 5e-4).sum()]
            self.rows[side] = evaluation.task.queries.rows[order] if evaluation else order
            self.titles[side].setText(f"{len(order):,} {verb}")
            self.grids[side].empty_text = (
                "Move a slider or change the method." if pinned else "Pin a run first."
            )
            self.grids[side].show_cards(len(order), partial(_changed_card, view, order))

    def let_go(self) -> None:
        for grid in self.grids:
            grid.show_cards(0, None)


def _changed_card(view: View, order: Array, listed: int) -> Card:
    """With its change in AP or, by pair, its partner's rank before and after."""
    assert view.evaluation and view.pinned
    task, position = view.evaluation.task, order[listed]
    card = item_card(view.dataset, task.queries.rows[position], sides(task.direction)[0])
    if task.relevance == "pair":
        before, after = (
            merit_text(run, position, brief=True) for run in (view.pinned, view.evaluation)
        )
        return replace(card, note=f"{before} → {after}")
    change = view.evaluation.merits[position] - view.pinned.merits[position]
    return replace(card, note=f"{change:+.2f}".replace("-", "−"))
