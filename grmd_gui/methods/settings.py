"""A method with its parameters for both directions."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from grmd_gui.common.arrays import DIRECTIONS, Direction
from grmd_gui.common.errors import InputError
from grmd_gui.common.files import bundled
from grmd_gui.methods.core.method import Method
from grmd_gui.methods.grmd.method import Coupled
from grmd_gui.methods.registry import METHODS, method_named

DEFAULT_PRESET = "pascal"


@cache
def presets() -> dict[str, dict[str, dict[str, float]]]:
    """The GRMD paper's parameters: preset → direction → name → value."""
    return json.loads((bundled("resources") / "presets.json").read_bytes())


@dataclass(frozen=True)
class Settings:
    i2t: Method
    t2i: Method

    @classmethod
    def of(
        cls, method: str = "grmd", preset: str = DEFAULT_PRESET, assignments: Iterable[str] = ()
    ) -> "Settings":
        """`assignments` are such as `lambda=0.3`, for both directions, or `t2i.beta1=1`."""
        default = method_named(method)()
        if preset not in presets():
            raise InputError(f"There is no preset {preset!r}. Choose from {', '.join(presets())}.")
        settings = cls(default, default)
        for direction, values in presets()[preset].items() if settings.has_presets else ():
            known = {name: value for name, value in values.items() if name in default.parameters()}
            settings = settings.changed(known, direction)
        return settings.assigned(assignments)

    @classmethod
    def from_values(cls, method: str, values: dict[str, dict[str, Any]]) -> "Settings":
        return cls(*(method_named(method)().changed(values[side]) for side in DIRECTIONS))

    def __getitem__(self, direction: Direction) -> Method:
        return self.i2t if direction == "i2t" else self.t2i

    @property
    def method(self) -> type[Method]:
        return type(self.i2t)

    @property
    def has_presets(self) -> bool:
        return isinstance(self.i2t, Coupled)

    @property
    def is_default(self) -> bool:
        return METHODS.get(self.method.name) is self.method and self == _default(self.method.name)

    @property
    def preset(self) -> str | None:
        """The preset that these settings equal, if any."""
        return _preset_names(self.method.name).get(self) if self.has_presets else None

    def changed(self, values: dict[str, Any], direction: str | None = None) -> "Settings":
        chosen = [side for side in DIRECTIONS if direction in (side, None)]
        return replace(self, **{side: self[side].changed(values) for side in chosen})

    def assigned(self, assignments: Iterable[str]) -> "Settings":
        settings = self
        for assignment in assignments:
            target, equals, value = assignment.partition("=")
            direction, _, name = target.strip().lower().rpartition(".")
            if not equals or direction not in ("", *DIRECTIONS):
                raise InputError(f"Write lambda=0.3 or t2i.beta1=1, not {assignment!r}.")
            settings = settings.changed({name: value.strip()}, direction or None)
        return settings

    def values(self) -> dict[str, dict[str, Any]]:
        return {direction: self[direction].values() for direction in DIRECTIONS}

    def assignments(self) -> list[str]:
        """What `of` needs, with the default preset, to make these settings again."""
        default = _default(self.method.name)
        return [
            f"{direction}.{name}={value}"
            for direction in DIRECTIONS
            for name, value in self[direction].values().items()
            if value != default[direction][name]
        ]


@cache
def _default(method: str) -> Settings:
    return Settings.of(method)


@cache
def _preset_names(method: str) -> dict[Settings, str]:
    return {Settings.of(method, name): name for name in presets()}


def several(names: str, preset: str | None, assignments: Iterable[str]) -> list[Settings]:
    """Settings for `a,b` or `all`. An assignment goes to each method that has its parameter, or
    written as `jrl:lambda=2` to that one alone."""
    wanted = [name.strip().lower() for name in names.split(",")]
    if wanted == ["all"]:
        wanted = list(METHODS)
    for name in wanted:
        if wanted.count(name) > 1:
            raise InputError(f"{name} is named twice. A method runs once, at one setting.")
    chosen = [Settings.of(name, preset or DEFAULT_PRESET) for name in wanted]
    for text in assignments:
        scope, _, assignment = text.rpartition(":")
        name = assignment.partition("=")[0].rpartition(".")[2].strip().lower()
        within = [i for i, found in enumerate(chosen) if scope.lower() in ("", found.method.name)]
        if not within:
            raise InputError(f"{text!r} is for {scope}, which is not among the chosen methods.")
        # Where none has the parameter, the first one says so.
        for i in [i for i in within if name in chosen[i].method.parameters()] or within[:1]:
            chosen[i] = chosen[i].assigned([assignment])
    return chosen
