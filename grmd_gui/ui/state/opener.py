"""Opens datasets and models, on a queue of its own. The open work stays until the new is ready."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from grmd_gui.common.errors import Cancelled, UnclearInput
from grmd_gui.data.loading import SAMPLE
from grmd_gui.ui.state.answers import answer
from grmd_gui.ui.state.events import Event
from grmd_gui.ui.state.jobs import Job, Loop
from grmd_gui.ui.state.memory import Memory
from grmd_gui.ui.state.messages import Messages
from grmd_gui.ui.state.opening import Opened, Opening, prepare, ranker_in, with_model
from grmd_gui.ui.state.session import Session
from grmd_gui.ui.state.views import Ranker, Request


class Opener:
    def __init__(self, loop: Loop, session: Session, memory: Memory, messages: Messages) -> None:
        self._session, self._memory, self._messages = session, memory, messages
        self.queue = loop.queue()
        self.opened = Event()  # what was Opened, and the Request to go on with
        self.model_opened = Event()  # a Ranker
        self.unclear = Event()  # the Opening that needs the user's choices
        self.interrupted = Event()  # the Opening that was cancelled

    def reopen(self, choices: Opening) -> None:
        """The last dataset, or else the sample."""
        last, warning = self._memory.saved.last or SAMPLE, ""
        if last != SAMPLE and not Path(last).exists():
            last, warning = SAMPLE, f"{last} is no longer there, so the sample was opened."
        self.open(replace(choices, path=last, resume=True), warning)

    def open(self, opening: Opening, warning: str = "") -> None:
        before, read_saved = self._session.request, self._memory.reader()

        def work() -> Opened:
            return prepare(opening, before, read_saved())

        def done(opened: Opened) -> None:
            if text := " ".join([warning, *opened.warnings]).strip():
                self._messages.warn(text)
            self.opened.emit(opened, self._with_moves(opened.view.request, before))

        title = f"Opening {Path(opening.path).name}"
        self.queue.replace(Job(title, work, done, partial(self._failed, opening)))

    def open_model(self, path: Path) -> None:
        before = self._session.request

        def work() -> Ranker:
            ranker = ranker_in(path)
            if before.workspace:  # a model that does not suit the data fails here
                answer(replace(with_model(before, ranker), query=None))
            return ranker

        self.queue.submit(
            Job(f"Opening {path.name}", work, self.model_opened.emit, self._messages.report)
        )

    def _with_moves(self, request: Request, before: Request) -> Request:
        """Keeps the tab on show, and any control that was moved while the first dataset loaded."""
        now = self._session.request
        if not now.workspace:
            moved = {
                name: value for name, value in vars(now).items() if value != getattr(before, name)
            }
            if "protocol" in moved:
                was = vars(before.protocol)
                parts = {
                    name: value for name, value in vars(now.protocol).items() if value != was[name]
                }
                moved["protocol"] = replace(request.protocol, **parts)
            request = replace(request, **moved)
        return replace(request, extra=now.extra)

    def _failed(self, opening: Opening, error: Exception) -> None:
        if isinstance(error, Cancelled):
            return self.interrupted.emit(opening)
        if isinstance(error, UnclearInput):
            self.unclear.emit(opening)
        self._messages.report(error)
