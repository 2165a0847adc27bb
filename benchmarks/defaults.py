"""Each method's validation MAP at its defaults and after tuning, as `grmd tune` reports them.

python -m benchmarks.defaults FOLDER_OF_PUBLIC_DATA [--budget 20] [--data ...] [--methods ...]
"""

import argparse
from pathlib import Path

from grmd_gui import Settings, load_dataset
from grmd_gui.data.dataset import Dataset
from grmd_gui.methods.registry import METHODS
from grmd_gui.studies.protocol import Protocol
from grmd_gui.studies.tuning import COMPARISON_BUDGET, tune

# Each one's place in the folder of public data (None for the sample), and its encoders.
DATA: dict[str, tuple[str | None, dict[str, str]]] = {
    "wikipedia": ("wikipedia", {}),
    "pascal-siglip2": ("pascal_sentences", {"encoder": "siglip2"}),
    "pascal-dinov2": ("pascal_sentences", {"image_encoder": "dinov2", "text_encoder": "minilm"}),
    "sample": (None, {}),
    "sample-siglip2": (None, {"encoder": "siglip2"}),
    "wiki-mat": ("mat_layouts/wiki_struct_columns.mat", {}),
}


def load(folder: Path, name: str) -> Dataset:
    path, encoders = DATA[name]
    return load_dataset(folder / path if path else "sample", **encoders)


def print_gaps(name: str, dataset: Dataset, methods: list[str], budget: int, count: int) -> None:
    """A table row for each method that suits the data, over the first `count` folds."""
    folds = Protocol().tuning_folds(dataset)[:count]
    for method in methods:
        if folds[0].trainer.why_not(METHODS[method]):
            continue
        found = tune(folds, Settings.of(method), budget)
        figures = found.start_score, found.score, found.score - found.start_score
        cells = [name, method, *(f"{figure:.3f}" for figure in figures)]
        print(f"| {' | '.join(cells)} | {' '.join(found.settings.assignments())} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--budget", type=int, default=COMPARISON_BUDGET)
    parser.add_argument("--folds", type=int, default=5, help="fewer give a rougher, quicker table")
    parser.add_argument("--data", nargs="+", choices=DATA, default=list(DATA))
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    given = parser.parse_args()
    print("| Data | Method | Default | Tuned | Gap | Tuned to |\n|---|---|--:|--:|--:|---|")
    for name in given.data:
        print_gaps(name, load(given.folder, name), given.methods, given.budget, given.folds)


if __name__ == "__main__":
    main()
