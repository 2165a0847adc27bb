"""A comparison as one document for JSON, or as flat records for CSV and pandas."""

from collections.abc import Iterator
from typing import Any

from grmd_gui.evaluation.measures import MEDIAN_RANK, RSUM, Measure
from grmd_gui.studies.results import WAYS, Comparison, Entry, Way


def document(comparison: Comparison) -> dict[str, Any]:
    p_values = {way: comparison.p_values(way) for way in WAYS}
    methods = {}
    for entry in comparison.scored:
        methods[entry.name] = found = _about(entry)
        for way in WAYS:
            measures = {measure.name: _spread(entry, way, measure) for measure in entry.measured}
            found[way] = _spread(entry, way, comparison.headline)
            found[way] |= {"p_against_best": p_values[way].get(entry.name), "measures": measures}
        if MEDIAN_RANK in entry.measured:
            found["rsum"] = _spread(entry, "average", RSUM)
    return {
        "dataset": comparison.dataset.name,
        "relevance": comparison.relevance,
        "measure": comparison.headline.name,
        "split": comparison.protocol.split,
        "gallery": comparison.gallery_name,
        "methods": methods,
        "failed": {entry.name: entry.error for entry in comparison.entries if entry.error},
        "unavailable": comparison.unavailable,
        "skipped": len(comparison.dataset.skipped),
        "notices": comparison.notices,
    }


def _about(entry: Entry) -> dict[str, Any]:
    return {
        "label": entry.label,
        "fidelity": entry.settings.method.fidelity,
        "transductive": entry.settings.method.transductive,
        "ranking": entry.done[0].rule,
        "splits": len(entry.done),
        "seconds": entry.seconds,
        "parameters": [result.settings.values() for result in entry.done],
    }


def _spread(entry: Entry, way: Way, measure: Measure) -> dict[str, Any]:
    return {"mean": entry.mean(way, measure), "sd": entry.sd(way, measure)}


def records(comparison: Comparison, context: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """`i2t_mean` and its like are of the headline measure. `context` and the others follow."""
    methods = document(comparison)["methods"]
    for entry in comparison.entries:
        found = methods.get(entry.name, {})
        record = {"method": entry.name, **_scalars(found)}
        others = _scalars(found.get("rsum", {}), "rsum_")
        for way in WAYS if found else ():
            record |= _scalars(found[way], f"{way}_")
            for name, spread in found[way]["measures"].items():
                others |= _scalars(spread, prefix(way, name))
        error = entry.error and entry.error.splitlines()[0]
        yield record | {"error": error, "measure": comparison.headline.name} | context | others


def prefix(way: Way, measure: str) -> str:
    return f"{way}_{measure.lower().replace(' ', '_')}_"


def _scalars(found: dict[str, Any], start: str = "") -> dict[str, Any]:
    return {
        start + key: value for key, value in found.items() if not isinstance(value, dict | list)
    }
