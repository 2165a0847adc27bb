import pickle
import zipfile

import h5py
import numpy as np
import pytest
from scipy import sparse
from scipy.io import savemat

from grmd_gui import InputError, load_dataset
from grmd_gui.common import limits
from grmd_gui.common.arrays import dense
from tests.making import feature_file, features, maps, thirds

X, Y, S = features(60)
NUMBERS = S.argmax(axis=1)
TRAIN, TEST = slice(40), slice(40, None)
WORDS = np.array(["ant", "bee", "cricket"])


def assert_same(path, **options):
    dataset = load_dataset(path, **options)
    np.testing.assert_array_equal(dense(dataset.image_features), X)
    np.testing.assert_array_equal(dense(dataset.text_features), Y)
    np.testing.assert_array_equal(dataset.labels, S)
    assert dataset.split.tolist() == thirds(60).tolist()
    return dataset


def by_split(names="I_tr T_tr L_tr I_te T_te L_te", labels=NUMBERS, change=lambda values: values):
    parts = [change(values[rows]) for rows in (TRAIN, TEST) for values in (X, Y, labels)]
    return dict(zip(names.split(), parts, strict=True))


def save_v73(path, variables):
    """As MATLAB writes them: a 512-byte header, reversed axes, cells as references."""

    def write(group, name, value):
        if isinstance(value, dict):
            inner = group.create_group(name)
            return [write(inner, key, field) for key, field in value.items()]
        if sparse.issparse(value):
            node, value = group.create_group(name), sparse.csc_array(value)
            node.update(
                data=value.data, ir=value.indices.astype("u8"), jc=value.indptr.astype("u8")
            )
            node.attrs["MATLAB_sparse"], kind = value.shape[0], "double"
        elif value.dtype == object:
            cells = group.file.require_group("#refs#")
            refs = [
                write(cells, f"{name}{i}", np.array([text])).ref for i, text in enumerate(value)
            ]
            node, kind = group.create_dataset(name, data=[refs], dtype=h5py.ref_dtype), "cell"
        elif value.dtype.kind == "U":
            width = max(map(len, value))
            codes = np.array([[ord(c) for c in text.ljust(width)] for text in value], "u2")
            node, kind = group.create_dataset(name, data=codes.T), "char"
        else:
            node, kind = group.create_dataset(name, data=value.reshape(len(value), -1).T), "double"
        node.attrs["MATLAB_class"] = np.bytes_(kind)
        return node

    with h5py.File(path, "w", userblock_size=512) as file:
        for name, value in variables.items():
            write(file, name, value)
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")


@pytest.mark.parametrize(
    "names",
    [
        "I_tr T_tr L_tr I_te T_te L_te",
        "i_TR t_TR l_TR I_TE T_TE L_TE",
        "I_tr_CNN T_tr_BOW trImgCat I_te_CNN T_te_BOW teImgCat",
        "I_TR_CNN T_TR_BOW TRIMGCAT i_te_cnn t_te_bow teimgcat",
        "tr_img tr_txt tr_img_lab te_img te_txt te_img_lab",
        "img_train text_train label_train img_test text_test label_test",
        "train_img train_txt train_img_lab test_img test_txt test_img_lab",
        "train_imgs_deep train_texts_doc train_imgs_labels "
        "test_imgs_deep test_texts_doc test_imgs_labels",
    ],
)
def test_usual_names(tmp_path, names):
    extras = {"sampleInds": np.arange(9), "I_tr_mean": X.mean(axis=0), "numClasses": 3, "t": "x"}
    savemat(
        tmp_path / "a.mat",
        by_split(names) | {f"x_{k}" if k == "t" else k: v for k, v in extras.items()},
    )
    assert_same(tmp_path / "a.mat")


@pytest.mark.parametrize(
    "names", ["XAll YAll LAll", "X1 X2 Y", "image_features text_features labels"]
)
@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("save", [savemat, save_v73])
def test_a_struct_in_columns_with_index_vectors(tmp_path, names, first, save):
    indices = {"ind_train": np.arange(40) + first, "ind_test": np.arange(40, 60) + first}
    fields = dict(zip(names.split(), (X.T, Y.T, S.T * 1.0), strict=True))
    save(tmp_path / "a.mat", {"data": fields | {"split": indices}})
    assert_same(tmp_path / "a.mat")


@pytest.mark.parametrize("save", [savemat, save_v73])
@pytest.mark.parametrize(
    "labels",
    [
        NUMBERS,
        NUMBERS + 1.0,
        NUMBERS[:, None] * 7 + 2,
        S * 1,
        S * 2.0 - 1,
        WORDS[NUMBERS],
        WORDS.astype(object)[NUMBERS],
    ],
    ids=["from 0", "from 1", "gaps", "one-hot", "signs", "padded", "cell"],
)
def test_forms_of_labels(tmp_path, save, labels):
    save(tmp_path / "a.mat", by_split(labels=labels))
    classes = assert_same(tmp_path / "a.mat").classes
    assert (classes == tuple(WORDS)) == (labels.dtype.kind in "UO")


@pytest.mark.parametrize("save", [savemat, save_v73])
def test_sparse_gives_the_dense_result(tmp_path, save):
    variables = by_split(labels=S, change=lambda values: sparse.csc_array(values.astype(float)))
    save(tmp_path / "a.mat", variables)
    clean = feature_file(tmp_path / "clean.npz", X, Y, S)
    assert assert_same(tmp_path / "a.mat").fingerprint == load_dataset(clean).fingerprint
    assert maps(tmp_path / "a.mat") == pytest.approx(maps(clean), abs=1e-6)


@pytest.mark.parametrize("kind", [np.uint8, bool, np.float64])
def test_stored_types_do_not_overflow(tmp_path, kind):
    images = (np.abs(X) * 60).clip(max=255).astype(np.uint8).astype(kind)
    stored, clean = (
        feature_file(tmp_path / f"{i}.npz", v, Y, S) for i, v in enumerate([images, images * 1.0])
    )
    assert maps(stored) == maps(clean)


@pytest.mark.parametrize("suffix", [".npy", ".mat", ".npz"])
def test_a_folder_of_one_variable_each(tmp_path, suffix):
    for name, value in by_split("train_img train_txt train_lab test_img test_txt test_lab").items():
        path = tmp_path / f"{name}{suffix}"
        {".npy": np.save, ".npz": np.savez}.get(suffix, lambda p, v: savemat(p, {"data": v}))(
            path, value
        )
    (tmp_path / f"._train_img{suffix}").write_bytes(b"junk")
    assert_same(tmp_path)


def test_hdf5_with_groups_and_strings(tmp_path):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        names = "train/images train/texts train/labels test/images test/texts test/labels"
        file.update(by_split(names, WORDS.astype(object)[NUMBERS]))
    assert assert_same(tmp_path / "a.h5").classes == tuple(WORDS)


def test_labels_in_list_files(tmp_path):
    savemat(tmp_path / "raw.mat", {k: v for k, v in by_split().items() if k[0] != "L"})
    (tmp_path / "categories.list").write_bytes("\r\n".join(WORDS).encode("utf-8-sig"))
    for name, rows in (("trainset", TRAIN), ("testset", TEST)):
        lines = "".join(f"t{i}\ti{i}\t{number + 1}\n" for i, number in enumerate(NUMBERS[rows]))
        (tmp_path / f"{name}_txt_img_cat.list").write_text(lines)
    assert (
        assert_same(tmp_path).classes == assert_same(tmp_path / "raw.mat").classes == tuple(WORDS)
    )


def test_validation_and_database_splits(tmp_path):
    more = {
        "I_val": X[:9] + 1,
        "T_val": Y[:9],
        "L_val": NUMBERS[:9],
        "I_db": X + 2,
        "T_db": Y,
        "L_db": NUMBERS,
    }
    savemat(tmp_path / "a.mat", by_split() | more)
    dataset = load_dataset(tmp_path / "a.mat")
    assert [len(dataset.rows_in(split)) for split in ("train", "val", "test", "db")] == [
        40,
        9,
        20,
        60,
    ]
    assert maps(dataset) == maps(dataset, gallery="db") != maps(dataset, gallery="test")


def test_an_absent_split_is_stratified_and_ignores_row_order(tmp_path):
    order = np.random.default_rng(1).permutation(60)
    np.savez(tmp_path / "a.npz", XAll=X, YAll=Y, LAll=S)
    np.savez(tmp_path / "b.npz", XAll=X[order], YAll=Y[order], LAll=S[order])
    first, second = load_dataset(tmp_path / "a.npz"), load_dataset(tmp_path / "b.npz")
    assert S[first.split == "train"].sum(axis=0).tolist() == [14, 14, 14]
    assert first.split[order].tolist() == second.split.tolist()
    assert first.split.tolist() != load_dataset(tmp_path / "a.npz", seed=1).split.tolist()


def test_unknown_names_are_listed_and_can_be_mapped(tmp_path):
    np.savez(path := tmp_path / "a.npz", foo=X, bar=Y, baz=NUMBERS, part=thirds(60))
    with pytest.raises(InputError, match=r"foo \(60×12\), bar \(60×7\).*--map"):
        load_dataset(path)
    assert_same(path, mapping={"image": "foo", "text": "bar", "label": "baz", "split": "part"})


def test_two_candidates_are_never_guessed_between(tmp_path):
    savemat(tmp_path / "a.mat", by_split() | {"I_tr_SIFT": X[TRAIN] * 2})
    with pytest.raises(InputError, match=r"I_tr and I_tr_SIFT could each be train\.image"):
        load_dataset(tmp_path / "a.mat")
    assert_same(tmp_path / "a.mat", mapping={"train.image": "I_tr"})


def test_indices_that_could_count_from_either_are_asked_about(tmp_path):
    np.savez(
        path := tmp_path / "a.npz",
        X1=X,
        X2=Y,
        Y=S,
        train_idx=np.arange(1, 30),
        test_idx=np.arange(30, 50),
    )
    with pytest.raises(InputError, match="index_base"):
        load_dataset(path)
    assert load_dataset(path, mapping={"index_base": "1"}).split[[0, 29, 49]].tolist() == [
        "train",
        "test",
        "",
    ]


def test_a_numeric_split_is_asked_about(tmp_path):
    path = feature_file(tmp_path / "a.npz", X, Y, S, (thirds(60) == "test") * 1)
    with pytest.raises(InputError, match="--map split:0=train"):
        load_dataset(path)
    assert_same(path, mapping={"split:0": "train", "split:1": "test"})


def spoilt(row, value):
    values = Y.copy()
    values[row, 2] = value
    return values


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"texts": spoilt(4, np.nan)}, "text_features holds NaN or infinity, first in row 5"),
        ({"texts": spoilt(7, np.inf)}, "first in row 8"),
        ({"texts": Y[:59]}, "image_features is 60×12.*text_features is 59×7"),
        ({"labels": NUMBERS[:30], "split": thirds(60)}, "labels is 30.*label=none"),
        ({"labels": np.arange(60), "split": []}, "60 classes have too few items each"),
        ({"labels": NUMBERS / 2}, "fractions"),
        ({"split": np.full(60, "train")}, "60 train and 0 test"),
        ({"labels": NUMBERS.astype(object)}, "labels \\(pickled\\).*run any code"),
    ],
)
def test_bad_input_is_refused_with_its_cause(tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        load_dataset(
            feature_file(tmp_path / "a.npz", **{"images": X, "texts": Y, "labels": S} | change)
        )


@pytest.mark.parametrize("name", ["a.pkl", "a.npz"])
def test_pickles_are_refused(tmp_path, name):
    (tmp_path / name).write_bytes(pickle.dumps(by_split()))
    with pytest.raises(InputError, match="is a pickle"):
        load_dataset(tmp_path / name)


def test_rare_classes_work_and_are_reported(tmp_path):
    numbers = NUMBERS.copy()
    numbers[-1] = 9
    dataset = load_dataset(feature_file(tmp_path / "a.npz", X, Y, numbers))
    assert dataset.notices == (
        "Classes of only one item: 9.",
        "Test classes absent from training: 9.",
    )
    assert min(maps(dataset)) > 0.5


def test_a_file_larger_than_memory_is_refused_unread(tmp_path):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("I_tr", (10**7, 10**5), "f4", chunks=(100, 100))
    with pytest.raises(InputError, match=r"needs 4,000\.0 GB\. The limit is"):
        load_dataset(tmp_path / "a.h5")


@pytest.mark.parametrize("name", ["a.npz", "a.mat"])
def test_an_archive_that_inflates_is_refused_unread(tmp_path, monkeypatch, name):
    zeros = np.zeros((1000, 1000))
    if name == "a.npz":
        np.savez_compressed(tmp_path / name, I_tr=zeros)
        assert zipfile.is_zipfile(tmp_path / name)
    else:
        savemat(tmp_path / name, {"data": {"I_tr": zeros}}, do_compression=True)
    monkeypatch.setattr(limits, "memory", lambda: 3_000_000)
    with pytest.raises(InputError, match=r"Unpacking .* The limit is"):
        load_dataset(tmp_path / name)


def test_the_public_layouts(public_data):
    reference = maps(public_data / "wikipedia")
    for name in ("wiki_index_labels", "wiki_one_hot_labels"):
        assert maps(public_data / "mat_layouts" / f"{name}.mat") == pytest.approx(
            reference, abs=1e-6
        )
    struct = load_dataset(public_data / "mat_layouts" / "wiki_struct_columns.mat")
    assert (struct.image_features.shape, len(struct.rows_in("test"))) == ((2866, 128), 693)
