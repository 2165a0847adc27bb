"""Queues of jobs. In the window each has a worker thread; on their own they run jobs at once."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeAlias

from grmd_gui.common.errors import Cancelled, InputError
from grmd_gui.common.progress import Board, Progress, watched_by
from grmd_gui.ui.state.events import Event

Call: TypeAlias = Callable[[], None]
_LONGEST_PAUSE = 2  # seconds


@dataclass(eq=False)
class Job:
    title: str
    work: Callable[[], Any]
    done: Callable[[Any], None]
    failed: Callable[[Exception], None]
    saves: bool = False  # writes files, so closing the window lets it finish
    gives_way: Callable[[], bool] = lambda: False  # while true, it pauses at its next check
    board: Board = field(default_factory=Board)
    started: bool = False
    cancelled: bool = False


class JobQueue:
    """Runs jobs one after another. Nothing of a cancelled job is reported.

    `deliver` makes a call on the thread that owns the state. Without it there is no worker.
    """

    def __init__(self, deliver: Callable[[Call], None] | None = None) -> None:
        self.jobs: list[Job] = []
        self.changed = Event()
        self._deliver, self._closed = deliver, False
        self._worker = ThreadPoolExecutor(1, "grmd")

    def submit(self, job: Job) -> None:
        if self._closed:
            return
        self.jobs.append(job)
        self.changed.emit()
        if self._deliver:
            self._worker.submit(self._run, job)
        else:
            self._run(job)

    def replace(self, job: Job | None, interrupt: bool = True) -> None:
        """The newest wins. Without `interrupt`, the job under way still finishes and reports."""
        for old in self.jobs:
            old.cancelled = interrupt or not old.started
        self.jobs = [old for old in self.jobs if not old.cancelled]
        if job:
            self.submit(job)

    def cancel(self, job: Job | None = None) -> None:
        """That job alone, or without one all of them."""
        dropped = [old for old in self.jobs if job in (old, None)]
        self.jobs = [old for old in self.jobs if old not in dropped]
        for old in dropped:
            old.cancelled = True
            old.failed(Cancelled(old.title))
        self.changed.emit()

    def close(self, wait: bool = False) -> None:
        """Even without `wait`, Python waits for the thread before it exits."""
        for job in self.jobs:
            job.cancelled = not job.saves
        self.jobs, self._closed = [], True
        self._worker.shutdown(wait=wait)

    def post(self, call: Call) -> None:
        """From within a job: have the state's own thread make this call."""
        if not self._deliver:
            self._call(call)
        elif not self._closed:
            self._deliver(partial(self._call, call))

    def _call(self, call: Call) -> None:
        if not self._closed:
            call()

    def _run(self, job: Job) -> None:
        def watch(progress: Progress) -> None:
            until = time.monotonic() + _LONGEST_PAUSE
            while job.gives_way() and not job.cancelled and time.monotonic() < until:
                time.sleep(0.01)
            if job.cancelled:
                raise Cancelled
            job.board = job.board.after(progress)

        job.started = True
        if job.cancelled:
            return
        try:
            with watched_by(watch):
                report, result = job.done, job.work()
        except Exception as error:
            if not isinstance(error, InputError | Cancelled):
                logging.getLogger(__name__).exception("%s failed", job.title)
            report, result = job.failed, error.with_traceback(None)
        self.post(partial(self._finish, job, report, result))

    def _finish(self, job: Job, report: Callable[[Any], None], result: Any) -> None:
        if not job.cancelled:
            self.jobs.remove(job)
            report(result)
            self.changed.emit()


class Loop:
    """Makes the state's queues and timers. This one has no threads and no waits, for scripts and
    tests; the window brings its own."""

    def queue(self) -> JobQueue:
        return JobQueue()

    def later(self, seconds: float, call: Call) -> None:
        """A further request for the same call puts it off again."""
        call()

    def forget(self, call: Call) -> None:
        """Drop a call that `later` still holds."""
