"""The centre's tabs. Each is built when first opened, so that the window starts quickly."""

import sys
from functools import partial
from importlib import import_module
from typing import Any

from PySide6.QtWidgets import QTabWidget, QWidget

from grmd_gui.ui.loop import queue_for
from grmd_gui.ui.state.jobs import Job
from grmd_gui.ui.state.state import State
from grmd_gui.ui.widgets.layout import column, holding
from grmd_gui.ui.widgets.style import GAP, MARGIN
from grmd_gui.ui.widgets.thumbnails import Thumbnails

_LATER = {
    "Map": ("map", "MapTab"),
    "Errors": ("errors", "ErrorsTab"),
    "Review": ("review", "ReviewTab"),
    "Compare": ("compare", "CompareTab"),
    "Experiments": ("experiments", "ExperimentsTab"),
}
_ALWAYS = ("Results", "Review")


class Tabs(QTabWidget):
    titles = ("Results", *_LATER)

    def __init__(self, state: State, thumbnails: Thumbnails, results: QWidget) -> None:
        super().__init__(documentMode=True)
        self.tabBar().setExpanding(False)
        self.setAccessibleName("Views")
        self.state, self.session, self._thumbnails = state, state.session, thumbnails
        self.pages: dict[str, Any] = {"Results": results}
        self.addTab(results, "Results")
        for title in _LATER:
            page = column()
            page.setContentsMargins(0, MARGIN, 0, GAP)
            self.addTab(holding(page), title)
        self.currentChanged.connect(self._opened)
        self.session.shown.connect(self._suit_the_data)
        self.session.rested.connect(self._import_plots)
        self._queue = queue_for(self)

    def _import_plots(self) -> None:
        """At a rest, and off this thread, or it would stall the first tab that is opened."""
        if "pyqtgraph" not in sys.modules and not self._queue.jobs:
            work = partial(import_module, "pyqtgraph")
            self._queue.submit(Job("Importing", work, lambda _: None, lambda _: None))

    @property
    def title(self) -> str:
        return self.titles[self.currentIndex()]

    def open(self, title: str) -> Any:
        self.setCurrentIndex(self.titles.index(title))
        return self.pages[title]

    def _suit_the_data(self) -> None:
        """Only the tabs that apply are there. A collection that is only searched needs no bar."""
        view, workspace = self.session.view, self.session.workspace
        assert view and workspace
        for position, title in enumerate(self.titles):
            applies = title in _ALWAYS or view.evaluation is not None
            applies = applies and (title != "Experiments" or workspace.can_train)
            if applies != self.isTabVisible(position):
                if self.title == title:
                    self.setCurrentIndex(0)
                self.setTabVisible(position, applies)
        self._fit_bar()

    def _fit_bar(self) -> None:
        view = self.session.view
        is_needed = not view or view.evaluation is not None or self.title != "Results"
        if is_needed == self.tabBar().isHidden():
            self.tabBar().setVisible(is_needed)

    def _opened(self) -> None:
        if (title := self.title) not in self.pages:
            module, name = _LATER[title]
            tab = getattr(import_module(f"{__package__}.{module}"), name)
            self.pages[title] = tab(self.state, self._thumbnails)
            self.currentWidget().layout().addWidget(self.pages[title])  # type: ignore[union-attr]
        self._fit_bar()
        if (extra := getattr(self.pages[title], "extra", "")) != self.session.request.extra:
            self.session.change(extra=extra)
