"""Features at scales that float32, or the squares of float64, cannot hold."""

import numpy as np
import pytest
from scipy.io import savemat
from scipy.sparse import csr_array

from grmd_gui import GRMD, InputError, Settings, load_dataset, load_model, save_model, train
from grmd_gui.common.copies import copies_in
from tests.making import feature_file, features, maps, picture_rows, table, thirds

X, Y, S = features(90)
X = X.astype(np.float64)
SCALED = {
    "1e20": X * 1e20,
    "1e-30": X * 1e-30,
    "1e20 in float32": (X * 1e20).astype(np.float32),
    "1e-30 in float32": (X * 1e-30).astype(np.float32),
    "1e200": X * 1e200,
    "1e-200": X * 1e-200,
    "int64": (X * 1e18).astype(np.int64),
    "each row": X * 10.0 ** np.linspace(-90, 30, 90)[:, None],
}
SHIFTED = {
    "1e8": X + 1e8,
    "int64": (X * 1e3).round().astype(np.int64) + 10**12,
    "one feature": X + np.eye(12)[0] * 1e9,
    "each feature scaled": X * 10.0 ** np.linspace(-90, 0, 12),
}


def opened(folder, images, store=np.asarray):
    savemat(
        folder / "a.mat",
        {"images": store(images), "texts": Y, "labels": S * 1, "split": thirds(90)},
    )
    return load_dataset(folder / "a.mat")


@pytest.mark.parametrize("store", [np.asarray, csr_array])
@pytest.mark.parametrize("case", SCALED)
def test_unit_rows_do_not_depend_on_scale(tmp_path, case, store):
    dataset = opened(tmp_path, SCALED[case], store)
    assert maps(dataset) == pytest.approx(maps(opened(tmp_path, X)), abs=1e-4)
    assert dataset.notices == ()
    assert dataset.fingerprint == opened(tmp_path, SCALED[case]).fingerprint

    expected = GRMD().fit(X, Y, S).scores(X, Y, "i2t")
    images = store(SCALED[case])
    np.testing.assert_allclose(
        GRMD().fit(images, Y, S).scores(images, Y, "i2t"), expected, atol=1e-5
    )
    save_model(train(dataset), tmp_path / "a.grmd")
    model = load_model(tmp_path / "a.grmd")
    np.testing.assert_allclose(
        model.scores(dataset.image_features, Y, "i2t"), model.scores(X, Y, "i2t"), atol=1e-5
    )


@pytest.mark.parametrize("store", [np.asarray, csr_array])
@pytest.mark.parametrize("case", SHIFTED)
def test_standardised_features_do_not_depend_on_offset(tmp_path, case, store):
    dataset, cca = opened(tmp_path, SHIFTED[case], store), Settings.of("cca")
    assert maps(dataset, cca) == pytest.approx(maps(opened(tmp_path, X), cca), abs=1e-3)
    assert dataset.notices == ()


def test_embeddings_keep_their_digits_past_a_blank_row(tmp_path):
    values = X[:12] + 1e8
    values[3] = 0
    np.save(tmp_path / "image_features.npy", values)
    dataset = load_dataset(table(tmp_path / "pairs.csv", picture_rows(tmp_path, 4)))
    np.testing.assert_array_equal(dataset.image_features, values)


def test_ordinary_doubles_are_held_as_singles(tmp_path):
    values = X * np.pi
    values[:, 0], values[:, 1], values[4] = 0, 1 + 1e-15 * X[:, 1], 0
    values[7, 5] = 1e-70
    dataset = opened(tmp_path, values)
    assert dataset.image_features.dtype == np.float32
    assert dataset.fingerprint == opened(tmp_path, values.astype(np.float32)).fingerprint


@pytest.mark.parametrize(
    ("images", "message"),
    [
        (X + 1e14, "Subtract each feature's mean"),
        (X.round().astype(np.int64) + 2**62, "Subtract each feature's mean"),
        (abs(X) * 1e307, "Divide it"),
    ],
)
def test_what_cannot_be_computed_is_refused(tmp_path, images, message):
    with pytest.raises(InputError, match=message):
        load_dataset(feature_file(tmp_path / "a.npz", images, Y, S))
    with pytest.raises(InputError, match=message):
        GRMD().fit(images, Y, S)


def test_copies_are_found_among_close_doubles():
    later, earlier = copies_in(1e12 + X[[0, 1, 2, 1]])
    assert (later.tolist(), earlier.tolist()) == ([3], [1])


@pytest.mark.parametrize("method", ["cca", "kcca", "pls", "sm"])
@pytest.mark.parametrize("scale", [1e-200, 1e37, 1e200])
def test_standardising_does_not_depend_on_scale(tmp_path, method, scale):
    images, settings = X.copy(), Settings.of(method)
    images[:60, 3] = 0  # a feature that training never sees
    expected = maps(opened(tmp_path, images), settings)
    dataset = opened(tmp_path, images * scale)
    assert maps(dataset, settings) == pytest.approx(expected, abs=1e-3)
    save_model(train(dataset, settings), tmp_path / "a.grmd")
    found = load_model(tmp_path / "a.grmd").scores(images * scale, Y, "i2t")
    ordinary = train(opened(tmp_path, images), settings).scores(images, Y, "i2t")
    np.testing.assert_allclose(found, ordinary, atol=1e-3)


def test_calibrated_matching_sees_past_an_offset(tmp_path):
    near, far = (maps(opened(tmp_path, X + by), Settings.of("calibrated")) for by in (1e2, 1e8))
    assert far == pytest.approx(near, abs=0.03)


@pytest.mark.parametrize(
    ("images", "scaling"), [(X + 1e8, "unit"), (X * 1e200, "none"), (X * 1e-30, "none")]
)
def test_a_scaling_that_would_lose_the_features_is_refused(images, scaling):
    with pytest.raises(InputError, match="scaling=standardise"):
        GRMD(scaling=scaling).fit(images, Y, S)
    found = GRMD(scaling="standardise").fit(images, Y, S).scores(images, Y, "i2t")
    expected = GRMD(scaling="standardise").fit(X, Y, S).scores(X, Y, "i2t")
    np.testing.assert_allclose(found, expected, atol=1e-5)
