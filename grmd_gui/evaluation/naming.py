"""Measures by the names that users type."""

import re

from grmd_gui.common.errors import InputError
from grmd_gui.evaluation.measures import MEDIAN_RANK, RSUM, Measure

_PLAIN = {
    "map": Measure("MAP"),
    "rsum": RSUM,
    **dict.fromkeys(("median", "median rank", "medr"), MEDIAN_RANK),
}
_WITH_CUTOFF = re.compile(r"(map|p|precision|r|recall) ?@ ?([1-9]\d{0,6})")


def measure_named(name: str) -> Measure:
    text = " ".join(name.lower().split())
    if text in _PLAIN:
        return _PLAIN[text]
    found = _WITH_CUTOFF.fullmatch(text)
    if not found:
        raise InputError(
            f"There is no measure {name!r}. Write MAP, MAP@50, P@10, R@1, median or rSum."
        )
    if found[1] == "map":
        return Measure("MAP", int(found[2]))
    return Measure("Precision" if found[1].startswith("p") else "Recall", int(found[2]))


def short_name(measure: Measure) -> str:
    """For a column's heading."""
    if measure == MEDIAN_RANK:
        return "median"
    return measure.name.replace("Precision", "P").replace("Recall", "R")
