"""Lets a command that is told to end clean up first."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

_ENDINGS = [signal.SIGTERM] if sys.platform == "win32" else [signal.SIGTERM, signal.SIGHUP]


@contextmanager
def ending_in_order() -> Iterator[None]:
    """SIGTERM and SIGHUP act as Ctrl+C does. The exit status is 128 plus the signal's number."""
    received: list[int] = []

    def interrupt(number: int, frame: FrameType | None) -> None:
        received.append(number)
        on_ctrl_c = signal.getsignal(signal.SIGINT)
        if callable(on_ctrl_c) and on_ctrl_c is not signal.default_int_handler:
            on_ctrl_c(number, frame)  # the window's, which closes it
        elif len(received) == 1:  # a shell and its terminal may each send one
            raise KeyboardInterrupt

    for ending in _ENDINGS:
        if signal.getsignal(ending) != signal.SIG_IGN:  # as under nohup
            signal.signal(ending, interrupt)
    try:
        yield
    except KeyboardInterrupt:
        received.append(signal.SIGINT)
    finally:
        if received:
            sys.exit(128 + received[0])
