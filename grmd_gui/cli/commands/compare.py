"""`grmd compare`."""

import os
import re
from pathlib import Path
from typing import Annotated

from typer import Option

from grmd_gui.cli.options import (
    Budget,
    DatasetName,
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
    guard_for,
    refuse_idle_force,
    trials,
)
from grmd_gui.cli.terminal import notify, print_json, print_lines, print_table
from grmd_gui.common.errors import InputError


def compare(
    name: DatasetName,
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
    """Score several methods on the same splits."""
    from grmd_gui.evaluation.task import relevance_for
    from grmd_gui.reports import captions, catalogue, table_files, tables
    from grmd_gui.reports.writing import export_figure, figure_files
    from grmd_gui.studies.analysis import Analysis

    chosen, workers = training.entries(rows, "all"), spreading.workers()
    protocol = scoring.protocol(
        reading, top, split=split, splits=splits, budget=trials(tune, budget)
    )
    refuse_idle_force(force, output)
    folders = [Path(path).expanduser() for path in output or () if _is_folder(path)]
    files = [Path(path).expanduser() for path in output or () if not _is_folder(path)]
    files += [folder / f"comparison{end}" for folder in folders for end in table_files.RENDERERS]
    for path in files:
        table_files.renderer(path)
    dataset = reading.load(name)
    kinds = catalogue.usual_overviews(dataset, relevance_for(dataset, protocol.relevance))
    pictures = [folder / f"{kind}.pdf" for folder in folders for kind in kinds]
    guard = guard_for(dataset, force)
    guard.check([*files, *(file for path in pictures for file in figure_files(path))])

    only_suited = training.asks_for_all(rows, "all")
    comparison = Analysis(
        dataset, chosen, protocol, workers=workers, only_suited=only_suited
    ).comparison
    notify(captions.tracebacks(comparison))
    if not comparison.scored:
        raise InputError(" ".join([*captions.failures(comparison), *captions.left_out(comparison)]))
    caption = [captions.table_caption(comparison), *captions.left_out(comparison)]
    if json:
        notify(caption)
        print_json(tables.document(comparison))
    else:
        table = tables.table(comparison)
        cells = [[(cell.text, "bold" if cell.best else "") for cell in row] for row in table.rows]
        print_table(table.headings, cells)
        print_lines("", *caption)
    written = [table_files.export_table(comparison, path, guard) for path in files]
    written += [
        export_figure(catalogue.overview(comparison, path.stem), path, guard) for path in pictures
    ]
    notify(dict.fromkeys(notice for found in written for notice in found.notices))
    notify(f"Wrote {path}" for found in written for path in found.paths)


def _is_folder(name: str) -> bool:
    """`results_0.3` is a folder's name, and `table.doc` a file's."""
    path = Path(name).expanduser()
    if name.endswith(("/", os.sep)) or path.is_dir():
        return True
    return not path.is_file() and not re.fullmatch(r"\.[A-Za-z]+", path.suffix)
