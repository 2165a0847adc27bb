"""`grmd search`."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from grmd_gui.cli.options import (
    DatasetName,
    Json,
    ModelFile,
    Reading,
    Right,
    Scoring,
    Training,
    Wrong,
)
from grmd_gui.cli.terminal import notify, print_json, print_table
from grmd_gui.common.errors import InputError


def search(
    name: DatasetName,
    reading: Reading,
    scoring: Scoring,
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
    from grmd_gui.models.attributes import NDCG_AT, AttributeSearch
    from grmd_gui.models.feedback import Marks
    from grmd_gui.models.needs import default_method
    from grmd_gui.models.training import model_from

    if training.method == ATTRIBUTE_QUERY:
        training = replace(training, method=None)
        if attributes is None:
            text, attributes = None, text
    if [text, image, attributes].count(None) != 2 or (model and attributes):
        raise InputError("Give one of --text and --image; or --attributes, without --model.")
    marks = Marks(tuple(right or ()), tuple(wrong or ()))
    if attributes is not None and (marks or training != Training()):
        raise InputError("--attributes takes no --method, --preset, --set, --right or --wrong.")
    if model and (split != "test" or scoring.relevance):
        raise InputError("--model is used as it was saved; drop --split and --relevance.")
    if scoring.gallery:
        raise InputError("search ranks every item, whatever its split; drop --gallery.")
    training.refuse_beside(model)

    chosen, protocol = (
        reading.model(model) if model else None,
        scoring.protocol(reading, split=split),
    )
    dataset, extra = reading.load(name), {}
    if attributes is not None:
        finder = AttributeSearch(protocol.trainer(dataset))
        results = finder.search(attributes.split(","))
        hits, extra = finder.hits(results, top), {f"ndcg_at_{NDCG_AT}": results.ndcg}
        notify([f"NDCG@{NDCG_AT} of this query over the {split} pictures: {results.ndcg:.3f}"])
    else:
        if not chosen:
            settings = training.settings(default_method(dataset))
            chosen = model_from(protocol.trainer(dataset), settings)
        ranking = chosen.ranking(dataset, text, image, None if marks else top)
        hits = marks.applied(ranking).hits(slice(top))

    if dataset.skipped:
        notify([f"Items skipped because they cannot be read: {len(dataset.skipped)}."])
    if json:
        found = [
            {key: value for key, value in asdict(hit).items() if value is not None} for hit in hits
        ]
        return print_json({"results": found, "skipped": len(dataset.skipped), **extra})
    captions = dataset.texts or [""] * len(dataset)
    rows = [
        (rank, f"{hit.score:.4f}", hit.label, hit.id, captions[hit.row][:60])
        for rank, hit in enumerate(hits, 1)
    ]
    print_table(("Rank", "Score", "Class", "Item", "Text"), rows)
