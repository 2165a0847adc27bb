"""Spreads jobs over this computer's cores, or over a Dask cluster."""

import contextvars
import os
import tempfile
import threading
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn, TypeVar

from grmd_gui.common.errors import Cancelled, InputError
from grmd_gui.common.processes import end_with_parent, loky, shielding_children
from grmd_gui.common.progress import Progress, check, watched_by

T = TypeVar("T")
_SHARED_UP_TO = 50_000  # each process holds its own copy of the prepared features


def _give_up() -> NoReturn:
    raise InputError("A worker's process ended, most likely for want of memory.")


@dataclass(frozen=True)
class Workers:
    count: int | None = None  # local processes; None for one a core
    cluster: str | None = None  # the address of a Dask scheduler

    def suited_to(self, items: int, jobs: int) -> "Workers":
        """Unless told otherwise, stay in this process for a few jobs or for very large data."""
        alone = self == Workers() and (items > _SHARED_UP_TO or jobs < 4)
        return Workers(1) if alone else self

    def run(
        self, jobs: Sequence[Callable[[], T]], crashed: Callable[[], T] = _give_up
    ) -> Iterator[tuple[int, T]]:
        """Each job's position and result, as they finish.

        `crashed` gives the result of a job that kills its process, as by running out of memory.
        """
        if self.cluster:
            from grmd_gui.studies.cluster import run_on_cluster

            return run_on_cluster(self.cluster, jobs, crashed)
        if self.count == 1:
            return ((position, job()) for position, job in enumerate(jobs))
        return self._run_in_processes(jobs, crashed)

    def _run_in_processes(
        self, jobs: Sequence[Callable[[], T]], crashed: Callable[[], T]
    ) -> Iterator[tuple[int, T]]:
        waiting = dict(enumerate(jobs))
        try:
            for position, result in self._spread(dict(waiting)):
                del waiting[position]
                yield position, result
        except loky().BrokenProcessPool:
            for position, job in waiting.items():  # one at a time, to find the culprit
                try:
                    yield from self._spread({position: job})
                except loky().BrokenProcessPool:
                    yield position, crashed()

    def _spread(self, jobs: dict[int, Callable[[], T]]) -> Iterator[tuple[int, T]]:
        import joblib

        parallel = joblib.Parallel(
            self.count or joblib.cpu_count(),
            backend="loky",
            return_as="generator_unordered",
            batch_size=1,
            initializer=_prepare_worker,
            initargs=(os.getpid(),),
        )
        with _stop_file() as stop:
            calls = [joblib.delayed(_run)(position, job, stop) for position, job in jobs.items()]
            with shielding_children():
                results = parallel(calls)
            try:
                for result in results:  # noqa: UP028  (`yield from` would close it)
                    yield result
            finally:
                # Closed early, joblib warns of unused results. An error ends the workers quietly.
                with suppress(Cancelled):
                    results.throw(Cancelled())


def _prepare_worker(parent_pid: int) -> None:
    from joblib.externals.loky import process_executor

    end_with_parent(parent_pid)
    # Loky takes a job that needs more memory than the first for a leak, and warns the user.
    # Unable to measure, it collects garbage between jobs instead.
    process_executor._USE_PSUTIL = False


def _run(position: int, job: Callable[[], T], stop: Path) -> tuple[int, T]:
    def watch(progress: Progress) -> None:
        if stop.exists():
            raise Cancelled

    with watched_by(watch):
        check()
        return position, job()


@contextmanager
def _stop_file() -> Iterator[Path]:
    """A file that appears when the user cancels, which the other processes look out for."""
    stop = Path(tempfile.gettempdir(), f"grmd-stop-{uuid.uuid4().hex}")
    done = threading.Event()

    def relay() -> None:
        try:
            while not done.wait(0.1):
                check()
        except Cancelled:
            stop.touch()

    thread = threading.Thread(target=contextvars.copy_context().run, args=(relay,), daemon=True)
    thread.start()
    try:
        yield stop
    finally:
        done.set()
        thread.join()
        stop.unlink(missing_ok=True)
