"""Where a parameter's values stand along an axis, and how they are written."""

import math
from collections.abc import Sequence

from grmd_gui.studies.varying import round_step

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_POWERS = {f"{10.0**power:g}": f"10{str(power).translate(_RAISED)}" for power in range(-20, 21)}


def as_powers(texts: Sequence[str]) -> list[str]:
    """With the powers of ten written as 10⁻⁴ is, if any of them would be long in full."""
    if not any(text in _POWERS and len(text) > 4 for text in texts):
        return list(texts)
    return [_POWERS.get(text, text) for text in texts]


def ticks_for(values: Sequence[float], log: bool, chosen: bool) -> list[tuple[float, str]]:
    """At the values themselves if the user has `chosen` them, or else at round numbers."""
    places = list(values)
    if log and not chosen:
        low, high = math.log10(values[0]), math.log10(values[-1])
        decades = [10.0**power for power in range(math.ceil(low), math.floor(high) + 1)]
        places = decades if len(decades) >= 3 else places
    elif not chosen and len(values) > 1:
        step = round_step(values[-1] - values[0], 6)
        first, last = math.ceil(values[0] / step - 0.1), math.floor(values[-1] / step + 0.1)
        places = [count * step for count in range(first, last + 1)]
    texts = as_powers([f"{place:g}" for place in places])
    return list(zip(places, texts, strict=True))
