"""`grmd review`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from grmd_gui.cli.options import (
    DatasetName,
    Force,
    Json,
    Reading,
    Scoring,
    guard_for,
    refuse_idle_force,
)
from grmd_gui.cli.terminal import notify, print_json, print_lines, print_table

if TYPE_CHECKING:
    from grmd_gui.data.dataset import Dataset
    from grmd_gui.review.findings import Duplicates, LabelDoubt, Review

_PRINTED = 20


def review(
    name: DatasetName,
    reading: Reading,
    scoring: Scoring,
    top: Annotated[
        int | None,
        Option(min=1, metavar="N", help="How many suspects. Default: 20; with --json, a tenth."),
    ] = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE.csv", help="Write the table with your edits."),
    ] = None,
    force: Force = False,
    json: Json = False,
) -> None:
    """List labels and captions that are probably wrong, and duplicates."""
    from grmd_gui.reports.corrected import export_corrected
    from grmd_gui.review import reviewing

    scoring.note_idle("gallery", "relevance")
    refuse_idle_force(force, output)
    dataset = replace(reading, edits=reading.edits or bool(output)).load(name)
    notify(dataset.reading_notices)
    files = []
    if output:
        written = export_corrected(dataset, output.expanduser(), guard_for(dataset, force))
        files = list(map(str, written.paths))
        notify(written.notices)
        if not json:
            return print_lines(*files)
    found = reviewing.review(dataset, top)
    notify(found.notices)
    if json:
        return print_json(_document(dataset, found) | ({"files": files} if files else {}))
    _print(dataset, found, top or _PRINTED)


def _document(dataset: "Dataset", found: "Review") -> dict[str, Any]:
    ids = dataset.ids

    def item(row: int) -> dict[str, Any]:
        return {"id": ids[row], "split": str(dataset.split[row])}

    def label(doubt: "LabelDoubt") -> dict[str, Any]:
        return item(doubt.rows[0]) | {
            "label": dataset.label_of(doubt.rows[0]),
            "chance": doubt.chance,
            "suggested": doubt.suggested,
            "suggested_chance": doubt.suggested_chance,
        }

    captions = [
        item(doubt.row)
        | {
            "outranked": doubt.outranked,
            "suggested_from": None if doubt.suggested_row is None else ids[doubt.suggested_row],
        }
        for doubt in found.captions
    ]
    return {
        "labels": list(map(label, found.labels)),
        "captions": captions,
        "duplicates": [[ids[rows[0]] for rows in group.pictures] for group in found.duplicates],
        "duplicate_details": [
            {"exact": group.is_exact, "across_split": group.crosses_split}
            for group in found.duplicates
        ],
        "unlabelled": list(map(label, found.unlabelled)),
        "notices": [*dataset.reading_notices, *found.notices],
    }


def _print(dataset: "Dataset", found: "Review", top: int) -> None:
    def item(row: int) -> list[str]:
        return [dataset.ids[row], str(dataset.split[row])]

    def label(doubt: "LabelDoubt") -> list[str]:
        given = dataset.label_of(doubt.rows[0])
        cells = [given, f"{doubt.chance:.0%}"] if given else []
        return [*item(doubt.rows[0]), *cells, doubt.suggested, f"{doubt.suggested_chance:.0%}"]

    def copies(group: "Duplicates") -> list[str]:
        names = [" ".join(item(rows[0])).strip() for rows in group.pictures]
        kind = "exact" if group.is_exact else "near"
        return [kind, "yes" if group.crosses_split else "no", ", ".join(names)]

    if found.labels:
        headings = "Item", "Split", "Label", "Chance", "Suggested", "Chance"
        print_table(headings, map(label, found.labels[:top]), "Labels, most suspect first")
    if found.captions:
        rows = [
            [
                *item(doubt.row),
                f"{doubt.outranked:.0%}",
                "" if doubt.suggested_row is None else dataset.ids[doubt.suggested_row],
                dataset.texts[doubt.row][:50] if dataset.texts else "",
            ]
            for doubt in found.captions[:top]
        ]
        titles = "Item", "Split", "Better captions", "Try that of", "Caption"
        print_table(titles, rows, "\nCaptions, most suspect first")
    if found.unlabelled:
        title = f"\nUnlabelled items, surest first: {len(found.unlabelled):,}"
        print_table(
            ("Item", "Split", "Suggested", "Chance"), map(label, found.unlabelled[:top]), title
        )
    if not found.duplicates:
        return print_lines("", "No duplicates.")
    title = f"\nGroups of duplicates: {len(found.duplicates):,}"
    print_table(("Kind", "Across the split", "Items"), map(copies, found.duplicates[:top]), title)
