"""Every query's ranked list, as CSV and as a TREC run, and the projected vectors as NPY."""

import csv
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import numpy as np

from grmd_gui.common.arrays import Array, Direction, sides
from grmd_gui.common.errors import InputError
from grmd_gui.common.guard import Guard
from grmd_gui.common.progress import track
from grmd_gui.models.evaluation import Evaluation
from grmd_gui.reports.writing import Written, cell, csv_text, write_text

MAX_LINES = 50_000_000


def ranking_files(
    folder: Path, direction: Direction, split: str, top: int | None
) -> dict[str, Path]:
    """By the endings of their names."""
    endings = [".csv", ".run", ".qrels"]
    if top:
        endings.append("-all.qrels")
    for modality in sides(direction):
        endings += [f"-{modality}-vectors.npy", f"-{modality}-ids.csv"]
    return {ending: folder / f"{direction}-{split}{ending}" for ending in endings}


def export_rankings(evaluation: Evaluation, folder: Path, guard: Guard) -> Written:
    """The lists hold the whole gallery or, with cut-offs, reach the deepest of those."""
    dataset, task, depth = evaluation.dataset, evaluation.task, _depth(evaluation)
    lines = len(task.queries) * len(task.gallery.rows[:depth])
    if lines > MAX_LINES:
        raise InputError(
            f"These lists would have {lines:,} lines. The limit is {MAX_LINES:,}; set a cut-off to "
            "keep the first R results of each. The option is --top R."
        )
    paths = ranking_files(folder, evaluation.direction, evaluation.partition.split, depth)
    guard.check(paths.values())
    _write_lists(evaluation, paths, guard)
    asking, answering = sides(evaluation.direction)
    for modality, items, vectors in (
        (asking, task.queries.rows, evaluation.queries),
        (answering, task.gallery.rows, evaluation.index.gallery),
    ):
        with (
            guard.writing(paths[f"-{modality}-vectors.npy"]) as temporary,
            temporary.open("wb") as file,
        ):
            np.save(file, vectors)
        ids = ({"id": dataset.ids[row], "label": dataset.label_of(row)} for row in items)
        write_text(paths[f"-{modality}-ids.csv"], csv_text(ids), guard)
    return Written(list(paths.values()), [])


@dataclass(frozen=True)
class _List:
    query: str  # its id
    order: list[int]  # gallery positions, best first
    scores: Array  # in that order
    relevant: list[int]  # 0 or 1, by gallery position


def _depth(evaluation: Evaluation) -> int | None:
    cutoffs = [found.cutoff or 0 for found in evaluation.plan.measures if found.kind == "MAP"]
    return max(cutoffs) or None


def _lists(evaluation: Evaluation) -> Iterator[_List]:
    depth = _depth(evaluation)
    for position, row in enumerate(track(evaluation.task.queries.rows, "Writing ranked lists")):
        ranking = evaluation.ranking(position, depth)
        scores = evaluation.space.scores(ranking.query, evaluation.index.gallery[ranking.order])[0]
        relevant = evaluation.relevant(position).astype(int).tolist()
        yield _List(evaluation.dataset.ids[row], ranking.order.tolist(), scores, relevant)


def _write_lists(evaluation: Evaluation, paths: dict[str, Path], guard: Guard) -> None:
    dataset, gallery, tag = (
        evaluation.dataset,
        evaluation.task.gallery.rows,
        quote(evaluation.method.name),
    )
    ids = [cell(dataset.ids[row]) for row in gallery]
    labels = [cell(dataset.label_of(row)) for row in gallery]
    tokens = [quote(dataset.ids[row]) for row in gallery]  # TREC splits lines at spaces
    plain = "".join([*dataset.ids, *dataset.classes]).isascii()
    with ExitStack() as stack:
        files = {}
        for ending in paths.keys() & {".csv", ".run", ".qrels", "-all.qrels"}:
            encoding = "utf-8-sig" if ending == ".csv" and not plain else "utf-8"
            temporary = stack.enter_context(guard.writing(paths[ending]))
            files[ending] = stack.enter_context(temporary.open("w", encoding=encoding, newline=""))
        table = csv.writer(files[".csv"], lineterminator="\n")
        table.writerow(["query", "rank", "id", "label", "score", "relevant"])
        for found in _lists(evaluation):
            query, token, relevant = cell(found.query), quote(found.query), found.relevant
            results = zip(found.order, found.scores.tolist(), strict=True)
            table.writerows(
                (query, rank, ids[item], labels[item], f"{score:.9g}", relevant[item])
                for rank, (item, score) in enumerate(results, 1)
            )
            results = zip(found.order, _untied(found.scores).tolist(), strict=True)
            files[".run"].writelines(
                f"{token} Q0 {tokens[item]} {rank} {score:.9g} {tag}\n"
                for rank, (item, score) in enumerate(results, 1)
            )
            # trec_eval divides by every relevant item that it is told of, and MAP@R by those among
            # the first R; so the one file judges only what is listed.
            for ending, judged in ((".qrels", found.order), ("-all.qrels", range(len(gallery)))):
                if ending in files:
                    # A query with nothing relevant needs a line, or trec_eval would leave it out.
                    items = [item for item in judged if relevant[item]] or [judged[0]]
                    files[ending].writelines(
                        f"{token} 0 {tokens[item]} {relevant[item]}\n" for item in items
                    )


def _untied(scores: Array) -> Array:
    """float32 scores, each below the one before. trec_eval ignores ranks, and orders ties by id."""
    bits = scores.astype(np.float32).view(np.int32).astype(np.int64)
    places = np.where(bits < 0, -(bits & 0x7FFFFFFF), bits)  # neighbouring floats differ by 1
    steps = np.arange(len(places))
    places = np.minimum.accumulate(places + steps) - steps
    return np.copysign(np.abs(places).astype(np.int32).view(np.float32), places)
