"""Cutting text of any script into the terms that a vocabulary counts."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import lru_cache
from itertools import pairwise

import regex

# Marks that writers may leave out: stress, Hebrew and Arabic points, joiners, Arabic stretching.
# Vowel signs and tones in Indic and South-East Asian scripts are spelling, and are not among them.
_OPTIONAL = regex.compile(
    r"[\p{Inherited}\N{ARABIC TATWEEL}[\p{M}&&[\p{Hebrew}\p{Arabic}\p{Syriac}]]]", regex.V1
)
# Scripts whose accents are dropped. Others' make new letters, as in й and パ.
_FOLDED = regex.compile(r"[\p{Latin}\p{Greek}\p{Arabic}ё]+")
# Scripts without spaces between words; Line_Break=SA is Thai, Lao, Khmer, Myanmar and their kin.
# Korean has spaces, but joins particles to its words.
_UNSPACED = r"[[\p{Han}\p{Hangul}\p{scx=Hiragana}\p{scx=Katakana}\p{Line_Break=SA}]&&[\p{L}\p{Nl}]]"
_SPACED = rf"[[\p{{L}}\p{{N}}]--{_UNSPACED}]"
_RUNS = regex.compile(rf"({_SPACED}[{_SPACED}\p{{M}}]+)|((?:{_UNSPACED}\p{{M}}*)+)", regex.V1)
_ASCII_WORDS = regex.compile(r"[a-z0-9]{2,}")
_CLUSTERS = regex.compile(r"\P{M}\p{M}*")
_SYLLABLE = regex.compile(r"[\p{Han}\p{Hangul}]|.\p{M}")
_VIETNAMESE = regex.compile(r"[ơưạ-ỹ]")


def terms(text: str, homographs: Collection[str] = ()) -> list[str]:
    """Words of two characters or more, without accents unless their bare form is in `homographs`.

    Text without spaces gives each pair of neighbouring characters, and those single characters
    that may be a word.
    """
    if text.isascii():
        return _ASCII_WORDS.findall(text.lower())
    found = []
    for word, run in _RUNS.findall(_normal(text)):
        if word:
            plain = bare(word)
            found.append(word if plain in homographs else plain)
        else:
            clusters = _CLUSTERS.findall(run)
            found += [one for one in clusters if one == run or _SYLLABLE.match(one)]
            found += [first + second for first, second in pairwise(clusters)]
    return found


def find_homographs(texts: Iterable[str]) -> frozenset[str]:
    """The bare forms that stand for several words in `texts`, as "ma" does for "má" and "mà".

    A word with no accents may be a lazy spelling, as "cafe" is, so it counts only in Vietnamese.
    """
    spellings = defaultdict(set)
    for text in texts:
        if text.isascii():
            continue
        normal = _normal(text)
        is_vietnamese = bool(_VIETNAMESE.search(normal))
        for word, _ in _RUNS.findall(normal):
            plain = bare(word)
            if word != plain or is_vietnamese:
                spellings[plain].add(word)
    return frozenset(plain for plain, words in spellings.items() if len(words) > 1)


@lru_cache(maxsize=1 << 14)
def bare(word: str) -> str:
    """`word` without its accents."""
    return _FOLDED.sub(_without_marks, word)


def _without_marks(letters: regex.Match[str]) -> str:
    return _OPTIONAL.sub("", unicodedata.normalize("NFD", letters[0]))


def _normal(text: str) -> str:
    """Composing comes first, so that a mark that is part of a letter is not taken for optional."""
    return _OPTIONAL.sub("", unicodedata.normalize("NFKC", text).lower())
