import json

import numpy as np
import pytest
from scipy.io import savemat

from grmd_gui import InputError, load_dataset
from grmd_gui.data.splits import can_train, folds, obstacle, partition, resplit, whole
from tests.data import layouts
from tests.making import features, picture, picture_rows, table, thirds

X, Y, S = features(60)
NUMBERS = S.argmax(axis=1)


def assert_unlabelled(dataset, train, test):
    assert not dataset.has_labels
    assert dataset.labels.shape in ((train + test, 0), (train + test, 1))
    assert dataset.split_counts() == {"train": train, "val": 0, "test": test, "db": 0}
    assert (dataset.notices, obstacle(dataset)) == ((), None)
    assert dataset.summary()[2] == "No labels"


@pytest.mark.parametrize("names", ["X Y", "image_features text_features", "XAll YAll", "X1 X2"])
def test_two_matrices(tmp_path, names):
    savemat(tmp_path / "a.mat", dict(zip(names.split(), (X, Y), strict=True)))
    dataset = load_dataset(tmp_path / "a.mat")
    assert_unlabelled(dataset, 42, 18)
    np.testing.assert_array_equal(dataset.image_features, X)
    np.testing.assert_array_equal(dataset.text_features, Y)
    assert [len(fold.queries) for fold in folds(dataset)] == [8, 9, 8, 9, 8]


def test_class_numbers_named_y_are_not_texts(tmp_path):
    np.savez(tmp_path / "a.npz", X=X, y=NUMBERS)
    with pytest.raises(InputError, match="no text variable"):
        load_dataset(tmp_path / "a.npz")


@pytest.mark.parametrize(
    "labels", [np.ones(60), np.zeros((60, 3)), np.where(NUMBERS == 0, "ant", "")]
)
def test_fewer_than_two_classes_are_no_labels(tmp_path, labels):
    np.savez(tmp_path / "a.npz", image=X, text=Y, label=labels)
    np.savez(tmp_path / "b.npz", image=X, text=Y)
    dataset = load_dataset(tmp_path / "a.npz")
    assert_unlabelled(dataset, 42, 18)
    assert dataset.split.tolist() == load_dataset(tmp_path / "b.npz").split.tolist()


@pytest.mark.parametrize("labels", [{}, {"L_te": NUMBERS}])
def test_only_a_test_split(tmp_path, labels):
    np.savez(tmp_path / "a.npz", I_te=X, T_te=Y, **labels)
    dataset = load_dataset(tmp_path / "a.npz")
    assert (dataset.notices, obstacle(dataset), can_train(dataset)) == ((), None, False)
    rows = partition(dataset)
    assert (len(rows.fit), len(rows.queries), len(rows.gallery)) == (0, 60, 60)
    for needs_training in (
        lambda: partition(dataset, "validation"),
        lambda: partition(dataset, gallery="train"),
        lambda: resplit(dataset, 0),
        lambda: whole(dataset),
    ):
        with pytest.raises(InputError, match=r"only a test split.*split=none"):
            needs_training()
    assert can_train(load_dataset(tmp_path / "a.npz", mapping={"split": "none"}))


def test_pickled_training_features_are_not_passed_over(tmp_path):
    np.savez(tmp_path / "a.npz", I_tr=X.astype(object), T_tr=Y.astype(object), I_te=X, T_te=Y)
    with pytest.raises(InputError, match=r"I_tr \(pickled\)"):
        load_dataset(tmp_path / "a.npz")


def test_labels_for_one_split_only_are_refused(tmp_path):
    path = tmp_path / "a.npz"
    np.savez(path, I_tr=X[:40], T_tr=Y[:40], L_tr=NUMBERS[:40], I_te=X[40:], T_te=Y[40:])
    with pytest.raises(InputError, match=r"no label variable is recognised for test.*label=none"):
        load_dataset(path)
    assert_unlabelled(load_dataset(path, mapping={"label": "none"}), 40, 20)


def test_a_table(tmp_path):
    rows = [row[:2] for row in picture_rows(tmp_path, 10)]
    path = table(tmp_path / "pairs.csv", rows, ["image", "caption"])
    assert_unlabelled(load_dataset(path), 21, 9)
    rows[3][1] = ""
    dataset = load_dataset(table(path, rows, ["image", "caption"]))
    assert np.flatnonzero(dataset.split == "").tolist() == [3]
    assert dataset.summary()[0].endswith("29 pairs (30 pictures, 29 captions)")
    assert not any("label" in notice for notice in dataset.notices)


@pytest.mark.parametrize(
    ("places", "train"),
    [
        (["."] * 10, 7),
        (["images"] * 10, 7),
        (["train"] * 6 + ["test"] * 4, 6),
        (["train/images"] * 6 + ["val/images"] * 4, 6),
    ],
)
def test_folders(tmp_path, places, train):
    for number, place in enumerate(places):
        (tmp_path / place).mkdir(parents=True, exist_ok=True)
        picture("red", number).save(tmp_path / place / f"{number}.png")
        (tmp_path / place / f"{number}.txt").write_text(f"shape {number}")
    assert_unlabelled(load_dataset(tmp_path), train, 10 - train)


def test_coco_without_instances(tmp_path):
    captions, instances = layouts.coco(tmp_path)
    instances.unlink()
    for path in (tmp_path, captions):
        assert_unlabelled(load_dataset(path), 8, 4)
    expected = [entry["caption"] for entry in json.loads(captions.read_text())["annotations"]]
    assert list(load_dataset(captions).texts) == expected


@pytest.mark.parametrize("make", layouts.LAYOUTS)
def test_every_reader_drops_labels_on_request(tmp_path, make):
    make(tmp_path)
    assert len(load_dataset(tmp_path).classes) == 3
    dataset = load_dataset(tmp_path, mapping={"label": "none"})
    assert (dataset.classes, dataset.labels.shape) == ((), (len(dataset), 0))
    assert dataset.pair_count == dataset.caption_count
    assert not any("label" in notice.replace(str(tmp_path), "") for notice in dataset.notices)


@pytest.mark.parametrize("make", [layouts.a_table, layouts.class_folders, layouts.coco])
def test_a_shared_space_is_the_users_word(tmp_path, make):
    make(tmp_path)
    assert not load_dataset(tmp_path).shared_space
    assert load_dataset(tmp_path, mapping={"space": "shared"}).shared_space
    with pytest.raises(InputError, match="space=shared"):
        load_dataset(tmp_path, mapping={"space": "joint"})


def test_a_shared_space_needs_one_width(tmp_path):
    np.savez(tmp_path / "a.npz", X=X[:, :7], Y=Y)
    assert load_dataset(tmp_path / "a.npz", mapping={"space": "shared"}).shared_space
    np.savez(tmp_path / "a.npz", X=X, Y=Y)
    with pytest.raises(InputError, match="12 image features and 7 text"):
        load_dataset(tmp_path / "a.npz", mapping={"space": "shared"})


def test_a_spare_column_like_labels_is_named(tmp_path):
    rows = [
        [path, f"{text} {number}", colour, number, path.upper(), split]
        for path, text, colour, split in picture_rows(tmp_path, 4)
        for number in range(3)
    ]
    path = table(tmp_path / "pairs.csv", rows, ["image", "text", "aisle", "number", "sku", "fold"])
    dataset = load_dataset(path)
    assert not dataset.has_labels
    assert dataset.notices == ("Not used: aisle. To take classes from it, use --map label=aisle.",)
    assert load_dataset(path, mapping={"label": "aisle"}).classes == ("blue", "green", "red")
    assert load_dataset(path, mapping={"label": "none"}).notices == ()


@pytest.mark.parametrize("spare", [NUMBERS, S.T * 1.0, np.array(["ant", "bee", "fly"])[NUMBERS]])
def test_a_spare_variable_like_labels_is_named(tmp_path, spare):
    others = {"weights": X[:, 0], "order": np.arange(60), "fold": thirds(60), "few": NUMBERS[:9]}
    np.savez(path := tmp_path / "a.npz", X=X, Y=Y, topic=spare, **others)
    dataset = load_dataset(path)
    assert not dataset.has_labels
    assert dataset.notices == ("Not used: topic. To take classes from it, use --map label=topic.",)
    np.testing.assert_array_equal(load_dataset(path, mapping={"label": "topic"}).labels, S)


def test_spare_variables_of_each_split_are_named(tmp_path):
    variables = {"I_tr": X[:40], "T_tr": Y[:40], "I_te": X[40:], "T_te": Y[40:]}
    np.savez(tmp_path / "a.npz", **variables, topic_tr=NUMBERS[:40], topic_te=NUMBERS[40:])
    first, second = load_dataset(tmp_path / "a.npz").notices
    assert "--map train.label=topic_tr" in first
    assert "--map test.label=topic_te" in second
    mapping = {"train.label": "topic_tr", "test.label": "topic_te"}
    np.testing.assert_array_equal(load_dataset(tmp_path / "a.npz", mapping=mapping).labels, S)
