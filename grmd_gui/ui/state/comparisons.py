"""The Compare tab's last table for each version of a dataset, kept between runs."""

import logging
from dataclasses import asdict
from pathlib import Path
from typing import Any

import xxhash

from grmd_gui.common.archive import read_archive, write_archive
from grmd_gui.common.files import replacing, state_folder
from grmd_gui.data.dataset import Dataset
from grmd_gui.evaluation.measures import Measure, Measures
from grmd_gui.methods.settings import Settings
from grmd_gui.studies.protocol import Protocol
from grmd_gui.studies.results import Comparison, Entry, SplitResult, Summary
from grmd_gui.ui.state.history import version_of


def keep(comparison: Comparison) -> None:
    entries = [
        {
            "name": entry.name,
            "parameters": entry.settings.values(),
            "results": list(map(_plain, entry.results)),
            "error": entry.error,
        }
        for entry in comparison.entries
    ]
    contents = vars(comparison) | {"protocol": asdict(comparison.protocol), "entries": entries}
    del contents["dataset"]
    with replacing(_file(comparison.dataset)) as temporary:
        write_archive(temporary, contents)


def kept(dataset: Dataset) -> Comparison | None:
    if not _file(dataset).exists():
        return None
    try:
        with _file(dataset).open("rb") as file:
            found = read_archive(file)
        entries = tuple(map(_entry, found.pop("entries")))
        return Comparison(dataset, Protocol(**found.pop("protocol")), entries=entries, **found)
    except Exception:  # `zipfile` and NumPy raise almost anything on a damaged file
        logging.getLogger(__name__).info("A saved comparison is damaged", exc_info=True)
        return None


def _plain(result: SplitResult) -> dict[str, Any]:
    summaries = {side: asdict(summary) for side, summary in result.summaries.items()}
    for summary in summaries.values():  # the archive keeps "kind" for itself
        summary["measured"] = [(found["kind"], found["cutoff"]) for found in summary["measured"]]
    return vars(result) | {"settings": result.settings.values(), "summaries": summaries}


def _summary(plain: dict[str, Any]) -> Summary:
    measured = tuple(Measure(*found) for found in plain.pop("measured"))
    return Summary(measured, Measures(**plain.pop("measures")), **plain)


def _entry(plain: dict[str, Any]) -> Entry:
    name, results = plain["name"], []
    for result in plain["results"]:
        settings = Settings.from_values(name, result.pop("settings"))
        summaries = {side: _summary(found) for side, found in result.pop("summaries").items()}
        results.append(SplitResult(settings=settings, summaries=summaries, **result))
    settings = Settings.from_values(name, plain["parameters"])
    return Entry(name, settings, results=tuple(results), error=plain["error"])


def _file(dataset: Dataset) -> Path:
    name = xxhash.xxh3_64_hexdigest(version_of(dataset).encode(errors="replace"))
    return state_folder() / "comparisons" / f"{name}.zip"
