"""`grmd open`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from grmd_gui.cli.options import (
    Add,
    ModelFile,
    Reading,
    Scoring,
    Training,
)
from grmd_gui.common.errors import InputError


def open_(
    reading: Reading,
    scoring: Scoring,
    training: Training,
    name: Annotated[str | None, Argument(metavar="[DATASET]")] = None,
    model: ModelFile = None,
    add: Add = None,
) -> None:
    """Open the window: where you left it, or on the sample at the first start."""
    from grmd_gui.cli.window import start
    from grmd_gui.data.dataset import ImportOptions

    training.refuse_beside(model)
    if name and name != "sample" and not Path(name).expanduser().exists():
        raise InputError(f"{name} does not exist.")
    if model:
        reading.model(model)
    options = ImportOptions(**reading.choices()) if reading != Reading() else None
    settings = training.settings("grmd") if training != Training() else None
    results = {}
    if add:
        from grmd_gui.studies.entries import addition

        results = {method.name: method.file for method in map(addition, add)}
    start(
        name,
        model,
        options=options,
        settings=settings,
        gallery=scoring.gallery,
        relevance=scoring.relevance,
        add=results,
    )
