"""Errors as the window tells them."""

import re

from grmd_gui.common.errors import InputError, explain
from grmd_gui.common.files import state_folder

_IMPORT_OPTION = re.compile(r"(?<!\S)--(map|image-encoder|text-encoder)\b")
_OPTION = re.compile(rf"{_IMPORT_OPTION.pattern}|(?<!\S)--(top|force)\b")
_SENTENCE_END = re.compile(r"(?<=\.)(?=\s+[A-Z])|(?=\n)")


def worded(
    error: BaseException, choices: str = "File → Import with options has the choices."
) -> str:
    """A sentence that advises an option of the commands gives way to `choices`."""
    if not isinstance(error, InputError):
        return f"{explain(error)}\nThe details are in {state_folder() / 'grmd.log'}"
    cause, *rest = _SENTENCE_END.split(str(error))
    message = "".join([cause, *(sentence for sentence in rest if not _OPTION.search(sentence))])
    return f"{message} {choices}" if _IMPORT_OPTION.search("".join(rest)) else message
