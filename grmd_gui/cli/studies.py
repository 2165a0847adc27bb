"""The commands that run many fits. Each imports late, to start quickly."""

import json as json_format
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from grmd_gui.cli.options import (
    Force,
    Json,
    ModelFile,
    Reading,
    Right,
    Source,
    Split,
    Spreading,
    Top,
    Training,
    Wrong,
    guard_for,
)
from grmd_gui.cli.terminal import notify, print_json, print_lines, print_table
from grmd_gui.common.errors import InputError

Methods = Annotated[str | None, Option(metavar="A,B|all", help="Names from grmd methods.")]
Splits = Annotated[
    int | None,
    Option(min=1, max=1000, metavar="N", help="Seeded random splits, not the dataset's own."),
]
Tune = Annotated[bool, Option("--tune", help="Tune each method on validation data first.")]
Budget = Annotated[
    int | None,
    Option(
        min=1, max=10_000, help="Settings tried for each direction: 20 with --tune, 60 in tune."
    ),
]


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
    from grmd_gui.reports import tables
    from grmd_gui.reports.study import Study
    from grmd_gui.reports.writing import export_figure, figure_files

    chosen = training.several(methods, "all")
    _refuse_idle_force(force, output)
    folders = [Path(name).expanduser() for name in output or () if _is_folder(name)]
    files = [Path(name).expanduser() for name in output or () if not _is_folder(name)]
    files += [folder / f"comparison{suffix}" for folder in folders for suffix in tables.RENDERERS]
    pictures = [folder / f"{kind}.pdf" for folder in folders for kind in ("pr", "per-class")]
    for path in files:
        tables.renderer(path)
    protocol = reading.protocol(split=split, splits=splits, top=top, budget=_trials(tune, budget))
    study = Study(reading.load(source), chosen, protocol, workers=spreading.workers())
    guard = guard_for(study.dataset, force)
    guard.check([*files, *(file for path in pictures for file in figure_files(path))])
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
    written = [tables.export_table(comparison, path, guard) for path in files]
    written += [export_figure(study.figure(path.stem), path, guard) for path in pictures]
    notify(dict.fromkeys(notice for found in written for notice in found.notices))
    notify(f"Wrote {path}" for found in written for path in found.paths)


def _is_folder(name: str) -> bool:
    """`results_0.3` is a folder's name, and `table.doc` a file's."""
    path = Path(name).expanduser()
    if name.endswith(("/", os.sep)) or path.is_dir():
        return True
    return not path.is_file() and not re.fullmatch(r"\.[A-Za-z]+", path.suffix)


def _trials(tune: bool, budget: int | None) -> int:
    from grmd_gui.studies.tuning import COMPARISON_BUDGET

    if budget and not tune:
        raise InputError("--budget would have no effect without --tune.")
    return (budget or COMPARISON_BUDGET) if tune else 0


def _refuse_idle_force(force: bool, output: object) -> None:
    if force and not output:
        raise InputError("--force would have no effect without -o.")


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
    budget: Budget = None,
    top: Top = None,
    force: Force = False,
    json: Json = False,
) -> None:
    """Search a method's parameters by cross-validation inside the training split."""
    from grmd_gui.models import experiment, file
    from grmd_gui.reports.figures import measure_name
    from grmd_gui.reports.writing import write_text
    from grmd_gui.studies import tuning

    start, workers = training.settings(), spreading.workers()
    _refuse_idle_force(force, output)
    dataset = reading.load(source)
    guard = guard_for(dataset, force)
    if output:
        output = output.expanduser()
        guard.check([output])
    folds = tuning.validation_folds(dataset, reading.gallery, reading.seed)
    found = tuning.tune(folds, start, budget or tuning.BUDGET, top, workers)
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
    notify(dict.fromkeys(notice for fold in folds for notice in fold.notices))
    notify(dataset.reading_notices)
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
        if output.suffix.lower() == ".json":
            write_text(output, json_format.dumps(document, indent=2), guard)
        else:
            model = experiment.train(dataset, found.settings, seed=reading.seed)
            file.write_model(model, output, guard)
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
    right: Right = None,
    wrong: Wrong = None,
    model: ModelFile = None,
    splits: Splits = None,
    split: Split = "test",
    top: Top = None,
    tune: Tune = False,
    budget: Budget = None,
    force: Force = False,
    json: Json = False,
) -> None:
    """Write figures, each with its numbers and the command that makes it again."""
    from grmd_gui.common.arrays import DIRECTIONS
    from grmd_gui.models.feedback import Marks
    from grmd_gui.models.file import load_model
    from grmd_gui.reports.study import KINDS, MEASURED, OF_GRMD, OVER_SPLITS, PAPER, Study
    from grmd_gui.reports.writing import export_figure, figure_files

    if only is not None:
        kinds = list(dict.fromkeys(kind.strip() for kind in only.split(",")))
    else:
        kinds = [kind for kind in PAPER if not (model and kind in OF_GRMD)]
        kinds += ["query"] if query else []
    for kind in kinds:
        if kind not in KINDS:
            raise InputError(f"There is no figure {kind!r}. Choose from {', '.join(KINDS)}.")
    of_grmd = [kind for kind in kinds if kind in OF_GRMD]
    training.refuse_beside(model)
    if model and (methods or splits or tune or of_grmd):
        raise InputError(
            "--model is used as it was saved, so takes no --methods, --splits or --tune, and has "
            f"none of the figures that train GRMD anew: {', '.join(OF_GRMD)}."
        )
    if model:
        reading.refuse_other_encoders(load_model(model))
    chosen = training.several(methods, with_grmd=bool(of_grmd))
    if kinds == of_grmd and [settings.method.name for settings in chosen] != ["grmd"]:
        raise InputError(f"The {kinds[0]} figure is of GRMD alone; name no other method.")
    marks = Marks(tuple(right or ()), tuple(wrong or ()))
    _refuse_idle("--query, --right or --wrong", query or marks, kinds, ["query"])
    _refuse_idle("--splits", splits, kinds, OVER_SPLITS)
    _refuse_idle("--top", top, kinds, KINDS if tune else MEASURED)

    study = Study(
        methods=chosen,
        protocol=reading.protocol(
            split=split, splits=splits, top=top, budget=_trials(tune, budget)
        ),
        directions=[direction] if direction else DIRECTIONS,
        model=model,
        query=query,
        marks=marks,
        workers=spreading.workers(),
        preset=training.preset,
        dataset=reading.load(source),
    )
    paths = [output.expanduser() / f"{kind}.{format}" for kind in kinds]
    guard = guard_for(study.dataset, force, model)
    guard.check(file for path in paths for file in figure_files(path))
    written = [export_figure(study.figure(path.stem), path, guard) for path in paths]
    notify(study.dataset.reading_notices)
    notify(dict.fromkeys(notice for found in written for notice in found.notices))
    files = [str(path) for found in written for path in found.paths]
    if json:
        return print_json({"files": files})
    print_lines(*files)


def _refuse_idle(option: str, value: object, kinds: list[str], heeding: Sequence[str]) -> None:
    if value and not set(kinds) & set(heeding):
        raise InputError(
            f"{option} would have no effect on {', '.join(kinds)}; it is for {', '.join(heeding)}."
        )
