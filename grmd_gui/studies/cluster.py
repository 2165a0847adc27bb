"""Runs jobs on a Dask cluster."""

import asyncio
import logging
import pickle
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any, TypeVar

from grmd_gui.common.errors import Cancelled, InputError
from grmd_gui.common.progress import Progress, check, watched_by

T = TypeVar("T")
PATIENCE = 15.0  # seconds without any worker, which is long enough for one to restart
_POLL_SECONDS = 0.05


def run_on_cluster(
    address: str, jobs: Sequence[Callable[[], T]], crashed: Callable[[], T]
) -> Iterator[tuple[int, T]]:
    """Each job's position and result, as they finish. Leaving early withdraws the others."""
    with _quiet_about_reconnecting(), _connect(address) as client:
        try:
            for position, future in _finished(client, address, jobs):
                yield position, _result(future, address, crashed)
        except (OSError, CancelledError) as error:
            raise _lost(address) from error


@contextmanager
def _quiet_about_reconnecting() -> Iterator[None]:
    """Closed while it tries to reach a lost scheduler, a client logs that as a traceback."""

    def is_news(record: logging.LogRecord) -> bool:
        return not record.exc_info or record.exc_info[0] is not asyncio.CancelledError

    log = logging.getLogger("distributed.client")
    log.addFilter(is_news)
    try:
        yield
    finally:
        log.removeFilter(is_news)


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError('--cluster needs the cluster extra: pip install ".[cluster]"') from error
    try:
        return Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from error


def _lost(address: str) -> InputError:
    return InputError(f"The Dask scheduler at {address} stopped answering.")


def _finished(
    client: Any, address: str, jobs: Sequence[Callable[[], Any]]
) -> Iterator[tuple[int, Any]]:
    """Each job's position and future. Jobs hold data, so few are sent ahead of their turn."""
    unsent = list(enumerate(jobs))
    running: dict[int, Any] = {}
    deadline = time.monotonic() + PATIENCE
    while unsent or running:
        check()
        if client.status != "running":
            raise _lost(address)
        threads = sum(client.nthreads().values())
        if threads:
            deadline = time.monotonic() + PATIENCE
        elif time.monotonic() > deadline:
            raise InputError(
                f"The Dask scheduler at {address} has had no workers for {PATIENCE:.0f} seconds. "
                f"Start some with: dask worker {address}"
            )
        # One is sent even to no workers, since an adaptive cluster starts them on demand.
        while unsent and len(running) <= 2 * threads:
            position, job = unsent.pop(0)
            running[position] = _submit(client, job)
        time.sleep(_POLL_SECONDS)
        for position in [position for position, future in running.items() if future.done()]:
            yield position, running.pop(position)


def _submit(client: Any, job: Callable[[], Any]) -> Any:
    import cloudpickle
    import dask

    # A local function travels whole, and bytes stay closed. So the scheduler needs none of this
    # package, and a worker that lacks it fails the task with a plain ImportError.
    def open_and_run(packed: bytes) -> Any:
        runner, job = pickle.loads(packed)
        return runner(job)

    # The data rides in the task: scattered to a worker, it would be lost if that worker ended.
    packed = cloudpickle.dumps((_run_while_wanted, job))
    with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 PB"}):
        # An executor's future is done only once the result is here. Dask's own is done sooner,
        # and waits for ever if the worker that holds the result then leaves.
        return client.get_executor(pure=False).submit(open_and_run, packed)


def _result(future: Any, address: str, crashed: Callable[[], T]) -> T:
    from distributed import KilledWorker

    try:
        return future.result()
    except KilledWorker:
        return crashed()
    except ImportError as error:
        raise InputError(
            f"A worker of the Dask cluster at {address} cannot load its job: {error}. "
            "Install this version of grmd-gui on every worker."
        ) from error


def _run_while_wanted(job: Callable[[], T]) -> T:
    """Dask cannot interrupt a task, but marks it once its client has left or been killed."""
    from distributed import get_worker

    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]

    def watch(progress: Progress) -> None:
        if task.state == "cancelled":
            raise Cancelled

    with watched_by(watch):
        return job()
