"""`grmd figures`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from grmd_gui.cli.options import (
    Budget,
    DatasetName,
    Force,
    Json,
    ModelFile,
    Reading,
    Right,
    Rows,
    Scoring,
    Split,
    Splits,
    Spreading,
    Top,
    Training,
    Tune,
    Wrong,
    guard_for,
    trials,
)
from grmd_gui.cli.terminal import notify, print_json, print_lines
from grmd_gui.common.errors import InputError


def figures(
    name: DatasetName,
    output: Annotated[Path, Option("--output", "-o", metavar="FOLDER")],
    reading: Reading,
    scoring: Scoring,
    rows: Rows,
    training: Training,
    spreading: Spreading,
    format: Annotated[Literal["pdf", "svg", "png"], Option()] = "pdf",
    only: Annotated[
        str | None,
        Option(
            metavar="A,B",
            help="Of pr, per-class, recall, class-recall, precision, ranks, sensitivity, "
            "convergence, ablation, confusion, map and query. Default: those that suit the task.",
        ),
    ] = None,
    direction: Annotated[Literal["i2t", "t2i"] | None, Option(help="Default: both.")] = None,
    width: Annotated[
        str | None,
        Option(
            metavar="column|page|INCHES",
            help="A column is 3.5 inches and a page 7.16. Default: what suits each figure.",
        ),
    ] = None,
    font_size: Annotated[float | None, Option(metavar="PT", help="Default: 8.")] = None,
    vary: Annotated[
        list[str] | None,
        Option(
            metavar="NAME[=VALUES]",
            help="For sensitivity: gamma for curves, alpha,beta1 for a heatmap, or bits=16,32,64. "
            "Repeat it for more panels.",
        ),
    ] = None,
    projection: Annotated[
        Literal["plane", "tsne"] | None, Option(help="Of the map. Default: plane.")
    ] = None,
    query: Annotated[
        list[str] | None,
        Option(metavar="ID", help="An item for the query figure; repeat for more."),
    ] = None,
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
    from grmd_gui.evaluation.task import relevance_for
    from grmd_gui.models.feedback import Marks
    from grmd_gui.models.needs import default_method
    from grmd_gui.reports import captions, catalogue
    from grmd_gui.reports.catalogue import EXPERIMENTS, HEEDING_CUTOFFS, KINDS, OF_GRMD, OVER_SPLITS
    from grmd_gui.reports.plots import Size
    from grmd_gui.reports.writing import export_figure, figure_files
    from grmd_gui.studies.analysis import Analysis
    from grmd_gui.studies.varying import plans

    kinds, size = _named_kinds(only, KINDS), Size.of(width, font_size)
    training.refuse_beside(model)
    if model:
        if rows != Rows() or splits or tune or vary or set(kinds) & set(EXPERIMENTS):
            raise InputError(
                "--model is used as it was saved, so takes no --methods, --add, --splits or "
                f"--tune, and has none of the figures that train anew: {', '.join(EXPERIMENTS)}."
            )
        reading.model(model)
    protocol = scoring.protocol(
        reading, top, split=split, splits=splits, budget=trials(tune, budget)
    )
    dataset = reading.load(name)
    default = default_method(dataset)
    if not kinds:
        kinds += catalogue.usual_overviews(dataset, relevance_for(dataset, protocol.relevance))
        kinds += EXPERIMENTS if default == "grmd" and not model else ()
        asked_for = {"sensitivity": vary, "map": projection, "query": query}
        kinds += [kind for kind, option in asked_for.items() if option and kind not in kinds]
    of_grmd = [kind for kind in kinds if kind in OF_GRMD]
    if kinds == of_grmd:
        default = "grmd"
    chosen = training.entries(rows, default, with_grmd=bool(of_grmd))
    if kinds == of_grmd and [entry.name for entry in chosen] != ["grmd"]:
        raise InputError(f"The {kinds[0]} figure is of GRMD alone; name no other method.")
    if kinds == ["sensitivity"] and len(chosen) > 1:
        raise InputError("The sensitivity figure is of one method at one setting; name no other.")
    marks = Marks(tuple(right or ()), tuple(wrong or ()))
    _refuse_idle("--query, --right or --wrong", query or marks, kinds, ["query"])
    _refuse_idle("--vary", vary, kinds, ["sensitivity"])
    _refuse_idle("--projection", projection, kinds, ["map"])
    _refuse_idle("--splits", splits, kinds, OVER_SPLITS)
    _refuse_idle("--top", top, kinds, KINDS if tune else HEEDING_CUTOFFS)

    analysis = Analysis(
        dataset,
        chosen,
        protocol,
        directions=[direction] if direction else DIRECTIONS,
        model=model,
        queries=tuple(query or ()),
        marks=marks,
        workers=spreading.workers(),
        preset=training.preset,
        only_suited=training.asks_for_all(rows, default),
        vary=tuple(vary or ()),
        projection=projection or "plane",
    )
    analyses = dict.fromkeys(kinds, analysis)
    if "sensitivity" in kinds:
        is_usual = not (only or vary or any(entry.ours for entry in chosen))
        if is_usual and analysis.grmd not in chosen:  # it belongs with GRMD's other two
            analyses["sensitivity"] = replace(analysis, entries=[analysis.grmd])
        elif vary:  # or the mistake would be found after the other figures' work
            plans(analysis.swept.settings.method, vary)
    paths = [output.expanduser() / f"{kind}.{format}" for kind in kinds]
    guard = guard_for(dataset, force, model)
    guard.check(file for path in paths for file in figure_files(path))
    written = [
        export_figure(catalogue.figure(analyses[kind], kind), path, guard, size)
        for kind, path in zip(kinds, paths, strict=True)
    ]
    if set(kinds) & set(catalogue.OVERVIEWS) and not model:
        notify(captions.tracebacks(analysis.comparison))
    notify(dataset.reading_notices)
    notify(dict.fromkeys(notice for found in written for notice in found.notices))
    files = [str(path) for found in written for path in found.paths]
    if json:
        return print_json({"files": files})
    print_lines(*files)


def _named_kinds(only: str | None, known: Sequence[str]) -> list[str]:
    kinds = [] if only is None else [kind.strip() for kind in only.split(",")]
    for kind in kinds:
        if kind not in known:
            raise InputError(f"There is no figure {kind!r}. Choose from {', '.join(known)}.")
    return list(dict.fromkeys(kinds))


def _refuse_idle(option: str, value: object, kinds: list[str], heeding: Sequence[str]) -> None:
    if value and not set(kinds) & set(heeding):
        raise InputError(
            f"{option} would have no effect on {', '.join(kinds)}; it is for {', '.join(heeding)}."
        )
