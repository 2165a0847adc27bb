"""Runs what a study's tables and figures need. Nothing here writes a file."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from grmd_gui.common.arrays import DIRECTIONS
from grmd_gui.common.errors import InputError
from grmd_gui.common.progress import track
from grmd_gui.data.dataset import Dataset
from grmd_gui.data.edit_store import on_unused
from grmd_gui.data.loading import SAMPLE, load_dataset
from grmd_gui.models.feedback import row_of
from grmd_gui.paper.analysis import StoredAnalysis
from grmd_gui.paper.rows import At, Rows, beside, setting_heading
from grmd_gui.paper.study_file import Study, within
from grmd_gui.reports import catalogue, tables
from grmd_gui.reports.columns import Column, columns_named, measures_in
from grmd_gui.reports.layouts import Group, Layout
from grmd_gui.reports.plots import Figure
from grmd_gui.studies.comparison import check_added, compare
from grmd_gui.studies.parallel import Workers
from grmd_gui.studies.protocol import Protocol
from grmd_gui.studies.results import Comparison, Entry
from grmd_gui.studies.store import Store
from grmd_gui.studies.tuning import COMPARISON_BUDGET
from grmd_gui.studies.varying import plans


@dataclass(frozen=True)
class Runner:
    study: Study
    path: Path
    workers: Workers
    store: Store

    @cached_property
    def rows(self) -> Rows:
        return Rows(self.study, self.path)

    @cached_property
    def datasets(self) -> dict[str, Dataset]:
        found = {}
        for key in self.study.datasets:
            with within(self.path, "datasets", key):
                found[key] = self._load(key)
        names = [dataset.name for dataset in found.values()]
        if len(set(names)) < len(names):
            raise InputError(f"{self.path}: two datasets have one name. Give each its own.")
        return found

    def check(self) -> list[str]:
        """Finds every mistake that can be found before training, which may take hours. Returns
        notices of what could not be checked, or goes unused."""
        layouts, doubts = [self._layout(key, run=False) for key in self.study.tables], []
        self._require_published_shown(layouts)
        for key, dataset in self.datasets.items():
            if not self.study.datasets[key].edits:
                doubts += on_unused(dataset, "Add edits = true to its section.")
        for layout in layouts:
            for found in layout.comparisons:
                doubts += check_added(found.dataset, found.entries, found.protocol)
        for key in self.study.figures:
            analysis = self._analysis(key)
            doubts += check_added(analysis.dataset, analysis.entries, analysis.protocol)
            with within(self.path, "figures", key):
                _check_figure(analysis, self.kind(key))
        return list(dict.fromkeys(doubts))

    def table(self, key: str) -> Layout:
        layout = self._layout(key, run=True)
        with within(self.path, "tables", key):
            tables.require_measured(layout)
        return layout

    def figure(self, key: str) -> Figure:
        analysis, kind = self._analysis(key), self.kind(key)
        with within(self.path, "figures", key):
            figure = catalogue.figure(analysis, kind)
        at = self.study.figures[key].at
        sentences = [
            figure.caption,
            *(f"At {setting_heading(*pair)}." for pair in at.items()),
            self.study.note,
        ]
        if analysis.protocol.splits and kind not in catalogue.OVER_SPLITS:
            sentences.append(f"It shows the first of {analysis.protocol.splits} random splits.")
        return replace(figure, caption=" ".join(filter(None, sentences)))

    def kind(self, figure: str) -> str:
        return self.study.figures[figure].kind or figure

    def _require_published_shown(self, layouts: list[Layout]) -> None:
        """A figure that no table has a place for is most likely mistyped."""
        unshown: dict[str, set[tuple[str, str, Column]]] = {}
        for layout in layouts:
            places = {
                (group.dataset, group.setting, column)
                for group in layout.groups
                for column in columns_named(layout.names_for(group))
            }
            for row in layout.published:
                # Each table heads a value in its own way, so they are told apart by the value.
                missing = {
                    (dataset, setting.removesuffix(" bits").rpartition(" = ")[2], column)
                    for dataset, setting, column in row.figures
                    if (dataset, setting, column) not in places
                }
                unshown[row.name] = unshown.get(row.name, missing) & missing
        for name, missing in unshown.items():
            for dataset, value, column in missing:
                figure = f"{column.way} {column.measure.name}" + (f" at {value}" if value else "")
                with within(self.path, "methods", name):
                    raise InputError(f"No table has a column for its {figure} on {dataset}.")

    def _load(self, key: str) -> Dataset:
        section = self.study.datasets[key]
        encoders = {}
        for option in ("encoder", "image_encoder", "text_encoder"):
            name = getattr(section, option)
            is_folder = name and "/" in name and beside(self.path, name).is_dir()
            encoders[option] = str(beside(self.path, name)) if is_folder else name
        source = SAMPLE if section.path == SAMPLE else beside(self.path, section.path)
        dataset = load_dataset(
            source, mapping=section.map, seed=self.study.seed, edits=section.edits, **encoders
        )
        return replace(dataset, name=section.name or key)

    def _protocol(self, dataset: str) -> Protocol:
        study, section = self.study, self.study.datasets[dataset]
        top = study.top if section.top is None else section.top
        columns: list[str] = []
        for key, table in study.tables.items():
            with within(self.path, "tables", key):
                columns += measures_in(table.columns)
        return Protocol(
            split=study.split,
            gallery=section.gallery or study.gallery,
            splits=(study.splits if section.splits is None else section.splits) or None,
            cutoffs=(top,) if isinstance(top, int) else tuple(top or ()),
            seed=study.seed,
            budget=COMPARISON_BUDGET if study.tune is True else study.tune,
            relevance=section.relevance or study.relevance,
            also=tuple(sorted(set(columns))),
        )

    def _compare(
        self, dataset: Dataset, entries: Sequence[Entry], protocol: Protocol
    ) -> Comparison:
        found = compare(dataset, entries, protocol, self.workers, store=self.store, is_checked=True)
        return replace(found, remarks=(self.study.note,) if self.study.note else ())

    def _layout(self, key: str, run: bool) -> Layout:
        """Without `run`, its comparisons have no results."""
        section = self.study.tables[key]
        methods = section.methods or list(self.study.methods)
        datasets = section.datasets or list(self.study.datasets)
        across, values = next(iter(section.across.items()), ("", [""]))
        groups, names = [], {method: list[str]() for method in methods}
        for name in datasets:
            dataset, protocol = self.datasets[name], self._protocol(name)
            for value in track(values, f"{key}, {dataset.name}") if run else values:
                at: At = {across: value} if across else {}
                entries = []
                for method, rows in self.rows.entries(methods, name, at).items():
                    names[method] += [entry.name for entry in rows]
                    entries += rows
                found = Comparison(dataset, protocol, "", tuple(entries))
                found = self._compare(dataset, entries, protocol) if run else found
                groups.append(Group(found, dataset.name, across and setting_heading(across, value)))
        published, citations = [], dict[str, str]()
        headings = {name: dataset.name for name, dataset in self.datasets.items()}
        for method in methods:
            with within(self.path, "methods", method):
                if self.study.methods[method].published:
                    published.append(self.rows.published(method, headings, across))
                    names[method].append(method)
                citations |= dict.fromkeys(names[method], self.study.methods[method].cite)
        with within(self.path, "tables", key):
            if across:
                self.rows.require_acting(across, methods, datasets[0])
            return Layout(
                tuple(groups),
                columns=section.columns,
                published=tuple(published),
                order=tuple(citations),
                citations=citations,
                caption=section.caption,
                label=section.label or f"tab:{key}",
                spread=section.spread,
                digits=section.digits,
                floats=section.floats,
            )

    def _analysis(self, key: str) -> StoredAnalysis:
        section = self.study.figures[key]
        name = section.dataset or next(iter(self.study.datasets))
        methods = section.methods or self._usual_methods(self.kind(key))
        rows = self.rows.entries(methods, name, section.at)
        with within(self.path, "figures", key):
            for method in section.methods or ():
                if method not in rows:
                    raise InputError(f"{method} does not run on {name}, so it cannot be drawn.")
            for parameter in section.at:
                self.rows.require_acting(parameter, methods, name)
            return StoredAnalysis(
                self.datasets[name],
                [entry for entries in rows.values() for entry in entries],
                self._protocol(name),
                [section.direction] if section.direction else DIRECTIONS,
                queries=tuple(map(str, section.queries)),
                vary=(section.vary,) if isinstance(section.vary, str) else section.vary,
                projection=section.projection,
                preset=self.study.datasets[name].preset or self.study.preset,
                workers=self.workers,
                only_suited=True,
                store=self.store,
            )

    def _usual_methods(self, kind: str) -> list[str]:
        """All of them; but a map or a confusion matrix is large, so is of one."""
        methods = [key for key, section in self.study.methods.items() if not section.published]
        return (self.rows.ours or methods)[:1] if kind in ("map", "confusion") else methods


def _check_figure(analysis: StoredAnalysis, kind: str) -> None:
    if kind not in catalogue.KINDS:
        raise InputError(f"{kind!r} is no kind. Give one of {', '.join(catalogue.KINDS)} as kind.")
    if not analysis.entries:
        raise InputError("None of its methods runs on its dataset.")
    given = {
        "queries": (analysis.queries, "query"),
        "vary": (analysis.vary, "sensitivity"),
        "projection": (analysis.projection != "plane", "map"),
    }
    for key, (value, heeding) in given.items():
        if value and kind != heeding:
            raise InputError(f"{key} would have no effect; it is for a {heeding} figure.")
    for query in analysis.queries:
        row_of(analysis.dataset, query)
    if kind == "sensitivity":
        plans(analysis.swept.settings.method, analysis.vary)
