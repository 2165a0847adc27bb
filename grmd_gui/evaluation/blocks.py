"""Shares the ranking of many queries among the cores."""

import math
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

from grmd_gui.common.arrays import blocks
from grmd_gui.common.limits import THREADS

T = TypeVar("T")
_MOST, _LEAST = 1 << 19, 1 << 16  # scores at a time: in the processor's cache, yet worth a thread


def over_blocks(measure: Callable[[slice], T], queries: int, gallery: int) -> list[T]:
    """`measure` of each block of queries, in order."""
    share = math.ceil(queries / THREADS) * gallery
    parts = blocks(queries, gallery, min(_MOST, max(share, _LEAST)))
    own = max(1, len(parts) // THREADS)  # the calling thread works too
    others = _pool(os.getpid()).map(measure, parts[own:])
    return [*map(measure, parts[:own]), *others]


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """A forked process needs its own."""
    return ThreadPoolExecutor(max(1, THREADS - 1), "grmd-ranking")
