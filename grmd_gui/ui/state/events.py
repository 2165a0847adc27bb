"""How a part of the state tells others that it has changed."""

from collections.abc import Callable
from typing import Any


class Event:
    """Listeners are called at once, in the order in which they connected."""

    def __init__(self) -> None:
        self._listeners: list[Callable[..., Any]] = []

    def connect(self, listener: Callable[..., Any]) -> None:
        self._listeners.append(listener)

    def disconnect(self, listener: Callable[..., Any]) -> None:
        self._listeners.remove(listener)

    def emit(self, *values: Any) -> None:
        for listener in self._listeners[:]:
            listener(*values)
