"""Writing to stdout and stderr, whatever their encoding and whether or not anyone reads them."""

import codecs
import io
import os
import sys
import unicodedata
from contextlib import suppress
from typing import TextIO

from grmd_gui.common.errors import InputError

_SPELLING = "grmd-spelling"
# The parser takes a stream in "ascii" for a mistake and sends it UTF-8, but accepts another name.
_ASCII = codecs.CodecInfo(
    codecs.lookup("ascii").encode,
    codecs.lookup("ascii").decode,
    incrementalencoder=codecs.getincrementalencoder("ascii"),
    incrementaldecoder=codecs.getincrementaldecoder("ascii"),
    name="grmd_ascii",
)
_SIGNS = {
    "–": "-", "—": "--", "−": "-", "‘": "'", "’": "'", "“": '"', "”": '"', "·": "|", "±": "+/-",
    "×": "x", "†": "+", "→": "->", "≤": "<=", "≥": ">=", "λ": "lambda", "‖": "||",
}  # fmt: skip


def _spell(character: str) -> str:
    """In ASCII: a like sign, a Greek letter's name, a letter without its accent, or an escape."""
    if character in _SIGNS:
        return _SIGNS[character]
    if "α" <= character <= "ω":
        return unicodedata.name(character).split()[-1].lower()
    parts = unicodedata.normalize("NFKD", character)
    plain = "".join(part for part in parts if unicodedata.category(part) != "Mn")
    if plain and plain.isascii() and unicodedata.category(character) != "Sm":  # ≠ is not =
        return plain
    return character.encode("ascii", "backslashreplace").decode()


def _spell_unencodable(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return "".join(map(_spell, error.object[error.start : error.end])), error.end


codecs.register_error(_SPELLING, _spell_unencodable)
codecs.register({_ASCII.name: _ASCII}.get)


def spelt_for(stream: TextIO, text: str) -> str:
    """The text with whatever the stream's encoding lacks spelt out."""
    encoding = stream.encoding or "utf-8"
    return text.encode(encoding, _SPELLING).decode(encoding)


def spell_all_output() -> None:
    """Covers what others print too, such as the parser's help and errors."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            is_ascii = codecs.lookup(stream.encoding).name == "ascii"
            stream.reconfigure(encoding=_ASCII.name if is_ascii else None, errors=_SPELLING)


def flush_quietly() -> None:
    """For what was printed by other means than `write`."""
    with suppress(InputError):
        write(sys.stdout, "")


def write(stream: TextIO, text: str) -> None:
    """If the reader has left, as `head` does, the command goes on unheard and writes its files."""
    try:
        stream.write(text)
        stream.flush()
    except OSError as error:
        # Python would otherwise try what is left again as it exits, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        if stream is sys.stdout and not isinstance(error, BrokenPipeError):
            raise InputError(f"Cannot write the output: {error.strerror}") from error
