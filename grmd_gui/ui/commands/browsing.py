"""Searching, and acting on a result."""

from collections.abc import Callable

from grmd_gui.ui.dialogs.attributes import AttributeDialog
from grmd_gui.ui.frame import Frame
from grmd_gui.ui.state.state import State


def focus_search(frame: Frame, state: State) -> None:
    frame.top.search.setFocus()
    frame.top.search.selectAll()


def search_by_attributes(frame: Frame, state: State) -> None:
    request = state.session.request
    if request.workspace:
        AttributeDialog(frame.window, frame.thumbnails, request.workspace, request.protocol).show()


def on_result(frame: Frame, action: Callable[[int], None]) -> None:
    """`action` gets the row of the result that has the focus."""
    row = frame.results.current_row()
    if row is not None:
        action(row)


def explain(frame: Frame, state: State) -> None:
    from grmd_gui.ui.dialogs.why import WhyDialog  # whose plots are slow to import

    view, row = state.session.view, frame.results.current_row()
    if view and row is not None:
        WhyDialog(frame.window, frame.thumbnails, view, row).show()
