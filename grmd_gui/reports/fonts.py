"""Finds installed fonts for the characters that matplotlib's own font lacks."""

import tempfile
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from fontTools.ttLib import TTFont
from matplotlib import font_manager
from matplotlib.font_manager import FontEntry, FontProperties
from matplotlib.ft2font import FT2Font, LoadFlags

from grmd_gui.reports import truetype
from grmd_gui.reports.scripts import examples, script_of

_Kind = Literal["truetype", "postscript", "pictures"]
MAIN = "DejaVu Sans"
# Ships with matplotlib, and draws any character as a box. Left unnamed, it is used with a warning.
_BOXES = "Last Resort High-Efficiency"
_EAST_ASIAN = {"Han", "Hiragana", "Katakana", "Hangul", "Bopomofo"}


@dataclass(frozen=True)
class Fonts:
    families: list[str]  # in the order that matplotlib should try them
    notices: list[str]


@dataclass(frozen=True)
class _Face:
    path: str
    index: int  # within a collection
    name: str
    regular: bool
    kind: _Kind
    characters: frozenset[str]  # those of the wanted ones that it can draw


@contextmanager
def fonts_for(text: str, embedded: bool) -> Iterator[Fonts]:
    """The fonts that draw `text`, which matplotlib knows by these names inside the block.

    `embedded` says that the file will hold the fonts themselves, as a PDF does.
    """
    main = FT2Font(font_manager.findfont(MAIN))
    visible = set(filter(_is_visible, text))
    wanted = {character for character in visible if not main.get_char_index(ord(character))}
    faces = _choose(wanted) if wanted else []
    missing = wanted.difference(*(face.characters for face in faces))
    with ExitStack() as stack:
        families = [stack.enter_context(_registered(face, text, embedded)) for face in faces]
        # Without a bold form of the boxes, matplotlib would warn of every bold text.
        boxes = font_manager.findfont(FontProperties(family=[_BOXES]))
        bold = FontEntry(boxes, name=_BOXES, weight=700, size="scalable")
        font_manager.fontManager.ttflist.append(bold)
        stack.callback(font_manager.fontManager.ttflist.remove, bold)
        yield Fonts([MAIN, *families, *([_BOXES] if wanted else [])], _notices(missing))


@contextmanager
def _registered(face: _Face, text: str, embedded: bool) -> Iterator[str]:
    path, index = face.path, face.index
    with ExitStack() as stack:
        if face.kind == "pictures" or (face.kind == "postscript" and embedded):
            # Windows may refuse to remove a font that matplotlib keeps open.
            folder = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
            remade = Path(folder, "font.ttf")
            truetype.remake(path, index, text, remade)
            path, index = str(remade), 0
        # Named after its file, since a family's name could lead matplotlib to another face.
        for weight in (400, 700):  # it stands in for bold too
            entry = FontEntry(path, index, f"{path} {index}", weight=weight, size="scalable")
            font_manager.fontManager.ttflist.append(entry)
            stack.callback(font_manager.fontManager.ttflist.remove, entry)
        yield entry.name


def _is_visible(character: str) -> bool:
    """Spaces, joiners and the like need no glyph."""
    is_selector = "VARIATION SELECTOR" in unicodedata.name(character, "")
    return not is_selector and unicodedata.category(character) not in ("Cc", "Cf", "Zs")


def _choose(wanted: set[str]) -> list[_Face]:
    """As few faces as will do for each script, so that a word is shaped by one of them."""
    scripts: dict[str, set[str]] = defaultdict(set)
    for character in wanted:
        script = script_of(character)
        scripts["Han" if script in _EAST_ASIAN else script].add(character)
    region = _region(wanted)
    faces = sorted(_installed(wanted), key=lambda face: _order(face, region))
    chosen = set()
    for left in scripts.values():
        while any(face.characters & left for face in faces):
            best = max(faces, key=lambda face: len(face.characters & left))
            chosen.add(best)
            left -= best.characters
    return [face for face in faces if face in chosen]


def _region(characters: set[str]) -> str:
    """Han characters are drawn differently by region, which fonts state in their names."""
    scripts = set(map(script_of, characters))
    if scripts & {"Hiragana", "Katakana"}:
        return "JP"
    return "KR" if "Hangul" in scripts else "SC"


def _order(face: _Face, region: str) -> tuple[object, ...]:
    """Faces that resemble the main font come first. Unifont has everything, but as pixels."""
    words = face.name.split()
    flaws = ("Unifont" in words, not face.regular, "Sans" not in words, "Mono" in words)
    return *flaws, face.kind == "pictures", region not in words, face.name, face.path


def _installed(wanted: set[str]) -> Iterator[_Face]:
    """Reads the system's fonts afresh: matplotlib's list dates from the day it first ran."""
    for path in font_manager.findSystemFonts():
        try:
            faces = _picture_faces(path, wanted) or _outline_faces(path, wanted)
        except Exception:  # parsers raise almost anything on a damaged font; others may serve
            continue
        yield from (face for face in faces if face.characters)


def _picture_faces(path: str, wanted: set[str]) -> list[_Face]:
    with TTFont(path, fontNumber=0, lazy=True) as font:
        if not truetype.has_pictures(font):
            return []
        codes = font.getBestCmap()
        characters = frozenset(character for character in wanted if ord(character) in codes)
        return [_Face(path, 0, font["name"].getBestFamilyName(), True, "pictures", characters)]


def _outline_faces(path: str, wanted: set[str]) -> list[_Face]:
    faces = []
    for index in range(FT2Font(path).num_faces):
        font = FT2Font(path, face_index=index)
        if "lastresort" in font.postscript_name.lower():  # a system's own boxes
            continue
        characters = frozenset(c for c in wanted if _has_outline(font, c))
        regular = font.style_name in ("Regular", "Book", "Normal", "Roman")
        profile = font.get_sfnt_table("maxp")  # whose version 1 belongs to TrueType outlines
        kind: _Kind = "truetype" if profile and profile["version"] == (1, 0) else "postscript"
        faces.append(_Face(path, index, font.family_name, regular, kind, characters))
    return faces


def _has_outline(font: FT2Font, character: str) -> bool:
    """A colour font may list a character, yet keep its shape where matplotlib does not look."""
    glyph = font.get_char_index(ord(character))
    if not glyph:
        return False
    font.load_glyph(glyph, LoadFlags.NO_HINTING)
    vertices, _ = font.get_path()
    return len(vertices) > 0


def _notices(missing: set[str]) -> list[str]:
    scripts: dict[str, list[str]] = defaultdict(list)
    for character in sorted(missing):
        scripts[script_of(character)].append(character)
    return [
        f"The figure shows boxes for {examples(characters)} ({script}), which no installed font "
        f"can draw. Install {_advice(script)}, and export it again."
        for script, characters in scripts.items()
    ]


def _advice(script: str) -> str:
    if script in _EAST_ASIAN:
        return "a font such as Noto Sans CJK (fonts-noto-cjk on Debian)"
    if script == "emoji":
        return "an emoji font such as Noto Emoji (on Debian, fonts-noto-color-emoji)"
    if script == "symbols":
        return "a font that has them"
    return f"a font such as Noto Sans {script} (fonts-noto-core on Debian)"
