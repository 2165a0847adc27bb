"""`grmd search`."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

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

if TYPE_CHECKING:
    from grmd_gui.data.dataset import Dataset
    from grmd_gui.models.search import Hit
    from grmd_gui.studies.protocol import Protocol


def search(
    name: DatasetName,
    reading: Reading,
    scoring: Scoring,
    training: Training,
    text: Annotated[str | None, Option(help="Find pictures for this sentence.")] = None,
    image: Annotated[
        Path | None, Option(metavar="FILE", help="Find texts for this picture.")
    ] = None,
    like: Annotated[
        str | None, Option(metavar="PICTURE", help="Find pictures like this file, or item.")
    ] = None,
    match: Annotated[
        Literal["all", "model", "captions"],
        Option(help="all is the pictures, their captions and the model."),
    ] = "all",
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
    """Find pictures or texts, among every item, whatever its split."""
    from grmd_gui.methods.registry import ATTRIBUTE_QUERY
    from grmd_gui.models.feedback import Marks
    from grmd_gui.models.finder import FreeQuery
    from grmd_gui.models.findings import Findings
    from grmd_gui.models.needs import default_method
    from grmd_gui.models.untrained import WITHOUT_EXTRA
    from grmd_gui.studies.searching import finder_for, is_left_to_captions

    if training.method == ATTRIBUTE_QUERY:
        training = replace(training, method=None)
        if attributes is None:
            text, attributes = None, text
    if [text, image, like, attributes].count(None) != 3 or (model and attributes):
        raise InputError(
            "Give one of --text, --image and --like; or --attributes, without --model."
        )
    marks, names_method = Marks(tuple(right or ()), tuple(wrong or ())), training != Training()
    if attributes is not None and (marks or names_method):
        raise InputError("--attributes takes no --method, --preset, --set, --right or --wrong.")
    if match != "all" and text is None and image is None:
        raise InputError("--match applies only to --text and --image.")
    if model and (split != "test" or scoring.relevance):
        raise InputError("--model is used as it was saved; drop --split and --relevance.")
    if scoring.gallery:
        raise InputError("search ranks every item, whatever its split; drop --gallery.")
    training.refuse_beside(model)

    saved = reading.model(model) if model else None
    protocol = scoring.protocol(reading, split=split)
    if attributes is not None:
        return _by_attributes(reading.load(name), protocol, attributes, top, json)

    listing = reading.listing(name)
    encoders = [found.name for found in saved.encoders.values()] if saved else listing.encoders
    if text is not None and is_left_to_captions(FreeQuery(text), match, *encoders):
        notify([WITHOUT_EXTRA])
        match = "captions"
    by_words = text is not None and match == "captions"
    dataset = listing.at_once() if by_words else listing.checked()
    query = FreeQuery.of(dataset, text, image, like)
    if saved:
        finder = saved.finder(dataset)
    else:
        settings = training.settings(default_method(dataset)) if names_method else None
        finder = finder_for(dataset, query, match, settings, protocol)
    if names_method and (like or match == "captions"):
        notify(["The method has no effect on this search."])
    is_cut = dataset.is_checked and not marks
    found = marks.applied(finder.search(query, match, top if is_cut else None))
    if isinstance(found, Findings) and not dataset.is_checked:
        return _show(dataset, found.readable_hits(top), json)
    _show(dataset, found.hits(slice(top)), json)


def _by_attributes(
    dataset: "Dataset", protocol: "Protocol", attributes: str, top: int, json: bool
) -> None:
    from grmd_gui.models.attributes import NDCG_AT, AttributeSearch

    finder = AttributeSearch(protocol.trainer(dataset))
    results = finder.search(attributes.split(","))
    notify([f"NDCG@{NDCG_AT} of this query over the {protocol.split} pictures: {results.ndcg:.3f}"])
    _show(dataset, finder.hits(results, top), json, **{f"ndcg_at_{NDCG_AT}": results.ndcg})


def _show(dataset: "Dataset", hits: "list[Hit]", json: bool, **more: Any) -> None:
    if dataset.edits:
        notify(dataset.reading_notices[:1])  # on its edits
    if dataset.skipped:
        notify([f"Items skipped because they cannot be read: {len(dataset.skipped)}."])
    if json:
        found = [
            {key: value for key, value in asdict(hit).items() if value is not None} for hit in hits
        ]
        return print_json({"results": found, "skipped": len(dataset.skipped), **more})
    columns = {
        "Rank": [str(rank + 1) for rank in range(len(hits))],
        "Score": [f"{hit.score:.4f}" for hit in hits],
        "Class": [hit.label for hit in hits],
        "Item": [hit.id for hit in hits],
        "Text": [dataset.texts[hit.row][:60] if dataset.texts else "" for hit in hits],
    }
    filled = {heading: cells for heading, cells in columns.items() if any(cells)}
    print_table(tuple(filled), zip(*filled.values(), strict=True))
