"""The centre's tabs. Each is built when first opened, so that the window starts quickly."""

from importlib import import_module
from typing import Any

from PySide6.QtWidgets import QTabWidget, QWidget

from grmd_gui.ui.state.state import State
from grmd_gui.ui.widgets.layout import column, holding
from grmd_gui.ui.widgets.thumbnails import Thumbnails

_LATER = {
    "Map": ("insight", "MapTab"),
    "Confusion": ("insight", "ConfusionTab"),
    "Changes": ("insight", "ChangesTab"),
    "Compare": ("compare", "CompareTab"),
    "Experiments": ("experiments", "ExperimentsTab"),
}
OF_CLASSES = ("Confusion", "Experiments")


class Tabs(QTabWidget):
    titles = ("Results", *_LATER)

    def __init__(self, state: State, thumbnails: Thumbnails, results: QWidget) -> None:
        super().__init__(documentMode=True)
        self.setAccessibleName("Views")
        self.state, self.session, self._thumbnails = state, state.session, thumbnails
        self.pages: dict[str, Any] = {"Results": results}
        self.addTab(results, "Results")
        for title in _LATER:
            self.addTab(holding(column()), title)
        self.currentChanged.connect(self._opened)
        self.session.shown.connect(self._suit_the_data)

    @property
    def title(self) -> str:
        return self.titles[self.currentIndex()]

    def open(self, title: str) -> Any:
        self.setCurrentIndex(self.titles.index(title))
        return self.pages[title]

    def _applies(self, title: str) -> bool:
        return self.isTabVisible(self.titles.index(title))

    def _suit_the_data(self) -> None:
        """The tabs that need classes give way where there are none."""
        view = self.session.view
        assert view
        for title in OF_CLASSES:
            if self._applies(title) != view.dataset.has_labels:
                if self.title == title:
                    self.setCurrentIndex(0)
                self.setTabVisible(self.titles.index(title), view.dataset.has_labels)

    def _opened(self) -> None:
        if (title := self.title) not in self.pages:
            module, name = _LATER[title]
            tab = getattr(import_module(f"{__package__}.{module}"), name)
            self.pages[title] = tab(self.state, self._thumbnails)
            self.currentWidget().layout().addWidget(self.pages[title])  # type: ignore[union-attr]
        if (extra := getattr(self.pages[title], "extra", "")) != self.session.request.extra:
            self.session.change(extra=extra)
