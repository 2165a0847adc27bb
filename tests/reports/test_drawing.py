"""Exported figures: every script, legible names, a full disk, and a host's settings."""

import errno
import gc
import io
import itertools
import shutil
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import matplotlib
import matplotlib.figure
import numpy as np
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import newTable
from fontTools.ttLib.tables.sbixGlyph import Glyph
from fontTools.ttLib.tables.sbixStrike import Strike
from matplotlib import font_manager
from PIL import Image
from scipy import ndimage

from grmd_gui.reports.drawing import draw
from grmd_gui.reports.plots import Bars, Card, Figure, Heatmap, Lines, Results, Scatter, Series
from tests.reports.looking import clipped, overlapping

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")
UNASSIGNED = "\U000f0041"  # for private use, so only a test's own font has it


def titled(title):
    return Figure("bars", (Bars(title, "MAP", ("a", "b"), (Series("s", np.ones(2)),)),), "")


def needs(family):
    listed = shutil.which("fc-list") and subprocess.check_output(["fc-list", family])
    if not listed or not shutil.which("pdffonts"):
        pytest.skip(f"needs the font {family}, and poppler")


def pixels(figure, path):
    assert not draw(figure, path)
    return np.asarray(Image.open(path).convert("L"))


@pytest.fixture
def drawn(monkeypatch):
    """The matplotlib figures that were saved."""
    canvases, save = [], matplotlib.figure.Figure.savefig

    def record(canvas, *arguments, **options):
        canvases.append(canvas)
        save(canvas, *arguments, **options)

    monkeypatch.setattr(matplotlib.figure.Figure, "savefig", record)
    return canvases


@pytest.mark.parametrize(
    ("family", "text", "other"),
    [
        ("Noto Sans CJK JP", "猫と고", "犬の양"),
        ("Noto Sans Devanagari", "किताब", "पिचाल"),
        ("Noto Color Emoji", "🚀🚗", "🚂🚲"),
    ],
)
def test_installed_fonts_draw_the_users_text(tmp_path, family, text, other):
    needs(family)
    # A box shows only a character's block, and these texts agree block for block.
    first, second = (pixels(titled(title), tmp_path / "a.png") for title in (text, other))
    assert not np.array_equal(first, second)
    assert draw(titled(text), tmp_path / "a.pdf") == draw(titled(text), tmp_path / "a.svg") == []
    assert "LastResort" not in (tmp_path / "a.svg").read_text("utf-8")
    fonts = subprocess.run(["pdffonts", tmp_path / "a.pdf"], capture_output=True, text=True)
    rows = fonts.stdout.splitlines()[2:]
    assert fonts.stderr == "" and all("CID TrueType" in row for row in rows)
    assert "LastResort" not in fonts.stdout


def test_ours_is_bold_in_any_script_without_complaint(tmp_path, caplog):
    needs("Noto Sans CJK JP")
    series = Series("猫", np.ones(1), ours=True), Series("s", np.ones(1))
    assert draw(Figure("bars", (Bars("", "MAP", ("a",), series),), ""), tmp_path / "a.svg") == []
    assert "LastResort" not in (tmp_path / "a.svg").read_text("utf-8") and not caplog.records


def title_marks(figure, path):
    """The sizes of the separate marks above the bars."""
    ink = pixels(figure, path) < 128
    plain = pixels(titled(" "), path) < 128
    top = np.flatnonzero(plain[:, plain.shape[1] // 3]).min()
    rows = np.flatnonzero(ink[:top, 200:].any(axis=1))
    start = rows[np.flatnonzero(np.diff(rows) > 15)[0] + 1]  # past the legend
    marks, _ = ndimage.label(ink[start : start + 36, 200:], np.ones((3, 3)))
    return [marks[place] > 0 for place in ndimage.find_objects(marks)]


def test_words_are_shaped(tmp_path):
    needs("Noto Sans Devanagari")
    assert len(title_marks(titled("سلم"), tmp_path / "a.png")) == 1  # three letters, joined
    (conjunct,), (letter,) = (title_marks(titled(t), tmp_path / "a.png") for t in ("क्ष", "ष"))
    assert conjunct.shape[1] < 1.5 * letter.shape[1]


@pytest.mark.parametrize("kind", ["outlines", "pictures"])
def test_a_font_installed_later_is_used(tmp_path, monkeypatch, kind):
    (notice,) = draw(titled(UNASSIGNED), tmp_path / "a.png")
    assert UNASSIGNED in notice
    pen, builder = TTGlyphPen(None), FontBuilder(1000)
    if kind == "outlines":
        pen.moveTo((0, 0))
        for corner in [(0, 700), (700, 700), (700, 0)]:
            pen.lineTo(corner)
        pen.closePath()
    builder.setupGlyphOrder([".notdef", "square"])
    builder.setupCharacterMap({ord(UNASSIGNED): "square"})
    builder.setupGlyf({"square": pen.glyph(), ".notdef": TTGlyphPen(None).glyph()})
    builder.setupHorizontalMetrics({".notdef": (800, 0), "square": (800, 0)})
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": "Late", "styleName": "Regular", "psName": "Late"})
    builder.setupOS2()
    builder.setupPost()
    if kind == "pictures":  # as Apple's emoji are kept
        picture, strike = io.BytesIO(), Strike(ppem=64)
        Image.new("RGBA", (64, 64), "black").save(picture, "png")
        square = Glyph("square", graphicType="png ", imageData=picture.getvalue())
        strike.glyphs["square"] = square
        builder.font["sbix"] = newTable("sbix")
        builder.font["sbix"].strikes[64] = strike
    builder.save(tmp_path / "late.ttf")
    (tmp_path / "damaged.ttf").write_bytes(b"\0\1\0\0 not a font")
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: map(str, tmp_path.glob("*.ttf")))
    (mark,) = title_marks(titled(UNASSIGNED), tmp_path / "a.png")
    assert mark.mean() > 0.95 and mark.shape[1] > 20


@pytest.mark.parametrize("kind", ["pdf", "svg", "png"])
def test_what_no_font_has_is_named(tmp_path, monkeypatch, kind):
    monkeypatch.setenv("MPL_IGNORE_SYSTEM_FONTS", "1")
    notices = draw(titled("猫 कि 🚀 Привет ❤️"), tmp_path / f"a.{kind}")
    expected = [("क", "Noto Sans Devanagari"), ("猫", "Noto Sans CJK"), ("🚀", "emoji font")]
    for notice, (character, advice) in zip(notices or [], expected, strict=True):
        assert character in notice and advice in notice


def test_odd_content_draws_no_warning(tmp_path):
    odd, nothing = "_a\tb\r\x07\udcff\u3000\u200d", np.full(1, np.nan)
    long = tuple(f"{'W' * 60}{number}" for number in range(13))
    panels = [
        Lines(odd, "x", "y", np.ones(1), (Series(odd, nothing),)),
        Bars(odd, "y", (odd,), (Series(odd, nothing),)),
        Bars("", "y", long[:2], tuple(Series(name, np.zeros(2)) for name in long)),
        Heatmap("", "x", "y", "v", long[:9], long[:9], np.eye(9)),
        Heatmap("", "x", "y", "v", (odd, "b"), (odd,), np.array([[np.nan, 1]])),
        Results(odd, Card(odd, odd, "long " * 200), ()),
        Heatmap("", "x", "y", "v", ("a",), ("b",), np.full((1, 1), np.nan)),
    ]
    for panel in panels:
        assert not draw(Figure("odd", (panel,), odd * 20), tmp_path / "a.pdf")


def crowded(classes):
    rng = np.random.default_rng(0)
    class_of = np.arange(10 * classes) % classes
    names = tuple(f"class number {number}" for number in range(classes))
    points = rng.normal(size=(len(class_of), 2))
    ids = ("",) * len(points)
    return Figure("map", (Scatter("", points, ids, names, class_of, points[:, 0] > 0),), "")


@pytest.mark.parametrize("classes", [21, 80])
def test_every_name_on_a_map_is_clear_of_the_others(tmp_path, drawn, classes):
    assert not draw(crowded(classes), tmp_path / "a.png")
    (axis,) = drawn[0].axes
    drawn[0].draw_without_rendering()
    boxes = [name.get_window_extent() for name in axis.texts if name.get_visible()]
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))
    assert len(boxes) == classes


def test_a_map_says_when_it_cannot_name_every_class(tmp_path, drawn):
    (notice,) = draw(crowded(300), tmp_path / "a.svg")
    assert f"{sum(name.get_visible() for name in drawn[0].axes[0].texts)} of its 300" in notice


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("kind", ["pdf", "svg", "png"])
def test_a_full_disk_is_a_plain_error(tmp_path, monkeypatch, kind):
    late = []
    monkeypatch.setattr(sys, "unraisablehook", late.append)
    (tmp_path / f"a.{kind}").symlink_to("/dev/full")
    with pytest.raises(OSError) as caught:
        draw(crowded(20), tmp_path / f"a.{kind}")
    assert caught.value.errno == errno.ENOSPC
    del caught
    gc.collect()
    assert late == []


def test_exports_on_two_threads_neither_change_nor_heed_the_host(tmp_path):
    expected = pixels(titled("a"), tmp_path / "alone.png")
    host = {"font.size": 31, "text.usetex": True, "savefig.bbox": "tight", "font.family": "serif"}
    paths = [tmp_path / f"{number}.png" for number in range(6)]
    with matplotlib.rc_context(host), ThreadPoolExecutor(3) as threads:
        before = dict(matplotlib.rcParams.copy()), list(warnings.filters)
        found = list(threads.map(pixels, itertools.repeat(titled("a")), paths))
        assert (dict(matplotlib.rcParams.copy()), warnings.filters) == before
    assert all(np.array_equal(picture, expected) for picture in found)


def test_cards_hold_wide_text_and_keep_marks_with_their_letters(tmp_path, drawn):
    needs("Noto Sans CJK JP")
    texts = ["一只橙色的猫坐在窗台上" * 9, "แมวสีส้มนั่งอยู่ริมหน้าต่างมองดูฝนตกข้างนอก"]
    cards = tuple(Card("id", text, text, rank=1, score=0.5) for text in texts)
    draw(Figure("query", (Results("", Card("id", "a"), cards),), ""), tmp_path / "a.svg")
    svg = (tmp_path / "a.svg").read_text("utf-8")
    assert "LastResort" not in svg and "\nิ" not in svg
    assert clipped(drawn[0]) == overlapping(drawn[0]) == []
