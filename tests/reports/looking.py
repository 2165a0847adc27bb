"""Measuring a drawn figure as a reader would."""

import itertools

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.text import Text

from grmd_gui.reports.drawing.canvas import styled


def drawn_texts(canvas):
    """Each text that reaches the page, with its box in pixels."""
    found, draw = {}, Text.draw

    def record(text, renderer):
        if text.get_visible() and text.get_text().strip():
            found[text] = Text.get_window_extent(text, renderer)
        draw(text, renderer)

    texts = canvas.findobj(Text)
    with styled(canvas.font_size, "".join(text.get_text() for text in texts)) as fonts:
        for text in texts:
            text.set_fontfamily(fonts.families)
        Text.draw = record
        try:
            canvas.draw(RendererAgg(*np.ceil(canvas.bbox.size), canvas.dpi))
        finally:
            Text.draw = draw
    return found


def clipped(canvas):
    page = canvas.bbox.padded(1)
    return [
        text.get_text()
        for text, box in drawn_texts(canvas).items()
        if not (page.contains(*box.min) and page.contains(*box.max))
    ]


def overlapping(canvas):
    """Slanted texts are left out, since their upright boxes overlap though they do not."""
    boxes = {t: b.padded(-1) for t, b in drawn_texts(canvas).items() if t.get_rotation() % 90 == 0}
    pairs = itertools.combinations(boxes, 2)
    return [(a.get_text(), b.get_text()) for a, b in pairs if boxes[a].overlaps(boxes[b])]
