"""A study's methods as the rows of one dataset's comparison."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from grmd_gui.common.arrays import DIRECTIONS
from grmd_gui.common.errors import InputError
from grmd_gui.methods import own
from grmd_gui.methods.core.method import Method
from grmd_gui.methods.registry import method_named
from grmd_gui.methods.settings import DEFAULT_PRESET, Settings
from grmd_gui.models.added import added
from grmd_gui.paper.study_file import Study, within
from grmd_gui.reports.columns import columns_named
from grmd_gui.reports.layouts import Published
from grmd_gui.studies.entries import assigned
from grmd_gui.studies.results import Entry

At = Mapping[str, Any]  # a parameter's value for a whole comparison, as in {"bits": 32}


@dataclass(frozen=True)
class Rows:
    study: Study
    path: Path  # of the study's file, from which its own paths start

    def entries(self, keys: Iterable[str], dataset: str, at: At) -> dict[str, list[Entry]]:
        """For each of these methods that runs on the dataset: one row, or one for each setting."""
        found = {}
        for key in keys:
            section = self.study.methods[key]
            if not section.published and dataset in (section.datasets or self.study.datasets):
                with within(self.path, "methods", key):
                    found[key] = self._entries(key, dataset, at)
        return found

    def require_acting(self, name: str, keys: Iterable[str], dataset: str) -> None:
        """`name` is a parameter that is to be set for a whole comparison."""
        for key in keys:
            section = self.study.methods[key]
            if f"{{{name}}}" in section.file:
                return
            if not section.published and name in self._method(key, dataset, {}).parameters():
                return
        raise InputError(
            f"None of its methods has a parameter {name!r}, or {{{name}}} in its file."
        )

    def published(self, key: str, headings: Mapping[str, str], across: str) -> Published:
        """`headings` are the datasets', by their keys. `across` runs across the table's columns."""
        section, figures = self.study.methods[key], {}
        for dataset, by_column in section.published.items():
            for name, given in by_column.items():
                columns = columns_named([name])
                if len(columns) != 1:
                    raise InputError(f'Give a direction with each figure, as in "i2t {name}".')
                by_value = given if isinstance(given, dict) else {"": given}
                for value, figure in by_value.items():
                    if columns[0].scale == 1 and columns[0].measure.kind in _SHARES and figure > 1:
                        raise InputError(f"{name} runs from 0 to 1 here; write {figure / 100:g}.")
                    setting = setting_heading(across, value) if value else ""
                    figures[headings[dataset], setting, columns[0]] = figure
        return Published(key, section.name or key, figures)

    @property
    def ours(self) -> list[str]:
        """Those marked; or else the first that is the user's own."""
        sections = self.study.methods.items()
        marked = [key for key, section in sections if section.ours]
        theirs = [
            key
            for key, section in sections
            if section.ours is None and (section.file or own.names_a_file(section.method))
        ]
        return marked or theirs[:1]

    def _entries(self, key: str, dataset: str, at: At) -> list[Entry]:
        section, method = self.study.methods[key], self._method(key, dataset, at)
        preset = self.study.datasets[dataset].preset or self.study.preset or DEFAULT_PRESET
        settings = Settings.of(method, preset)
        entries = [Entry(key, settings, section.name or None, ours=key in self.ours)]
        values = dict(self._values(section.set, dataset))
        for name in at.keys() & method.parameters().keys():
            values = {target: v for target, v in values.items() if target.split(".")[-1] != name}
            values[name] = at[name]
        for target, value in values.items():
            listed = ", ".join(map(_as_typed, value if isinstance(value, list) else [value]))
            entries = assigned(entries, f"{target}={listed}")
        return entries

    def _values(self, values: Mapping[str, Any], dataset: str) -> Iterator[tuple[str, Any]]:
        """From the general to the particular: for both directions, for one, for one dataset."""
        for name, value in values.items():
            if not isinstance(value, dict):
                yield name, value
            elif name not in (*DIRECTIONS, *self.study.datasets):
                raise InputError(f"In set, {name!r} is neither i2t, t2i nor a dataset.")
        for direction in DIRECTIONS:
            if isinstance(values.get(direction), dict):
                yield from ((f"{direction}.{n}", value) for n, value in values[direction].items())
        if isinstance(values.get(dataset), dict):
            yield from self._values(values[dataset], "")

    def _method(self, key: str, dataset: str, at: At) -> type[Method]:
        section = self.study.methods[key]
        if section.file:
            file = section.file
            for name, value in {"dataset": dataset, **at}.items():
                file = file.replace(f"{{{name}}}", str(value))
            return added(key, beside(self.path, file))
        name = section.method or key
        return method_named(str(beside(self.path, name)) if own.names_a_file(name) else name)


_SHARES = ("MAP", "Precision")


def beside(study: Path, name: str) -> Path:
    return study.parent / Path(name).expanduser()


def setting_heading(name: str, value: object) -> str:
    return f"{value} bits" if name == "bits" else f"{name} = {value}"


def _as_typed(value: object) -> str:
    return ("yes" if value else "no") if isinstance(value, bool) else str(value)
