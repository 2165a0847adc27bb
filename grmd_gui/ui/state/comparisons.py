"""The Compare tab's last table for each version of a dataset, kept between runs."""

import logging
from dataclasses import asdict
from pathlib import Path
from typing import Any

import xxhash

from grmd_gui.common.archive import read_archive, write_archive
from grmd_gui.common.files import replacing, state_folder
from grmd_gui.data.dataset import Dataset
from grmd_gui.evaluation.judge import Measures
from grmd_gui.methods.settings import Settings
from grmd_gui.studies.comparison import Comparison, Entry, Protocol, Run
from grmd_gui.ui.state.history import version_of


def keep(comparison: Comparison) -> None:
    entries = [
        {
            "name": entry.name,
            "parameters": entry.settings.values(),
            "runs": list(map(_plain, entry.runs)),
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


def _plain(run: Run) -> dict[str, Any]:
    measures = {direction: vars(found) for direction, found in run.measures.items()}
    return vars(run) | {"settings": run.settings.values(), "measures": measures}


def _entry(plain: dict[str, Any]) -> Entry:
    name, runs = plain["name"], []
    for run in plain["runs"]:
        settings = Settings.from_values(name, run.pop("settings"))
        measures = {side: Measures(**found) for side, found in run.pop("measures").items()}
        runs.append(Run(settings=settings, measures=measures, **run))
    settings = Settings.from_values(name, plain["parameters"])
    return Entry(name, settings, runs=tuple(runs), error=plain["error"])


def _file(dataset: Dataset) -> Path:
    name = xxhash.xxh3_64_hexdigest(version_of(dataset).encode(errors="replace"))
    return state_folder() / "comparisons" / f"{name}.zip"
