"""What the window tells the user, and how it words errors."""

import re
from collections.abc import Callable
from functools import partial

from grmd_gui.common.errors import Cancelled, InputError, explain
from grmd_gui.common.files import state_folder
from grmd_gui.features.downloading import DownloadNeeded, downloads
from grmd_gui.ui.state.events import Event

_IMPORT_OPTION = re.compile(r"(?<!\S)--(map|encoder|image-encoder|text-encoder)\b")
_OPTION = re.compile(rf"{_IMPORT_OPTION.pattern}|(?<!\S)--(top|force|set)\b")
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


class Messages:
    def __init__(self) -> None:
        self.said = Event()  # a text, in passing
        self.warned = Event()  # a text, until it is dismissed
        self.offered = Event()  # a text, a verb, and the call that it names

    def say(self, text: str) -> None:
        self.said.emit(text)

    def warn(self, text: str) -> None:
        self.warned.emit(text)

    def report(self, error: BaseException, retry: Callable[[], None] | None = None) -> None:
        """`retry` does the work again, if the user agrees to a download that it needs."""
        if isinstance(error, Cancelled):
            self.say(f"Cancelled: {error}")
        elif isinstance(error, DownloadNeeded):
            self.offered.emit(str(error), "Download", partial(self._allow, error, retry))
        else:
            self.warn(worded(error))

    def _allow(self, needed: DownloadNeeded, retry: Callable[[], None] | None) -> None:
        downloads.allow(needed.place)
        if retry:
            retry()
        else:
            self.say("It will be downloaded when you try that again.")
