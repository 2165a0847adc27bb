"""The Compare tab's last table for each version of a dataset, kept between runs."""

import logging
from dataclasses import asdict
from pathlib import Path
from typing import Any

import xxhash

from grmd_gui.common.archive import read_archive, write_archive
from grmd_gui.common.files import replacing, state_folder
from grmd_gui.data.dataset import Dataset
from grmd_gui.methods.settings import Settings
from grmd_gui.models.absent import description, saved_settings
from grmd_gui.studies.protocol import Protocol
from grmd_gui.studies.results import Comparison, Entry
from grmd_gui.studies.stored import plain_result, result_from
from grmd_gui.ui.state.history import version_of


def keep(comparison: Comparison) -> None:
    entries = [
        {
            "name": entry.name,
            "parameters": entry.settings.values(),
            "results": list(map(plain_result, entry.results)),
            "error": entry.error,
            "about": description(entry.settings.method),
            "ours": entry.ours,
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


def _entry(plain: dict[str, Any]) -> Entry:
    """A user's own method may be gone by now, but its row is still there to read."""

    def settings(values: dict[str, Any]) -> Settings:
        return saved_settings(plain["name"], values, plain.get("about", {}))

    results = tuple(result_from(found, settings(found["settings"])) for found in plain["results"])
    marks = {"error": plain["error"], "ours": plain.get("ours", False)}
    return Entry(plain["name"], settings(plain["parameters"]), results=results, **marks)


def _file(dataset: Dataset) -> Path:
    name = xxhash.xxh3_64_hexdigest(version_of(dataset).encode(errors="replace"))
    return state_folder() / "comparisons" / f"{name}.zip"
