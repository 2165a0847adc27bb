"""The commands that run many fits. Each imports late, to start quickly."""

import json as json_format
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from grmd_gui.cli.options import (
    Budget,
    Json,
    ModelFile,
    Reading,
    Source,
    Split,
    Spreading,
    Top,
    Training,
)
from grmd_gui.cli.terminal import notify, print_json, print_lines, print_table
from grmd_gui.common.errors import InputError

Methods = Annotated[str | None, Option(metavar="A,B|all", help="Names from grmd methods.")]
Splits = Annotated[
    int | None,
    Option(min=1, max=1000, metavar="N", help="Seeded random splits, not the dataset's own."),
]
Tune = Annotated[bool, Option("--tune", help="Tune each method on validation data first.")]


def compare(
    source: Source,
    reading: Reading,
    training: Training,
    spreading: Spreading,
    methods: Methods = None,
    splits: Splits = None,
    split: Split = "test",
    top: Top = None,
    tune: Tune = False,
    budget: Budget = 20,
    output: Annotated[
        list[Path] | None,
        Option(
            "--output", "-o", help="A .md, .csv or .tex file; or a folder, for all and figures."
        ),
    ] = None,
    json: Json = False,
) -> None:
    """Score several methods on the same splits."""
    from grmd_gui.reports import tables
    from grmd_gui.reports.commands import command
    from grmd_gui.reports.study import Study
    from grmd_gui.reports.writing import export_into

    chosen = training.several(methods or training.method or "all")
    folders = [path for path in output or () if not path.suffix or path.is_dir()]
    files = [path for path in output or () if path not in folders]
    files += [folder / f"comparison{suffix}" for folder in folders for suffix in tables.RENDERERS]
    for path in files:
        tables.renderer(path)
    protocol = reading.protocol(split=split, splits=splits, top=top, budget=budget * tune)
    study = Study(reading.load(source), chosen, protocol, workers=spreading.workers())
    comparison = study.comparison
    if not comparison.scored:
        raise InputError(" ".join(f"{entry.label}: {entry.error}" for entry in comparison.entries))
    if json:
        notify([tables.caption_of(comparison)])
        print_json(tables.document(comparison))
    else:
        rows = (
            [(cell.text, "bold" * cell.best) for cell in row] for row in tables.cells(comparison)
        )
        print_table(tables.HEADINGS, rows)
        print_lines("", tables.caption_of(comparison))
    for path in files:
        tables.export_table(comparison, path, command("compare", study.dataset, chosen, protocol))
    for folder in folders:
        for kind in ("pr", "per-class"):
            files += export_into(study.figure(kind), folder, "pdf")
    notify(f"Wrote {path}" for path in files)


def tune(
    source: Source,
    reading: Reading,
    training: Training,
    spreading: Spreading,
    output: Annotated[
        Path | None,
        Option(
            "--output", "-o", metavar="FILE", help="Save the tuned model; as .json, the result."
        ),
    ] = None,
    budget: Budget = 60,
    top: Top = None,
    json: Json = False,
) -> None:
    """Search a method's parameters by cross-validation inside the training split."""
    from grmd_gui.models import experiment, file
    from grmd_gui.reports.figures import measure_name
    from grmd_gui.reports.writing import write_text
    from grmd_gui.studies import tuning

    start, as_model = training.settings(), output and output.suffix.lower() != ".json"
    if output and as_model:
        file.require_replaceable(output)
    dataset = reading.load(source)
    folds = tuning.validation_folds(dataset, reading.gallery, reading.seed)
    found = tuning.tune(folds, start, budget, top, spreading.workers())
    document = {
        "method": start.method.name,
        "parameters": found.settings.values(),
        "measure": measure_name(top),
        "validation_map": found.map,
        "starting_map": found.start_map,
        "by_direction": found.maps,
        "folds": found.folds,
        "gallery": folds[0].partition.gallery_name,
        "skipped": len(dataset.skipped),
    }
    notify(dataset.notices)
    if json:
        print_json(document)
    else:
        print_lines(
            f"Validation {measure_name(top)} over {found.folds} folds, "
            f"{document['gallery']} gallery: "
            f"{found.start_map:.3f} before, {found.map:.3f} after.",
            " ".join(
                [
                    "Use:",
                    "--method",
                    start.method.name,
                    *(f"--set {a}" for a in found.settings.assignments()),
                ]
            ),
        )
    if output:
        if as_model:
            file.save_model(experiment.train(dataset, found.settings, seed=reading.seed), output)
        else:
            write_text(output, json_format.dumps(document, indent=2))
        notify([f"Wrote {output}"])


def figures(
    source: Source,
    output: Annotated[Path, Option("--output", "-o", metavar="FOLDER")],
    reading: Reading,
    training: Training,
    spreading: Spreading,
    methods: Methods = None,
    format: Annotated[Literal["pdf", "svg", "png"], Option()] = "pdf",
    only: Annotated[
        str | None,
        Option(
            metavar="A,B",
            help="Of pr, per-class, sensitivity, convergence, ablation (the default five), "
            "confusion, map and query.",
        ),
    ] = None,
    direction: Annotated[Literal["i2t", "t2i"] | None, Option(help="Default: both.")] = None,
    query: Annotated[str | None, Option(metavar="ID", help="The query figure's item.")] = None,
    model: ModelFile = None,
    splits: Splits = None,
    split: Split = "test",
    top: Top = None,
    tune: Tune = False,
    budget: Budget = 20,
    json: Json = False,
) -> None:
    """Write figures, each with its numbers and the command that makes it again."""
    from grmd_gui.common.arrays import DIRECTIONS
    from grmd_gui.reports.study import PAPER, Study
    from grmd_gui.reports.writing import export_into

    training.refuse_beside(model)
    study = Study(
        methods=training.several(methods),
        dataset=reading.load(source),
        protocol=reading.protocol(split=split, splits=splits, top=top, budget=budget * tune),
        directions=[direction] if direction else DIRECTIONS,
        model=model,
        query=query,
        workers=spreading.workers(),
        preset=training.preset,
    )
    usual = [*PAPER[: 2 if model else None], *(["query"] if query else [])]
    written = []
    for kind in only.split(",") if only else usual:
        written += export_into(study.figure(kind), output, format)
    notify(study.dataset.notices)
    if json:
        return print_json({"files": list(map(str, written))})
    print_lines(*written)
