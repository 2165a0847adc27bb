"""Users' text as LaTeX that compiles under every engine, with no package.

Libraries for this assume packages such as amssymb and babel, and drop what they cannot convert.
"""

import unicodedata
from itertools import groupby
from typing import Literal

from grmd_gui.reports.scripts import script_of

_SIGNS = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}", "[": "{[}", "*": "$^*$", "†": r"$^\dagger$", "±": r"$\pm$",
    "‡": r"$^\ddagger$", "✓": r"\ifdefined\checkmark\protect\checkmark\else$\surd$\fi{}",
    "✗": r"$\times$", "★": r"$\star$",
    "×": r"$\times$", "−": "$-$", "≤": r"$\leq$", "≥": r"$\geq$", "≠": r"$\neq$",
    "≈": r"$\approx$", "∞": r"$\infty$", "→": r"$\rightarrow$", "←": r"$\leftarrow$",
    "↔": r"$\leftrightarrow$", "′": "$'$", "″": "$''$", "‐": "-", "‑": "-", "‒": "–", "―": "—",
    "ʼ": "’", "ʻ": "‘",
    **{digit: f"$_{value}$" for value, digit in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    **{digit: f"$^{value}$" for value, digit in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
}  # fmt: skip
# Beyond ASCII, what pdfLaTeX reads as it stands.
_NATIVE = set(
    "ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝßàáâãäåæçèéêëìíîïñòóôõöøùúûüýÿ"
    "ĀāĂăĆćČčĎďĒēĖėĚěĞğĪīİıĹĺĽľŁłŃńŇňŌōŐőŒœŔŕŘřŚśŞşŠšŢţŤťŪūŮůŰűŸŹźŻżŽžȘșȚț"
    "–—‘’“”…¡¿§¶©®™°·•‡£€¥¢µ÷¼½¾ªº‰№"
)
_IN_T1 = set("ĄąĘęĮįŲųǪǫÐðÞþĐđŊŋ«»‹›„‚")  # an encoding that LaTeX has loaded, but does not start in
_IN_T2A = set("ЁЂЃЄЅІЇЈЉЊЋЌЎЏҐҒҖҚҢҮҰҲҶҺӘӨ") | set(map(chr, range(ord("А"), ord("Я") + 1)))
_ACCENTS_ABOVE = {
    "\u0300": "`", "\u0301": "'", "\u0302": "^", "\u0303": "~", "\u0304": "=", "\u0306": "u",
    "\u0307": ".", "\u0308": '"', "\u030a": "r", "\u030b": "H", "\u030c": "v",
}  # fmt: skip
_ACCENTS_BELOW = {"\u0323": "d", "\u0326": "textcommabelow", "\u0327": "c", "\u0331": "b"}
_HOOK, _HORN = "\u0309", "\u031b"  # Vietnamese marks that pdfLaTeX's own fonts lack
_MATH_ACCENTS = {"\u0301": r"\acute", "\u0308": r"\ddot"}
_GREEK = {
    **{c: rf"\{unicodedata.name(c).split()[-1].lower()}" for c in "αβγδζηθικμνξπρστυχψω"},
    **{c: rf"\{unicodedata.name(c).split()[-1].title()}" for c in "ΓΔΘΞΠΣΥΦΨΩ"},
    **{c: rf"\mathrm{{{like}}}" for c, like in zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧ", "ABEZHIKMNOPTX", strict=True)},
    "ε": r"\varepsilon", "λ": r"\lambda", "Λ": r"\Lambda", "ο": "o", "ς": r"\varsigma",
    "φ": r"\varphi",
}  # fmt: skip

_Kind = Literal["plain", "likeness", "cyrillic", "lacking"]


def escape(text: str) -> str:
    r"""Text that pdfLaTeX cannot read goes inside `\grmdtext` or `\grmdcyrillic`."""
    runs = groupby(_tidied(text), _kind)
    escaped = "".join(_escape_run("".join(run), kind) for kind, run in runs)
    while "--" in escaped:  # or TeX would join them into a dash
        escaped = escaped.replace("--", "-{}-")
    return escaped


def lacking(text: str) -> list[str]:
    """The characters for which plain pdfLaTeX gets a placeholder."""
    return [c for c in dict.fromkeys(_tidied(text)) if _kind(c) in ("cyrillic", "lacking")]


def is_cyrillic(character: str) -> bool:
    """Whether it is among the Cyrillic letters that pdfLaTeX can be given."""
    return character.upper() in _IN_T2A and "Ё" <= character <= "ӿ"


def _tidied(text: str) -> str:
    """On one line, with accents joined to their letters, and no unseen marks but joiners."""
    line = " ".join(unicodedata.normalize("NFC", text).split())
    kept = (c for c in line if c not in "\u00ad\u200b\u200e\u200f\ufeff")
    return "".join("?" if _is_damage(c) else c for c in kept)


def _is_damage(character: str) -> bool:
    """A control character, or what is left of an undecodable byte: LuaLaTeX stops at those."""
    return character == "\ufffd" or unicodedata.category(character) in ("Cc", "Cs")


def _kind(character: str) -> _Kind:
    if character.isascii() or character in _NATIVE or character in _SIGNS:
        return "plain"
    if is_cyrillic(character):
        return "cyrillic"
    return "likeness" if _likeness(character) else "lacking"


def _escape_run(run: str, kind: _Kind) -> str:
    if kind == "plain":
        return "".join(_SIGNS.get(character, character) for character in run)
    if kind == "cyrillic":
        return rf"\grmdcyrillic{{{run}}}"
    if kind == "lacking":
        return rf"\grmdtext{{{run}}}{{{{[{script_of(run[0]).replace('_', ' ')}]}}}}"
    likeness = "".join(map(_likeness, run))
    if run in _GREEK:  # a lone letter is a symbol, which the other engines' usual font lacks too
        return likeness
    return rf"\grmdtext{{{run}}}{{{likeness}}}"


def _likeness(character: str) -> str:
    """The character built from what pdfLaTeX has, or nothing."""
    if character in _IN_T1:
        return rf"{{\protect\fontencoding{{T1}}\protect\selectfont {character}}}"
    base, *marks = list(unicodedata.normalize("NFD", character))
    if base in _GREEK and all(mark in _MATH_ACCENTS for mark in marks):
        symbol = _GREEK[base]
        for mark in marks:
            symbol = f"{_MATH_ACCENTS[mark]}{{{symbol}}}"
        return f"${symbol}$"
    if base.isascii() and base.isalpha():
        return _accented(base, marks)
    plain = unicodedata.normalize("NFKC", character)  # such as ﬁ and full-width letters
    return plain if plain.isascii() and plain.isalnum() else ""


def _accented(base: str, marks: list[str]) -> str:
    if not set(marks) <= {*_ACCENTS_ABOVE, *_ACCENTS_BELOW, _HOOK, _HORN}:
        return ""
    above = [mark for mark in marks if mark in _ACCENTS_ABOVE or mark == _HOOK]
    letter = rf"\{base}{{}}" if above and base in "ij" else base
    height = 0.5 if base.isupper() or base in "bdfhklt" else 0.0  # of the next mark, in exes
    for position, mark in enumerate(above):
        if mark == _HOOK:
            letter = _stacked(r"\tiny\raisebox{1.9ex}{'}", letter, height)
        elif position:  # TeX cannot put one accent on another
            letter = _stacked(rf"\{_ACCENTS_ABOVE[mark]}{{}}", letter, height)
        else:
            letter = rf"\{_ACCENTS_ABOVE[mark]}{{{letter}}}"
        height += 0.5
    for mark in marks:
        if mark in _ACCENTS_BELOW:
            letter = rf"\{_ACCENTS_BELOW[mark]}{{{letter}}}"
    if _HORN in marks:
        letter += r"\kern-.17em\raisebox{-.3ex}{'}\kern-.08em{}"
    return letter


def _stacked(mark: str, letter: str, height: float) -> str:
    raised = rf"\raisebox{{{height}ex}}{{{mark}}}"
    return rf"\mbox{{\protect\ooalign{{\hfil{raised}\hfil\crcr {letter}}}}}"
