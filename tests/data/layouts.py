"""One small dataset in each layout. A maker returns the files to be read, other than pictures."""

import json

import numpy as np

from tests.making import features, picture_rows, table, thirds


def a_table(root):
    np.save(root / "text_features.npy", features(12)[1])
    return [table(root / "mine.csv", picture_rows(root, 4)), root / "text_features.npy"]


def class_folders(root):
    files = []
    for path, text, _, _ in picture_rows(root, 4):
        files.append((root / path).with_suffix(".txt"))
        files[-1].write_text(text, "utf-8")
    return files


def only_pictures(root):
    picture_rows(root, 4)
    return []


def coco(root):
    rows = picture_rows(root / "val2017", 4)
    document = {
        "images": [{"id": i, "file_name": row[0]} for i, row in enumerate(rows)],
        "annotations": [
            {"image_id": i, "caption": row[1], "category_id": row[2]} for i, row in enumerate(rows)
        ],
        "categories": [{"id": name, "name": name} for name in ("red", "green", "blue")],
    }
    (root / "annotations").mkdir()
    files = [root / f"annotations/{kind}_val2017.json" for kind in ("captions", "instances")]
    for file in files:
        file.write_text(json.dumps(document))
    return files


def arrays(root):
    files = [root / f"{name}.npy" for name in ("images", "texts", "labels", "split")]
    for file, values in zip(files, (*features(30), thirds(30)), strict=True):
        np.save(file, values)
    return files


def listed_labels(root):
    images, texts, labels = features(30)
    np.savez(root / "raw.npz", images=images, texts=texts)
    (root / "labels.list").write_text("\n".join(map(str, labels.argmax(axis=1) + 1)))
    (root / "categories.list").write_text("ant\nbee\ncricket\n")
    return [root / name for name in ("raw.npz", "labels.list", "categories.list")]


LAYOUTS = [a_table, class_folders, only_pictures, coco, arrays, listed_labels]
