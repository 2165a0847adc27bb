"""The figures in docs/results.md that no single command gives.

python -m benchmarks.quality FOLDER_OF_PUBLIC_DATA
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from grmd_gui import Settings, load_dataset
from grmd_gui.data.splits import stratified_places
from grmd_gui.studies.comparison import Protocol


def evaluations(dataset, method, assignments=()):
    experiment = Protocol().experiment(dataset)
    settings = Settings.of(method, assignments=assignments)
    return [experiment.run(settings[side], side) for side in ("i2t", "t2i")]


def reliability(evaluation):
    """Observed frequency of relevance among the query–item pairs in each band of probability."""
    chances = evaluation.space.chance(evaluation.queries[:, None], evaluation.index.gallery).ravel()
    relevant, band = evaluation.task.relevant(slice(None)).ravel(), (chances * 5).astype(int)
    return [
        f"{chances[band == b].mean():.2f} → {relevant[band == b].mean():.2f} "
        f"({(band == b).sum():,} pairs)"
        for b in np.unique(band)
    ]


def main(folder):
    pascal = load_dataset(folder / "pascal_sentences")
    for dataset in (load_dataset(folder / "wikipedia"), pascal, load_dataset("sample")):
        for method in ("grmd", "calibrated"):
            found = evaluations(dataset, method)
            maps, recall = (
                [o.map for o in found],
                np.mean([o.values()["Recall@10"] for o in found]),
            )
            print(
                f"{dataset.name}, {method}: MAP {np.round(maps, 3)}, {np.mean(maps):.4f}; "
                f"partner recall {recall:.3f}"
            )
        print(
            "  starting weight", found[0].space.chosen, "stated → observed", reliability(found[0])
        )
        print("  at 0.9", reliability(evaluations(dataset, "calibrated", ["item=0.9"])[0]))
    for method in ("grmd", "calibrated"):
        maps = []
        for seed in range(5):  # 800 training pairs, 100 test pairs and 100 unused
            places = stratified_places(pascal.labels, pascal.groups, seed)
            split = np.select([places < 0.8, places < 0.9], ["train", "test"], "")
            maps.append(
                np.mean([o.map for o in evaluations(replace(pascal, split=split), method)])
            )
        print(f"Pascal, 800/100, {method}: {np.mean(maps):.3f} ± {np.std(maps, ddof=1):.3f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
