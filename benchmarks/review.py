"""python -m benchmarks.review DATASET [FIRST_SEED [SEEDS]] prints the table in docs/review.md.

Each seed spoils 5% of the items, in a table that points at the same pictures: once their labels,
once their captions, and once by adding smaller, recompressed copies.
`python -m benchmarks.review scale` times a review of 200,000 generated pairs.
"""

import csv
import resource
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from grmd_gui import Dataset, load_dataset
from grmd_gui.data.pictures import as_rgb
from grmd_gui.review.duplicates import find_duplicates
from grmd_gui.review.reviewing import review

SHARE = 0.05


def rows_of(dataset):
    labels, groups = map(dataset.label_of, range(len(dataset))), map("g{}".format, dataset.groups)
    columns = dataset.pictures, dataset.texts, labels, dataset.split, groups
    return list(map(list, zip(*columns, strict=True)))


def opened(rows, folder):
    with (folder / "spoilt.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("image", "text", "label", "split", "split_group"), *rows])
    return load_dataset(folder / "spoilt.csv", encoder="siglip2")


def wrong_labels(dataset, chosen, rng, folder):
    """The share of the planted among as many top suspects; and of those, rightly suggested."""
    rows = rows_of(dataset)
    for row in chosen:
        rows[row][2] = rng.choice([name for name in dataset.classes if name != rows[row][2]])
    top = review(as_source(opened(rows, folder), dataset)).labels[: len(chosen)]
    found = [doubt for doubt in top if doubt.rows[0] in chosen]
    right = [doubt.suggested == dataset.label_of(doubt.rows[0]) for doubt in found]
    return len(found) / len(chosen), np.mean(right)


def wrong_captions(dataset, chosen, folder):
    """The same; and of the planted ones that are found, the share given their own caption back."""
    rows = rows_of(dataset)
    for row, other in zip(chosen, np.roll(chosen, 1), strict=True):
        rows[row][1] = dataset.texts[other]
    top = review(as_source(opened(rows, folder), dataset)).captions[: len(chosen)]
    found = [doubt for doubt in top if doubt.row in chosen]
    right = [doubt.suggested == dataset.texts[doubt.row] for doubt in found]
    offered = [doubt.suggested == dataset.texts[doubt.row] for doubt in top if doubt.suggested]
    return len(found) / len(chosen), np.mean(right), np.mean(offered)


def as_source(spoilt, dataset):
    """The sample's features ship with it, and are found only under its own name."""
    return replace(spoilt, source=dataset.source)


def copies(dataset, chosen, rng, folder):
    """The share of copies that are grouped with their original, and the number of other groups."""
    rows = rows_of(dataset)
    for row in chosen:
        picture, scale = as_rgb(Image.open(dataset.pictures[row])), rng.uniform(0.4, 0.9)
        picture = picture.resize((round(picture.width * scale), round(picture.height * scale)))
        picture.save(folder / f"{row}.jpg", quality=int(rng.integers(40, 86)))
        rows.append([folder / f"{row}.jpg", *rows[row][1:3], "test", ""])
    groups = [set(group.rows) for group in find_duplicates(opened(rows, folder))]
    planted = [{row, len(dataset) + number} for number, row in enumerate(chosen)]
    found = [any(pair <= group for group in groups) for pair in planted]
    return np.mean(found), sum(group not in planted for group in groups)


def measure(name, first_seed=1, seeds=10):
    dataset = load_dataset(name, encoder="siglip2")
    results = []
    for seed in range(int(first_seed), int(first_seed) + int(seeds)):
        rng = np.random.default_rng(seed)
        chosen = rng.choice(len(dataset), round(SHARE * len(dataset)), replace=False).tolist()
        with tempfile.TemporaryDirectory() as folder:
            results.append(
                wrong_labels(dataset, chosen, rng, Path(folder))
                + wrong_captions(dataset, chosen, Path(folder))
                + copies(dataset, chosen, rng, Path(folder))
            )
    measures = (
        "Planted labels among the top suspects",
        "Of those, with the true label suggested",
        "Planted captions among the top suspects",
        "Of those, with the true caption suggested",
        "Suggested captions that are the true one",
        "Copies grouped with their original",
        "Other groups of duplicates",
    )
    print("| Measure | Mean | Lowest | Highest |\n|---|--:|--:|--:|")
    for title, values in zip(measures, np.transpose(results), strict=True):
        print(f"| {title} | {values.mean():.3f} | {values.min():.3f} | {values.max():.3f} |")
    print("\nGroups of duplicates in the unspoilt data:")
    for group in find_duplicates(dataset):
        print("exact" if group.is_exact else "near ", *(dataset.ids[row] for row in group.rows))


def scale(count=200_000, width=256, classes=20):
    rng = np.random.default_rng(0)
    labels = rng.integers(classes, size=count)
    latent = np.hstack([3 * np.eye(classes)[labels], rng.normal(size=(count, 30))])
    images, texts = (
        (latent @ rng.normal(size=(latent.shape[1], width))).astype(np.float32)
        + 3 * rng.standard_normal((count, width), dtype=np.float32)
        for _ in range(2)
    )
    dataset = Dataset.from_arrays(images, texts, labels)
    start, processor = time.perf_counter(), time.process_time()
    review(dataset)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6  # kilobytes, on Linux
    print(
        f"{count:,} pairs of {width} features: {time.perf_counter() - start:.0f} s "
        f"({time.process_time() - processor:.0f} s of processor time), {peak:.1f} GB at most"
    )


if __name__ == "__main__":
    scale() if sys.argv[1] == "scale" else measure(*sys.argv[1:])
