"""Starting the window from a terminal."""

import os
import sys
from pathlib import Path
from typing import Any


def start(dataset: str | None = None, model: Path | None = None, **choices: Any) -> None:
    variables = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform not in ("win32", "darwin") and not any(map(os.environ.get, variables)):
        _stop("There is no display to open the window on.")
    try:
        from grmd_gui.ui.application import run
    except ImportError as error:
        _stop(f"Qt cannot start: {error}. The README lists the system libraries that it needs.")
    sys.exit(run(_stop, dataset, model, **choices))


def _stop(cause: str) -> None:
    commands = (
        "info, evaluate, train, search, review, methods, splits, compare, study, tune and figures"
    )
    print(f"{cause} These commands need no window: grmd {commands}.", file=sys.stderr, flush=True)
    sys.exit(2)
