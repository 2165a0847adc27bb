"""One method's measures in both directions, as rows of text or as one document for JSON."""

import math
from typing import Any

from grmd_gui.evaluation.measures import MEDIAN_RANK, RSUM, Measure
from grmd_gui.methods.settings import Settings
from grmd_gui.models.evaluation import Evaluation
from grmd_gui.reports.figures import describe

HEADINGS = ("", "I2T", "T2I", "Average")
_ORDER = ("MAP", "Precision", "Recall", "Median rank")


def title(i2t: Evaluation, t2i: Evaluation) -> str:
    pictures, captions = len(i2t.task.queries), len(t2i.task.queries)
    count = (
        f"{pictures}" if pictures == captions else f"{pictures} pictures and {captions} captions as"
    )
    method = f"{i2t.label} ({i2t.method.fidelity}, {i2t.space.rule} ranking)"
    return f"{method} on {i2t.dataset.name}: {count} {describe(i2t)}"


def rows(i2t: Evaluation, t2i: Evaluation) -> list[list[str]]:
    def row(name: str, first: float, second: float, digits: int = 3) -> list[str]:
        return [name, *(f"{value:.{digits}f}" for value in (first, second, (first + second) / 2))]

    by_pair, found = i2t.task.relevance == "pair", []
    measures = sorted(
        i2t.plan.measures,
        key=lambda m: (m.is_of_partners != by_pair, _ORDER.index(m.kind), m.cutoff or 0),
    )
    for measure in measures:
        name = measure.name
        if measure.is_of_partners and not by_pair:
            name = f"Partner {name.lower()}"
        values = i2t.measures.value(measure), t2i.measures.value(measure)
        found.append(row(name, *values, digits=1 if measure == MEDIAN_RANK else 3))
        if measure == MEDIAN_RANK:
            found.append(["rSum (percent)", "", "", f"{_rsum(i2t, t2i):.1f}"])
    first, second = (_by_class(evaluation, evaluation.headline) for evaluation in (i2t, t2i))
    if first:
        found.append([f"{i2t.headline.name} by class", "", "", ""])
    return found + [row(f"  {name}", value, second[name]) for name, value in first.items()]


def document(settings: Settings, i2t: Evaluation, t2i: Evaluation) -> dict[str, Any]:
    found = {
        "method": settings.method.name,
        "fidelity": settings.method.fidelity,
        "transductive": settings.method.transductive,
        "parameters": settings.values(),
        "relevance": i2t.task.relevance,
        "measure": i2t.headline.name,
        "split": i2t.partition.split,
        "gallery": i2t.partition.gallery_name,
        "queries": len(i2t.partition.queries),
        "left_out": i2t.partition.left_out,
        "i2t": _direction(i2t),
        "t2i": _direction(t2i),
        "average_map": (i2t.map + t2i.map) / 2,
        "skipped": len(i2t.dataset.skipped),
        "notices": i2t.notices(),
    }
    return found | {"rsum": _rsum(i2t, t2i)} if i2t.task.has_partners else found


def _direction(evaluation: Evaluation) -> dict[str, Any]:
    def at(kind: str) -> dict[str, float]:
        chosen = [m for m in evaluation.plan.measures if m.kind == kind and m.cutoff]
        return {str(measure.cutoff): evaluation.measures.value(measure) for measure in chosen}

    found = {
        "queries": len(evaluation.task.queries),
        "gallery": len(evaluation.task.gallery),
        "ranking": evaluation.space.rule,
        "chosen": evaluation.space.chosen,
        "map": evaluation.map,
        "map_at": at("MAP"),
        "precision_at": at("Precision"),
        "per_class": _by_class(evaluation, evaluation.map_measure),
        "partner_recall_at_10": at("Recall").get("10"),
    }
    if evaluation.task.has_partners:
        found |= {"recall_at": at("Recall"), "median_rank": evaluation.measures.value(MEDIAN_RANK)}
    return found


def _by_class(evaluation: Evaluation, measure: Measure) -> dict[str, float]:
    values = zip(evaluation.dataset.classes, evaluation.by_class(measure).tolist(), strict=True)
    return {name: value for name, value in values if not math.isnan(value)}


def _rsum(i2t: Evaluation, t2i: Evaluation) -> float:
    return (i2t.measures.value(RSUM) + t2i.measures.value(RSUM)) / 2
