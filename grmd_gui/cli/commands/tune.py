"""`grmd tune`."""

import json as json_format
from pathlib import Path
from typing import Annotated

from typer import Option

from grmd_gui.cli.options import (
    Budget,
    DatasetName,
    Force,
    Json,
    Reading,
    Scoring,
    Spreading,
    Top,
    Training,
    guard_for,
    refuse_idle_force,
)
from grmd_gui.cli.terminal import notify, print_json, print_lines
from grmd_gui.common.errors import InputError


def tune(
    name: DatasetName,
    reading: Reading,
    scoring: Scoring,
    training: Training,
    spreading: Spreading,
    output: Annotated[
        Path | None,
        Option(
            "--output", "-o", metavar="FILE", help="Save the tuned model; as .json, the result."
        ),
    ] = None,
    budget: Budget = None,
    top: Top = None,
    force: Force = False,
    json: Json = False,
) -> None:
    """Search a method's parameters by cross-validation inside the training split."""
    from grmd_gui.models import file, needs
    from grmd_gui.models.training import train
    from grmd_gui.reports.writing import write_text
    from grmd_gui.studies import tuning

    protocol, workers = scoring.protocol(reading, top), spreading.workers()
    if len(protocol.cutoffs) > 1:
        raise InputError("tune follows one measure, so --top takes one cut-off here.")
    refuse_idle_force(force, output)
    dataset, output = reading.load(name), output and output.expanduser()
    start, guard = training.settings(needs.default_method(dataset)), guard_for(dataset, force)
    guard.check([output] if output else [])

    folds = protocol.tuning_folds(dataset)
    found = tuning.tune(folds, start, budget, workers)
    document = {
        "method": start.method.name,
        "parameters": found.settings.values(),
        "relevance": folds[0].scorer.relevance,
        "measure": found.measure.name,
        "validation_map": found.score,
        "starting_map": found.start_score,
        "by_direction": found.scores,
        "folds": found.folds,
        "gallery": folds[0].scorer.partition.gallery_name,
        "skipped": len(dataset.skipped),
    }
    notify(dict.fromkeys(notice for fold in folds for notice in fold.scorer.notices))
    notify(dataset.reading_notices)
    if json:
        print_json(document)
    else:
        assignments = [f"--set {assignment}" for assignment in found.settings.assignments()]
        pictures = len(folds[0].scorer.tasks["t2i"].gallery)
        outcome = f"{found.start_score:.3f} before, {found.score:.3f} after"
        if found.settings == start:
            outcome = f"{found.score:.3f}. No other setting was clearly better"
        print_lines(
            f"Validation {found.measure.name} over {found.folds} folds, {document['gallery']} "
            f"gallery of about {pictures:,} pictures: {outcome}.",
            " ".join([f"Use: --method {start.method.name}", *assignments]),
        )
    if not output:
        return
    if output.suffix.lower() == ".json":
        write_text(output, json_format.dumps(document, indent=2), guard)
    else:
        model = train(dataset, found.settings, seed=reading.seed, relevance=scoring.relevance)
        file.write_model(model, output, guard)
    notify([f"Wrote {output}"])
