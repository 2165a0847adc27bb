"""The working tree against the release that `make benchmark` installs in build/released."""

import compileall
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

from benchmarks.generated import INRIA, MANY_CLASSES, NUS_WIDE, WIKIPEDIA, write, write_words
from benchmarks.timing import duration, faster, row
from grmd_gui import Settings, evaluate, load_dataset

ROOT = Path(__file__).parent.parent
OURS, THEIRS = sys.executable, str(ROOT / "build/released/bin/python")
SEED = 7  # not the data that the solvers were developed on
MOST_SECONDS, MOST_BYTES = 120, 6e9


@dataclass
class Run:
    seconds: float
    peak: int  # bytes
    document: dict | None  # None if it was stopped at a limit


def launch(folder, python, *words, limited=False):
    """Each Python has its own cache, and each run a new window state."""
    cache = folder / ("ours" if python == OURS else "theirs")
    places = {"GRMD_CACHE_DIR": str(cache), "GRMD_STATE_DIR": tempfile.mkdtemp(dir=folder)}
    with tempfile.TemporaryFile() as output:
        start, peak = time.time(), 0
        process = psutil.Popen(
            [python, "-P", *map(str, words)],
            env=os.environ | places,
            cwd=folder,
            stdout=output,
            stderr=subprocess.DEVNULL,
        )
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            if limited and (peak > MOST_BYTES or time.time() - start > MOST_SECONDS):
                process.kill()
                process.wait()
                return Run(time.time() - start, peak, None)
            time.sleep(0.01)
        assert process.returncode == 0, (python, words)
        seconds = time.time() - start
        output.seek(0)
        document = json.loads(output.read()) if "figures" not in words else {}
    return Run(document.get("shown at", start + seconds) - start, peak, document)


def commands(folder, *words, limited=False):
    return [launch(folder, p, "-m", "grmd_gui", *words, limited=limited) for p in (OURS, THEIRS)]


def windows(folder, *words):
    return [launch(folder, p, ROOT / "benchmarks/driving.py", *words) for p in (OURS, THEIRS)]


def starting(folder):
    _, *runs = (windows(folder, "sample", "test", "start") for _ in range(8))
    medians = (statistics.median(run.seconds for run in side) for side in zip(*runs, strict=True))
    faster("Start to first results on the cached sample", *medians, 1.3)


def sliding(folder, name, shape, gallery, steps):
    runs = windows(folder, write(shape, folder, SEED), gallery, steps)
    ours, theirs = (run.document for run in runs)
    for work, key, factor in (
        ("open to first results", "open", 2.5 if shape is INRIA else None),
        ("slider to painted results, at once after that", "early drag", None),
        ("slider to painted results; the slowest of four", "drag", 5),
        ("change of k", "k", 4),
    ):
        if key in ours:
            faster(f"{name}: {work}", ours[key], theirs[key], factor)
    row(
        f"{name}: largest error of the MAP shown during a drag",
        f"{ours['estimate']:.4f} against {theirs['estimate']:.4f}",
    )
    row(f"{name}: the window's peak memory", _sizes(runs))


def wide(folder):
    sliding(folder, "INRIA", INRIA, "test", "all")


def many(folder):
    sliding(folder, "200,000 pairs", NUS_WIDE, "train", "drag")


def studying(folder):
    path = write(WIKIPEDIA, folder, SEED)
    dataset = load_dataset(path)

    def mean_of_table(document):
        cells = [found[side] for found in document["methods"].values() for side in ("i2t", "t2i")]
        return statistics.mean(cell["mean"] for cell in cells if cell and cell["mean"])

    def tested(document):
        """On the test split, since the two releases deal different folds."""
        settings = Settings.from_values("grmd", document["parameters"])
        return statistics.mean(found.map for found in evaluate(dataset, settings).values())

    for words, score in (
        (["tune"], tested),
        (["evaluate", "--method", "calibrated"], lambda document: document["average_map"]),
        (["compare", "--methods", "all"], mean_of_table),
    ):
        ours, theirs = commands(folder, words[0], path, *words[1:], "--json")
        maps = f"MAP {score(ours.document):.3f} against {score(theirs.document):.3f}"
        faster(f"Wikipedia: `grmd {' '.join(words)}` ({maps})", ours.seconds, theirs.seconds, 2)


def stretching(folder):
    path = write_words(folder, seed=SEED)
    for method in ("grmd", "calibrated"):
        runs = commands(folder, "evaluate", path, "--method", method, "--json", limited=True)
        work = f"100,000 sparse text columns: `{method}`, in {duration(runs[0].seconds)}"
        row(work, _sizes(runs), "1 GB", runs[0].peak < 1e9)
    path = write(MANY_CLASSES, folder, SEED)
    for work, words, limit in (
        ("calibrated matching", ["evaluate", "--method", "calibrated", "--json"], 30),
        ("the confusion figure", ["figures", "--only", "confusion", "-o", "confusion"], 5),
    ):
        ours, theirs = commands(folder, words[0], path, *words[1:], limited=True)
        over = "over " if theirs.document is None else ""
        measured = f"{duration(ours.seconds)} against {over}{duration(theirs.seconds)}"
        row(f"1,000 classes: {work}", measured, duration(limit), ours.seconds < limit)


def _sizes(runs):
    ours, theirs = runs
    over = "over " if theirs.document is None else ""
    return f"{ours.peak / 1e9:.2f} GB against {over}{theirs.peak / 1e9:.2f} GB"


PARTS = {part.__name__: part for part in (starting, wide, many, studying, stretching)}


def run(folder, *parts):
    compileall.compile_dir(ROOT / "grmd_gui", quiet=1)  # as installing did for the release
    for part in parts or PARTS:
        PARTS[part](folder)
