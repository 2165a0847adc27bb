"""A folder of 1,000 photograph-sized pictures under the default networks. Needs `neural`."""

import csv

from PIL import Image

from benchmarks.timing import faster, median, within
from benchmarks.window import start_time
from grmd_gui import load_dataset, train


def run(folder):
    sample, photos = load_dataset("sample"), folder / "photos"
    photos.mkdir()
    with (photos / "pairs.csv").open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        table.writerow(["image", "text", "label"])
        for row in sample.rows_in("train")[:1000]:
            Image.open(sample.pictures[row]).resize((1600, 1200)).save(photos / f"{row}.jpg")
            table.writerow([f"{row}.jpg", sample.texts[row], sample.label_of(row)])
    first = start_time(photos)
    faster("Reopening 1,000 pictures, against the first open", start_time(photos), first, 20)
    dataset = load_dataset(photos)
    model = train(dataset)
    within(
        "The first sentence, which loads torch",
        median(lambda: model.search(dataset, text="a cat"), 1),
    )
    within("Later sentences", median(lambda: model.search(dataset, text="a red car")))
    within("Later pictures", median(lambda: model.search(dataset, image=dataset.pictures[0])))
