"""`grmd evaluate`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from grmd_gui.cli.options import (
    DatasetName,
    Force,
    Json,
    ModelFile,
    Reading,
    Scoring,
    Split,
    Top,
    Training,
    guard_for,
    refuse_idle_force,
)
from grmd_gui.cli.terminal import notify, print_json, print_table


def evaluate(
    name: DatasetName,
    reading: Reading,
    scoring: Scoring,
    training: Training,
    model: ModelFile = None,
    split: Split = "test",
    top: Top = None,
    export: Annotated[
        Path | None,
        Option(metavar="FOLDER", help="Write the ranked lists (CSV, TREC) and vectors (NPY) here."),
    ] = None,
    force: Force = False,
    json: Json = False,
) -> None:
    """Train or load a model, and score the test split."""
    from grmd_gui.common.arrays import DIRECTIONS
    from grmd_gui.models.needs import default_method
    from grmd_gui.reports import scorecard
    from grmd_gui.reports.rankings import export_rankings, ranking_files

    training.refuse_beside(model)
    refuse_idle_force(force, export)
    protocol = scoring.protocol(reading, top, split=split)
    saved = reading.model(model) if model else None
    dataset = reading.load(name)
    settings = saved.settings if saved else training.settings(default_method(dataset))
    guard, folder = guard_for(dataset, force, model), export and export.expanduser()
    if folder:
        for side in DIRECTIONS:
            guard.check(
                ranking_files(folder, side, split, max(protocol.cutoffs, default=None)).values()
            )

    experiment = protocol.experiment(dataset)
    if saved:
        i2t, t2i = (experiment.run_model(saved, side) for side in DIRECTIONS)
    else:
        i2t, t2i = (experiment.run(settings[side], side) for side in DIRECTIONS)
    if folder:
        for evaluation in (i2t, t2i):
            notify(f"Wrote {path}" for path in export_rankings(evaluation, folder, guard).paths)
    notify([*i2t.notices(), *i2t.space.notes])
    if dataset.split_is_made and "training pairs" not in settings.method.needs:
        notify([f"{i2t.label} needs no training. To score every pair, use --map split=all-test."])
    if json:
        return print_json(scorecard.document(settings, i2t, t2i))
    print_table(scorecard.HEADINGS, scorecard.rows(i2t, t2i), scorecard.title(i2t, t2i))
