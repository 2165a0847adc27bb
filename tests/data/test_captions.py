"""Pictures with several captions, in each layout of rows."""

import json
import shutil

import numpy as np
import pytest
from scipy import sparse
from scipy.io import savemat

from grmd_gui import InputError, load_dataset
from grmd_gui.common.arrays import dense
from grmd_gui.common.errors import UnclearInput
from tests.making import picture_rows, table, thirds


def normal(*shape):
    return np.random.default_rng(shape).normal(size=shape).astype(np.float32)


IMAGES, TEXTS = normal(30, 12), normal(150, 7)
NUMBERS = np.arange(30) % 3
OWNERS = np.arange(150) // 5


@pytest.fixture
def load(tmp_path):
    def saved_and_loaded(mapping=None, **variables):
        np.savez(tmp_path / "a.npz", **variables)
        return load_dataset(tmp_path / "a.npz", mapping=mapping)

    return saved_and_loaded


@pytest.mark.parametrize("labels", [None, NUMBERS, NUMBERS[OWNERS], np.eye(3)[NUMBERS]])
@pytest.mark.parametrize("blank", [0, 1, 6, 22])
def test_both_layouts_give_one_dataset(load, labels, blank):
    images = IMAGES.copy()
    images[:blank] = 0
    images[28] = images[25]  # two pictures with equal features
    more = {} if labels is None else {"label": labels}
    short = load(image=images, text=TEXTS, **more)
    repeated = load(image=images[OWNERS], text=TEXTS, **more)
    for dataset in (short, repeated):
        np.testing.assert_array_equal(dataset.image_features, images[OWNERS])
        np.testing.assert_array_equal(dataset.picture_of, OWNERS)
        assert sorted(dataset.searchable("image")) == list(range(0, 150, 5))
        assert dataset.summary()[0] == "a.npz: 150 pairs (30 pictures, 150 captions)"
        assert (dataset.split.reshape(30, 5) == dataset.split[::5, None]).all()
        if labels is not None:
            np.testing.assert_array_equal(dataset.labels.argmax(axis=1), NUMBERS[OWNERS])
    np.testing.assert_array_equal(short.groups, repeated.groups)
    assert (short.fingerprint, short.ids) == (repeated.fingerprint, repeated.ids)


def pictures_as_sets(dataset, names):
    return {frozenset(names[dataset.picture_of == number]) for number in set(dataset.picture_of)}


def test_repeats_need_not_be_adjacent(load):
    images = IMAGES.copy()
    images[1] = images[0]  # told apart by their labels
    order = np.random.default_rng(0).permutation(150)
    dataset = load(image=images[OWNERS][order], text=TEXTS[order], label=NUMBERS[OWNERS][order])
    expected = {frozenset(range(start, start + 5)) for start in range(0, 150, 5)}
    assert pictures_as_sets(dataset, order) == expected


def test_pictures_may_differ_in_their_numbers_of_captions(load):
    owners = np.repeat(np.arange(6), [5, 7, 10, 6, 25, 5])
    dataset = load(image=IMAGES[owners], text=TEXTS[: len(owners)])
    np.testing.assert_array_equal(dataset.picture_of, owners)


@pytest.mark.parametrize(
    "images",
    [
        IMAGES[[*range(30), *range(29)]],  # one row does not repeat
        IMAGES[np.arange(75) % 3],  # too many repeats
        np.vstack([IMAGES, np.zeros((30, 12))]),
        np.ones((20, 12)),
    ],
)
def test_chance_duplicates_and_blanks_stay_apart(load, images):
    dataset = load(image=images, text=TEXTS[: len(images)], split=["test"] * len(images))
    assert dataset.picture_count == len(dataset.searchable("image")) == len(images)
    assert "pictures" not in dataset.summary()[0]


def test_each_split_has_its_own_layout(load):
    dataset = load(
        train_img=IMAGES[:10],
        train_txt=TEXTS[:10],
        train_lab=NUMBERS[:10],
        dev_img=IMAGES[10:20],
        dev_txt=TEXTS[10:40],
        dev_lab=NUMBERS[10:20],
        test_img=IMAGES[20:].repeat(5, axis=0),
        test_txt=TEXTS[40:90],
        test_lab=NUMBERS[20:],
    )
    owners = np.repeat(np.arange(30), [1] * 10 + [3] * 10 + [5] * 10)
    np.testing.assert_array_equal(dataset.picture_of, owners)
    np.testing.assert_array_equal(dataset.image_features, IMAGES[owners])
    np.testing.assert_array_equal(dataset.labels.argmax(axis=1), NUMBERS[owners])
    assert dataset.split_counts() == {"train": 10, "val": 30, "test": 50, "db": 0}


def test_a_split_column_is_judged_split_by_split(load):
    owners = np.repeat(np.arange(30), [1] * 20 + [5] * 10)
    dataset = load(image=IMAGES[owners], text=TEXTS[:70], split=thirds(30)[owners])
    np.testing.assert_array_equal(dataset.picture_of, owners)


@pytest.mark.parametrize("images", [IMAGES, IMAGES[OWNERS]], ids=["short", "repeated"])
@pytest.mark.parametrize(
    "split",
    [
        {"split": thirds(30)},
        {"split": thirds(150)},
        {"train_mask": thirds(30) == "train"},
        {"test_mask": thirds(150) == "test"},
        {"train_idx": np.arange(20), "test_idx": np.arange(20, 30)},
        {"train_idx": np.arange(1, 21), "test_idx": np.arange(21, 31)},
        {"train_idx": np.arange(100), "test_idx": np.arange(100, 150)},
        {"test_idx": np.arange(101, 151)},
    ],
)
def test_a_split_of_pictures_or_of_captions(load, images, split):
    assert load(image=images, text=TEXTS, **split).split.tolist() == thirds(150).tolist()


def test_indices_that_could_count_either_are_asked_about(load):
    variables = {"image": IMAGES, "text": TEXTS, "test_idx": np.arange(10)}
    with pytest.raises(UnclearInput, match="index_of=pictures"):
        load(**variables)
    assert load({"index_of": "pictures"}, **variables).split_counts()["test"] == 50
    assert load({"index_of": "captions"}, **variables).split_counts()["test"] == 10


@pytest.mark.parametrize("images", [IMAGES, IMAGES[OWNERS]], ids=["short", "repeated"])
def test_ids_of_pictures_stay_unique(load, images):
    dataset = load(image=images, text=TEXTS, ids=[f"p{number}" for number in range(30)])
    assert dataset.ids[:7] == ("p0", "p0#2", "p0#3", "p0#4", "p0#5", "p1", "p1#2")


def test_labels_stored_for_both_are_one(load):
    dataset = load(image=IMAGES, text=TEXTS, img_lab=NUMBERS, txt_lab=NUMBERS[OWNERS])
    np.testing.assert_array_equal(dataset.labels.argmax(axis=1), NUMBERS[OWNERS])


def test_sparse_columns_with_five_captions(tmp_path):
    variables = {"I": sparse.csc_array(IMAGES.T), "T": TEXTS.T, "L": np.eye(3)[NUMBERS].T}
    savemat(tmp_path / "a.mat", variables)
    dataset = load_dataset(tmp_path / "a.mat")
    np.testing.assert_array_equal(dense(dataset.image_features), IMAGES[OWNERS])
    np.testing.assert_array_equal(dataset.labels.argmax(axis=1), NUMBERS[OWNERS])


@pytest.mark.parametrize(
    ("image", "text", "more", "pictures", "captions"),
    [
        ((100, 512), (500, 512), {}, 100, 500),
        ((20, 512), (100, 512), {}, 20, 100),
        ((128, 512), (640, 512), {}, 128, 640),
        ((300, 512), (600, 512), {}, 300, 600),
        ((100, 512), (100, 512), {}, 100, 100),
        ((100, 128), (100, 640), {}, 100, 100),
        ((100, 128), (500, 256), {}, 100, 500),
        ((128, 1000), (256, 1000), {}, 1000, 1000),
        ((128, 200), (256, 200), {}, 200, 200),
        ((1024, 693), (4096, 693), {}, 693, 693),
        ((128, 600), (10, 600), {}, 600, 600),
        ((512, 100), (512, 500), {}, 100, 500),
        ((100, 512), (500, 512), {"label": np.arange(512) % 3}, 512, 512),
        ((100, 512), (200, 512), {"label": np.arange(100) % 3}, 100, 200),
        ((60, 6), (6, 60), {"label": np.arange(60) % 3}, 60, 60),
        ((12, 6), (24, 6), {"label": np.eye(12)[:, :6], "split": thirds(6)}, 6, 6),
        ((4, 24), (24, 24), {"label": np.arange(24) % 3}, 24, 24),
        ((512, 512), (2560, 512), {"label": np.arange(512) % 3}, 512, 2560),
        ((100, 512), (200, 512), {"split": thirds(200)}, 100, 200),
        ((128, 512), (256, 512), {"ids": np.arange(512)}, 512, 512),
        ((128, 512), (256, 512), {"test_idx": np.arange(400, 513)}, 512, 512),
    ],
)
def test_rows_or_columns(load, image, text, more, pictures, captions):
    dataset = load(image=normal(*image), text=normal(*text), **more)
    assert (dataset.picture_count, len(dataset)) == (pictures, captions)


def test_widths_that_the_splits_share_settle_it(load):
    dataset = load(
        I_tr=normal(128, 512), T_tr=normal(256, 512), I_te=normal(10, 512), T_te=normal(30, 512)
    )
    assert (dataset.picture_count, len(dataset)) == (138, 286)


@pytest.mark.parametrize(("pictures", "captions"), [(128, 256), (100, 300)])
def test_truly_unclear_shapes_are_asked_about(load, pictures, captions):
    variables = {"image": normal(pictures, 512), "text": normal(captions, 512)}
    with pytest.raises(UnclearInput, match="items=rows or items=columns") as caught:
        load(**variables)
    assert set(caught.value.roles.choices["items"]) == {"rows", "columns"}
    assert load({"items": "rows"}, **variables).image_features.shape == (captions, 512)
    assert load({"space": "shared"}, **variables).image_features.shape == (captions, 512)
    assert load({"items": "columns"}, **variables).image_features.shape == (512, pictures)


@pytest.mark.parametrize(("pictures", "captions", "width"), [(100, 499, 512), (60, 59, 16)])
def test_a_missing_row_does_not_turn_rows_into_columns(load, pictures, captions, width):
    with pytest.raises(InputError, match=f"numbers of items differ.*{captions}×{width}"):
        load(image=normal(pictures, width), text=normal(captions, width))


def test_a_picture_is_a_file(tmp_path):
    rows = picture_rows(tmp_path, 2)
    shutil.copy(tmp_path / "red/0.png", tmp_path / "copy.png")
    rows += [["copy.png", "a copy", "red", "train"], ["./red/1.png", "again", "red", "train"]]
    dataset = load_dataset(table(tmp_path / "pairs.csv", rows))
    assert dataset.picture_of.tolist() == [0, 1, 2, 3, 4, 5, 6, 1]
    assert dataset.groups[0] == dataset.groups[6]


def test_embeddings_for_each_picture_of_a_table(tmp_path):
    paths = [row[0] for row in picture_rows(tmp_path, 2)]
    owners = [0, 1, 0, 2, 3, 1, 4, 5, 5, 2]
    rows = [[paths[5 - owner], f"text {row}"] for row, owner in enumerate(owners)]
    np.save(tmp_path / "image_features.npy", IMAGES[:6])
    (tmp_path / paths[5 - 3]).unlink()
    dataset = load_dataset(table(tmp_path / "pairs.csv", rows, ["image", "text"]))
    np.testing.assert_array_equal(dataset.image_features, IMAGES[[o for o in owners if o != 3]])
    assert dataset.picture_count == 5


def test_embeddings_beside_captions_alone(tmp_path):
    np.save(tmp_path / "image_features.npy", IMAGES)
    dataset = load_dataset(table(tmp_path / "pairs.csv", [[f"t{n}"] for n in range(150)], ["text"]))
    np.testing.assert_array_equal(dataset.picture_of, OWNERS)
    np.testing.assert_array_equal(dataset.image_features, IMAGES[OWNERS])


def test_embeddings_for_lists_of_captions(tmp_path):
    lines = [json.dumps({"text": [f"{n} {k}" for k in range(5)]}) for n in range(30)]
    (tmp_path / "metadata.jsonl").write_text("\n".join(lines))
    np.save(tmp_path / "image_features.npy", IMAGES)
    np.save(tmp_path / "text_features.npy", TEXTS)
    dataset = load_dataset(tmp_path)
    np.testing.assert_array_equal(dataset.picture_of, OWNERS)
    np.testing.assert_array_equal(dataset.text_features, TEXTS)


def test_embeddings_for_each_picture_of_coco(tmp_path):
    images = [{"id": n, "file_name": row[0]} for n, row in enumerate(picture_rows(tmp_path, 2))]
    owners = [3, 0, 3, 1, 5, 0, 4, 1]  # picture 2 has no caption
    captions = [{"image_id": owner, "caption": f"text {n}"} for n, owner in enumerate(owners)]
    (tmp_path / "captions.json").write_text(json.dumps({"images": images, "annotations": captions}))
    np.save(tmp_path / "image_features.npy", IMAGES[:6])
    np.testing.assert_array_equal(load_dataset(tmp_path).image_features, IMAGES[[*owners, 2]])


def test_the_public_benchmarks_keep_a_picture_a_row(public_data):
    for path in (public_data / "wikipedia", *(public_data / "mat_layouts").glob("*.mat")):
        assert load_dataset(path).picture_count == 2866
