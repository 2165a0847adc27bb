"""A method's result on one split as plain values and arrays, for an archive."""

from dataclasses import asdict
from typing import Any

from grmd_gui.evaluation.measures import Measure, Measures
from grmd_gui.methods.settings import Settings
from grmd_gui.studies.results import SplitResult, Summary


def plain_result(result: SplitResult) -> dict[str, Any]:
    summaries = {side: asdict(summary) for side, summary in result.summaries.items()}
    for summary in summaries.values():  # the archive keeps "kind" for itself
        summary["measured"] = [(found["kind"], found["cutoff"]) for found in summary["measured"]]
    return vars(result) | {"settings": result.settings.values(), "summaries": summaries}


def result_from(plain: dict[str, Any], settings: Settings) -> SplitResult:
    """`settings` are those that `plain["settings"]` describes."""
    summaries = {side: _summary(**found) for side, found in plain["summaries"].items()}
    return SplitResult(plain["label"], plain["rule"], settings, summaries, plain["seconds"])


def _summary(measured: Any, measures: dict[str, Any], **others: Any) -> Summary:
    return Summary(tuple(Measure(*found) for found in measured), Measures(**measures), **others)
