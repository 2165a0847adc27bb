"""Which parameters a sensitivity figure varies, and over which values."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from grmd_gui.common.errors import InputError
from grmd_gui.methods.core.method import Method
from grmd_gui.methods.core.parameters import Parameter, Value

_ON_A_CURVE, _ON_A_GRID = 12, 8  # the most values that are picked for one parameter


@dataclass(frozen=True)
class Varied:
    parameter: Parameter
    values: tuple[Value, ...]
    chosen: bool = False  # by the user, so that none may be added


def plans(method: type[Method], vary: Sequence[str]) -> list[tuple[Varied, ...]]:
    """One parameter for each curve, or two for each heatmap.

    Each of `vary` is such as `gamma`, `alpha,beta1`, `bits=16,32` or `bits=16,32,mu=1,10`. With
    none, each parameter that tuning would search has a curve.
    """
    if not method.parameters():
        raise InputError(f"{method.title} has no parameters, so no sensitivity figure.")
    if not vary:
        tuned = [name for name, parameter in method.parameters().items() if parameter.tuned]
        vary = tuned or list(method.parameters())
    found = [_plan(method, text) for text in dict.fromkeys(vary)]
    if len({len(plan) for plan in found}) > 1:
        raise InputError(
            "One figure holds curves or heatmaps: give every --vary one parameter, or each two."
        )
    return found


def round_step(span: float, most: int) -> float:
    """The least of 1, 2 and 5 times a power of ten that crosses `span` in at most `most` steps."""
    power = 10.0 ** math.floor(math.log10(span / most))
    return next(size * power for size in (1, 2, 5, 10) if span <= most * size * power * 1.0001)


def _plan(method: type[Method], text: str) -> tuple[Varied, ...]:
    parameters, typed = method.parameters(), dict[str, list[str]]()
    values: list[str] = []
    for word in text.split(","):
        name, equals, value = (part.strip() for part in word.partition("="))
        name = name if name in parameters else name.lower()
        if values and not equals and name not in parameters:
            values.append(word.strip())
            continue
        if name not in parameters:
            known = ", ".join(parameters)
            raise InputError(f"{method.title} has no parameter {name!r} to vary. It has: {known}.")
        if name in typed:
            raise InputError(f"--vary {text} names {name} twice.")
        values = typed[name] = [value] if equals else []
    if len(typed) > 2:
        raise InputError(
            f"--vary {text} names {len(typed)} parameters. One gives curves and two a heatmap; "
            "repeat --vary for more panels."
        )
    most = _ON_A_CURVE if len(typed) == 1 else _ON_A_GRID
    return tuple(_varied(parameters[name], words, most) for name, words in typed.items())


def _varied(parameter: Parameter, words: list[str], most: int) -> Varied:
    if not words:
        return Varied(parameter, parameter.choices or in_order(_spread(parameter, most)))
    values = in_order([parameter.checked(word) for word in words])
    if len(values) < 2:
        name = parameter.name
        raise InputError(f"Give {name} at least two values, or write --vary {name} for its range.")
    return Varied(parameter, values, chosen=True)


def in_order(values: Sequence[Value]) -> tuple[Value, ...]:
    """Each once: words as they came, and then numbers from the least."""
    words = dict.fromkeys(value for value in values if isinstance(value, str))
    return (*words, *sorted({value for value in values if not isinstance(value, str)}))


def _spread(parameter: Parameter, most: int) -> list[Value]:
    """Round values over the parameter's range, evenly spaced on its own scale."""
    low, high = parameter.low, parameter.high
    if parameter.scale == "linear":
        step = round_step(high - low, most - 1)
        step = max(1, step) if parameter.is_whole else step
        counts = range(math.ceil(low / step), math.floor(high / step) + 1)
        values = [low, *(count * step for count in counts), high]
    elif parameter.is_whole and math.log2(high).is_integer():
        values = [2.0**power for power in range(int(math.log2(high)) + 1)][-most:]
    else:
        powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
        for sizes, stride in (((1, 2, 5), 1), ((1, 3), 1), ((1,), 1), ((1,), 2)):
            values = [float(f"{size}e{power}") for power in powers[::stride] for size in sizes]
            if sum(low <= value <= high for value in values) <= most:
                break
    inside = [value for value in values if low <= value <= high]
    if len(inside) < 4:
        inside = [parameter.at(step / 6) for step in range(7)]
    rounded = (round(value) if parameter.is_whole else float(f"{value:.6g}") for value in inside)
    return [parameter.checked(value) for value in rounded]
