"""Keeps child processes from outliving the program, or from ending out of turn."""

import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any

_POLL_SECONDS = 0.2


def loky() -> Any:
    """joblib's process pools, imported late. The package comes first and whole, since two threads
    that each import a part of it can find the other's half made."""
    return import_module("joblib").externals.loky


def end_with_parent(parent_pid: int) -> None:
    """End this process soon after that one ends, even if it was killed and could not say so.

    It returns at once, so it can be an executor's `initializer`, with `initargs=(os.getpid(),)`.
    """
    threading.Thread(target=_exit_after, args=(parent_pid,), daemon=True).start()


def _exit_after(pid: int) -> None:
    import psutil

    # `os.getppid` would not do: on Windows it never changes, and may name a launcher.
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(pid)
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(_POLL_SECONDS)
    os._exit(1)


@contextmanager
def shielding_children() -> Iterator[None]:
    """Processes that this thread starts meanwhile never hear Ctrl+C or a closing terminal.

    A terminal signals them all at once. Each would print a traceback, or end before it had
    removed its temporary files, whereas their parent can end them in order.
    """
    if sys.platform == "win32":
        yield
        return
    from multiprocessing import resource_tracker

    unheard = {signal.SIGINT, signal.SIGHUP}
    before = signal.pthread_sigmask(signal.SIG_BLOCK, unheard)
    try:
        resource_tracker.ensure_running()  # now, because starting it unblocks SIGINT
        signal.pthread_sigmask(signal.SIG_BLOCK, unheard)
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
