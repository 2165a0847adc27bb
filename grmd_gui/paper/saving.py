"""A comparison that has run, as the study file that makes it again."""

from pathlib import Path
from typing import Any

from grmd_gui.common.errors import InputError
from grmd_gui.common.files import relative_name
from grmd_gui.common.guard import Guard
from grmd_gui.data.loading import SAMPLE
from grmd_gui.methods.settings import Settings
from grmd_gui.models.absent import Absent
from grmd_gui.models.added import Added, stem_of
from grmd_gui.paper.study_file import (
    DatasetSection,
    FigureSection,
    MethodSection,
    Study,
    TableSection,
    study_text,
)
from grmd_gui.reports.catalogue import usual_overviews
from grmd_gui.reports.commands import reading_options
from grmd_gui.reports.writing import Written, write_text
from grmd_gui.studies.results import Comparison, Entry


def save_study(comparison: Comparison, path: Path, guard: Guard) -> Written:
    dataset, protocol, folder = comparison.dataset, comparison.protocol, path.absolute().parent
    mapping, encoders = reading_options(dataset)
    source = SAMPLE if dataset.source == SAMPLE else _relative(Path(dataset.source), folder)
    data = DatasetSection(path=source, name=dataset.name, map=mapping, edits=bool(dataset.edits))
    for option, name in encoders.items():
        setattr(data, option, _relative(name, folder) if isinstance(name, Path) else name)
    study = Study(
        splits=protocol.splits or 0,
        seed=protocol.seed,
        split=protocol.split,
        gallery=protocol.gallery,
        relevance=protocol.relevance,
        top=list(protocol.cutoffs) or None,
        tune=protocol.budget or False,
        note=" ".join(comparison.remarks),
        datasets={stem_of(dataset): data},
        methods={entry.name: _method(entry, folder) for entry in comparison.entries},
        tables={"table": TableSection()},
        figures={kind: FigureSection() for kind in usual_overviews(dataset, comparison.relevance)},
    )
    command = f"grmd study {' '.join(path.name.split())}"
    write_text(path, f"# To make its tables and figures: {command}\n\n{study_text(study)}", guard)
    return Written([path], [])


def _method(entry: Entry, folder: Path) -> MethodSection:
    method = entry.settings.method
    if issubclass(method, Absent):
        raise InputError(
            f"{entry.label} is no longer loaded. Add it, and run the comparison again."
        )
    section = MethodSection(set=_changes(entry.settings), ours=entry.ours or None)
    if issubclass(method, Added):
        section.file = _relative(method.file, folder)
    elif method.file:
        section.method = f"{_relative(method.file, folder)}:{method.__name__}"
    return section


def _changes(settings: Settings) -> dict[str, Any]:
    """From the defaults. What both directions share is said once."""
    changes: dict[str, Any] = {}
    for side, name, value in settings.differences():
        section = changes.setdefault(side, {}) if side else changes
        section[name] = value
    return changes


def _relative(path: Path, folder: Path) -> str:
    name = relative_name(path, folder)
    return name if "/" in name else f"./{name}"
