"""The commands that deal with one dataset and one model. Each imports late, to start quickly."""

import math
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from grmd_gui.cli.options import (
    Force,
    Json,
    ModelFile,
    Reading,
    Right,
    Source,
    Split,
    Top,
    Training,
    Wrong,
    guard_for,
)
from grmd_gui.cli.terminal import notify, print_json, print_lines, print_table
from grmd_gui.common.errors import InputError

if TYPE_CHECKING:
    from grmd_gui.models.outcome import Outcome


def open_(
    reading: Reading,
    training: Training,
    source: Annotated[str | None, Argument(metavar="[DATASET]")] = None,
    model: ModelFile = None,
) -> None:
    """Open the window: where you left it, or on the sample at the first start."""
    from grmd_gui.cli.window import start
    from grmd_gui.data.dataset import ImportOptions

    training.refuse_beside(model)
    for path in (source if source != "sample" else None, model):
        if path and not Path(path).expanduser().exists():
            raise InputError(f"{path} does not exist.")
    if model:
        from grmd_gui.models.file import load_model

        reading.refuse_other_encoders(load_model(model))
    chosen = replace(reading, gallery=None) != Reading()
    options = ImportOptions(**reading.choices()) if chosen else None
    settings = training.settings() if training != Training() else None
    start(source, model, options=options, settings=settings, gallery=reading.gallery)


def info(source: Source, reading: Reading, json: Json = False) -> None:
    """Show what was read from a dataset."""
    reading.note_idle_gallery("info ranks nothing")
    dataset = reading.load(source)
    counts = dataset.split_counts()
    splits = {split: n for split, n in counts.items() if n or split in ("train", "test")}
    notify(dataset.notices)
    if json:
        return print_json(
            {
                "name": dataset.name,
                "pairs": sum(counts.values()),
                "items": len(dataset),
                "unlabelled": len(dataset) - sum(counts.values()),
                "classes": dataset.classes,
                "splits": splits,
                "encoders": {"image": dataset.image_encoder, "text": dataset.text_encoder},
                "skipped": [asdict(entry) for entry in dataset.skipped],
                "notices": dataset.notices,
            }
        )
    print_lines(*dataset.summary(), *(f"Skipped {s.path}: {s.reason}" for s in dataset.skipped))


def evaluate(
    source: Source,
    reading: Reading,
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
    from grmd_gui.models.file import load_model
    from grmd_gui.reports.figures import measure_name
    from grmd_gui.reports.rankings import export_rankings, ranking_files

    training.refuse_beside(model)
    if force and not export:
        raise InputError("--force would have no effect without --export.")
    saved = load_model(model) if model else None
    if saved:
        reading.refuse_other_encoders(saved)
    settings = saved.settings if saved else training.settings()
    dataset = reading.load(source)
    guard = guard_for(dataset, force, model)
    if export:
        export = export.expanduser()
        guard.check(
            path for side in DIRECTIONS for path in ranking_files(export, side, split, top).values()
        )
    experiment = reading.protocol(split=split).experiment(dataset)
    if saved:
        outcomes = [experiment.run_model(saved, side, top) for side in DIRECTIONS]
    else:
        outcomes = [experiment.run(settings[side], side, top, curve=False) for side in DIRECTIONS]
    i2t, t2i = outcomes
    if export:
        for outcome in outcomes:
            notify(f"Wrote {path}" for path in export_rankings(outcome, export, guard).paths)
    notify([*i2t.notices(), *i2t.space.notes])
    results = [_result(outcome) for outcome in outcomes]
    average = (i2t.measures.map + t2i.measures.map) / 2
    if json:
        return print_json(
            {
                "method": settings.method.name,
                "fidelity": settings.method.fidelity,
                "transductive": settings.method.transductive,
                "parameters": settings.values(),
                "measure": measure_name(top),
                "split": split,
                "gallery": experiment.partition.gallery_name,
                "queries": len(i2t.queries),
                "left_out": i2t.partition.left_out,
                **dict(zip(DIRECTIONS, results, strict=True)),
                "average_map": average,
                "skipped": len(dataset.skipped),
                "notices": i2t.notices(),
            }
        )
    rows = {
        measure_name(top): [result["map"] for result in results],
        "Partner recall@10": [result["partner_recall_at_10"] for result in results],
        **{
            f"  {name}": [r["per_class"][name] for r in results] for name in results[0]["per_class"]
        },
    }
    print_table(
        ("", "I2T", "T2I", "Average"),
        (
            [name, *(f"{v:.3f}" for v in (*pair, sum(pair) / 2))]
            for name, pair in rows.items()
            if None not in pair
        ),
        f"{i2t.label} ({settings.method.fidelity}, {i2t.space.rule} ranking) on {dataset.name}: "
        f"{len(i2t.queries)} {experiment.partition.description}",
    )


def _result(outcome: "Outcome") -> dict[str, Any]:
    per_class = zip(outcome.dataset.classes, outcome.measures.per_class.tolist(), strict=True)
    return {
        "map": outcome.measures.map,
        "per_class": {name: value for name, value in per_class if not math.isnan(value)},
        "partner_recall_at_10": outcome.partner_recall(),
        "ranking": outcome.space.rule,
    }


def train(
    source: Source,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="The .grmd file.")],
    reading: Reading,
    training: Training,
    everything: Annotated[bool, Option("--all", help="Fit on every pair, test ones too.")] = False,
    force: Force = False,
    json: Json = False,
) -> None:
    """Save a model fitted on the training and validation splits."""
    from grmd_gui.models import experiment, file

    settings = training.settings()
    reading.note_idle_gallery("a model is the same for every gallery")
    dataset, output = reading.load(source), output.expanduser()
    guard = guard_for(dataset, force)
    guard.check([output])
    model = experiment.train(dataset, settings, everything=everything, seed=reading.seed)
    file.write_model(model, output, guard)
    notify(dataset.reading_notices)
    if json:
        return print_json(
            {"model": str(output), "method": settings.method.name, "split": model.split}
        )
    print_lines(f"Saved {settings.method.label()}, fitted on {model.split}, to {output}")


def search(
    source: Source,
    reading: Reading,
    training: Training,
    text: Annotated[str | None, Option(help="Find pictures for this sentence.")] = None,
    image: Annotated[
        Path | None, Option(metavar="FILE", help="Find texts for this picture.")
    ] = None,
    attributes: Annotated[
        str | None, Option(metavar="A,B", help="Find pictures with these classes or caption words.")
    ] = None,
    model: ModelFile = None,
    top: Annotated[int, Option(min=1, metavar="N", help="How many results.")] = 10,
    split: Annotated[
        Literal["test", "validation"],
        Option(help="With validation, fit without those items, as the window's Validation does."),
    ] = "test",
    right: Right = None,
    wrong: Wrong = None,
    json: Json = False,
) -> None:
    """Rank every item of the other modality, whatever its split."""
    from grmd_gui.methods.registry import ATTRIBUTE_QUERY
    from grmd_gui.models import file
    from grmd_gui.models.attributes import NDCG_AT, AttributeSearch
    from grmd_gui.models.feedback import Marks

    if training.method == ATTRIBUTE_QUERY:
        training = replace(training, method=None)
        if attributes is None:
            text, attributes = None, text
    if [text, image, attributes].count(None) != 2 or (model and attributes):
        raise InputError("Give one of --text and --image; or --attributes, without --model.")
    marks = Marks(tuple(right or ()), tuple(wrong or ()))
    if attributes is not None and (marks or training != Training()):
        raise InputError("--attributes takes no --method, --preset, --set, --right or --wrong.")
    if model and split != "test":
        raise InputError("--model is used as it was saved; drop --split.")
    training.refuse_beside(model)
    if reading.gallery:
        raise InputError("search ranks every item, whatever its split; drop --gallery.")
    saved = file.load_model(model) if model else None
    if saved:
        reading.refuse_other_encoders(saved)
    settings, protocol = training.settings(), reading.protocol(split=split)
    dataset, extra = reading.load(source), {}
    if attributes is not None:
        finder = AttributeSearch(protocol.experiment(dataset))
        results = finder.search(attributes.split(","))
        hits, extra = finder.hits(results, top), {f"ndcg_at_{NDCG_AT}": results.ndcg}
        notify([f"NDCG@{NDCG_AT} of this query over the {split} pictures: {results.ndcg:.3f}"])
    else:
        chosen = saved or protocol.experiment(dataset).model(settings)
        ranking = chosen.ranking(dataset, text, image, None if marks else top)
        hits = marks.applied(ranking).hits(slice(top))
    if dataset.skipped:
        notify([f"Items skipped because they cannot be read: {len(dataset.skipped)}."])
    if json:
        found = [{k: v for k, v in asdict(hit).items() if v is not None} for hit in hits]
        return print_json({"results": found, "skipped": len(dataset.skipped), **extra})
    captions = dataset.texts or [""] * len(dataset)
    print_table(
        ("Rank", "Score", "Class", "Item", "Text"),
        (
            (rank, f"{h.score:.4f}", h.label, h.id, captions[h.row][:60])
            for rank, h in enumerate(hits, 1)
        ),
    )


def methods(json: Json = False) -> None:
    """List the methods and their parameters."""
    from grmd_gui.methods.registry import catalogue

    listed = catalogue()
    if json:
        return print_json({"methods": listed})
    print_table(
        ("Name", "Method", "Fidelity", "Transductive", "Parameters"),
        (
            (
                m["name"],
                m["label"],
                m["fidelity"],
                "yes" * m["transductive"] or "no",
                ", ".join(m["parameters"]),
            )
            for m in listed
        ),
    )
