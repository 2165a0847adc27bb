"""A small least-recently-used store that threads can share."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from grmd_gui.common.progress import check

T = TypeVar("T")
_waiting: set[int] = set()


def is_awaited() -> bool:
    """Whether some thread is waiting for a value that another is computing."""
    return bool(_waiting)


class Memo:
    """Unlike `functools.lru_cache` on a method, it holds no cycle, so its arrays are freed with
    their owner."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._values: dict[Hashable, Any] = {}
        self._under_way: set[Hashable] = set()
        self._changed = threading.Condition()

    def peek(self, key: Hashable) -> Any:
        """The value if it is there, and otherwise None. Never waits."""
        with self._changed:
            return self._values.get(key)

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Waits only for a thread that is computing this very key."""
        with self._changed:
            while key in self._under_way:
                _waiting.add(threading.get_ident())
                self._changed.wait(0.1)
                _waiting.remove(threading.get_ident())
                check()
            if key in self._values:
                self._values[key] = self._values.pop(key)
                return self._values[key]
            self._under_way.add(key)
        try:
            value = compute()
            with self._changed:
                self._values[key] = value
                while len(self._values) > self._size:
                    del self._values[next(iter(self._values))]
            return value
        finally:
            with self._changed:
                self._under_way.remove(key)
                self._changed.notify_all()
