"""Remakes a few characters of a font as TrueType outlines, which matplotlib handles best.

It cannot load a font of colour bitmaps at all, and embeds PostScript outlines in a PDF under the
wrong type, which not every reader forgives.
"""

import io
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from fontTools import subset
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.cu2quPen import Cu2QuPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTFont
from PIL import Image

from grmd_gui.common.arrays import Array

_PICTURE_TABLES = ("CBDT", "sbix")  # Google's and Apple's
_KEPT_TABLES = {
    "GlyphOrder", "head", "hhea", "hmtx", "maxp", "cmap", "name", "OS/2", "post",
    "GSUB", "GPOS", "GDEF", "glyf", "loca", "CFF ", "CFF2", "CBLC", *_PICTURE_TABLES,
}  # fmt: skip
_EMOJI_HEIGHT, _EMOJI_DEPTH = 1.1, 0.22  # in ems; the depth is below the baseline


def has_pictures(font: TTFont) -> bool:
    return any(table in font for table in _PICTURE_TABLES)


def remake(source: str, index: int, characters: Iterable[str], target: Path) -> None:
    """Write a font of these characters, with their ligatures and other shaped forms."""
    with TTFont(source, fontNumber=index, lazy=True) as font:
        for table in set(font.keys()) - _KEPT_TABLES:
            del font[table]
        subsetter = subset.Subsetter(subset.Options(layout_features=["*"], drop_tables=[]))
        subsetter.populate(text="".join(characters) + "\u200d\ufe0f")  # these join emoji
        subsetter.subset(font)
        glyphs = _traced(font) if has_pictures(font) else _quadratic(font)
        for table in {"CFF ", "CFF2", "CBLC", *_PICTURE_TABLES} & set(font.keys()):
            del font[table]
        builder = FontBuilder(font=font)
        builder.isTTF, font.sfntVersion = True, "\0\1\0\0"
        font["head"].glyphDataFormat = 0
        builder.setupGlyf(glyphs)
        widths = {name: font["hmtx"][name][0] for name in glyphs}
        builder.setupHorizontalMetrics({name: (widths[name], glyphs[name].xMin) for name in glyphs})
        builder.setupMaxp()
        builder.setupPost(keepGlyphNames=False)
        builder.save(target)


def _quadratic(font: TTFont) -> dict[str, Any]:
    glyphs = {}
    for name, outline in font.getGlyphSet().items():
        pen = TTGlyphPen(None)
        outline.draw(Cu2QuPen(pen, max_err=1.0, reverse_direction=True))
        glyphs[name] = pen.glyph()
    return glyphs


def _traced(font: TTFont) -> dict[str, Any]:
    from skimage.measure import approximate_polygon, find_contours

    em, pictures, glyphs = font["head"].unitsPerEm, _pictures(font), {}
    for name in font.getGlyphOrder():
        pen = TTGlyphPen(None)
        if name in pictures:
            ink = _line_drawing(Image.open(io.BytesIO(pictures[name])))
            scale = _EMOJI_HEIGHT * em / len(ink)
            left = (font["hmtx"][name][0] - scale * ink.shape[1]) / 2
            top = (_EMOJI_HEIGHT - _EMOJI_DEPTH) * em
            for contour in find_contours(ink, 0.5, positive_orientation="low"):
                corners = approximate_polygon(contour, tolerance=0.3)
                points = [(left + scale * column, top - scale * row) for row, column in corners]
                pen.moveTo(points[0])
                for point in points[1:]:
                    pen.lineTo(point)
                pen.closePath()
        glyphs[name] = pen.glyph()
    return glyphs


def _pictures(font: TTFont) -> dict[str, bytes]:
    """Each glyph's PNG file, at the font's largest size."""
    if "sbix" in font:
        glyphs = font["sbix"].strikes[max(font["sbix"].strikes)].glyphs
        return {name: g.imageData for name, g in glyphs.items() if g.graphicType == "png "}
    return {name: glyph.imageData for name, glyph in font["CBDT"].strikeData[-1].items()}


def _line_drawing(picture: Image.Image) -> Array:
    """Ink from 0 to 1: the silhouette's edge, the edges between colours, and what is dark."""
    from scipy import ndimage

    pixels = np.asarray(
        picture.convert("RGBA").resize((picture.width * 128 // picture.height, 128))
    )
    pixels = np.pad(pixels / 255, ((4, 4), (4, 4), (0, 0)))
    opacity = pixels[..., 3:]
    on_white = pixels[..., :3] * opacity + 1 - opacity
    change = ndimage.morphological_gradient(np.dstack([on_white, opacity]), size=(4, 4, 1))
    ink = (change.max(axis=2) > 0.3) | (on_white.max(axis=2) < 0.3)
    return np.pad(ndimage.gaussian_filter(ink.astype(float), 0.8), 1)
