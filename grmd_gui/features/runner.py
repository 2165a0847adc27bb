"""Where networks run: here or, for the window, in a child process. Importing torch holds the
interpreter's lock for long enough to freeze it."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any, TypeVar

from grmd_gui.common.processes import end_with_parent
from grmd_gui.common.progress import announce, check

T = TypeVar("T")


class Runner:
    def __init__(self) -> None:
        self.apart = False
        self._child: Any = None
        self._starting = threading.Lock()

    @property
    def is_started(self) -> bool:
        return not self.apart or self._child is not None

    def run(self, function: Callable[..., T], *arguments: Any) -> T:
        if not self.apart:
            return function(*arguments)
        from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

        with self._starting:
            if self._child is None:
                self._child = ProcessPoolExecutor(
                    max_workers=1, initializer=end_with_parent, initargs=(os.getpid(),)
                )
            child = self._child
        try:
            return _awaited(child.submit(function, *arguments))
        except BrokenProcessPool:
            self._child = None
            raise

    def run_slow(self, task: str, function: Callable[..., T], *arguments: Any) -> T:
        """For a long call that reports nothing itself: shows `task`, and can be cancelled."""
        announce(task)
        if self.apart:
            return self.run(function, *arguments)
        future: Future[T] = Future()

        def work() -> None:
            try:
                future.set_result(function(*arguments))
            except BaseException as error:
                future.set_exception(error)

        # Unlike an executor's thread, a daemon lets the program end in the middle of a download.
        threading.Thread(target=work, daemon=True).start()
        return _awaited(future)

    def stop(self) -> None:
        if self._child:
            self._child.shutdown(kill_workers=True)
        self.apart, self._child = False, None


def _awaited(future: Future[T]) -> T:
    while not wait([future], timeout=0.1).done:
        check()
    check()  # closing the window ends the child
    return future.result()


runner = Runner()
