"""A worker thread whose results arrive on the window's thread."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from grmd_gui.common.errors import Cancelled, InputError
from grmd_gui.common.progress import Board, Progress, watched_by


@dataclass(eq=False)
class Job:
    title: str
    work: Callable[[], Any]
    done: Callable[[Any], None]
    failed: Callable[[Exception], None]
    saves: bool = False  # writes the user's files, so closing the window lets it finish
    board: Board = field(default_factory=Board)
    started: bool = False
    cancelled: bool = False


class Lane(QObject):
    """Runs jobs one after another. Nothing of a cancelled job reaches the window."""

    changed = Signal()
    _posted = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.jobs: list[Job] = []
        self._pool, self._closed = ThreadPoolExecutor(1, "grmd"), False
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def submit(self, job: Job) -> None:
        if not self._closed:
            self.jobs.append(job)
            self._pool.submit(self._run, job)
            self.changed.emit()

    def replace(self, job: Job | None, interrupt: bool = True) -> None:
        """The newest wins. Without `interrupt`, the job under way still finishes and reports."""
        for old in self.jobs:
            old.cancelled |= interrupt or not old.started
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
            job.cancelled |= not job.saves
        self.jobs, self._closed = [], True
        self._pool.shutdown(wait=wait)

    def post(self, call: Callable[[], None]) -> None:
        """From the worker: have the window's thread make this call."""
        if not self._closed:
            with suppress(RuntimeError):  # the window was deleted without being closed
                self._posted.emit(call)

    def _call(self, call: Callable[[], None]) -> None:
        if not self._closed:
            call()

    def _run(self, job: Job) -> None:
        def watch(progress: Progress) -> None:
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
        self.post(lambda: self._finish(job, report, result))

    def _finish(self, job: Job, report: Callable[[Any], None], result: Any) -> None:
        if not job.cancelled:
            self.jobs.remove(job)
            report(result)
            self.changed.emit()
