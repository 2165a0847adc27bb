"""`grmd splits`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from grmd_gui.cli.options import DatasetName, Force, Json, Reading, Splits, guard_for
from grmd_gui.cli.terminal import notify, print_json, print_lines


def splits(
    name: DatasetName,
    output: Annotated[Path, Option("--output", "-o", metavar="FOLDER")],
    reading: Reading,
    splits: Splits = None,
    force: Force = False,
    json: Json = False,
) -> None:
    """Write the splits that compare uses, to train your own method on."""
    from grmd_gui.reports.split_files import export_splits

    dataset = reading.load(name)
    guard = guard_for(dataset, force)
    written = export_splits(dataset, splits, reading.seed, output.expanduser(), guard)
    notify([*dataset.reading_notices, *written.notices])
    files = list(map(str, written.paths))
    if json:
        return print_json({"files": files})
    print_lines(*files)
