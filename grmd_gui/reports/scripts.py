"""Names writing systems, for telling the user what an export cannot show."""

import re
from collections.abc import Sequence

_EMOJI = re.compile("[\u2600-\u27bf\ufe0f\U0001f000-\U0001faff]")


def script_of(character: str) -> str:
    """Unicode's name for its script, such as "Devanagari", or else "emoji" or "symbols"."""
    from fontTools import unicodedata

    name = unicodedata.script_name(unicodedata.script(character))
    if name not in ("Common", "Inherited", "Unknown"):
        return name
    if _EMOJI.match(character):
        return "emoji"
    # Signs that only a few scripts share, such as 。 and ー, go with the first of those.
    sharers = sorted(unicodedata.script_extension(character) - {"Zyyy", "Zinh", "Zzzz"})
    if {"Hani", "Hira"} & set(sharers):
        return "Han"
    return unicodedata.script_name(sharers[0]) if sharers else "symbols"


def examples(characters: Sequence[str]) -> str:
    return " ".join(characters[:5]) + (" …" if len(characters) > 5 else "")
