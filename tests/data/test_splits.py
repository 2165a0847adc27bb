import subprocess
import sys

import numpy as np
import pytest

from grmd_gui import InputError, load_dataset
from grmd_gui.data.assembly import Draft, assemble
from grmd_gui.data.dataset import ImportOptions
from grmd_gui.data.grouping import linked
from grmd_gui.data.labels import Labels
from grmd_gui.data.splits import folds, partition, resplit, tuning_folds, whole
from tests.making import features

X, Y, S = features(90)
QUERIES, RETRIEVAL, TRAINING = np.arange(18), np.arange(18, 90), np.arange(30, 75)


def content(dataset, rows):
    return np.hstack([dataset.image_features, dataset.text_features, dataset.labels])[rows]


def named_layout(path, images=X, retrieval=RETRIEVAL):
    variables = {}
    for split, rows in (("tr", TRAINING), ("db", retrieval), ("te", QUERIES)):
        variables |= {f"I_{split}": images[rows], f"T_{split}": Y[rows], f"L_{split}": S[rows]}
    np.savez(path, **variables)
    return load_dataset(path)


def index_layout(path, images=X, retrieval=RETRIEVAL, form=lambda rows: rows + 1):
    vectors = {"indexTrain": TRAINING, "indexRetrieval": retrieval, "indexQuery": QUERIES}
    np.savez(path, XAll=images, YAll=Y, LAll=S, **{k: form(rows) for k, rows in vectors.items()})
    return load_dataset(path)


def every_partition(dataset):
    for dealt in (dataset, *(resplit(dataset, seed) for seed in range(4))):
        yield partition(dealt)
        yield from folds(dealt, seed=1)
        yield from tuning_folds(dealt, "validation", None, 0)


@pytest.mark.parametrize("form", [lambda rows: rows + 1, lambda rows: np.isin(range(90), rows)])
@pytest.mark.parametrize("retrieval", [RETRIEVAL, np.arange(90)], ids=["others", "everything"])
@pytest.mark.parametrize("captions", [1, 3])
def test_training_inside_the_retrieval_set(tmp_path, form, retrieval, captions):
    images = X[np.arange(90) // captions]
    named = named_layout(tmp_path / "a.npz", images, retrieval)
    indexed = index_layout(tmp_path / "b.npz", images, retrieval, form)
    counts = {"train": 45, "val": 0, "test": 18, "db": len(retrieval)}
    assert indexed.split_counts() == named.split_counts() == counts
    assert indexed.pair_count == len(indexed.rows_in("train", "test", "db")) == 90
    assert sorted(partition(indexed).gallery) == RETRIEVAL.tolist()
    np.testing.assert_array_equal(
        content(named, whole(named).fit), content(indexed, whole(indexed).fit)
    )
    for first, second in zip(every_partition(named), every_partition(indexed), strict=True):
        for part in ("fit", "queries", "gallery"):
            np.testing.assert_array_equal(
                content(named, getattr(first, part)), content(indexed, getattr(second, part))
            )
        asked = set(second.queries // captions)
        assert set(second.gallery) == {row for row in retrieval if row // captions not in asked}


def test_a_files_own_test_split_loses_only_exact_copies(tmp_path):
    images, texts = X.copy(), Y.copy()
    images[80], texts[80] = X[0], Y[0]
    images[81] = X[1]
    vectors = {"train_idx": TRAINING, "db_idx": RETRIEVAL, "test_idx": QUERIES}
    np.savez(tmp_path / "a.npz", XAll=images, YAll=texts, LAll=S, **vectors)
    assert set(RETRIEVAL) - set(partition(load_dataset(tmp_path / "a.npz")).gallery) == {80}


def test_the_retrieval_set_is_part_of_the_fingerprint(tmp_path):
    apart = index_layout(tmp_path / "a.npz", retrieval=np.setdiff1d(RETRIEVAL, TRAINING))
    inside = index_layout(tmp_path / "a.npz")
    assert apart.split.tolist() == inside.split.tolist()
    assert apart.fingerprint != inside.fingerprint


def test_a_db_of_nothing_but_queries_is_refused(tmp_path):
    dataset = named_layout(tmp_path / "a.npz", retrieval=QUERIES)
    with pytest.raises(InputError, match="--gallery test"):
        partition(dataset)


def collection(kind, seed):
    """Images, texts and labels of 620 pairs."""
    rng = np.random.default_rng(seed)
    owners = np.arange(620) // (5 if kind == "five captions" else 1)
    labels = np.eye(10, dtype=bool)[rng.integers(10, size=620)]
    if kind == "several labels":
        labels |= rng.random(labels.shape) < 0.15
    if kind == "no labels":
        labels = labels[:, :0]
    return rng.normal(size=(620, 4))[owners], rng.normal(size=(620, 3)), labels[owners]


def dealt(images, texts, labels, seed=0, rows=slice(None)):
    """Whether each row is in the test split, and whether it is in the validation fifth."""
    ids = [str(row) for row in range(len(images))][rows]
    named = Labels(tuple(map(str, range(labels.shape[1]))), labels[rows])
    draft = Draft(ids, named, image_features=images[rows], text_features=texts[rows])
    dataset = assemble(draft, "made", "made", ImportOptions(seed=seed))
    held = partition(dataset, "validation", seed=seed).queries
    return np.array([dataset.split == "test", np.isin(np.arange(len(ids)), held)])


KINDS = ["one label", "several labels", "no labels", "five captions"]


@pytest.mark.parametrize("kind", KINDS)
def test_adding_20_pairs_to_600_moves_at_most_20(kind):
    for seed in range(40):
        data = collection(kind, seed)
        before, after = dealt(*data, seed, slice(600)), dealt(*data, seed)[:, :600]
        assert (before != after).sum(axis=1).max() <= 20


@pytest.mark.parametrize("kind", KINDS[:2])
def test_relabelling_10_items_moves_few_others(kind):
    for seed in range(20):
        images, texts, labels = collection(kind, seed)
        changed = labels.copy()
        changed[:10] = np.roll(labels[:10], 3, axis=1)
        moved = dealt(images, texts, labels, seed) != dealt(images, texts, changed, seed)
        assert moved[:, 10:].sum(axis=1).max() <= 10


@pytest.mark.parametrize("kind", KINDS)
def test_made_splits_are_stratified_and_ignore_row_order(kind):
    data = collection(kind, 0)
    is_test, is_held = dealt(*data)
    strata = data[2].argmax(axis=1) if data[2].size else np.zeros(620)
    half_a_picture = 2.5 if kind == "five captions" else 0.5
    for stratum in np.unique(strata):
        members = strata == stratum
        tested = is_test[members].sum()
        assert abs(tested - 0.3 * members.sum()) <= half_a_picture + 1e-9
        assert abs(is_held[members].sum() - 0.2 * (members.sum() - tested)) <= half_a_picture
    order = np.random.default_rng(0).permutation(620)
    shuffled = dealt(*(values[order] for values in data))
    np.testing.assert_array_equal(shuffled, [is_test[order], is_held[order]])


def test_seeds_are_independent():
    images = np.column_stack([np.arange(1.0, 621), np.ones(620)])  # alike in all but a few bits
    tests = np.array([dealt(images, *collection("no labels", 0)[1:], s)[0] for s in range(30)])
    shared = (tests * 1.0 @ tests.T)[np.triu_indices(30, 1)]
    # The overlap of independent draws of 186 from 620 is hypergeometric: 55.8 ± 5.2.
    assert shared.mean() == pytest.approx(55.8, abs=1)
    assert shared.std() == pytest.approx(5.2, abs=1)


def test_groups_join_through_any_chain():
    groups = np.array([9, 7, 7, 5, 3, 2**63 + 1, 8], dtype=np.uint64)
    names = np.array([1, 1, 2, 2, 4, 6, 4], dtype=np.uint64)
    assert linked(groups, names).tolist() == [5, 5, 5, 5, 3, 2**63 + 1, 3]


def test_scipy_is_not_imported_without_a_groups_column(tmp_path):
    np.savez(tmp_path / "a.npz", X=X, Y=Y)
    program = (
        "import sys; from grmd_gui.data.loading import load_dataset; load_dataset(sys.argv[1]); "
        "sys.exit('scipy' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program, tmp_path / "a.npz"], check=True)
