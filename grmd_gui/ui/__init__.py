"""The window. `state` holds what is on show and the threads that compute it; the rest draws it."""

import PySide6  # noqa: F401  (before pyqtgraph, which takes whichever Qt binding is loaded)

from grmd_gui.ui.application import open_window

__all__ = ["open_window"]
