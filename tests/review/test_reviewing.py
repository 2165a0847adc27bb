"""Faults are planted, and the review must find those."""

import shutil
import tracemalloc

import numpy as np
import pytest
from PIL import Image
from scipy.sparse import csr_array

from grmd_gui import Dataset, load_dataset
from grmd_gui.review import captions, chances
from grmd_gui.review.reviewing import review
from tests import making

PLANTED = np.arange(7, 400, 27)


def clear_pairs(n=400, c=4, seed=0):
    """Features in two unrelated spaces that tell both the class and the item."""
    rng = np.random.default_rng(seed)
    labels = np.arange(n) % c
    latent = np.hstack([5 * np.eye(c)[labels], rng.normal(size=(n, 16))])
    images, texts = (
        latent @ rng.normal(size=(c + 16, width)) + rng.normal(size=(n, width))
        for width in (40, 30)
    )
    return images, texts, labels


@pytest.mark.parametrize("case", ["whole", "sampled", "sparse"])
def test_wrong_labels_come_first_in_every_split(case, monkeypatch):
    if case == "sampled":
        monkeypatch.setattr(chances, "FITTED", 200)
        monkeypatch.setattr(chances, "LANDMARKS", 120)
    images, texts, labels = clear_pairs()
    spoilt = labels.copy()
    spoilt[PLANTED] = (labels[PLANTED] + 1) % 4
    dataset = Dataset.from_arrays(images, csr_array(texts) if case == "sparse" else texts, spoilt)
    found = review(dataset).labels
    assert len(found) == 40
    assert set(dataset.split[PLANTED]) == {"train", "test"}
    top = {doubt.rows[0]: doubt.suggested for doubt in found[: len(PLANTED)]}
    assert top == {row: str(labels[row]) for row in PLANTED}


def test_a_missing_label_among_several_is_suggested():
    rng = np.random.default_rng(0)
    labels = rng.random((400, 4)) < 0.4
    labels[:, 0] |= ~labels.any(axis=1)
    images, texts = (
        labels @ rng.normal(size=(4, 20)) + 0.3 * rng.normal(size=(400, 20)) for _ in "xy"
    )
    planted, spoilt = np.flatnonzero(labels[:, 1] & labels[:, 2])[:6], labels.copy()
    spoilt[planted, 2] = False
    whole = Dataset.from_arrays(images, texts, labels)
    found = review(Dataset.from_arrays(images, texts, spoilt)).labels[:6]
    assert {d.rows[0]: d.suggested for d in found} == {row: whole.label_of(row) for row in planted}


def test_unlabelled_items_get_suggestions_and_are_no_suspects():
    images, texts, labels = clear_pairs()
    names = labels.astype(str)
    names[PLANTED] = ""
    found = review(Dataset.from_arrays(images, texts, names))
    assert {d.rows[0]: d.suggested for d in found.unlabelled} == {
        r: str(labels[r]) for r in PLANTED
    }
    assert not {doubt.rows[0] for doubt in found.labels} & set(PLANTED)


@pytest.mark.parametrize("bank", [2000, 100])
def test_swapped_captions_come_first_without_labels(bank, monkeypatch):
    monkeypatch.setattr(captions, "BANK", bank)
    images, texts, _ = clear_pairs()
    texts[PLANTED] = texts[np.roll(PLANTED, 1)]
    found = review(Dataset.from_arrays(images, texts))
    assert not found.labels
    assert {doubt.row for doubt in found.captions[: len(PLANTED)]} == set(PLANTED)
    offered = {d.row: d.suggested_row for d in found.captions if d.suggested_row is not None}
    assert offered == dict(zip(PLANTED, np.roll(PLANTED, -1), strict=True))


def test_one_stray_caption_among_five_is_found_and_the_five_are_no_duplicates():
    images, texts = making.captioned(pictures=80, p=32, q=32, noise=0.5)
    texts[[12, 203]] = texts[[203, 12]]
    found = review(Dataset.from_arrays(images, texts, (images[:, 0] > 0).astype(int)))
    assert {doubt.row for doubt in found.captions[:2]} == {12, 203}
    assert {len(doubt.rows) for doubt in found.labels} == {5}
    assert not found.duplicates


def test_duplicates_in_features_and_blank_rows_are_none():
    images, texts, labels = clear_pairs()
    images[10], images[390], images[[50, 60]] = images[20], images[30] + 0.01, 0
    found = review(Dataset.from_arrays(images, texts, labels, making.thirds(400))).duplicates
    assert [(group.rows, group.is_exact, group.crosses_split) for group in found] == [
        ((390, 30), False, True),
        ((10, 20), True, False),
    ]


def test_copies_of_pictures_are_found_without_captions_or_an_encoder(tmp_path, grmd):
    sample = load_dataset("sample")
    faces = sample.pictures[:40]  # which differ in a mouth or an eye
    for path in faces:
        shutil.copy(path, tmp_path)
    shutil.copy(faces[0], tmp_path / "same.webp")
    white = Image.new("RGBA", Image.open(faces[5]).size, "white")
    copy = Image.alpha_composite(white, Image.open(faces[5]).convert("RGBA")).convert("RGB")
    copy.resize((70, 70)).save(tmp_path / "small.jpg", quality=50)
    found = grmd("review", tmp_path, "--encoder", "no/such-model", "--json")
    assert found["labels"] == found["captions"] == []
    assert list(map(set, found["duplicates"])) == [
        {faces[0].name, "same.webp"},
        {faces[5].name, "small.jpg"},
    ]


def test_the_command_lists_a_tenth_with_word_features(grmd, pictures_path):
    rows = making.picture_rows(pictures_path)
    rows[3][2] = "blue"
    making.table(pictures_path / "pairs.csv", rows)
    plain = "--image-encoder", "classic", "--text-encoder", "tfidf"
    found = grmd("review", pictures_path, *plain, "--json")
    assert (found["labels"][0]["id"], found["labels"][0]["suggested"]) == ("red/3.png", "red")
    assert min(len(found["labels"]), len(found["captions"])) >= len(rows) / 10
    assert "red/3.png" in grmd("review", pictures_path, *plain, "--top", 1)


@pytest.mark.parametrize("count", [4, 12])
def test_tiny_or_constant_data_is_reviewed_without_fault(count):
    dataset = Dataset.from_arrays(
        np.ones((count, 3)), np.ones((count, 2)), np.arange(count) % 2, making.thirds(count)
    )
    found = review(dataset)
    assert len(found.labels) == (count if count >= 10 else 0)
    assert all(np.isfinite(doubt.chance) for doubt in found.labels)


def test_memory_is_far_below_a_square(monkeypatch):
    monkeypatch.setattr(chances, "LANDMARKS", 200)
    dataset = Dataset.from_arrays(*clear_pairs(24_000))
    tracemalloc.start()
    found = review(dataset)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(found.captions) == 2400
    assert peak < len(dataset) ** 2  # a quarter of one float32 matrix
