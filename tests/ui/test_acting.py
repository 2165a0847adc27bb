"""Looking at results large, copying them, and exporting a selection."""

import base64
import csv
import io
import re
from html.parser import HTMLParser

import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtGui import QDesktopServices, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from grmd_gui import load_dataset
from grmd_gui.data.dataset import ImportOptions
from grmd_gui.ui.dialogs.viewer import Viewer
from tests.making import PLAIN, picture_rows, table
from tests.ui.driving import click, click_card, settle, shown_ids, trigger, type_search

HELD, KEY = Qt.KeyboardModifier, Qt.Key
HOSTILE = "=1+1 <script>alert(1)</script> & red"


@pytest.fixture
def found(qtbot, opened, tmp_path):
    """A window that shows a search. Each picture has a second caption."""
    rows = picture_rows(tmp_path / "data")
    rows += [[path, f"{HOSTILE} {n}", *rest] for n, (path, _, *rest) in enumerate(rows)]
    table(tmp_path / "data" / "pairs.csv", rows)
    window = opened(tmp_path / "data", options=ImportOptions(**PLAIN))
    type_search(window, "n4")
    settle(qtbot, window)
    yield window
    QApplication.clipboard().clear()


def select(window, *ranks):
    grid = window.frame.results.grid
    for rank in ranks:
        click_card(grid, rank, HELD.ControlModifier)
    return [grid.card(rank).id for rank in ranks]


def is_the_picture(image, path):
    plain = QImage.Format.Format_RGB32
    return image.convertToFormat(plain) == QImage(str(path)).convertToFormat(plain)


def test_space_shows_a_result_large_and_arrows_step(qtbot, found, tmp_path, monkeypatch):
    grid, opened_urls = found.frame.results.grid, []
    monkeypatch.setattr(QDesktopServices, "openUrl", opened_urls.append)
    click_card(grid, 1)
    QTest.keyClick(grid, KEY.Key_Space)
    viewer = found.findChild(Viewer)
    qtbot.waitUntil(viewer.isActiveWindow)
    QTest.keyClick(viewer, KEY.Key_Right)
    settle(qtbot, found)
    card, path = grid.card(2), tmp_path / "data" / grid.card(2).id
    facts = {name: text.text().replace("\u200b", "") for name, text in viewer.facts.items()}
    assert (facts["Path"], facts["Classes"], facts["Split"]) == (str(path), card.label, "Training")
    assert card.caption in facts["Captions"] and HOSTILE in facts["Captions"]
    assert is_the_picture(viewer.picture.image, path) and found.frame.results.current_rank() == 2

    assert grid.selection == {2}

    QTest.keyClick(viewer, KEY.Key_C, HELD.ControlModifier | HELD.ShiftModifier)
    assert QApplication.clipboard().text() == str(path)
    click(viewer.buttons["Copy picture"])
    settle(qtbot, found)
    assert is_the_picture(QApplication.clipboard().image(), path)
    click(viewer.buttons["Show in folder"])
    assert [url.toLocalFile() for url in opened_urls] == [str(path.parent)]
    click(viewer.buttons["Find pictures like it"])
    settle(qtbot, found)
    assert found.frame.results.header.card.id == card.id == shown_ids(grid)[0]


def test_the_keys_copy_a_picture_and_the_selected_paths(qtbot, found, tmp_path):
    ids, grid = select(found, 0, 2), found.frame.results.grid
    QTest.keyClick(grid, KEY.Key_C, HELD.ControlModifier)
    settle(qtbot, found)
    assert is_the_picture(QApplication.clipboard().image(), tmp_path / "data" / ids[1])
    trigger(found, "Copy path")
    assert QApplication.clipboard().text().split("\n") == [str(tmp_path / "data" / i) for i in ids]


def test_a_selection_runs_in_rank_order_and_follows_its_items(qtbot, window):
    grid = window.frame.results.grid
    click_card(grid, 3)
    click_card(grid, 9, HELD.ShiftModifier)
    click_card(grid, 5, HELD.ControlModifier)
    assert (
        grid.selection == {3, 4, 6, 7, 8, 9} and window.frame.results.chosen.text() == "6 selected"
    )
    ids = {grid.card(rank).id for rank in grid.selection}
    window.set_parameter("beta1", 90)
    settle(qtbot, window)
    assert {grid.card(rank).id for rank in grid.selection} == ids
    assert grid.selection != {3, 4, 6, 7, 8, 9}
    click_card(window.frame.queries.grid, 2)
    settle(qtbot, window)
    assert not grid.selection


def test_files_are_copied_whole_and_none_is_lost_to_a_shared_name(qtbot, found, choose, tmp_path):
    ids = select(found, 0, 1, 2)
    assert {name.split("/")[1] for name in ids} == {"4.png"}
    choose(out := tmp_path / "data" / "picked")
    trigger(found, "Selected results as files")
    settle(qtbot, found)
    copies = [(out / name).read_bytes() for name in ("4.png", "4-2.png", "4-3.png")]
    assert copies == [(tmp_path / "data" / name).read_bytes() for name in ids]
    assert load_dataset(tmp_path / "data").picture_count == 36


def test_csv_has_every_caption_as_text(qtbot, found, choose, tmp_path):
    ids = select(found, 1, 4)
    choose(tmp_path / "out.csv")
    trigger(found, "Selected results as CSV")
    settle(qtbot, found)
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["rank"], row["id"]) for row in rows] == [("2", ids[0])] * 2 + [("5", ids[1])] * 2
    assert "café" in rows[0]["caption"] and rows[1]["caption"].startswith(f"'{HOSTILE}")


def test_the_page_holds_its_pictures_and_nothing_that_runs(qtbot, found, choose, tmp_path):
    ids = select(found, 0, 3)
    choose(tmp_path / "out.html")
    trigger(found, "Selected results as a web page")
    settle(qtbot, found)
    page, parser, tags, words = (tmp_path / "out.html").read_text("utf-8"), HTMLParser(), [], []
    parser.handle_starttag, parser.handle_data = lambda *tag: tags.append(tag), words.append
    parser.feed(page)
    assert "script" not in dict(tags) and HOSTILE in " ".join(words) and "“n4”" in words
    assert str(tmp_path) not in page and not re.search("https?:", page)
    sources = [dict(attributes)["src"] for tag, attributes in tags if tag == "img"]
    for source, name in zip(sources, ids, strict=True):
        picture = Image.open(io.BytesIO(base64.b64decode(source.partition(",")[2])))
        original = Image.open(tmp_path / "data" / name)
        means = [image.resize((1, 1)).getpixel((0, 0)) for image in (picture, original)]
        assert picture.size == original.size and means[0] == pytest.approx(means[1], abs=4)
