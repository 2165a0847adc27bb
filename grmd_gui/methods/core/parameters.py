"""A parameter is declared once, as a method's field. Sliders, `--set`, tuning and docs read it."""

import math
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from grmd_gui.common.errors import InputError

Value: TypeAlias = float | int | str
Scale: TypeAlias = Literal["linear", "log", "log or zero"]
AUTO = "auto"  # as a default: the fit chooses, and reports its choice in `Space.chosen`
_ZERO_ZONE = 0.02  # of a slider that reaches zero below its logarithmic range


@dataclass(frozen=True)
class Parameter:
    label: str
    help: str
    default: Value
    low: float = 0
    high: float = 0
    scale: Scale = "linear"
    choices: tuple[str, ...] = ()
    tuned: bool = True
    name: str = ""  # filled in from the field

    @property
    def field(self) -> str:
        return "lam" if self.name == "lambda" else self.name

    @property
    def is_whole(self) -> bool:
        return isinstance(self.default, int)

    @property
    def range_text(self) -> str:
        zero = (
            "auto, or " if self.default == AUTO else "0, or " if self.scale == "log or zero" else ""
        )
        return ", ".join(self.choices) or f"{zero}{self.low:g} to {self.high:g}"

    def checked(self, given: Any) -> Value:
        """`given`, which may be text, as a value in range."""
        if given == AUTO == self.default:
            return AUTO
        if self.choices:
            if given in self.choices:
                return given
        else:
            try:
                value = float(given)
            except (TypeError, ValueError):
                value = math.nan
            in_range = self.low <= value <= self.high or (value, self.scale) == (0, "log or zero")
            if in_range and (value.is_integer() or not self.is_whole):
                return int(value) if self.is_whole else value
        kind = "one of" if self.choices else "a whole number," if self.is_whole else "a number,"
        raise InputError(f"{self.name} must be {kind} {self.range_text}; not {given!r}.")

    def at(self, position: float) -> float:
        """The value at `position`, from 0 to 1, along the parameter's scale; three digits."""
        if self.scale == "log or zero":
            if position < _ZERO_ZONE:
                return 0.0
            position = (position - _ZERO_ZONE) / (1 - _ZERO_ZONE)
        if self.scale == "linear":
            value = self.low + position * (self.high - self.low)
        else:
            value = self.low * (self.high / self.low) ** position
        value = min(max(float(f"{value:.3g}"), self.low), self.high)
        return round(value) if self.is_whole else float(value)

    def position(self, value: Value) -> float:
        if isinstance(value, str):
            return 0.25
        if self.scale == "linear":
            return (value - self.low) / (self.high - self.low)
        if value < self.low:
            return 0.0
        along = math.log(value / self.low) / math.log(self.high / self.low)
        return _ZERO_ZONE + along * (1 - _ZERO_ZONE) if self.scale == "log or zero" else along


def number(
    default: float | str,
    low: float,
    high: float,
    label: str,
    help: str,
    scale: Scale = "log",
    tuned: bool = True,
) -> Any:
    """A numeric field; a whole number if `default` is an `int`."""
    parameter = Parameter(label, help, default, low, high, scale, tuned=tuned)
    return field(default=default, metadata={"parameter": parameter})


def choice(default: str, choices: tuple[str, ...], label: str, help: str) -> Any:
    """A field with named options. Tuning leaves these alone."""
    parameter = Parameter(label, help, default, choices=choices, tuned=False)
    return field(default=default, metadata={"parameter": parameter})
