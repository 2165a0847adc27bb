"""A method keeps its colour, no two series look alike, and ours stands out."""

import numpy as np
import pytest

from grmd_gui.methods.registry import METHODS
from grmd_gui.reports.drawing import as_matplotlib
from grmd_gui.reports.looks import looks_of
from grmd_gui.reports.plots import Bars, Figure, Lines, Series


def series(methods, ours=None):
    return tuple(Series(name, np.array([0.1, 0.2]), name, name == ours) for name in methods)


def curves(methods, ours=None):
    panel = Lines("", "x", "y", np.arange(2.0), series(methods, ours))
    return as_matplotlib(Figure("pr", (panel,), ""))


def test_a_method_keeps_its_colour_in_any_company_order_and_figure():
    every = {line.get_label(): line.get_color() for line in curves([*METHODS, "my"]).axes[0].lines}
    assert len(set(every.values())) == len(every)
    few = ["my", "jrl", "cca"]
    assert [line.get_color() for line in curves(few).axes[0].lines] == [every[name] for name in few]
    bars = as_matplotlib(Figure("", (Bars("", "y", ("a", "b"), series(few[::-1])),), "")).axes[0]
    inks = [
        "#" + bytes(round(255 * c) for c in b[0].get_facecolor()[:3]).hex() for b in bars.containers
    ]
    assert inks == [every[name].lower() for name in few[::-1]]


@pytest.mark.parametrize(
    "methods",
    [list(METHODS), ["grmd"] * 20, [*METHODS, *["cca"] * 8, *(f"own {n}" for n in range(20))]],
    ids=["all", "one at many settings", "both, and others"],
)
@pytest.mark.parametrize("ours", [None, "grmd", "cca"])
def test_no_two_series_look_alike(methods, ours):
    looks = looks_of(series(methods, ours))
    assert len({(look.dashes, look.marker, look.filled) for look in looks}) == len(methods)  # grey
    assert len({(look.colour, look.hatch) for look in looks}) == len(methods)


def test_ours_has_a_colour_of_its_own_and_is_thicker_on_top_and_bold():
    canvas = curves(METHODS, ours="cca")
    others = {line.get_label(): line for line in canvas.axes[0].lines}
    ours = others.pop("cca")
    for line in others.values():
        assert line.get_color() != ours.get_color() and line.get_zorder() < ours.get_zorder()
        assert line.get_linewidth() < ours.get_linewidth() / 1.5
    bold = [text.get_text() for text in canvas.legends[0].texts if text.get_weight() == "bold"]
    assert bold == ["cca"]
    assert curves(["my"], ours="my").axes[0].lines[0].get_color() == ours.get_color()
