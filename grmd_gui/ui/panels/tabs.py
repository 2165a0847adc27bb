"""The centre's tabs. Each is built when first opened, so that the window starts quickly."""

from importlib import import_module
from typing import Any

from PySide6.QtWidgets import QTabWidget, QWidget

from grmd_gui.ui.state.session import Session
from grmd_gui.ui.widgets.basics import column, holding
from grmd_gui.ui.widgets.thumbnails import Thumbnails

_LATER = {
    "Map": ("insight", "MapTab"),
    "Confusion": ("insight", "ConfusionTab"),
    "Changes": ("insight", "ChangesTab"),
    "Compare": ("compare", "CompareTab"),
    "Experiments": ("experiments", "ExperimentsTab"),
}


class Tabs(QTabWidget):
    titles = ("Results", *_LATER)

    def __init__(self, session: Session, thumbnails: Thumbnails, results: QWidget) -> None:
        super().__init__(documentMode=True)
        self.setAccessibleName("Views")
        self.session, self._thumbnails = session, thumbnails
        self.pages: dict[str, Any] = {"Results": results}
        self.addTab(results, "Results")
        for title in _LATER:
            self.addTab(holding(column()), title)
        self.currentChanged.connect(self._opened)

    @property
    def title(self) -> str:
        return self.titles[self.currentIndex()]

    def open(self, title: str) -> Any:
        self.setCurrentIndex(self.titles.index(title))
        return self.pages[title]

    def _opened(self) -> None:
        if (title := self.title) not in self.pages:
            module, name = _LATER[title]
            tab = getattr(import_module(f"{__package__}.{module}"), name)
            self.pages[title] = tab(self.session, self._thumbnails)
            self.currentWidget().layout().addWidget(self.pages[title])  # type: ignore[union-attr]
        if (extra := getattr(self.pages[title], "extra", "")) != self.session.request.extra:
            self.session.change(extra=extra)
