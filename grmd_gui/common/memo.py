"""A small least-recently-used store that threads can share."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")


class Memo:
    """Unlike `functools.lru_cache` on a method, it holds no cycle, so its arrays are freed with
    their owner."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._values: dict[Hashable, Any] = {}
        self._lock = threading.Lock()

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        """No lock is held while computing, so that a long job never holds up a slider."""
        with self._lock:
            if key in self._values:
                self._values[key] = self._values.pop(key)
                return self._values[key]
        value = compute()
        with self._lock:
            value = self._values.setdefault(key, value)
            while len(self._values) > self._size:
                del self._values[next(iter(self._values))]
        return value
