"""A method with its parameters for both directions."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Any

from grmd_gui.common.arrays import DIRECTIONS, Direction
from grmd_gui.common.errors import InputError
from grmd_gui.common.files import bundled
from grmd_gui.methods.core.method import Method
from grmd_gui.methods.grmd.method import Coupled
from grmd_gui.methods.registry import method_named

DEFAULT_PRESET = "pascal"


@cache
def presets() -> dict[str, dict[str, dict[str, float]]]:
    """The GRMD paper's parameters: preset → direction → name → value."""
    return json.loads((bundled("resources") / "presets.json").read_bytes())


@dataclass(frozen=True, repr=False)
class Settings:
    i2t: Method
    t2i: Method

    @classmethod
    def of(
        cls,
        method: str | type[Method] = "grmd",
        preset: str = DEFAULT_PRESET,
        assignments: Iterable[str] = (),
    ) -> "Settings":
        """A method at its defaults, or with some parameters changed.

        Parameters
        ----------
        method : a name, `my.py:Class` or a class
        preset : {"wikipedia", "pascal", "inria"}
            The paper's parameters, for GRMD and MDCR.
        assignments : texts such as "lambda=0.3", for both directions, or "t2i.beta1=1"

        Examples
        --------
        >>> Settings.of("grmd", assignments=["t2i.beta1=1"])
        <Settings: grmd t2i.beta1=1.0>
        """
        if preset not in presets():
            raise InputError(f"There is no preset {preset!r}. Choose from {', '.join(presets())}.")
        return _at_preset(method_named(method), preset).assigned(assignments)

    @classmethod
    def from_values(
        cls, method: str | type[Method], values: dict[str, dict[str, Any]]
    ) -> "Settings":
        return cls(*(method_named(method)().changed(values[side]) for side in DIRECTIONS))

    def __repr__(self) -> str:
        return f"<Settings: {' '.join([self.method.name, *self.assignments()])}>"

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
        return self == _at_preset(self.method)

    @property
    def preset(self) -> str | None:
        """The preset that these settings equal, if any."""
        names = presets() if self.has_presets else ()
        return next((name for name in names if self == _at_preset(self.method, name)), None)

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

    def differences(self) -> list[tuple[Direction | None, str, Any]]:
        """Each direction, name and value that is not the method's default. One that both
        directions share comes once, under None."""
        usual, found = Settings.of(self.method), list[tuple[Direction | None, str, Any]]()
        for name in self.method.parameters():
            changed = [side for side in DIRECTIONS if self[side][name] != usual[side][name]]
            if changed and self.i2t[name] == self.t2i[name]:
                found.append((None, name, self.i2t[name]))
            else:
                found += [(side, name, self[side][name]) for side in changed]
        return found

    def assignments(self) -> list[str]:
        """What `of` needs, with the default preset, to make these settings again."""
        default = _at_preset(self.method)
        return [
            f"{direction}.{name}={value}"
            for direction in DIRECTIONS
            for name, value in self[direction].values().items()
            if value != default[direction].values().get(name)
        ]


@lru_cache(maxsize=256)
def _at_preset(method: type[Method], preset: str = DEFAULT_PRESET) -> Settings:
    settings = Settings(method(), method())
    for direction, values in presets()[preset].items() if settings.has_presets else ():
        known = {name: value for name, value in values.items() if name in method.parameters()}
        settings = settings.changed(known, direction)
    return settings
