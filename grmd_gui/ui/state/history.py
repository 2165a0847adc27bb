"""The settings that the user has tried: undo, and the list of runs."""

import time
from dataclasses import dataclass, field

from grmd_gui.data.dataset import Dataset, ImportOptions
from grmd_gui.models.outcome import Outcome
from grmd_gui.ui.state.workspace import Source

MOST_RUNS = 100


@dataclass(eq=False)
class Run:
    source: Source
    name: str = ""  # given by the user
    named_at: float = 0.0  # of two windows' names, the later wins
    # By the data's version, oldest first; then by a description of the measure.
    maps: dict[str, dict[str, float]] = field(default_factory=dict)

    def rename(self, name: str) -> None:
        self.name, self.named_at = name, time.time()

    def note(self, outcome: Outcome) -> None:
        maps = self.maps.setdefault(version_of(outcome.dataset), {})
        maps[_description(outcome)] = outcome.measures.map

    def map_like(self, outcome: Outcome) -> float | None:
        """Its MAP on the same data, direction, split, gallery and measure, if that was seen."""
        return self.maps.get(version_of(outcome.dataset), {}).get(_description(outcome))

    def earlier_map_like(self, outcome: Outcome) -> float | None:
        """The same, from before the data or its encoders last changed."""
        description, current = _description(outcome), version_of(outcome.dataset)
        for then, maps in reversed(self.maps.items()):
            if then != current and description in maps:
                return maps[description]
        return None


def version_of(dataset: Dataset) -> str:
    """Changes with anything that changes a run's figures, other than its own settings."""
    return version(dataset.fingerprint, dataset.options)


def version(fingerprint: str, options: ImportOptions) -> str:
    return f"{fingerprint} {options.image_encoder} {options.text_encoder} {options.seed}"


def _description(outcome: Outcome) -> str:
    return f"{outcome.direction}, {outcome.partition.description}, top {outcome.top or 'all'}"


class History:
    def __init__(self) -> None:
        self.runs: list[Run] = []
        self.past: list[Source] = []
        self.future: list[Source] = []
        self._gesture, self._until = "", 0.0

    def leave(self, source: Source, gesture: str = "", held: bool = False) -> None:
        """Remember `source` for undo. A drag, or a quick run of one `gesture`, is one step."""
        if not (gesture and gesture == self._gesture and time.monotonic() < self._until):
            self.past = [*self.past[-MOST_RUNS:], source]
        self._gesture, self._until = gesture, float("inf") if held else time.monotonic() + 0.6
        self.future = []

    def end_gesture(self) -> None:
        self._gesture = ""

    def step(self, current: Source, back: bool) -> Source:
        origin, target = (self.past, self.future) if back else (self.future, self.past)
        self.end_gesture()
        if not origin:
            return current
        target.append(current)
        return origin.pop()

    def record(self, source: Source, pinned: Source | None) -> Run:
        """The run of `source`, added if new. Named and pinned runs are never dropped."""
        run = next((run for run in self.runs if run.source == source), None)
        if run is None:
            spare = [old for old in self.runs if not old.name and old.source != pinned]
            if len(spare) >= MOST_RUNS:
                self.runs.remove(spare[0])
            self.runs.append(run := Run(source))
        return run
