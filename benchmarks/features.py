"""Review, outside results, studies and the rest, through each interface: at 2,000 captioned pairs
in a shared space of 512 numbers, and at 20,000."""

import csv
import json
from collections import defaultdict
from functools import partial

import numpy as np
import pandas as pd
from PySide6.QtWidgets import QApplication

from benchmarks.generated import Shape, generate
from benchmarks.search import captions
from benchmarks.timing import command, duration, median, row, timed
from benchmarks.window import Stalls, settle, typical
from grmd_gui import Dataset, Pairs, compare, estimator, evaluate, load_dataset
from grmd_gui.ui import open_window

STUDY = """splits = 3
[datasets.pairs]
path = "pairs"
[methods.cca]
[methods.grmd]
[tables.main]
[figures.pr]
"""


def collection(folder, size):
    """A table of captions and labels, with its embeddings; and the same as Parquet and JSON."""
    images, texts, labels = generate(Shape("", size, 0, 512, 512, 20), seed=7)
    texts = (images + np.roll(texts, 1, axis=1)) / 2
    table = pd.DataFrame({"id": range(size), "text": captions(size), "label": labels.argmax(1)})
    for name, write in (
        ("pairs/pairs.csv", partial(table.to_csv, index=False, quoting=csv.QUOTE_NONNUMERIC)),
        ("parquet/pairs.parquet", table.to_parquet),
        ("json/pairs.json", lambda path: path.write_text(json.dumps(table.to_dict("records")))),
    ):
        (folder / name).parent.mkdir(parents=True)
        write(folder / name)
        np.save((folder / name).with_name("image_features.npy"), images)
        np.save((folder / name).with_name("text_features.npy"), texts)
    np.savez(folder / "mine.npz", image=images[:, :64], text=texts[:, :64])
    (folder / "study.toml").write_text(STUDY)
    return images, texts, labels


def commands(folder):
    data, out = folder / "pairs", folder / "out"
    for shown, words in {
        "info`, a CSV table": ["info", data],
        "info`, Parquet": ["info", folder / "parquet"],
        "info`, JSON": ["info", folder / "json"],
        "splits --splits 10`": ["splits", data, "--splits", 10, "-o", out],
        "evaluate --method zero-shot`": ["evaluate", data, "--method", "zero-shot"],
        "evaluate --method adapted`": ["evaluate", data, "--method", "adapted"],
        "evaluate --relevance pair`": ["evaluate", data, "--relevance", "pair"],
        "search --match captions`": ["search", data, "--text", "cat", "--match", "captions"],
        "compare --add`": ["compare", data, "--methods", "pls", "--add", f"a={folder}/mine.npz"],
        "figures --only recall,precision,query`": [
            *("figures", data, "--only", "recall,precision,query", "-o", out)
        ],
        "review`": ["review", data],
        "study`": ["study", folder / "study.toml"],
        "study`, cached": ["study", folder / "study.toml"],
    }.items():
        yield f"`grmd {shown}", command(*words)


def python(folder, images, texts, labels):
    seconds, dataset = timed(lambda: Dataset.from_arrays(images, texts, labels))
    yield "`Dataset.from_arrays`", seconds
    yield "`load_dataset`", median(lambda: load_dataset(folder / "pairs"), 3)
    yield "`evaluate`", timed(lambda: evaluate(dataset))[0]
    seconds, result = timed(lambda: compare(dataset, ["grmd", "cca"]))
    yield "`compare`, two methods", seconds
    yield "Its `plot`", timed(lambda: result.plot("pr"))[0]
    yield (
        "`estimator`, fitted",
        timed(lambda: estimator("cca").fit(Pairs(images, texts), labels))[0],
    )


def windowed(folder, stalls):
    window = open_window(folder / "pairs")
    state, watch = window.state, partial(stalls.watch, window)
    yield "Window: open, until all set-up is done", watch("opening", lambda: None)
    searches = [partial(state.browser.search, text) for text in ("cat", "red car", "flag")]
    yield "Window: caption search", typical(window, searches)
    by_pair = partial(state.browser.set_protocol, relevance="pair")
    yield "Window: relevance by pair", watch("relevance", by_pair)
    moves = [partial(window.set_parameter, "beta1", value) for value in np.linspace(0.2, 1, 9)]
    yield "Window: GRMD's slider, by pair", typical(window, moves)
    yield "Window: `adapted`", watch("adapted", partial(state.editor.set_method, "adapted"))
    moves = [partial(window.set_parameter, "hubs", value) for value in np.linspace(0.1, 0.9, 9)]
    yield "Window: its slider", typical(window, moves)
    state.browser.set_protocol(relevance="class")
    state.editor.set_method("grmd")
    settle(window)
    for tab in ("Errors", "Review"):
        yield f"Window: the {tab} tab", watch(tab, partial(window.frame.tabs.open, tab))
    review = window.frame.tabs.pages["Review"]
    keys = [timed(lambda: (review.leave_out(), window.repaint()))[0] for _ in range(9)]
    yield "Window: a key in Review, to its paint", float(np.median(keys))
    settle(window)
    yield "Window: an edit, to its new score", watch("editing", review.leave_out)
    window.close()


def run(folder, *interfaces):
    _application = QApplication([])
    found, stalls = defaultdict(list), Stalls()
    for size in (2000, 20_000):
        place = folder / f"features-{size}"
        arrays = collection(place, size)
        works = {
            "commands": commands(place),
            "python": python(place, *arrays),
            "window": windowed(place, stalls),
        }
        for interface in interfaces or works:
            for work, seconds in works[interface]:
                found[work].append(duration(seconds))
    for work, times in found.items():
        row(work, "; ".join(times))
    if stalls.longest:
        stalls.report()
