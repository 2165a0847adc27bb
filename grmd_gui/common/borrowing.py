"""Work that several timed jobs share, but that each should be charged for."""

import time
from collections.abc import Callable, Hashable
from typing import TypeVar

from grmd_gui.common.memo import Memo

T = TypeVar("T")


class Borrower:
    """`seconds` is how long what it has found ready took to make, in the first place."""

    def __init__(self, store: Memo | None = None) -> None:
        self.store = store or Memo(12)
        self.seconds = 0.0
        self._charged: set[Hashable] = set()

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        def timed() -> tuple[T, float]:
            self._charged.add(key)
            start = time.perf_counter()
            return compute(), time.perf_counter() - start

        value, seconds = self.store.get(key, timed)
        if key not in self._charged:
            self._charged.add(key)
            self.seconds += seconds
        return value
