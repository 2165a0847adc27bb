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
    typical: float | None = None  # of an AUTO default: where tuning starts; an int if whole
    word: str = ""  # a plain one, to stand beside a label that is a letter
    name: str = ""  # filled in from the field

    @property
    def field(self) -> str:
        return "lam" if self.name == "lambda" else self.name

    @property
    def symbol(self) -> str:
        """Such as λ, where it has one; or else its name."""
        return self.label if len(self.label) <= 2 else self.name

    @property
    def is_whole(self) -> bool:
        return isinstance(self.default, int) or isinstance(self.typical, int)

    @property
    def range_text(self) -> str:
        if self.choices:
            return ", ".join(self.choices)
        text = f"{self.low:g} to {self.high:g}"
        if self.scale == "log or zero":
            text = f"0, or {text}"
        return f"auto, or {text}" if self.default == AUTO else text

    def checked(self, given: Any) -> Value:
        """`given`, which may be text, as a value in range."""
        if self.default == AUTO and given == AUTO:
            return AUTO
        if self.choices:
            if given in self.choices:
                return given
            raise self._refusal("one of", given)
        try:
            value = float(given)
        except (TypeError, ValueError):
            value = math.nan
        in_range = self.low <= value <= self.high or (value == 0 and self.scale == "log or zero")
        if self.is_whole:
            if in_range and value.is_integer():
                return int(value)
            raise self._refusal("a whole number,", given)
        if in_range:
            return value
        raise self._refusal("a number,", given)

    def _refusal(self, kind: str, given: Any) -> InputError:
        return InputError(f"{self.name} must be {kind} {self.range_text}; not {given!r}.")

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
            return 0.25 if self.typical is None else self.position(self.typical)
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
    label: str = "",
    help: str = "",
    scale: Scale = "log",
    tuned: bool = True,
    typical: float | None = None,
    word: str = "",
) -> Any:
    """A numeric field; a whole number if `default`, or for AUTO `typical`, is an `int`.

    Its slider runs from `low` to `high`. Tuning searches that range, unless `tuned` is False.
    """
    if low >= high or (scale != "linear" and low <= 0):
        raise ValueError('A range must rise, and start above 0 unless scale="linear".')
    parameter = Parameter(label, help, default, low, high, scale, (), tuned, typical, word)
    return field(default=default, metadata={"parameter": parameter})


def choice(default: str, choices: tuple[str, ...], label: str = "", help: str = "") -> Any:
    """A field with named options. Tuning leaves these alone."""
    parameter = Parameter(label, help, default, choices=choices, tuned=False)
    return field(default=default, metadata={"parameter": parameter})
