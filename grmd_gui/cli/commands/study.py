"""`grmd study`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from grmd_gui.cli.options import Force, Json, Spreading
from grmd_gui.cli.terminal import notify, print_json, print_layout
from grmd_gui.common.errors import InputError

if TYPE_CHECKING:
    from grmd_gui.reports.layouts import Layout


def study(
    file: Annotated[Path, Argument(metavar="FILE", help="The study's TOML file.")],
    spreading: Spreading,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FOLDER", help="Default: as FILE says, or named as FILE."),
    ] = None,
    fresh: Annotated[bool, Option("--fresh", help="Run again what has been cached.")] = False,
    force: Force = False,
    json: Json = False,
) -> None:
    """Make every table and figure of a study. Finished runs are not repeated."""
    from grmd_gui.paper.making import make_study
    from grmd_gui.reports import captions, documents

    def show(layout: "Layout") -> None:
        notify(dict.fromkeys(t for found in layout.comparisons for t in captions.tracebacks(found)))
        if not json:
            print_layout(layout)

    folder = output and output.expanduser()
    made = make_study(file.expanduser(), folder, spreading.workers(), fresh, force, show)
    trained, paths = Counter(made.trained), [path for each in made.written for path in each.paths]
    runs = ", ".join(f"{label} ×{count}" for label, count in trained.items())
    notify(dict.fromkeys(notice for each in made.written for notice in each.notices))
    notify([f"New runs: {runs}." if runs else "Every run was cached."])
    notify([f"Wrote {len(paths)} files. To see them on a page, compile {paths[-1]}"])
    if json:
        tables = {
            key: [
                documents.document(group.comparison) | {"setting": group.setting}
                for group in layout.groups
            ]
            for key, layout in made.tables.items()
        }
        print_json({"files": list(map(str, paths)), "trained": trained, "tables": tables})
    comparisons = [found for layout in made.tables.values() for found in layout.comparisons]
    if failures := dict.fromkeys(
        text for found in comparisons for text in captions.failures(found)
    ):
        raise InputError(" ".join(failures))  # so that a build does not pass over an empty row
