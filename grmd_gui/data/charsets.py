"""Turning text files into text: Unicode and Windows-1252 unasked, anything else by name."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from grmd_gui.common.errors import InputError, Roles, UnclearInput, reading
from grmd_gui.common.limits import require_text_size
from grmd_gui.data.names import NONE
from grmd_gui.data.text import tidy

_WESTERN = "cp1252"
# What spreadsheets and editors save. Rarer ones would only mislead the detector on short texts.
_USUAL = (
    *("utf-8", "cp1250", "cp1251", _WESTERN, "cp1253", "cp1254", "cp1255", "cp1256", "cp1257"),
    *("cp1258", "cp874", "cp932", "gb18030", "cp949", "big5hkscs", "euc_jis_2004"),
    *("mac-roman", "cp850", "cp866", "koi8-r"),
)
_CLOSE = 0.8  # a guess with this share of the best one's confidence ties with it


def named_encoding(mapping: Mapping[str, str]) -> str | None:
    encoding = mapping.get("encoding", NONE)
    if encoding == NONE:
        return None
    try:
        b" ".decode(encoding, errors="replace")
    except (LookupError, ValueError) as error:
        raise InputError(
            f"Unknown encoding {encoding!r}. The usual ones are: {', '.join(_USUAL)}."
        ) from error
    return encoding


def read_text(path: Path, encoding: str | None = None) -> str:
    return read_texts([path], encoding)[path]


def read_texts(paths: Iterable[Path], encoding: str | None = None) -> dict[Path, str]:
    """Each file's text. `encoding` is that of the files that are not plainly Unicode.

    Those files are judged together, because one short caption says little about its encoding.
    """
    texts, others = {}, {}
    for path in paths:
        with reading(path, "text"):
            require_text_size(path.stat().st_size, path)
            data = path.read_bytes()
        text = None if encoding and data.isascii() else _as_unicode(data)
        if text is None:
            others[path] = data
        else:
            texts[path] = text
    if others and not encoding:
        _require_western(others)
    for path, data in others.items():
        texts[path] = data.decode(encoding or _WESTERN, errors="replace").removeprefix("\ufeff")
    return texts


def _as_unicode(data: bytes) -> str | None:
    try:
        return data.decode(json.detect_encoding(data))  # UTF-8, or else by its byte-order mark
    except UnicodeDecodeError:
        return None


def _require_western(files: dict[Path, bytes]) -> None:
    """Almost any bytes decode as Windows-1252, so ask unless that is their likeliest reading."""
    places: dict[bytes, str] = {}  # of each line that is not ASCII
    for path, data in files.items():
        form = json.detect_encoding(data)
        if form not in ("utf-8", "utf-8-sig"):
            raise _unclear(f"{path} is damaged", data[:80], form)
        for number, line in enumerate(data.splitlines(), 1):
            if not line.isascii():
                places.setdefault(line, f"{path}, line {number}")
    likeliest = _likeliest(list(places))
    reference = "utf-8" if likeliest == "utf-8" else _WESTERN
    for line, place in places.items():
        shown = line.decode(reference, errors="replace")
        if "\ufffd" in shown or shown != line.decode(likeliest, errors="replace"):
            start = next(at for at, byte in enumerate(line) if byte > 127)
            raise _unclear(f"{place} is not valid UTF-8", line[max(0, start - 30) :], likeliest)


def _likeliest(lines: list[bytes]) -> str:
    import chardet

    sample = b"\n".join(lines)
    # Detectors rule UTF-8 out at its first stray byte, so that reading is weighed here.
    intact = sample.decode("utf-8", errors="ignore")
    letters = len(intact) - len(intact.encode("ascii", errors="ignore"))
    stray_bytes = len(sample) - len(intact.encode())
    if letters >= stray_bytes:
        return "utf-8"
    guesses = chardet.detect_all(
        sample, ignore_threshold=True, include_encodings=_USUAL, compat_names=False
    )
    confidence = {guess["encoding"]: guess["confidence"] for guess in guesses}
    if confidence.get(_WESTERN, 0) < _CLOSE * guesses[0]["confidence"]:
        return guesses[0]["encoding"] or _WESTERN
    return "utf-8" if any(map(_as_unicode, lines)) else _WESTERN


def _unclear(cause: str, excerpt: bytes, likeliest: str) -> UnclearInput:
    readings = {
        name: tidy(excerpt.decode(name, errors="replace")[:70]) for name in (likeliest, *_USUAL)
    }
    return UnclearInput(
        f"{cause}. As {likeliest} it reads {readings[likeliest]!r}. If that will do, use "
        f"--map encoding={likeliest}; otherwise name another encoding, or save the file as UTF-8.",
        Roles({"encoding": readings}),
    )
