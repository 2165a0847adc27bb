"""What the centre's tabs share."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from grmd_gui.ui.state.state import State
from grmd_gui.ui.state.views import View
from grmd_gui.ui.widgets.thumbnails import Thumbnails


class Tab(QWidget):
    """Draws the view only while it is on show."""

    extra = ""  # what it asks the worker to add to each view

    def __init__(self, state: State, thumbnails: Thumbnails) -> None:
        super().__init__()
        self.state, self.session, self.thumbnails = state, state.session, thumbnails
        state.session.shown.connect(self.refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def refresh(self) -> None:
        if self.isVisible() and self.session.view:
            self.draw(self.session.view)
        else:
            self.let_go()

    def let_go(self) -> None:
        """While it is hidden: drop what it has drawn, which may hold a closed dataset."""

    def draw(self, view: View) -> None:
        raise NotImplementedError
