"""The Review tab, worked by its keys, with the window's own workers."""

import random
import shutil

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog

from grmd_gui import load_dataset
from grmd_gui.common.files import state_folder
from grmd_gui.data.dataset import ImportOptions
from grmd_gui.data.edit_store import stored_edits
from grmd_gui.data.editing import edited
from grmd_gui.data.edits import changing
from grmd_gui.review.findings import CaptionDoubt
from grmd_gui.ui.dialogs.mending import CaptionDialog, LabelDialog
from grmd_gui.ui.dialogs.viewer import Viewer
from grmd_gui.ui.state.suspects import Suspect, with_displaced
from tests import making
from tests.making import PLAIN
from tests.ui.driving import click, click_card, settle, trigger

Key, CONTROL = Qt.Key, Qt.KeyboardModifier.ControlModifier


def random_review_action(window, rng):
    """One thing that a user might do in the Review tab, which it opens. It waits for nothing, and
    leaves no dialog open."""
    if not window.state.session.view:
        return
    tab = window.frame.tabs.open("Review")

    def edit(key, kind, texts):
        click(tab.buttons[key])
        for dialog in tab.findChildren(kind):
            if dialog.isVisible():
                QTest.keyClicks(dialog.editor, rng.choice(texts))
                QTest.keyClick(dialog.editor, rng.choice([Key.Key_Return] * 3 + [Key.Key_Escape]))

    def pick():
        if tab.list.count:
            click_card(tab.list, rng.randrange(tab.list.count))

    actions = {
        lambda: click(tab.buttons[rng.choice("AAAKXU")]): 8,
        lambda: edit("L", LabelDialog, ["", "1", "red", "new class", "2|3", "|"]): 2,
        lambda: edit("C", CaptionDialog, ["", " and a blue stripe"]): 1,
        lambda: click(rng.choice(list(tab.switch.buttons.values()))): 2,
        lambda: click(tab.test_too): 1,
        pick: 2,
        tab.redo: 1,
        tab.reviewer.start: 1,
    }
    rng.choices(list(actions), list(actions.values()))[0]()


@pytest.fixture
def spoilt_path(pictures_path):
    """A wrong label in training and one in Test, and a test picture's copy in training."""
    rows = making.picture_rows(pictures_path)
    rows[0][2], rows[15][2] = "blue", "red"
    shutil.copy(pictures_path / "blue/7.png", pictures_path / "copy.png")
    making.table(pictures_path / "pairs.csv", [*rows, ["copy.png", "a blue one", "blue", "train"]])
    return pictures_path


def review_tab(qtbot, window):
    with qtbot.waitActive(window):
        window.activateWindow()
    trigger(window, "Review")
    qtbot.waitUntil(window.frame.tabs.pages["Review"].isVisible)
    settle(qtbot, window)
    return window.frame.tabs.pages["Review"]


@pytest.fixture
def window(opened, spoilt_path):
    return opened(spoilt_path, options=ImportOptions(**PLAIN))


@pytest.fixture
def tab(qtbot, window):
    return review_tab(qtbot, window)


@pytest.fixture
def press(qtbot, window):
    """Types where the focus is, and waits for the workers."""

    def press_(*keys, held=Qt.KeyboardModifier.NoModifier):
        for key in keys:
            active = QApplication.activeModalWidget() or window
            active.activateWindow()
            qtbot.waitUntil(active.isActiveWindow)
            send = QTest.keyClicks if isinstance(key, str) else QTest.keyClick
            send(QApplication.focusWidget(), key, held)
            settle(qtbot, window)

    return press_


def go_to(tab, row):
    click_card(tab.list, [suspect.rows[0] for suspect in tab.suspects].index(row))


def test_one_key_accepts_retrains_and_undoes(window, tab, press, spoilt_path, tmp_path):
    files = {path: path.read_bytes() for path in spoilt_path.rglob("*.*")}
    window.set_split("test")
    assert {suspect.rows[0] for suspect in tab.suspects[:2]} == {0, 15}
    go_to(tab, 0)
    assert [box.statement.text for box in tab.detail.boxes] == ["blue", "red"]
    assert tab.detail.picture.picture == spoilt_path / "red/0.png"
    assert tab.detail.caption.text() == "a red circle, café number n0"
    before = making.maps(load_dataset(spoilt_path, **PLAIN))[0]
    press("a")
    after = making.maps(load_dataset(spoilt_path, edits=True, **PLAIN))[0]
    assert window.state.session.view.dataset.label_of(0) == "red"
    assert window.current_map == pytest.approx(after, abs=1e-4)
    assert tab.score.text().startswith(f"MAP {before:.3f} → {after:.3f}")
    assert "Image → text, before and after retraining, on the same 9 test" in tab.remark.text()
    assert "Edited data: 1 label changed" in window.frame.parameters.score.notices.text()
    assert tab.suspect.rows != (0,)

    press("u")
    assert (tab.suspect.rows, tab.score.text()) == ((0,), "No edits yet")
    assert window.current_map == pytest.approx(before, abs=1e-4)
    press("u", held=Qt.KeyboardModifier.ShiftModifier)
    assert load_dataset(spoilt_path, edits=True).label_of(0) == "red"
    press("z", held=CONTROL)
    assert not load_dataset(spoilt_path, edits=True).edits
    assert files == {path: path.read_bytes() for path in spoilt_path.rglob("*.*")}


def test_a_test_item_is_mended_on_a_suggestion_only_when_asked(window, tab, press):
    go_to(tab, 15)
    press("a")
    assert not window.state.mending.edits
    assert "test item" in window.statusBar().currentMessage()
    QTest.keyClick(tab.test_too, Key.Key_Space)
    press("a")
    assert window.state.session.view.dataset.label_of(15) == "green"


def test_a_label_and_a_caption_are_typed(window, tab, press):
    go_to(tab, 0)
    press("l", "GRE|crimson", Key.Key_Escape)
    assert not window.state.mending.edits
    press("l", "GRE", Key.Key_Return)
    assert window.state.session.view.dataset.label_of(0) == "green"
    go_to(tab, 0)
    press("l", "red|dark", Key.Key_Return)
    go_to(tab, 0)
    press("c", " <b>axe", Key.Key_Return)
    dataset = window.state.session.view.dataset
    assert dataset.label_of(0) == "dark|red"
    assert dataset.texts[0] == "a red circle, café number n0 <b>axe"
    assert len(dataset.edits) == 2  # the letters that were typed were no keys


def test_a_displaced_caption_is_offered_to_the_picture_that_lost_its_own(pictures_path):
    dataset = load_dataset(pictures_path, **PLAIN)
    texts = dataset.texts
    doubts = CaptionDoubt(0, 1, 1, texts[1]), CaptionDoubt(1, 1, 2, texts[2]), CaptionDoubt(2, 1)
    found, edits = [Suspect("captions", (doubt.row,), doubt) for doubt in doubts], {}
    assert with_displaced(found, dataset, edits) == found
    for position in range(3):
        edits |= with_displaced(found, dataset, edits)[position].accepting(dataset, edits)
    assert list(edited(dataset, edits).texts[:3]) == [texts[1], texts[2], texts[0]]


def test_duplicates_show_their_splits_and_the_query_stays(window, tab, press):
    press("n", "n")
    copies = [tab.detail.copies.card(at) for at in range(tab.detail.copies.count)]
    assert [(card.id, card.note) for card in copies[:1] + copies[-1:]] == [
        ("blue/7.png", "Test"),
        ("copy.png", "Training"),
    ]
    press(*[Key.Key_Right] * len(copies), "x")
    dataset = window.state.session.view.dataset
    assert [dataset.ids[row] for row in np.flatnonzero(dataset.left_out)] == ["copy.png"]
    press("x")
    assert not window.state.session.view.dataset.edits
    press("a")
    assert not any("overlap" in notice for notice in window.state.session.view.dataset.notices)
    press(Key.Key_Space)
    assert window.findChild(Viewer).isVisible()


@pytest.mark.parametrize("export", ["The corrected table", "Export what is on show"])
def test_edits_return_after_a_restart_and_export(
    qtbot, opened, window, tab, press, choose, tmp_path, export
):
    go_to(tab, 0)
    press("a")
    window.close()
    again = opened()
    tab = review_tab(qtbot, again)
    assert (0,) not in [suspect.rows for suspect in tab.suspects]
    choose(tmp_path / "corrected.csv")
    trigger(again, export)
    settle(qtbot, again)
    assert load_dataset(tmp_path / "corrected.csv").label_of(0) == "red"
    click(tab.switch.buttons["edited"])
    assert [box.statement.text for box in tab.detail.boxes] == ["blue", "red"]
    click(tab.buttons["K"])
    settle(qtbot, again)
    assert again.state.session.view.dataset.label_of(0) == "blue"


def test_pictures_alone_have_their_duplicates(qtbot, opened, tmp_path):
    for number, colour in enumerate(making.COLOURS):
        making.picture(colour, 3 * number).resize((256, 192)).save(tmp_path / f"{colour}.png")
    Image.open(tmp_path / "red.png").resize((128, 96)).save(
        tmp_path / "a small one.jpg", quality=60
    )
    window = opened(tmp_path, options=ImportOptions(**PLAIN))
    tab = review_tab(qtbot, window)
    assert (tab.kind, tab.detail.heading.text()) == ("duplicates", "Near copies")
    assert [tab.detail.copies.card(at).label.split()[0] for at in (0, 1)] == ["256×192", "128×96"]
    click(tab.buttons["A"])
    settle(qtbot, window)
    shown = [hit.id for hit in window.state.session.view.ranking.hits(slice(9))]
    assert sorted(shown) == ["blue.png", "green.png", "red.png"]


@pytest.mark.parametrize("data", ["spoilt_path", "noisy_path"])
def test_after_any_actions_what_is_shown_is_what_is_kept(qtbot, opened, request, data):
    path, rng = request.getfixturevalue(data), random.Random(1)
    window = opened(path, options=ImportOptions(**PLAIN) if path.is_dir() else None)
    review_tab(qtbot, window)
    for step in range(1, 121):
        random_review_action(window, rng)
        qtbot.wait(rng.choice([1, 1, 20]))
        if step % 50 == 0:
            window.state.opener.refresh()
    settle(qtbot, window)
    view = window.state.session.view
    assert not any(dialog.isVisible() for dialog in window.findChildren(QDialog))
    assert window.state.mending.edits == stored_edits(view.dataset)
    assert view.dataset.edits == changing(stored_edits(view.dataset)) != {}
    fresh = load_dataset(path, edits=True, **(PLAIN if path.is_dir() else {}))
    assert window.current_map == pytest.approx(making.maps(fresh, None, "validation")[0], abs=1e-3)
    assert not (state_folder() / "grmd.log").exists()
