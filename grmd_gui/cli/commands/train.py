"""`grmd train`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from grmd_gui.cli.options import (
    DatasetName,
    Force,
    Json,
    Reading,
    Scoring,
    Training,
    guard_for,
)
from grmd_gui.cli.terminal import notify, print_json, print_lines


def train(
    name: DatasetName,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="The .grmd file.")],
    reading: Reading,
    scoring: Scoring,
    training: Training,
    everything: Annotated[bool, Option("--all", help="Fit on every pair, test ones too.")] = False,
    force: Force = False,
    json: Json = False,
) -> None:
    """Save a model fitted on the training and validation splits."""
    from grmd_gui.models import file, needs
    from grmd_gui.models.training import train as trained

    scoring.note_idle("gallery")
    dataset, output = reading.load(name), output.expanduser()
    settings, guard = training.settings(needs.default_method(dataset)), guard_for(dataset, force)
    guard.check([output])
    model = trained(
        dataset, settings, everything=everything, seed=reading.seed, relevance=scoring.relevance
    )
    file.write_model(model, output, guard)
    notify(dataset.reading_notices)
    if json:
        return print_json(
            {"model": str(output), "method": settings.method.name, "split": model.split}
        )
    print_lines(f"Saved {settings.method.label()}, fitted on {model.split}, to {output}")
