"""Edits: how they are kept, applied and exported."""

import csv
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from grmd_gui import load_dataset
from grmd_gui.common.errors import InputError
from grmd_gui.data.edit_store import store_changes, store_file, stored_edits
from grmd_gui.data.editing import edited
from grmd_gui.data.edits import Edit
from grmd_gui.data.splits import folds, partition, resplit, tuning_folds
from tests import making
from tests.making import PLAIN

OPTIONS = "--image-encoder", "classic", "--text-encoder", "tfidf"
EDITS = {
    (0, "label"): Edit("blue", suggested=True),
    (1, "caption"): Edit("=1+1, a “red” one"),
    (2, "left out"): Edit(),
    (3, "label"): Edit("Dark, red"),
}


@pytest.fixture
def mended(pictures_path):
    store_changes(load_dataset(pictures_path, **PLAIN), EDITS)
    return pictures_path


def items(dataset):
    return [
        (dataset.pictures[row].name, dataset.texts[row], dataset.label_of(row), dataset.split[row])
        for row in np.flatnonzero(dataset.is_kept)
    ]


def test_edited_data_scores_as_a_table_that_was_changed_by_hand(mended, grmd):
    rows = making.picture_rows(mended)
    rows[0][2], rows[1][1], rows[3][2] = "blue", "=1+1, a “red” one", "dark red"
    del rows[2]
    by_hand = grmd("evaluate", making.table(mended / "hand.csv", rows), *OPTIONS, "--json")
    found = grmd("evaluate", mended, *OPTIONS, "--edits", "--json")
    assert found["average_map"] == pytest.approx(by_hand["average_map"], abs=1e-6)
    assert found["average_map"] != grmd("evaluate", mended, *OPTIONS, "--json")["average_map"]
    searched = grmd("search", mended, *OPTIONS, "--edits", "--text", "red", "--top", 99, "--json")
    assert {hit["id"] for hit in searched["results"]} == {row[0] for row in rows}


def test_results_say_whether_edits_were_used(mended, grmd, tmp_path):
    tally = "2 labels changed, 1 caption changed, 1 item left out"
    assert f"not used here ({tally}). Add --edits." in grmd("info", mended)
    assert f"Edited data: {tally}; 1 in the test split." in grmd("info", mended, "--edits")
    grmd("compare", mended, *OPTIONS, "--edits", "--methods", "cca", "-o", tmp_path / "table.md")
    assert "Edited data" in (tmp_path / "table.md").read_text()
    assert " --edits" in (tmp_path / "table.md").read_text()


def test_a_study_takes_edits_where_it_asks(mended, grmd, tmp_path):
    text = '[methods.cca]\n[datasets.shapes]\npath = "shapes"\n'
    text += 'image_encoder = "classic"\ntext_encoder = "tfidf"\n'
    for name, more in (("plain", ""), ("mended", "edits = true")):
        (tmp_path / f"{name}.toml").write_text(f'output = "{name}"\n{text}{more}')
        grmd("study", tmp_path / f"{name}.toml", "--jobs", 1)
        assert ("Edited data" in (tmp_path / name / "table.md").read_text()) == bool(more)


def test_edits_follow_content_to_another_folder_and_order(mended, tmp_path):
    before = items(load_dataset(mended, edits=True, **PLAIN))
    moved = shutil.move(mended, tmp_path / "moved")
    making.table(moved / "pairs.csv", making.picture_rows(moved)[::-1])
    assert items(load_dataset(moved, edits=True, **PLAIN)) == before[::-1]


def test_a_label_that_was_mended_in_the_file_wins(mended):
    rows = making.picture_rows(mended)
    rows[0][2] = "green"
    making.table(mended / "pairs.csv", rows)
    assert load_dataset(mended, edits=True, **PLAIN).label_of(0) == "green"


def test_only_the_chosen_one_of_two_equal_items_is_left_out(pictures_path):
    rows = making.picture_rows(pictures_path)
    shutil.copy(pictures_path / rows[0][0], pictures_path / "copy.png")
    making.table(pictures_path / "pairs.csv", [*rows, ["copy.png", *rows[0][1:]]])
    store_changes(load_dataset(pictures_path, **PLAIN), {(36, "left out"): Edit()})
    assert np.flatnonzero(load_dataset(pictures_path, edits=True).left_out).tolist() == [36]
    making.table(pictures_path / "pairs.csv", rows)
    assert not load_dataset(pictures_path, edits=True).edits


def test_writers_at_once_lose_nothing_and_a_damaged_file_is_kept(features_path, grmd):
    dataset = load_dataset(features_path)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda row: store_changes(dataset, {(row, "left out"): Edit()}), range(20)))
    store_changes(dataset, {(4, "left out"): None})
    assert {row for row, _ in stored_edits(dataset)} == set(range(20)) - {4}
    store_file().write_bytes(b"not a database" * 100)
    with pytest.raises(InputError, match=r"edits\.sqlite"):
        load_dataset(features_path, edits=True)
    assert "edits.sqlite" in grmd("info", features_path)
    assert store_file().read_bytes() == b"not a database" * 100


def test_no_split_is_dealt_anew(tmp_path):
    images, texts, labels = making.features(200)
    names = labels.argmax(axis=1).astype(str)
    names[:5] = ""
    np.savez(tmp_path / "f.npz", image_features=images, text_features=texts, labels=names)
    original = load_dataset(tmp_path / "f.npz")
    edits = {(row, "label"): Edit("1") for row in range(60)}
    mended = edited(original, edits | {(row, "left out"): Edit() for row in range(60, 90)})

    def partitions(dataset):
        return [
            partition(dataset),
            *folds(dataset, seed=3),
            *tuning_folds(dataset, "validation", None, 0),
            partition(resplit(dataset, 1)),
            partition(resplit(dataset, 1), "validation"),
        ]

    for old, new in zip(partitions(original), partitions(mended), strict=True):
        assert set(new.queries) == set(old.queries) - set(range(60, 90))
        assert set(new.fit) - set(range(5)) == set(old.fit) - set(range(60, 90))
    assert set(range(5)) <= set(partition(mended, "validation").fit)


def test_the_corrected_table_opens_as_the_edited_data(mended, grmd, tmp_path):
    before = (mended / "pairs.csv").read_bytes()
    output = tmp_path / "elsewhere" / "corrected.csv"
    grmd("review", mended, *OPTIONS, "-o", output)
    reopened = load_dataset(output, mapping={"unnamed": "none"}, edits=True, **PLAIN)
    assert load_dataset(output).pair_count == reopened.pair_count == 35
    assert items(reopened) == items(load_dataset(mended, edits=True, **PLAIN))
    assert (reopened.texts[1], reopened.label_of(2)) == ("=1+1, a “red” one", "Dark, red")
    assert not reopened.edits
    with output.open(encoding="utf-8-sig", newline="") as file:
        assert not any(cell.startswith("=") for row in csv.reader(file) for cell in row)
    assert "inputs" in grmd("review", mended, "-o", mended / "pairs.csv", "--force", status=2)
    assert (mended / "pairs.csv").read_bytes() == before


def test_corrected_features_open_again(features_path, grmd, tmp_path):
    dataset = load_dataset(features_path)
    store_changes(dataset, {(0, "label"): Edit("2|3"), (1, "left out"): Edit()})
    grmd("review", features_path, "-o", tmp_path / "corrected.csv")
    reopened = load_dataset(tmp_path / "corrected.npz")
    assert np.array_equal(reopened.image_features, np.delete(dataset.image_features, 1, axis=0))
    assert (reopened.label_of(0), reopened.ids[:2]) == ("2|3", ("1", "3"))
    assert reopened.split.tolist() == np.delete(dataset.split, 1).tolist()
    assert "inputs" in grmd("review", features_path, "-o", tmp_path / "features.csv", status=2)


def test_given_image_features_are_exported_with_edited_captions(pictures_path, grmd, tmp_path):
    np.save(pictures_path / "image_features.npy", images := making.features(36)[0])
    dataset = load_dataset(pictures_path, text_encoder="tfidf")
    store_changes(dataset, {(0, "caption"): Edit("a new one"), (1, "left out"): Edit()})
    grmd("review", pictures_path, "--text-encoder", "tfidf", "-o", tmp_path / "out" / "fixed.csv")
    reopened = load_dataset(tmp_path / "out" / "fixed.npz", text_encoder="tfidf")
    assert reopened.texts == ("a new one", *dataset.texts[2:])
    assert np.array_equal(reopened.image_features, np.delete(images, 1, axis=0))
