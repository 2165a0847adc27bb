"""Results from outside, as rows of a comparison."""

import csv
import shlex

import numpy as np
import pytest
from scipy.io import savemat
from scipy.spatial.distance import cdist
from scipy.stats import ttest_rel
from sklearn.metrics import average_precision_score

from grmd_gui import load_dataset, splits_of
from tests import making

LABELS = np.arange(150) % 3
TEST = np.arange(100, 150)


def embeddings(seed=0, noise=0.8, width=8):
    rng = np.random.default_rng(seed)
    centres = rng.normal(size=(3, width))
    return [centres[LABELS] + noise * rng.normal(size=(150, width)) for _ in range(2)]


def precisions(scores, queries=TEST, gallery=TEST):
    relevant = LABELS[queries, None] == LABELS[gallery]
    return np.array(list(map(average_precision_score, relevant, scores)))


def expected(images, texts, metric="cosine", rows=TEST):
    scores = -cdist(images[rows], texts[rows], metric)
    return [precisions(found, rows, rows).mean() for found in (scores, scores.T)]


@pytest.fixture
def scored(grmd, features_path):
    def run(file, *more, data=features_path):
        words = "compare", data, "--methods", "none", "--add", f"Ours={file}", *more, "--json"
        found = grmd(*words)["methods"]["Ours"]
        return pytest.approx([found["i2t"]["mean"], found["t2i"]["mean"]], abs=1e-6)

    return run


@pytest.fixture
def refused(grmd, features_path):
    def run(file, *more):
        words = "compare", features_path, "--methods", "cca", "--add", f"Ours={file}", *more
        return grmd(*words, status=2)

    return run


def test_embeddings_score_alike_however_they_are_saved(scored, features_path, tmp_path):
    images, texts = embeddings()
    ids, shuffle = np.array(load_dataset(features_path).ids), np.arange(150)[::-1]
    forms = {
        "plain.npz": {"image": images, "text": texts},
        "single.npz": {"img_emb": images.astype("f4"), "Texts": texts.astype(">f8")},
        "test.npz": {"image": images[TEST], "text": texts[TEST]},
        "named.npz": {"image": images[shuffle], "text": texts[shuffle], "ids": ids[shuffle]},
        "columns.mat": {"image": images.T, "text": texts.T},
        "struct.mat": {"out": {"image": images, "text": texts}},
        "named.mat": {"image": images[shuffle], "text": texts[shuffle], "ids": ids[shuffle]},
    }
    for name, variables in forms.items():
        if name.endswith(".mat"):
            savemat(tmp_path / name, variables)
        else:
            np.savez(tmp_path / name, **variables)
        assert expected(images, texts) == scored(tmp_path / name), name
    by_distance = scored(tmp_path / "plain.npz", "--set", "Ours:ranking=euclidean")
    assert expected(images, texts, "euclidean") == by_distance


def test_each_direction_may_have_its_own_space(scored, tmp_path):
    (a, b), (c, d) = embeddings(1), embeddings(2, width=5)
    np.savez(tmp_path / "two.npz", i2t_image=a, i2t_text=b, t2i_image=c, t2i_text=d)
    assert [expected(a, b)[0], expected(c, d)[1]] == scored(tmp_path / "two.npz")


@pytest.mark.parametrize("form", [bool, np.uint8, lambda bits: 2.0 * bits - 1])
def test_hash_codes_rank_by_hamming_distance(scored, tmp_path, form):
    images, texts = (found > 0 for found in embeddings(width=24, noise=1.5))
    convert = (lambda bits: bits.astype(form)) if isinstance(form, type) else form
    np.savez(tmp_path / "codes.npz", image=convert(images), text=convert(texts))
    assert expected(images, texts, "hamming") == scored(tmp_path / "codes.npz")


def test_score_matrices(scored, tmp_path):
    images, texts = embeddings()
    whole, wanted = -cdist(images, texts, "cosine"), expected(images, texts)
    own = whole[np.ix_(TEST, TEST)]
    for variables in ({"i2t": own, "t2i": own.T}, {"sims": own}, {"i2t": whole, "t2i": whole.T}):
        np.savez(tmp_path / "scores.npz", **variables)
        assert wanted == scored(tmp_path / "scores.npz")
    np.savez(tmp_path / "scores.npz", i2t=-own)
    assert wanted == scored(tmp_path / "scores.npz", "--set", "ranking=distance")

    i2t, t2i = whole[100:, :100], whole.T[100:, :100]
    np.savez(tmp_path / "scores.npz", i2t=i2t, t2i=t2i)
    wanted = [precisions(found, gallery=np.arange(100)).mean() for found in (i2t, t2i)]
    assert wanted == scored(tmp_path / "scores.npz", "--gallery", "train")


def test_several_captions_to_a_picture(scored, tmp_path):
    images, texts = making.captioned(40, each=5)
    data = tmp_path / "data.npz"
    np.savez(data, image_features=images, text_features=texts)
    cosines = making.unit(images) @ making.unit(texts).T
    owners = np.arange(200) // 5
    wanted = [
        (owners[cosines.argmax(axis=1)] == np.arange(40)).mean(),
        (cosines.argmax(axis=0) == owners).mean(),
    ]
    for variables in (
        {"image": images, "text": texts},
        {"image": images[owners], "text": texts},
        {"i2t": cosines},
    ):
        np.savez(tmp_path / "ours.npz", **variables)
        assert wanted == scored(tmp_path / "ours.npz", "--map", "split=all-test", data=data)


def test_the_exported_splits_are_the_ones_that_are_scored(grmd, scored, features_path, tmp_path):
    files = grmd("splits", features_path, "-o", tmp_path / "s", "--splits", 3, "--json")["files"]
    wanted = []
    for number, file in enumerate(files):
        with open(file) as lines:  # noqa: PTH123
            rows = list(csv.DictReader(lines))
        assert tuple(row["id"] for row in rows) == load_dataset(features_path).ids
        test = np.flatnonzero([row["split"] == "test" for row in rows])
        images, texts = embeddings(number)
        np.savez(tmp_path / f"ours-{number}.npz", image=images[test], text=texts[test])
        wanted.append(expected(images, texts, rows=test))
    assert np.mean(wanted, axis=0) == scored(tmp_path / "ours-{split}.npz", "--splits", 3)


def test_an_added_row_is_tested_against_the_others(grmd, features_path, tmp_path):
    words, values = ["compare", features_path, "--methods", "none", "--json"], []
    for name, noise in (("Good", 0.8), ("Poor", 1.5)):
        images, texts = embeddings(noise=noise)
        np.savez(tmp_path / f"{name}.npz", image=images, text=texts)
        values.append(precisions(-cdist(images[TEST], texts[TEST], "cosine")))
        words += ["--add", f"{name}={tmp_path / name}.npz"]
    found = grmd(*words)["methods"]["Poor"]["i2t"]["p_against_best"]
    assert found == pytest.approx(ttest_rel(*values).pvalue, rel=1e-3)


def test_a_saved_model_is_a_row_unless_it_has_seen_the_queries(
    grmd, scored, refused, features_path, tmp_path
):
    model = tmp_path / "m.grmd"
    grmd("train", features_path, "-o", model)
    assert making.maps(features_path) == scored(model)
    assert "was trained on" in refused(model, "--splits", 2)


def test_what_does_not_fit_is_refused_with_both_shapes(refused, tmp_path):
    images, texts = embeddings()
    file = tmp_path / "ours.npz"
    for variables, parts in [
        ({"image": images[:149], "text": texts}, ["149×8", "150×8"]),
        ({"image": images, "text": texts[:, :6]}, ["150×8", "150×6"]),
        ({"i2t": np.ones((49, 50))}, ["49×50", "50×50"]),
        ({"A": images}, ["A (150×8)", "image and text"]),
        ({"image": images * np.nan, "text": texts}, ["NaN"]),
        ({"image": np.array([{}]), "text": texts}, ["pickle"]),
        ({"image": images[:2], "text": texts[:2], "ids": ["x", "y"]}, ["lacks 50"]),
    ]:
        np.savez(file, **variables)
        message = refused(file)
        assert all(part in message for part in ["ours.npz", *parts]), message
    assert "does not exist" in refused(tmp_path / "none.npz")


def test_results_are_not_scored_on_items_that_they_were_trained_on(refused, scored, tmp_path):
    images, texts = embeddings()
    np.savez(file := tmp_path / "ours.npz", image=images, text=texts)
    assert "{split}" in refused(file, "--splits", 2)
    assert "test only" in refused(file, "--split", "validation")
    assert expected(images, texts) != scored(file, "--splits", 2, "--set", "trained=no")


def test_a_figure_s_command_makes_it_again(grmd, features_path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    images, texts = embeddings()
    np.savez("ours.npz", image=images, text=texts)
    words = "--methods", "cca,s3fh", "--set", "bits=8,16", "--add", "My net=ours.npz"
    grmd("figures", features_path, *words, "--only", "pr", "-o", "first")
    command = (tmp_path / "first" / "pr.txt").read_text().splitlines()[-1]
    assert str(tmp_path) not in command
    grmd(*shlex.split(command)[1:])
    first, again = ((tmp_path / name / "pr.csv").read_text() for name in ("first", "figures"))
    assert first == again and "My net" in first and "bits = 16" in first


def test_codes_as_hashing_programs_save_them(scored, refused, tmp_path):
    images, texts = (found > 0 for found in embeddings(width=24, noise=1.5))
    wanted, file = expected(images, texts, "hamming"), tmp_path / "codes.mat"
    savemat(file, {"image": 2.0 * images - 1, "text": texts})
    assert wanted == scored(file)
    savemat(file, {"image": np.packbits(images, axis=1), "text": np.packbits(texts, axis=1)})
    assert "packed" in refused(file) and wanted == scored(file, "--set", "ranking=hamming")

    sets = {"BxTest": images[100:], "ByTest": texts[100:], "BxTrain": images[:100]}
    savemat(file, sets)
    assert wanted == scored(file) and "lacks text_train" in refused(file, "--gallery", "train")
    savemat(file, sets | {"ByTrain": texts[:100].T})
    pairs = (images[100:], texts[:100]), (texts[100:], images[:100])
    wanted = [precisions(-cdist(*pair, "hamming"), gallery=np.arange(100)).mean() for pair in pairs]
    assert wanted == scored(file, "--gallery", "train")


def test_a_file_that_says_its_split_is_held_to_it(grmd, refused, features_path, tmp_path):
    (images, texts), (split,) = embeddings(), splits_of(load_dataset(features_path), 1)
    words = "compare", features_path, "--methods", "none", "--add", f"A={tmp_path / 'a.npz'}"
    np.savez(tmp_path / "a.npz", image=images, text=texts)
    assert "taken to have been trained" in grmd(*words)
    np.savez(tmp_path / "a.npz", image=images, text=texts, split=split)
    assert "by its own split" in refused(tmp_path / "a.npz")
    assert "taken to" not in grmd(*words, "--splits", 1)
