"""The window. `state` holds what is on show and the jobs that compute it; the rest draws it."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from grmd_gui.ui.application import open_window

__all__ = ["open_window"]


def __getattr__(name: str) -> Any:
    """Qt is imported only with the window, since `state` needs none."""
    if name != "open_window":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from grmd_gui.ui.application import open_window

    return open_window
