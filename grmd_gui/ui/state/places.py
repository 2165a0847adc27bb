"""Where the user was in one dataset, as plain values, and how two windows' accounts are merged."""

import logging
import time
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from grmd_gui.common.arrays import DIRECTIONS, Direction, distinct
from grmd_gui.data.dataset import Dataset, ImportOptions
from grmd_gui.methods import own
from grmd_gui.methods.registry import METHODS
from grmd_gui.methods.settings import Settings
from grmd_gui.models.added import Added, added
from grmd_gui.ui.state.history import MOST_RUNS, Run
from grmd_gui.ui.state.peeking import Looks

_SKETCH = 32
Plain = dict[str, Any]


@dataclass(frozen=True)
class SavedRun:
    settings: Plain  # kept plain, so that a run of a method that is not installed is not lost
    model: str | None
    name: str
    named_at: float
    scores: dict[str, dict[str, float]]

    @classmethod
    def of(cls, run: Run) -> "SavedRun":
        model = str(run.ranker.path) if run.ranker.path else None
        scores = {key: dict(found) for key, found in run.scores.items()}
        return cls(plain_settings(run.ranker.settings), model, run.name, run.named_at, scores)

    @property
    def identity(self) -> str:
        return repr((self.settings, self.model))

    def merged(self, newer: "SavedRun") -> "SavedRun":
        named = max(newer, self, key=lambda run: (run.named_at, bool(run.name)))
        scores = {
            key: self.scores.get(key, {}) | newer.scores.get(key, {})
            for key in self.scores | newer.scores
        }
        return replace(named, scores=scores)


@dataclass(frozen=True)
class Place:
    options: ImportOptions
    fingerprint: str
    sketch: list[int]  # see `sketch_of`
    settings: Plain
    model: str | None
    pinned: Plain | None
    runs: list[SavedRun]
    direction: Direction
    split: str
    gallery: str | None
    top: int | None
    relevance: str | None
    query: str | None  # an item's id
    looks: Looks
    left_at: float = field(default_factory=time.time, compare=False)

    @classmethod
    def unvisited(cls, options: ImportOptions) -> "Place":
        """Of a dataset that was left before it had been encoded. It has no `settings`."""
        nothing: Plain = dict.fromkeys(("model", "pinned", "gallery", "top", "relevance", "query"))
        start: Plain = {"direction": "i2t", "split": "validation", "looks": Looks()}
        return cls(options, "", [], {}, runs=[], **nothing, **start)

    @property
    def is_format_1(self) -> bool:
        return bool(self.settings) and not self.sketch

    def holds(self, dataset: Dataset, sketch: list[int]) -> bool:
        """Whether this was the same collection, under any name, and even with other labels or
        with some items more or fewer."""
        lowest = set(sorted({*self.sketch, *sketch})[:_SKETCH])
        shared = lowest & set(self.sketch) & set(sketch)
        return self.fingerprint == dataset.as_read.fingerprint or 2 * len(shared) > len(lowest)

    def has_changed_to(self, dataset: Dataset) -> bool:
        """Format 1, which has no sketch, made other splits, so its fingerprints cannot tell."""
        same_reading = bool(self.sketch) and self.options == dataset.options
        return same_reading and self.fingerprint != dataset.as_read.fingerprint

    def merged(self, newer: "Place") -> "Place":
        """The newer one, with the runs and the looks at Test of both."""
        runs = {run.identity: run for run in self.runs}
        for run in newer.runs:
            runs[run.identity] = runs[run.identity].merged(run) if run.identity in runs else run
        spare = [key for key, run in runs.items() if not run.name and run.settings != newer.pinned]
        for key in spare[:-MOST_RUNS]:
            del runs[key]
        return replace(newer, runs=list(runs.values()), looks=self.looks.merged(newer.looks))

    def plain(self) -> Plain:
        plain = asdict(self)
        plain["looks"]["marked"] = sorted(self.looks.marked)
        return plain

    @classmethod
    def read(cls, plain: Any) -> "Place | None":
        """None if it is damaged."""
        try:
            return cls._checked(_from_format_1(plain) if "peeked" in plain else plain)
        except (KeyError, ValueError, TypeError, AttributeError):
            logging.getLogger(__name__).info("A dataset's saved state is damaged", exc_info=True)
            return None

    @classmethod
    def _checked(cls, plain: Plain) -> "Place":
        if plain["direction"] not in DIRECTIONS or plain["split"] not in ("validation", "test"):
            raise ValueError("unknown direction or split")
        if plain["gallery"] not in (None, "test", "train", "db") or (plain["top"] or 1) < 1:
            raise ValueError("unknown gallery or cut-off")
        looks = plain["looks"]
        checked: Plain = {
            "options": ImportOptions(**plain["options"]),
            "sketch": list(map(int, plain["sketch"])),
            "runs": list(map(_checked_run, plain["runs"])),
            "looks": Looks(set(looks["marked"]), dict(looks["settings"]), float(looks["since"])),
            "left_at": float(plain["left_at"]),
        }
        return cls(**(plain | checked))


def sketch_of(dataset: Dataset) -> list[int]:
    """The lowest of its pictures' hashes: a sample that a collection's versions mostly share."""
    return distinct(dataset.keys[:, 0])[:_SKETCH].tolist()


def plain_settings(settings: Settings) -> Plain:
    """A user's results are found again by their file. Their code is never run unasked."""
    method = settings.method
    file = {"file": str(method.file)} if issubclass(method, Added) else {}
    return {"method": method.name, "parameters": settings.values()} | file


def settings_from(plain: Any) -> Settings | None:
    """None if there are none, or their method is not installed."""
    try:
        method = added(plain["method"], plain["file"]) if "file" in plain else plain["method"]
        if own.names_a_file(plain["method"]) and "file" not in plain:
            return None
        return Settings.from_values(method, plain["parameters"])
    except (KeyError, ValueError, TypeError, AttributeError):
        return None


def _checked_run(plain: Plain) -> SavedRun:
    scores = {
        key: {measure: float(value) for measure, value in found.items()}
        for key, found in plain["scores"].items()
    }
    model = plain["model"] and str(Path(plain["model"]))
    return SavedRun(plain["settings"], model, str(plain["name"]), float(plain["named_at"]), scores)


def _from_format_1(plain: Plain) -> Plain:
    """It held one mark for all methods. Its figures are from other validation splits and, with
    several captions to a picture, other galleries; so they count as an earlier version's."""
    then = f"format 1: {plain['fingerprint']}"
    runs = [
        run | {"model": None, "named_at": 0, "scores": {then: run["maps"]}} for run in plain["runs"]
    ]
    looks = {"marked": list(METHODS) if plain["peeked"] else [], "settings": {}, "since": 0}
    kept = {key: value for key, value in plain.items() if key != "peeked"}
    return kept | {"sketch": [], "relevance": None, "runs": runs, "looks": looks, "left_at": 0}
