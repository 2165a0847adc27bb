"""Every query's ranked list, as CSV and as a TREC run, and the projected vectors as NPY."""

import csv
from pathlib import Path
from urllib.parse import quote

import numpy as np

from grmd_gui.common.arrays import sides
from grmd_gui.common.errors import InputError
from grmd_gui.common.files import replacing
from grmd_gui.common.progress import track
from grmd_gui.models.outcome import Outcome
from grmd_gui.reports.writing import cell, csv_text, write_text

MAX_LINES = 50_000_000


def export_rankings(outcome: Outcome, folder: Path) -> list[Path]:
    """The lists hold the whole gallery, or its first R under MAP@R."""
    dataset, rows = outcome.dataset, outcome.partition
    lines = len(rows.queries) * min(len(rows.gallery), outcome.top or len(rows.gallery))
    if lines > MAX_LINES:
        raise InputError(
            f"These lists would have {lines:,} lines. The limit is {MAX_LINES:,}; keep the first "
            "R results of each with --top R."
        )
    stem = f"{outcome.direction}-{rows.split}"
    paths = [folder / f"{stem}{ending}" for ending in (".csv", ".run", ".qrels")]
    with (
        replacing(paths[0]) as table,
        replacing(paths[1]) as run,
        replacing(paths[2]) as relevance,
    ):
        _write_lists(outcome, table, run, relevance)
    vectors = outcome.queries, outcome.index.gallery
    for modality, items, values in zip(
        sides(outcome.direction), (rows.queries, rows.gallery), vectors, strict=True
    ):
        paths += [folder / f"{stem}-{modality}-vectors.npy", folder / f"{stem}-{modality}-ids.csv"]
        with replacing(paths[-2]) as temporary:
            np.save(temporary, values)
        ids = ({"id": dataset.ids[row], "label": dataset.label_of(row)} for row in items)
        write_text(paths[-1], csv_text(ids))
    return paths


def _write_lists(outcome: Outcome, table_path: Path, run_path: Path, relevance_path: Path) -> None:
    dataset, rows, tag = outcome.dataset, outcome.partition, outcome.method.name
    ids = [cell(dataset.ids[row]) for row in rows.gallery]
    labels = [cell(dataset.label_of(row)) for row in rows.gallery]
    tokens = [quote(dataset.ids[row]) for row in rows.gallery]  # TREC splits lines at spaces
    plain = "".join([*dataset.ids, *dataset.classes]).isascii()
    with (
        table_path.open("w", encoding="utf-8" if plain else "utf-8-sig", newline="") as table,
        run_path.open("w", encoding="ascii") as run,
        relevance_path.open("w", encoding="ascii") as relevance,
    ):
        writer = csv.writer(table, lineterminator="\n")
        writer.writerow(["query", "rank", "id", "label", "score", "relevant"])
        for position, row in enumerate(track(rows.queries, "Writing ranked lists")):
            query, token = cell(dataset.ids[row]), quote(dataset.ids[row])
            ranking = outcome.ranking(position, outcome.top)
            scores = outcome.space.scores(ranking.query, outcome.index.gallery[ranking.order])[0]
            relevant = outcome.judge.relevant(slice(position, position + 1))[0].astype(int).tolist()
            found = list(
                enumerate(
                    zip(ranking.order.tolist(), map("{:.9g}".format, scores.tolist()), strict=True),
                    1,
                )
            )
            writer.writerows(
                (query, rank, ids[i], labels[i], s, relevant[i]) for rank, (i, s) in found
            )
            run.writelines(f"{token} Q0 {tokens[i]} {rank} {s} {tag}\n" for rank, (i, s) in found)
            # A query with nothing relevant needs a line too, or trec_eval would leave it out.
            judged = np.flatnonzero(relevant).tolist() or [0]
            relevance.writelines(f"{token} 0 {tokens[i]} {relevant[i]}\n" for i in judged)
