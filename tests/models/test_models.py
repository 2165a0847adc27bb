import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from sklearn.metrics import ndcg_score

from grmd_gui import GRMD, InputError, Settings, load_dataset, load_model, save_model, train
from grmd_gui.models import scorer
from grmd_gui.models.attributes import AttributeSearch
from grmd_gui.reports.cards import merit_text
from grmd_gui.studies.protocol import Protocol
from tests.making import PLAIN, evaluations, feature_file, features, picture, picture_rows, table

RELEASED = Path(__file__).parent / "format-1"


@pytest.fixture
def shapes(pictures_path):
    return load_dataset(pictures_path, **PLAIN)


def test_a_model_scores_as_the_estimator_does(features_path):
    X, Y, S = features(150)
    expected = GRMD.from_preset("pascal").fit(X[:100], Y[:100], S[:100]).scores(X, Y, "t2i")
    np.testing.assert_allclose(
        train(load_dataset(features_path)).scores(X, Y, "t2i"), expected, atol=1e-5
    )


def test_search_covers_every_split_and_unlabelled_pictures(tmp_path):
    rows = picture_rows(tmp_path)
    rows[12][1:3] = "", ""
    rows.append(["green/1.png", "a second caption", "green", "train"])
    dataset = load_dataset(table(tmp_path / "pairs.csv", rows), **PLAIN)
    model = train(dataset)
    hits = model.search(dataset, text="Green!", top=12)
    assert sorted(hit.id for hit in hits) == sorted(row[0] for row in rows[12:24])
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    by_path, by_image = (
        model.search(dataset, image=i, top=99) for i in (tmp_path / "red/3.png", picture("red", 3))
    )
    assert by_path == by_image
    assert (len(by_path), by_path[0].label) == (36, "red")


def test_a_saved_model_searches_a_new_unlabelled_folder(shapes, pictures_path, tmp_path):
    save_model(train(shapes), tmp_path / "a.grmd")
    shutil.rmtree(pictures_path)
    (folder := tmp_path / "new").mkdir()
    for colour in ("red", "green", "blue"):
        picture(colour, 21).save(folder / f"{colour}.jpg")
    hits = load_model(tmp_path / "a.grmd").search(load_dataset(folder), text="blue")
    assert (len(hits), hits[0].id, hits[0].label) == (3, "blue.jpg", "")


def test_a_query_with_no_known_word_gets_no_ranking(shapes):
    with pytest.raises(InputError, match="knows no word of “xyzzy”"):
        train(shapes).search(shapes, text="xyzzy")


def test_other_features_are_refused_naming_both(shapes, features_path, tmp_path):
    narrow = load_dataset(feature_file(tmp_path / "b.npz", *features(p=5)))
    model = train(load_dataset(features_path))
    for trained, dataset, message in (
        (model, narrow, "expects 12 precomputed image features, but b.npz has 5"),
        (model, shapes, "expects 12 precomputed image features, but shapes has classic"),
        (train(shapes), narrow, "expects classic image features, but b.npz has 5"),
    ):
        with pytest.raises(InputError, match=message):
            Protocol().experiment(dataset).run_model(trained, "i2t")


def rewritten(path, **changes):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members["model.json"] = json.dumps(json.loads(members["model.json"]) | changes)
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:-200]), "truncated"),
        (lambda path: Image.new("L", (1, 1)).save(path, "PNG"), "not a GRMD model"),
        (lambda path: rewritten(path, format="other"), "not a GRMD model"),
        (lambda path: rewritten(path, format_version=99), "newer release"),
        (lambda path: rewritten(path, spaces={"kind": "Popen"}), "cannot be read"),
        (lambda path: rewritten(path, widths={"image": 3, "text": 3}), "cannot be read"),
        (Path.unlink, "does not exist"),
    ],
)
def test_bad_model_files(features_path, tmp_path, spoil, message):
    save_model(train(load_dataset(features_path)), path := tmp_path / "a.grmd")
    spoil(path)
    with pytest.raises(InputError, match=rf"a\.grmd.*{message}"):
        load_model(path)


def test_saving_never_replaces_another_kind_of_file(features_path):
    with pytest.raises(InputError, match="is not a model"):
        save_model(train(load_dataset(features_path)), features_path)
    assert len(load_dataset(features_path)) == 150


@pytest.mark.parametrize("name", json.loads((RELEASED / "scores.json").read_text()))
def test_released_model_files_open_and_score_as_they_did(name):
    """These files stand for what users have saved. Never regenerate them."""
    expected, model = (
        json.loads((RELEASED / "scores.json").read_text())[name],
        load_model(RELEASED / name),
    )
    if model.encoders["text"].name == "given":
        images, texts = (
            np.sin(np.arange(3 * width)).reshape(3, -1) for width in model.widths.values()
        )
    else:
        images = model.encoders["image"].encode([picture("red", 0), picture("blue", 1)])
        texts = model.encoders["text"].encode(["red circle", "blue square"])
    found = [model.scores(images, texts, direction) for direction in ("i2t", "t2i")]
    np.testing.assert_allclose(found, expected, rtol=1e-3, atol=1e-4)


def test_feedback_moves_a_result_and_its_like(features_path):
    evaluation = evaluations(features_path)[0]
    ranking = evaluation.ranking(0)
    rows, labels = ranking.rows[ranking.order], evaluation.dataset.labels
    again = ranking.with_feedback([rows[-1], rows[-2]], [rows[0]])
    new = again.rows[again.order]
    assert (set(new[:2]), new[-1]) == (set(rows[-2:]), rows[0])
    like = labels[:, labels[rows[-1]].argmax()]
    assert np.flatnonzero(like[new[2:]]).mean() < np.flatnonzero(like[rows[:-2]]).mean() - 3


def test_a_large_problem_is_estimated_from_a_fixed_sample(tmp_path, monkeypatch):
    monkeypatch.setattr(scorer, "_ESTIMATE_CELLS", 100)
    dataset = load_dataset(feature_file(tmp_path / "a.npz", *features(300)))
    experiment = Protocol(gallery="train").experiment(dataset)
    rough, exact = (
        experiment.run(Settings.of().i2t, "i2t", estimate=flag) for flag in (True, False)
    )
    assert (rough.measures.estimated, exact.measures.estimated) == (True, False)
    assert rough.map == pytest.approx(exact.merits[:50].mean())


@pytest.mark.parametrize("cutoffs", [(), (50,)])
def test_a_drag_estimates_the_change_better_than_a_sample_does_the_level(
    tmp_path, monkeypatch, cutoffs
):
    monkeypatch.setattr(scorer, "_FRAME_CELLS", 30_000)
    monkeypatch.setattr(scorer, "_FRAME_GALLERY", 500)
    dataset = load_dataset(feature_file(tmp_path / "a.npz", *features(1500, 40, 30, 5, noise=3)))
    experiment = Protocol(gallery="train", cutoffs=cutoffs).experiment(dataset, live=True)
    start = Settings.of().i2t
    anchor, errors, plain_errors = experiment.run(start, "i2t", "window"), [], []
    sample = experiment.scorer.frame_tasks["i2t"]
    assert experiment.follow(anchor, start).score == pytest.approx(anchor.score, abs=1e-6)
    for values in ({"beta2": 30}, {"lambda": 0.6}, {"alpha": 1}, {"beta1": 10}):
        method = start.changed(values)
        rough, exact = experiment.follow(anchor, method), experiment.run(method, "i2t", "window")
        assert rough.measures.estimated
        assert ["≈" in merit_text(run, 0) for run in (rough, exact)] == [True, False]
        assert rough.ranking(400).order.tolist() == exact.ranking(400).order.tolist()
        assert 0 <= rough.merits.min() <= rough.merits.max() <= 1
        np.testing.assert_allclose(rough.measures.pr_curve, exact.measures.pr_curve, atol=0.03)
        errors.append(abs(rough.score - exact.score))
        after, before = (run.on(sample).value(run.headline) for run in (exact, anchor))
        assert rough.score - anchor.score == pytest.approx(after - before, abs=1e-4)
        plain_errors.append(abs(exact.merits[: len(sample.queries)].mean() - exact.score))
    assert max(errors) < 0.01
    assert sum(errors) < sum(plain_errors) / 2


def test_attribute_queries(shapes):
    finder = AttributeSearch(Protocol().trainer(shapes))
    found = finder.search(["Blue", "square"])
    assert all("blue square" in shapes.texts[row] for row in found.rows[:3])
    test = shapes.rows_in("test")
    grades = np.array(
        [("blue" in shapes.texts[row]) + ("square" in shapes.texts[row]) for row in test]
    )
    scores = finder._scores([finder.names.index("blue"), finder.names.index("square")], test)
    assert found.ndcg == pytest.approx(ndcg_score([2**grades - 1], [scores], k=10))
    with pytest.raises(InputError, match="Choose attributes from: blue, green, red"):
        finder.search(["purple"])
