"""Review and mending in the window's state, without Qt."""

import numpy as np
import pytest

from grmd_gui import load_dataset
from grmd_gui.data import edit_store
from grmd_gui.data.dataset import ImportOptions
from grmd_gui.data.edits import Edit
from grmd_gui.ui.state.jobs import Loop
from grmd_gui.ui.state.opening import Opening
from grmd_gui.ui.state.state import State
from grmd_gui.ui.state.suspects import leaving_out, recaptioning, relabelling
from tests import making

PLANTED = np.arange(4, 300, 11)


@pytest.fixture
def spoilt_path(tmp_path):
    images, texts, labels = making.features(300, noise=0.8)
    labels[PLANTED] = np.roll(labels[PLANTED], 1, axis=1)
    return making.feature_file(tmp_path / "spoilt.npz", images, texts, labels)


def reviewing(path, **choices):
    state = State(Loop())
    state.warnings = []
    state.messages.warned.connect(state.warnings.append)
    state.opener.open(Opening(str(path), **choices))
    state.reviewer.set_wanted(True)
    return state


def test_mending_training_labels_retrains_and_is_scored_on_the_same_queries(spoilt_path, tmp_path):
    state = reviewing(spoilt_path)
    state.browser.set_protocol(split="test")
    first = state.session.view.evaluation
    for suspect in state.reviewer.suspects("labels")[:15]:
        assert state.reviewer.accept(suspect) == (suspect.rows[0] < 200)  # the rest are in Test
    rows = [row for row, _ in state.mending.edits]
    assert rows
    assert set(rows) <= set(PLANTED)

    arrays = dict(np.load(spoilt_path))
    arrays["labels"][rows] = making.features(300, noise=0.8)[2][rows]
    np.savez(tmp_path / "by_hand.npz", **arrays)
    effect = state.reviewer.effect
    assert effect.after == pytest.approx(making.maps(tmp_path / "by_hand.npz")[0], abs=1e-4)
    assert effect.before == effect.as_read == first.score != effect.after
    assert np.array_equal(effect.view.evaluation.partition.queries, first.partition.queries)

    while state.mending.undo():
        pass
    assert state.session.view.evaluation.score == first.score
    assert not load_dataset(spoilt_path, edits=True).edits


def test_mending_only_queries_earns_nothing(spoilt_path):
    state = reviewing(spoilt_path)
    state.browser.set_protocol(split="test")
    state.reviewer.mends_test = True
    in_test = [found for found in state.reviewer.suspects("labels") if found.rows[0] >= 200]
    assert all(map(state.reviewer.accept, in_test[:4]))
    effect = state.reviewer.effect
    assert effect.after > effect.as_read + 0.01
    assert effect.before == pytest.approx(effect.after, abs=1e-4)
    assert effect.edited_queries == 4
    notice = "4 in the test split, 4 of them on the model's suggestion"
    assert notice in state.session.view.evaluation.notices()[0]


def test_edits_and_verdicts_survive_a_restart_and_a_new_name(spoilt_path):
    state = reviewing(spoilt_path)
    one, other, third = state.reviewer.suspects("labels")[:3]
    state.mending.make(leaving_out(one.rows, {}))
    state.mending.make(other.keeping({}))
    state.memory.close({})
    assert not reviewing(spoilt_path, resume=True).warnings  # its files have not changed
    again = reviewing(spoilt_path.rename(spoilt_path.with_name("renamed.npz")))
    assert again.mending.edits == state.mending.edits
    assert again.session.view.evaluation.score == pytest.approx(state.session.view.evaluation.score)
    listed = [suspect.rows for suspect in again.reviewer.suspects("labels")]
    assert third.rows in listed
    assert not {one.rows, other.rows} & set(listed)


def test_two_windows_keep_each_others_edits(spoilt_path):
    one, other = reviewing(spoilt_path), reviewing(spoilt_path)
    one.mending.make(relabelling(one.mending.original, (0,), "2"))
    other.mending.make(leaving_out((1,), {}))
    one.mending.undo()
    one.mending.redo()
    other.disk.look()
    both = {(0, "label"): Edit("2"), (1, "left out"): Edit()}
    assert one.session.view.dataset.edits == other.session.view.dataset.edits == both


def test_a_new_caption_is_encoded_and_is_no_change_on_disk(pictures_path):
    state = reviewing(pictures_path, options=ImportOptions(**making.PLAIN))
    state.mending.make(recaptioning(state.mending.original, 0, " a  quokka "))
    state.disk.look()
    assert not state.warnings
    state.browser.search("quokka")
    assert state.session.view.ranking.hits(slice(1))[0].id == "red/0.png"
    state.opener.refresh()
    assert state.session.view.dataset.texts[0] == "a quokka"
    assert state.reviewer.effect


def test_an_edit_that_cannot_be_kept_is_not_shown_as_made(spoilt_path):
    state = reviewing(spoilt_path)
    edit_store.store_file().write_bytes(b"damaged" * 200)
    state.mending.make(leaving_out((0,), {}))
    assert not state.mending.edits
    assert "edits.sqlite" in state.warnings[0]
    assert "edits.sqlite" in reviewing(spoilt_path).warnings[0]


def test_edits_that_cannot_be_trained_on_can_be_taken_back_after_a_restart(spoilt_path):
    state = reviewing(spoilt_path)
    queries = state.session.view.evaluation.partition.queries.tolist()
    state.mending.make(leaving_out(tuple(set(range(200)) - set(queries)), {}))
    assert "too few training pairs" in state.warnings[0]
    again = reviewing(spoilt_path)
    again.mending.make(dict.fromkeys(again.mending.edits))
    assert again.session.view.evaluation
    assert not load_dataset(spoilt_path, edits=True).edits
