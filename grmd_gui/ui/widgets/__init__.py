"""Widgets that know nothing of the state."""

import PySide6  # noqa: F401  (before pyqtgraph, which takes whichever Qt binding is loaded)
