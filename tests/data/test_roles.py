import numpy as np
import pytest

from grmd_gui import InputError, load_dataset
from tests.data import layouts
from tests.making import feature_file, features, thirds

X, Y, S = features(30)
STRAY_LISTS = {
    "categories.list": b"art\nbiology\ngeography\n",
    "labels.list": b"1\n2\n" * 15,
    "test_index.list": b"0\n1\n2\n",
    "ids.list": "\n".join(f"item{n}" for n in range(30)).encode(),
    "sources.list": "красный круг".encode("cp1251"),
}


@pytest.mark.parametrize("name", STRAY_LISTS)
def test_a_stray_list_changes_nothing(tmp_path, name):
    path = feature_file(tmp_path / "a.npz", X, Y, S.argmax(axis=1) + 1)
    before = load_dataset(path)
    (tmp_path / name).write_bytes(STRAY_LISTS[name])
    for after in map(load_dataset, (path, tmp_path)):
        assert (after.classes, after.ids) == (("1", "2", "3"), before.ids)
        assert (after.fingerprint, after.files) == (before.fingerprint, (path,))


def test_a_list_is_read_when_it_is_named(tmp_path):
    path = feature_file(tmp_path / "a.npz", X, Y, S)
    (tmp_path / "categories.list").write_text("room 1\nroom 2\nroom 3\n")
    assert "categories" in load_dataset(path).roles.choices["names"]
    dataset = load_dataset(path, mapping={"names": "categories"})
    assert dataset.classes == ("room 1", "room 2", "room 3")


@pytest.mark.parametrize(
    ("make", "role", "value"),
    [
        (layouts.class_folders, "label", "aisle"),
        (layouts.class_folders, "split", "fold"),
        (layouts.class_folders, "split:0", "train"),
        (layouts.coco, "text", "blurb"),
        (layouts.coco, "index_base", "1"),
        (layouts.a_table, "split:test", "tset"),
        (layouts.arrays, "test.label", "extra"),
        (layouts.arrays, "names", "extra"),
        (layouts.arrays, "id", "extra"),
    ],
)
def test_a_role_that_would_be_dropped_is_refused(tmp_path, make, role, value):
    make(tmp_path)
    np.save(tmp_path / "extra.npy", ["ant", "bee"])
    with pytest.raises(InputError, match=value):
        load_dataset(tmp_path, mapping={role: value})


def test_a_split_is_made_on_request(tmp_path):
    np.savez(tmp_path / "none.npz", X1=X, X2=Y, Y=S)
    expected = load_dataset(tmp_path / "none.npz").split.tolist()
    for given in ({"split": thirds(30)}, {"train_idx": np.arange(1, 9), "test_idx": [9, 10]}):
        np.savez(tmp_path / "given.npz", X1=X, X2=Y, Y=S, **given)
        dataset = load_dataset(tmp_path / "given.npz", mapping={"split": "none"})
        assert dataset.split.tolist() == expected
    assert dataset.split_counts() == {"train": 21, "val": 0, "test": 9, "db": 0}
