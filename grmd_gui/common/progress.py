"""Progress, notices and cancellation, without passing a callback through every function.

Long loops call `track`. Whoever started the work (a command, the window's worker) wraps it in
`watched_by`; the watcher may raise `Cancelled` to stop it. Unwatched, all of this does nothing.
"""

import time
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Progress:
    """How far a task has come. `total` is 0 if unknown; `task` is empty if there is no news."""

    task: str
    done: int = 0
    total: int = 0
    elapsed: float = 0.0
    depth: int = 0  # how many tracked loops enclose this one

    @property
    def seconds_left(self) -> float | None:
        return self.elapsed * (self.total - self.done) / self.done if self.done else None


Watcher = Callable[[Progress], None]
_watcher: ContextVar[Watcher] = ContextVar("watcher", default=lambda progress: None)
_depth: ContextVar[int] = ContextVar("depth", default=0)


@contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    """Send this thread's progress to `watcher`."""
    tokens = _watcher.set(watcher), _depth.set(0)
    try:
        yield
    finally:
        _watcher.reset(tokens[0])
        _depth.reset(tokens[1])


def announce(task: str) -> None:
    """Report a step of unknown length. Raises `Cancelled` if the user asked to stop."""
    _watcher.get()(Progress(task, depth=_depth.get()))


def check() -> None:
    """Report nothing, but raise `Cancelled` if the user asked to stop."""
    announce("")


def track(items: Iterable[T], task: str, total: int | None = None) -> Iterator[T]:
    """Yield `items`, reporting after each. Raises `Cancelled` if the user asked to stop."""
    if total is None:
        total = len(items) if isinstance(items, Sized) else 0
    watcher, depth, start = _watcher.get(), _depth.get(), time.monotonic()
    watcher(Progress(task, 0, total, 0.0, depth))
    _depth.set(depth + 1)
    try:
        for done, item in enumerate(items, 1):
            yield item
            watcher(Progress(task, done, total, time.monotonic() - start, depth))
    finally:
        _depth.set(depth)


@dataclass(frozen=True)
class Board:
    """The tasks under way, outermost first, and how to tell the user of them in one line."""

    tasks: tuple[Progress, ...] = ()

    def after(self, progress: Progress) -> "Board":
        return Board((*self.tasks[: progress.depth], progress)) if progress.task else self

    @property
    def fraction(self) -> float | None:
        if not self.tasks or not self.tasks[0].total:
            return None
        return self.tasks[0].done / self.tasks[0].total

    @property
    def text(self) -> str:
        parts = []
        for task in self.tasks[:2]:
            left = task.seconds_left if task.elapsed > 1 and task.total else None
            share = f" {task.done / task.total:.0%}" if task.total else ""
            wait = f"{left / 60:.0f} min" if left and left > 100 else f"{left or 0:.0f} s"
            parts.append(task.task + share + (f", {wait} left" if left else ""))
        return " · ".join(parts)
