"""`grmd compare`."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from grmd_gui.cli.options import (
    Budget,
    Force,
    Json,
    Reading,
    Rows,
    Scoring,
    Split,
    Splits,
    Spreading,
    Top,
    Training,
    Tune,
    refuse_idle_force,
    trials,
)
from grmd_gui.cli.terminal import notify, print_json, print_layout, print_lines
from grmd_gui.common.errors import InputError

if TYPE_CHECKING:
    from grmd_gui.reports.layouts import Layout


def compare(
    names: Annotated[
        list[str], Argument(metavar="DATASET…", help="Files, folders, or the word sample.")
    ],
    reading: Reading,
    scoring: Scoring,
    rows: Rows,
    training: Training,
    spreading: Spreading,
    splits: Splits = None,
    split: Split = "test",
    top: Top = None,
    tune: Tune = False,
    budget: Budget = None,
    columns: Annotated[
        str | None,
        Option(
            metavar="A,B",
            help="Such as MAP, MAP@50, P@10, t2i R@1, median, rSum, fidelity, ranking, seconds.",
        ),
    ] = None,
    label: Annotated[str, Option(help="The LaTeX table's label, as in tab:main.")] = "",
    output: Annotated[
        list[str] | None,
        Option(
            "--output",
            "-o",
            metavar="PATH",
            help="A .md, .csv or .tex file; or a folder, for all and figures.",
        ),
    ] = None,
    force: Force = False,
    json: Json = False,
) -> None:
    """Score several methods on the same splits, of one dataset or several."""
    from grmd_gui.common.guard import Guard
    from grmd_gui.evaluation.task import relevance_for
    from grmd_gui.models.inputs import inputs_of
    from grmd_gui.reports import catalogue, layouts, table_files
    from grmd_gui.reports.columns import measures_in
    from grmd_gui.reports.writing import export_figure, figure_files
    from grmd_gui.studies import comparison

    entries, workers = training.entries(rows, "all"), spreading.workers()
    shown = tuple(columns.split(",")) if columns else ()
    protocol = scoring.protocol(
        reading,
        top,
        split=split,
        splits=splits,
        budget=trials(tune, budget),
        also=measures_in(shown),
    )
    refuse_idle_force(force, output)
    folders = [Path(path).expanduser() for path in output or () if _is_folder(path)]
    files = [Path(path).expanduser() for path in output or () if not _is_folder(path)]
    files += [folder / f"comparison{end}" for folder in folders for end in table_files.RENDERERS]
    renderers = list(map(table_files.renderer, files))
    layouts.require_key(label)
    if label and table_files.as_latex not in renderers:
        raise InputError("--label would have no effect, since no .tex file is to be written.")

    datasets = layouts.by_heading([reading.load(name) for name in names])
    pictures: dict[Path, tuple[str, str]] = {}
    for heading, dataset in datasets.items():
        notify(comparison.check_added(dataset, entries, protocol))
        start = f"{heading.replace('/', '-')}-" if len(datasets) > 1 else ""
        for kind in catalogue.usual_overviews(dataset, relevance_for(dataset, protocol.relevance)):
            pictures |= {folder / f"{start}{kind}.pdf": (heading, kind) for folder in folders}
    guard = Guard([path for dataset in datasets.values() for path in inputs_of(dataset)], force)
    guard.check([*files, *(file for path in pictures for file in figure_files(path))])

    only_suited = training.asks_for_all(rows, "all")
    found = {
        heading: comparison.compare(
            dataset, entries, protocol, workers, only_suited=only_suited, is_checked=True
        )
        for heading, dataset in datasets.items()
    }
    layout = layouts.Layout.over(found, columns=shown, label=label)
    _print(layout, json)
    written = [table_files.export_table(layout, path, guard) for path in files]
    for path, (heading, kind) in pictures.items():
        written.append(export_figure(catalogue.overview(found[heading], kind), path, guard))
    notify(dict.fromkeys(notice for each in written for notice in each.notices))
    notify(f"Wrote {path}" for each in written for path in each.paths)


def _print(layout: "Layout", json: bool) -> None:
    from grmd_gui.reports import captions, documents, tables

    left_out = []
    for comparison in layout.comparisons:
        notify(captions.tracebacks(comparison))
        left_out += captions.left_out(comparison)
        if not comparison.scored:
            raise InputError(" ".join([*captions.failures(comparison), *left_out]))
    tables.require_measured(layout)
    if not json:
        print_layout(layout)
        return print_lines(*left_out) if left_out else None
    notify([tables.table(layout).caption, *left_out])
    found = {group.dataset: documents.document(group.comparison) for group in layout.groups}
    print_json({"datasets": found} if len(found) > 1 else next(iter(found.values())))


def _is_folder(name: str) -> bool:
    """`results_0.3` is a folder's name, and `table.doc` a file's."""
    path = Path(name).expanduser()
    if name.endswith(("/", os.sep)) or path.is_dir():
        return True
    return not path.is_file() and not re.fullmatch(r"\.[A-Za-z]+", path.suffix)
