"""Where networks run: here or, for the window, in child processes. Importing torch holds the
interpreter's lock for long enough to freeze it.

Each kind of work has its own child, so that a sentence never waits behind a batch of pictures.
"""

import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any, TypeVar

from grmd_gui.common.arrays import MODALITIES
from grmd_gui.common.processes import end_with_parent, loky
from grmd_gui.common.progress import announce, check

T = TypeVar("T")


class Runner:
    def __init__(self) -> None:
        self.apart = False
        # What each child last said that it holds. Asking it would mean waiting for its batch.
        self.held: dict[str, tuple[Any, ...]] = {}
        self._children: dict[str, Any] = {}
        self._starting = threading.Lock()

    def run(self, child: str, function: Callable[..., T], *arguments: Any) -> T:
        if not self.apart:
            return function(*arguments)
        try:
            return awaited(self.start(child, function, *arguments))
        except loky().BrokenProcessPool:  # the next call gets a new one
            self.end(child)
            raise

    def run_slow(self, task: str, child: str, function: Callable[..., T], *arguments: Any) -> T:
        """For a long call that reports nothing itself: shows `task`, and can be cancelled."""
        announce(task)
        if self.apart:
            return self.run(child, function, *arguments)
        return awaited(_in_thread(function, *arguments))

    def start(self, child: str, function: Callable[..., T], *arguments: Any) -> Future[T]:
        """Returns at once. The call runs in the child of this name, or else in a thread."""
        if not self.apart:
            return _in_thread(function, *arguments)
        return self._child(child).submit(function, *arguments)

    def note(self, child: str, held: tuple[Any, ...]) -> None:
        with self._starting:
            if child in self._children:
                self.held[child] = held

    def end(self, child: str) -> None:
        with self._starting:
            self.held.pop(child, None)
            process = self._children.pop(child, None)
        if process:
            process.shutdown(kill_workers=True)

    def stop(self) -> None:
        for child in list(self._children):
            self.end(child)
        self.apart = False

    def _child(self, name: str) -> Any:
        with self._starting:
            if name not in self._children:
                self._children[name] = loky().ProcessPoolExecutor(
                    max_workers=1, initializer=_prepare_child, initargs=(os.getpid(), name)
                )
            return self._children[name]


def awaited(future: Future[T]) -> T:
    while not wait([future], timeout=0.1).done:
        check()
    check()  # closing the window ends the child
    return future.result()


def _prepare_child(parent_pid: int, name: str) -> None:
    import psutil
    from joblib.externals.loky import process_executor
    from tqdm import tqdm

    end_with_parent(parent_pid)
    # loky takes a worker that grows by 300 MB for a leak and replaces it, networks and all. It has
    # no public setting for this.
    process_executor._MAX_MEMORY_LEAK_SIZE = sys.maxsize
    tqdm.set_lock(threading.RLock())  # its own is a semaphore, which a killed child would leak
    if name in MODALITIES:  # their long batches give way to the window and to typed queries
        if sys.platform == "win32":
            psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
        else:
            os.nice(5)


def _in_thread(function: Callable[..., T], *arguments: Any) -> Future[T]:
    future: Future[T] = Future()

    def work() -> None:
        try:
            future.set_result(function(*arguments))
        except BaseException as error:
            future.set_exception(error)

    # Unlike an executor's thread, a daemon lets the program end in the middle of a download.
    threading.Thread(target=work, daemon=True).start()
    return future


runner = Runner()
