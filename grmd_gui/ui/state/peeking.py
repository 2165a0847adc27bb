"""Which methods' parameters may have been chosen with an eye on the test split."""

import time
from dataclasses import dataclass, field

from grmd_gui.methods.core.method import Method
from grmd_gui.methods.settings import Settings


@dataclass
class Peeking:
    """A method is marked once its parameters change while Test is on show, or once Test has scored
    two settings of it."""

    marked: set[str] = field(default_factory=set)
    looks: dict[str, str] = field(default_factory=dict)  # method → the setting that Test has scored
    since: float = 0.0  # when the user last started afresh

    def mark(self, method: type[Method]) -> None:
        self.marked.add(method.name)

    def look(self, settings: Settings) -> None:
        """Note that these settings' test figures have been seen."""
        self._look(settings.method.name, repr(settings.values()))

    def remarks(self, *methods: type[Method]) -> tuple[str, ...]:
        """What belongs beside these methods' test figures."""
        titles = dict.fromkeys(method.title for method in methods if method.name in self.marked)
        if not titles:
            return ()
        return (
            f"Parameters of {', '.join(titles)} were changed while Test was on show or between "
            "looks at it, so test figures may be optimistic.",
        )

    def merged(self, other: "Peeking") -> "Peeking":
        """All that either has seen since the later fresh start."""
        if self.since != other.since:
            later = max(self, other, key=lambda peeking: peeking.since)
            return Peeking(set(later.marked), dict(later.looks), later.since)
        both = Peeking(self.marked | other.marked, dict(self.looks), self.since)
        for method, setting in other.looks.items():
            both._look(method, setting)
        return both

    @classmethod
    def afresh(cls) -> "Peeking":
        return cls(since=time.time())

    def _look(self, method: str, setting: str) -> None:
        if self.looks.setdefault(method, setting) != setting:
            self.marked.add(method)
