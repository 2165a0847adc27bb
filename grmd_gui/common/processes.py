"""Keeps child processes from outliving the program."""

import os
import threading
import time
from contextlib import suppress

_POLL_SECONDS = 0.2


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
