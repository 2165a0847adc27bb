"""Figures at a given width and font size: exact, legible, and the same when saved later."""

import io
import re

import matplotlib
import numpy as np
import pytest
from matplotlib.collections import QuadMesh
from PIL import Image

from grmd_gui.common.errors import InputError
from grmd_gui.common.guard import Guard
from grmd_gui.methods.registry import METHODS
from grmd_gui.reports.drawing import as_matplotlib
from grmd_gui.reports.plots import (
    Bars,
    Card,
    Figure,
    Heatmap,
    Lines,
    Results,
    Scatter,
    Series,
    Size,
)
from grmd_gui.reports.writing import export_figure
from tests.reports.looking import clipped, drawn_texts, overlapping

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
CLASSES = tuple(f"Animals & Nature {number}" for number in range(10))
TITLES = "Calibrated matching, image → text", "Calibrated matching, text → image"
WORDS = "A brown dog runs across a field of tall grass with a stick in its mouth. " * 3
RNG = np.random.default_rng(0)


def series(count, length):
    methods = list(METHODS.values())[:count]
    return tuple(
        Series(method.label(), RNG.random(length), method.name, at == 1, np.full(length, 0.05))
        for at, method in enumerate(methods)
    )


def results(query, shown, methods=3):
    cards = tuple(
        Card(f"item-{rank}", CLASSES[rank], rank=rank + 1, relevant=rank % 2 == 0, **shown)
        for rank in range(10)
    )
    return [Results(f"{TITLES[0]}: AP 0.512", Card("q", CLASSES[0], **query), cards)] * methods


def curves(count):
    return [Lines(t, "K", "Precision@K", np.arange(1000) + 1, series(count, 1000)) for t in TITLES]


PHOTO, TEXT = {"picture": Image.new("RGB", (300, 200), "teal")}, {"text": WORDS}
POINTS = RNG.normal(size=(200, 2))
MAP = POINTS, ("",) * 200, CLASSES, np.arange(200) % 10, POINTS[:, 0] > 0
PANELS = {
    "two curves": curves(2),
    "every curve": curves(30),
    "bars": [Bars(title, "MAP", CLASSES, series(6, 10)) for title in TITLES],
    "every bar": [Bars(title, "MAP", CLASSES, series(30, 10)) for title in TITLES],
    "heatmaps": [
        Heatmap(title, "Class of the results", "Class", "Share", CLASSES, CLASSES, np.eye(10) / n)
        for n, title in enumerate(TITLES, 1)
    ],
    "maps": [Scatter(title, *MAP) for title in TITLES],
    "queries": results(PHOTO, TEXT) + results(TEXT, PHOTO),
    "features": results({}, {}),
}


def figure_of(kind):
    columns = 1 if kind == "bars" else 2
    return Figure(kind, tuple(PANELS[kind]), "secret.mat: test split", columns, about="Drawn.")


@pytest.mark.parametrize("size", [Size(3.3), Size(3.3, 10), Size(7.16, 9)], ids=str)
@pytest.mark.parametrize("kind", PANELS)
def test_every_text_is_whole_clear_and_in_proportion(kind, size):
    canvas = as_matplotlib(figure_of(kind), size)
    assert clipped(canvas) == overlapping(canvas) == []
    texts = drawn_texts(canvas)
    assert all(0.75 <= text.get_fontsize() / size.font_size <= 1 for text in texts)
    assert not any("secret" in text.get_text() for text in texts)


@pytest.mark.parametrize(("width", "inches"), [("column", 3.5), ("page", 7.16), ("3.3", 3.3)])
def test_a_file_has_exactly_its_width(tmp_path, width, inches):
    for suffix in ("pdf", "svg", "png"):
        export_figure(figure_of("two curves"), tmp_path / f"a.{suffix}", Guard(), Size.of(width, 9))
    assert Image.open(tmp_path / "a.png").width == round(inches * 300)
    pdf = re.search(rb"/MediaBox \[ 0 0 ([\d.]+)", (tmp_path / "a.pdf").read_bytes())
    svg = re.search(rb'width="([\d.]+)pt"', (tmp_path / "a.svg").read_bytes())
    assert [float(pdf[1]), float(svg[1])] == pytest.approx([inches * 72] * 2)
    assert (tmp_path / "a.txt").read_text() == "secret.mat: test split\n\nDrawn.\n"


@pytest.mark.parametrize(
    ("width", "font_size"),
    [("wide", 8), ("nan", 8), (0, 8), (-3, 8), (500, 8), (3, 0), (3, "big"), (2, 12), ([3], 8)],
)
def test_a_bad_size_is_refused(width, font_size):
    with pytest.raises(InputError, match=r"(width|font size) must be|needs a figure at least"):
        Size.of(width, font_size)


def test_saving_later_under_other_settings_gives_the_exported_picture(tmp_path):
    figure, size = figure_of("bars"), Size(3.5, 7)
    export_figure(figure, tmp_path / "a.png", Guard(), size)
    canvas, pdf = as_matplotlib(figure, size), io.BytesIO()
    with matplotlib.rc_context({"font.size": 30, "savefig.bbox": "tight", "pdf.fonttype": 3}):
        canvas.savefig(tmp_path / "later.png")
        canvas.savefig(pdf, format="pdf")
    assert np.array_equal(Image.open(tmp_path / "a.png"), Image.open(tmp_path / "later.png"))
    assert b"/Type3" not in pdf.getvalue()
    canvas.axes[0].set_title("Mine")
    canvas.savefig(tmp_path / "later.png")
    assert not np.array_equal(Image.open(tmp_path / "a.png"), Image.open(tmp_path / "later.png"))


@pytest.mark.parametrize("width", [3.3, 7.16])
def test_three_methods_both_ways_fit_a_page_and_pictures_keep_their_shape(width):
    canvas = as_matplotlib(figure_of("queries"), Size(width))
    assert canvas.get_figheight() <= 9.25
    boxes = [image.get_window_extent() for image in canvas.axes[0].images]
    assert [abs(box.width / box.height) for box in boxes] == pytest.approx([1.5] * (3 + 3 * 5))


def test_a_figure_that_is_taller_than_a_page_says_so():
    (notice,) = as_matplotlib(Figure("query", tuple(results(TEXT, PHOTO, 30)), "")).notices
    assert "more than a page" in notice


def test_six_grids_fit_one_column_with_each_direction_in_a_column_of_its_own():
    ticks = ("0.0001", "0.001", "0.01", "0.1", "1", "10")
    grids = tuple(
        Heatmap(side, *pair, "MAP", ticks, ticks, np.eye(6), of_numbers=True)
        for side in ("i2t", "t2i")
        for pair in ("ba", "ca", "cb")
    )
    canvas = as_matplotlib(Figure("sensitivity", grids, "", 3), Size(3.3, 10))
    assert [axis.get_title() for axis in canvas.axes[:6]] == ["i2t", "t2i"] * 3
    assert canvas.notices == clipped(canvas) == overlapping(canvas) == []


def test_heatmaps_share_one_colour_bar():
    canvas = as_matplotlib(figure_of("heatmaps"))
    meshes = [mesh for axis in canvas.axes[:2] for mesh in axis.findobj(QuadMesh)]
    assert [mesh.get_clim() for mesh in meshes] == [(0, 1), (0, 1)]
    assert len(canvas.axes) == 3 and canvas.axes[2].get_ylabel() == "Share"


def test_a_large_heatmap_is_a_picture_and_lists_what_is_not_zero():
    names = tuple(f"class {number}" for number in range(300))
    values = np.eye(300)
    values[2, 299] = 0.5
    panel = Heatmap("", "x", "y", "v", names, names, values)
    canvas = as_matplotlib(Figure("confusion", (panel, panel), "", 2))
    (image,) = canvas.axes[0].images
    assert (image.get_array() == values).all()
    assert image.get_extent() == [-0.5, 299.5, -0.5, 299.5] and canvas.axes[0].yaxis_inverted()
    assert canvas.get_figheight() < 5 and clipped(canvas) == overlapping(canvas) == []
    listed = list(panel.numbers())
    assert len(listed) == 301 and {"y": "class 2", "x": "class 299", "v": 0.5} in listed


def test_a_maps_key_has_each_class_in_its_points_colour_and_both_shapes():
    canvas = as_matplotlib(figure_of("maps"))
    (legend,), (images, _) = canvas.legends, canvas.axes[0].collections
    keys = dict(zip((t.get_text() for t in legend.texts), legend.legend_handles, strict=True))
    assert (keys.pop("Images").get_marker(), keys.pop("Texts").get_marker()) == ("o", "^")
    assert [name[3:] for name in keys] == list(CLASSES)
    inks = np.array([matplotlib.colors.to_rgb(key.get_color()) for key in keys.values()])
    assert len(np.unique(inks, axis=0)) == 10
    assert images.get_facecolors()[:, :3] == pytest.approx(inks[MAP[3][MAP[4]]])
