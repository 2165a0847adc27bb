"""Spreads jobs over this computer's cores, or over a Dask cluster."""

import contextvars
import tempfile
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

from grmd_gui.common.errors import Cancelled, InputError
from grmd_gui.common.progress import Progress, check, watched_by

T = TypeVar("T")
_SHARED_UP_TO = 50_000  # each process holds its own copy of the prepared features


@dataclass(frozen=True)
class Workers:
    count: int | None = None  # local processes; None for one a core
    cluster: str | None = None  # the address of a Dask scheduler

    def suited_to(self, items: int, jobs: int) -> "Workers":
        """Unless told otherwise, stay in this process for a few jobs or for very large data."""
        alone = self == Workers() and (items > _SHARED_UP_TO or jobs < 4)
        return Workers(1) if alone else self

    def run(
        self, jobs: Sequence[Callable[[], T]], crashed: Callable[[int], T] | None = None
    ) -> Iterator[tuple[int, T]]:
        """Each job's position and result, as they finish.

        `crashed` gives the result of a job that kills its process, as by running out of memory.
        """
        if self.count == 1 and not self.cluster:
            yield from ((position, job()) for position, job in enumerate(jobs))
            return
        from joblib.externals.loky import BrokenProcessPool

        waiting = dict(enumerate(jobs))
        try:
            for position, result in self._spread(dict(waiting)):
                del waiting[position]
                yield position, result
        except BrokenProcessPool:
            for position, job in waiting.items():  # one at a time, to find the culprit
                try:
                    yield from self._spread({position: job})
                except BrokenProcessPool:
                    if crashed is None:
                        raise
                    yield position, crashed(position)

    def _spread(self, jobs: dict[int, Callable[[], T]]) -> Iterator[tuple[int, T]]:
        import joblib

        # Loky renews a worker whose memory has grown, which is harmless, and warns that it did.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs")
        with ExitStack() as stack:
            if self.cluster:
                stack.enter_context(_connected(self.cluster))
            stop = stack.enter_context(_stop_file())
            count = -1 if self.cluster else self.count or joblib.cpu_count()
            parallel = joblib.Parallel(count, return_as="generator_unordered", batch_size=1)
            # Data rides inside the function: joblib would scatter arguments to single workers,
            # where they are lost if that worker ends.
            calls = (joblib.delayed(partial(_run, *entry, stop))() for entry in jobs.items())
            yield from parallel(calls)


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
    done = threading.Event()

    def relay(stop: Path) -> None:
        try:
            while not done.wait(0.1):
                check()
        except Cancelled:
            stop.touch()

    with tempfile.TemporaryDirectory() as folder:
        stop = Path(folder, "stop")
        thread = threading.Thread(
            target=contextvars.copy_context().run, args=(relay, stop), daemon=True
        )
        thread.start()
        try:
            yield stop
        finally:
            done.set()
            thread.join()


@contextmanager
def _connected(address: str) -> Iterator[None]:
    import joblib

    try:
        from distributed import Client
    except ImportError as error:
        raise InputError('--cluster needs the cluster extra: pip install ".[cluster]"') from error
    try:
        client = Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
    with client, joblib.parallel_config(backend="dask"):
        yield
