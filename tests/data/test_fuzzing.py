"""Damaged files are read or clearly refused. GRMD_FUZZ sets how many of each kind are tried."""

import io
import json
import os
import zipfile
from itertools import product

import h5py
import numpy as np
import openpyxl
import pytest
from scipy.io import savemat
from scipy.sparse import csc_array

from grmd_gui import InputError, Settings, load_dataset, load_model, save_model, train
from tests.making import PLAIN, feature_file, features, picture_rows, table

ROUNDS = int(os.environ.get("GRMD_FUZZ", 40))
HEADER = ["image", "text", "label", "split"]


def damaged(data, rng):
    data, at = (
        bytearray(data),
        int(rng.integers(len(data) if rng.random() < 0.6 else min(400, len(data)))),
    )
    kind = rng.integers(4)
    if kind == 0:
        return data[:at]
    data[at : at + int(rng.integers(9)) * (kind == 1) + (kind == 2)] = rng.bytes(
        1 + 3 * (kind == 3)
    )
    return data


def originals(folder):
    rows, (X, Y, S) = picture_rows(folder, 4), features(30, 4, 3)
    variables = {"XAll": X, "YAll": Y, "LAll": S * 1.0}
    savemat(folder / "packed.mat", {"data": variables}, do_compression=True)
    savemat(folder / "plain.mat", variables)
    with h5py.File(folder / "a.h5", "w") as file:
        file.update(variables)
    feature_file(folder / "a.npz", X, Y, S)
    table(folder / "a.csv", rows)
    (folder / "a.jsonl").write_text(
        "\n".join(json.dumps(dict(zip(HEADER, r, strict=True))) for r in rows)
    )
    book = openpyxl.Workbook()
    for row in (HEADER, *rows):
        book.active.append(row)
    book.save(folder / "a.xlsx")
    coco = {
        "images": [{"id": i, "file_name": row[0]} for i, row in enumerate(rows)],
        "annotations": [
            {"image_id": i, "caption": "a", "category_id": i % 2} for i in range(len(rows))
        ],
        "categories": [{"id": 0, "name": "a"}, {"id": 1, "name": "b"}],
    }
    for name in ("captions.json", "instances.json"):
        (folder / name).write_text(json.dumps(coco))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "name",
    ["packed.mat", "plain.mat", "a.h5", "a.npz", "a.csv", "a.jsonl", "a.xlsx", "captions.json"],
)
def test_readers(tmp_path, name):
    originals(tmp_path)
    path, rng, refused = tmp_path / name, np.random.default_rng(0), 0
    whole = path.read_bytes()
    for _ in range(ROUNDS):
        path.write_bytes(damaged(whole, rng))
        try:
            dataset = load_dataset(path)
            assert len(dataset.labels) == len(dataset.split) == len(dataset)
        except InputError as error:
            assert str(tmp_path) in str(error)
            refused += 1
    assert refused


@pytest.mark.filterwarnings("ignore")
def test_no_damaged_tag_reaches_scipy(tmp_path):
    """Some of these crash the process if it does."""
    X, cells = np.ones((6, 3)), np.array(["a", "b"] * 3, dtype=object)
    savemat(path := tmp_path / "a.mat", {"d": {"XAll": X, "YAll": csc_array(X), "LAll": cells}})
    whole, refused = path.read_bytes(), 0
    for at, value in product(range(128, len(whole), 4), (0, 14, 31)):
        path.write_bytes(whole[:at] + bytes([value]) + whole[at + 1 :])
        try:
            load_dataset(path)
        except InputError as error:
            refused += "damaged" in str(error)
    assert refused > 200


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("method", ["grmd", "jrl", "calibrated"])
def test_the_model_loader(tmp_path, pictures_path, method):
    """The zip's checksums catch damage outside, so this also rewrites what is inside."""
    dataset, path = load_dataset(pictures_path, **PLAIN), tmp_path / "a.grmd"
    save_model(train(dataset, Settings.of(method)), path)
    whole, rng, refused = path.read_bytes(), np.random.default_rng(0), 0
    for turn in range(ROUNDS):
        with zipfile.ZipFile(io.BytesIO(whole)) as old, zipfile.ZipFile(path, "w") as new:
            target = "model.json" if turn % 2 else rng.choice(old.namelist())
            for name in old.namelist():
                new.writestr(
                    name, bytes(damaged(old.read(name), rng)) if name == target else old.read(name)
                )
        if turn % 5 == 0:
            path.write_bytes(damaged(whole, rng))
        try:
            assert len(load_model(path).search(dataset, text="a red circle")) == 10
        except InputError:
            refused += 1
    assert refused > ROUNDS // 2
