"""Writes a study's tables and figures, and a page that shows them all."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from grmd_gui.common.guard import Guard
from grmd_gui.common.progress import track
from grmd_gui.models.inputs import inputs_of
from grmd_gui.paper import floats
from grmd_gui.paper.rows import beside
from grmd_gui.paper.runner import Runner
from grmd_gui.paper.study_file import PAGE, read_study, within
from grmd_gui.reports import layouts, table_files
from grmd_gui.reports.commands import Command
from grmd_gui.reports.layouts import Layout
from grmd_gui.reports.plots import Size
from grmd_gui.reports.writing import Written, export_figure, figure_files, write_text
from grmd_gui.studies.parallel import Workers
from grmd_gui.studies.store import Store


@dataclass
class Made:
    tables: dict[str, Layout] = field(default_factory=dict)
    written: list[Written] = field(default_factory=list)
    trained: list[str] = field(default_factory=list)  # a label for each run that was not cached


def make_study(
    path: Path,
    output: Path | None = None,
    workers: Workers = Workers(),  # noqa: B008  (immutable)
    fresh: bool = False,
    force: bool = False,
    on_table: Callable[[Layout], None] = lambda layout: None,
) -> Made:
    """Each run is cached as it ends, so a study that is interrupted loses only those under way."""
    study = read_study(path)
    folder = output or beside(path, study.output or path.stem)
    runner = Runner(study, path, workers, Store(fresh))
    sizes = {}
    for key, section in study.figures.items():
        with within(path, "figures", key):
            layouts.require_key(section.label)
            width = section.width or floats.usual_width(runner.kind(key), section.direction)
            sizes[key] = Size.of(width, section.font_size)
    doubts = runner.check()

    inputs = [file for dataset in runner.datasets.values() for file in inputs_of(dataset)]
    guard = Guard([path, *inputs], force)
    tables = {key: [folder / (key + end) for end in table_files.RENDERERS] for key in study.tables}
    pictures = {key: folder / f"{key}.{section.format}" for key, section in study.figures.items()}
    files = [folder / f"{key}.tex" for key in (PAGE, *pictures)]
    for group in (*tables.values(), *map(figure_files, pictures.values())):
        files += group
    guard.check(files)

    made, again = Made(trained=runner.store.trained), Command(("grmd", "study", path))
    made.written.append(Written([], doubts))
    for key, paths in tables.items():
        made.tables[key] = layout = runner.table(key)
        on_table(layout)
        made.written += [table_files.export_table(layout, file, guard, again) for file in paths]

    def write(name: str, text: str) -> None:
        write_text(folder / f"{name}.tex", text, guard)
        made.written.append(Written([folder / f"{name}.tex"], []))

    shown = list(tables)
    for key, picture in track(pictures.items(), "Figures", len(pictures)):
        figure, section = replace(runner.figure(key), commands=(again,)), study.figures[key]
        made.written.append(export_figure(figure, picture, guard, sizes[key]))
        if section.format != "svg":  # which LaTeX cannot read
            dataset = runner.datasets[section.dataset or next(iter(study.datasets))]
            caption = section.caption or floats.usual_caption(
                figure.about, dataset.name, section.at
            )
            label = section.label or f"fig:{key}"
            write(key, floats.figure(picture, sizes[key], caption, label, figure.caption, again))
            shown.append(key)
    references = study.bibliography and os.path.relpath(beside(path, study.bibliography), folder)
    write(
        PAGE, floats.page([folder / f"{key}.tex" for key in shown], references, again.text(folder))
    )
    return made
