"""Retrieval by pair at the size of COCO's test split: 5,000 pictures with five captions each."""

from functools import partial

import numpy as np
import ranx

from benchmarks.timing import command, faster, median, row, timed, within
from benchmarks.window import settle, typical
from grmd_gui import Settings, load_dataset
from grmd_gui.evaluation.evaluator import evaluate
from grmd_gui.evaluation.measures import RANKS, Plan
from grmd_gui.studies.protocol import Protocol
from grmd_gui.ui import open_window

WIDTH = 512


def write(folder, train, test):
    rng, path = np.random.default_rng(0), folder / f"pairs-{train}-{test}.npz"
    images = rng.standard_normal((train + test, WIDTH), dtype=np.float32)
    texts = images.repeat(5, axis=0) + 6 * rng.standard_normal(
        (5 * len(images), WIDTH), dtype=np.float32
    )
    np.savez(
        path,
        image_features=images,
        text_features=texts,
        split=np.repeat(["train", "test"], [train, test]),
    )
    return path


def argsort_ranks(scores, task):
    order = np.argsort(-scores)
    return (task.gallery.pictures[order] == task.queries.pictures[:, None]).argmax(axis=1) + 1


def ranx_recalls(scores, task):
    """All the scores would not fit in ranx's dictionaries, so `argpartition` picks the top ten."""
    tops = np.argpartition(-scores, 10)[:, :10].tolist()
    lists = {str(q): {str(i): float(scores[q, i]) for i in top} for q, top in enumerate(tops)}
    truth = {name: {} for name in lists}
    for query, item in zip(*task.links(slice(len(scores))), strict=True):
        truth[str(query)][str(item)] = 1
    measures = [f"hit_rate@{cutoff}" for cutoff in (1, 5, 10)]
    return ranx.evaluate(ranx.Qrels(truth), ranx.Run(lists), measures)


def run(folder):
    coco, flickr = write(folder, 20_000, 5000), write(folder, 6000, 1000)
    dataset = load_dataset(coco)
    for side, task in Protocol().experiment(dataset).scorer.tasks.items():
        features = (dataset.image_features, dataset.text_features)
        queries, gallery = features if side == "i2t" else features[::-1]
        scores = queries[task.queries.rows] @ gallery[task.gallery.rows].T
        ours = partial(evaluate, task, scores.__getitem__, Plan.of(task, detail="headline"))
        plain = partial(argsort_ranks, scores, task)
        faster(
            f"Recall@K over 5,000 × 25,000 scores, {side.upper()}, against NumPy `argsort`",
            median(ours, 3),
            median(plain, 1),
            5,
        )
        ranx_recalls(scores, task)  # compiles
        seconds, found = timed(partial(ranx_recalls, scores, task))
        assert abs(found["hit_rate@10"] - (ours().arrays[RANKS] <= 10).mean()) < 1e-3
        faster("The same, against ranx given each query's top ten", median(ours, 3), seconds, 5)
        row(
            f"Queries whose rank differs, {side.upper()}, through ties",
            int((ours().arrays[RANKS] != plain()).sum()),
        )
    for name, path in (("6,000/1,000 pictures", flickr), ("20,000/5,000 pictures", coco)):
        for method in ("zero-shot", "cca"):
            within(
                f"{name}: `grmd evaluate --method {method}`",
                command("evaluate", path, "--method", method),
            )
    window = open_window(flickr, settings=Settings.of("cca"))
    settle(window)
    moves = [partial(window.set_parameter, "ridge", value) for value in np.geomspace(0.02, 2, 9)]
    within("6,000/1,000 pictures: CCA's slider to painted results", typical(window, moves))
    window.close()
