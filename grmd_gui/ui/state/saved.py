"""The window's state between runs, in one JSON file. A damaged one is started afresh."""

import json
import logging
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from grmd_gui.common.arrays import DIRECTIONS, Direction
from grmd_gui.common.files import replacing, state_folder
from grmd_gui.data.dataset import ImportOptions
from grmd_gui.methods.settings import Settings
from grmd_gui.ui.state.history import Run
from grmd_gui.ui.state.workspace import Source

VERSION = 1
MOST_RECENT = 10


@dataclass(frozen=True)
class Place:
    """Where the user was in one dataset."""

    options: ImportOptions
    fingerprint: str
    settings: Settings
    model: Path | None
    pinned: Settings | None
    runs: list[Run]
    direction: Direction
    split: str
    gallery: str | None
    top: int | None
    query: str | None  # an item's id
    peeked: bool

    def plain(self) -> dict[str, Any]:
        return vars(self) | {
            "options": asdict(self.options),
            "settings": _plain(self.settings),
            "model": self.model and str(self.model),
            "pinned": self.pinned and _plain(self.pinned),
            "runs": [
                {"settings": _plain(run.source.settings), "name": run.name, "maps": dict(run.maps)}
                for run in self.runs
                if not run.source.model
            ],
        }

    @classmethod
    def of(cls, plain: dict[str, Any]) -> "Place":
        runs = [
            Run(
                Source(_settings(run["settings"])),
                str(run["name"]),
                {str(k): float(v) for k, v in run["maps"].items()},
            )
            for run in plain["runs"]
        ]
        fields: dict[str, Any] = plain | {
            "options": ImportOptions(**plain["options"]),
            "settings": _settings(plain["settings"]),
            "model": plain["model"] and Path(plain["model"]),
            "pinned": plain["pinned"] and _settings(plain["pinned"]),
            "runs": runs,
        }
        place = cls(**fields)
        if place.direction not in DIRECTIONS or place.split not in ("validation", "test"):
            raise ValueError("unknown direction or split")
        return place


def _plain(settings: Settings) -> dict[str, Any]:
    return {"method": settings.method.name, "parameters": settings.values()}


def _settings(plain: dict[str, Any]) -> Settings:
    return Settings.from_values(plain["method"], plain["parameters"])


@dataclass
class Saved:
    recent: list[str] = field(default_factory=list)  # datasets and models, newest first
    last: str = ""  # the dataset to reopen
    layout: dict[str, str] = field(default_factory=dict)
    places: dict[str, Any] = field(default_factory=dict)
    format_version: int = VERSION

    @classmethod
    def read(cls) -> "Saved":
        try:
            found = cls(**json.loads((state_folder() / "window.json").read_bytes()))
            layout = {name: str(value) for name, value in found.layout.items()}
            return cls(list(map(str, found.recent)), str(found.last), layout, dict(found.places))
        except (OSError, ValueError, TypeError, AttributeError, RecursionError):
            return cls()

    def place(self, source: str) -> Place | None:
        try:
            return Place.of(self.places[source]) if source in self.places else None
        except (KeyError, ValueError, TypeError, AttributeError):
            logging.getLogger(__name__).info("The saved state of %s is damaged", source)
            return None

    def note(self, path: str) -> None:
        self.recent = [path, *(old for old in self.recent if old != path)][:MOST_RECENT]

    def write(self, source: str | None) -> None:
        """Only the place in `source` is ours to write: another window may be in other datasets."""
        ours = {source: self.places[source]} if source in self.places else {}
        contents = vars(self) | {"places": Saved.read().places | ours}
        with replacing(state_folder() / "window.json") as temporary:
            temporary.write_text(json.dumps(contents), "utf-8")
