"""A stand-in for a saved model's method, where that method's code is not installed."""

from dataclasses import dataclass
from typing import Any

from grmd_gui.common.arrays import DIRECTIONS, Direction
from grmd_gui.common.errors import InputError
from grmd_gui.methods.core.method import Method
from grmd_gui.methods.core.parameters import Value
from grmd_gui.methods.core.problem import Problem
from grmd_gui.methods.core.space import Space
from grmd_gui.methods.registry import METHODS, installed
from grmd_gui.methods.settings import Settings


@dataclass(frozen=True)
class Absent(Method):
    """A method whose code is not installed. Its saved model ranks, but cannot be trained again."""

    saved_values: tuple[tuple[str, Value], ...] = ()

    def values(self) -> dict[str, Value]:
        return dict(self.saved_values)

    def fit(self, problem: Problem, direction: Direction) -> Space:
        raise InputError(f"{self.title} cannot be trained here, since its code is not installed.")


def description(method: type[Method]) -> dict[str, Any]:
    """What a model file must hold for `saved_settings` to stand in for this method."""
    return {key: getattr(method, key) for key in ("title", "source", "fidelity", "transductive")}


def saved_settings(name: str, values: dict[str, Any], about: dict[str, Any]) -> Settings:
    """A model needs only its steps to rank, so it opens whether or not its method is known."""
    known = METHODS.get(name) or installed().get(name)
    if known and values["i2t"].keys() <= known.parameters().keys():
        return Settings.from_values(name, values)
    attributes = {
        "__doc__": Absent.__doc__,
        "__module__": __name__,
        "name": str(name),
        "title": str(about.get("title", name)),
        "source": str(about.get("source", "")),
        "fidelity": str(about.get("fidelity", "unknown")),
        "transductive": bool(about.get("transductive")),
    }
    method = type("Absent", (Absent,), attributes)
    return Settings(*(method(tuple(values[side].items())) for side in DIRECTIONS))
