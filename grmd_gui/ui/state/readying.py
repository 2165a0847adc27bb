"""Does the slow set-up that makes sliders quick, behind the results that are on show."""

import time
from collections.abc import Hashable
from dataclasses import replace
from functools import partial

from grmd_gui.common.memo import is_awaited
from grmd_gui.ui.state.jobs import Job, Loop
from grmd_gui.ui.state.session import Session

_FIRST_PAINT = 0.15  # seconds that new results have the cores to themselves


class Readying:
    def __init__(self, loop: Loop, session: Session) -> None:
        self._session, self._loop, self.queue = session, loop, loop.queue()
        self._context: Hashable = None
        self._fixed: Hashable = None
        self._shown_at = 0.0
        session.shown.connect(self._note_time)
        session.requested.connect(self._stop_if_outdated)
        session.caught_up.connect(self._start_if_new)
        session.rested.connect(self._start)

    def _what_sliders_keep(self) -> Hashable:
        request = self._session.request
        method = request.ranker.settings[request.direction]
        kept = [method[name] for name, found in method.parameters().items() if not found.tuned]
        return request.context, *kept

    def _stop_if_outdated(self) -> None:
        if self._what_sliders_keep() != self._fixed:
            self.queue.replace(None)

    def _note_time(self) -> None:
        self._shown_at = time.monotonic()

    def _is_in_the_way(self) -> bool:
        """Two threads that both use every core slow each other far more than twofold."""
        is_between_moves = time.monotonic() < self._shown_at + _FIRST_PAINT
        return (bool(self._session.queue.jobs) or is_between_moves) and not is_awaited()

    def _start_if_new(self) -> None:
        """A drag of k is left to end first, but a user who drags at once must not put it off."""
        if self._session.request.context != self._context:
            self._context = self._session.request.context
            self._loop.later(_FIRST_PAINT, self._start)

    def _start(self) -> None:
        request, view = self._session.request, self._session.view
        if not request.workspace or not view or not view.evaluation or request.ranker.model:
            return
        self._fixed = self._what_sliders_keep()
        if not self.queue.jobs:
            method = request.ranker.settings[request.direction]
            work = partial(request.workspace.get_ready, method, request.protocol, request.direction)
            # A failure only leaves the sliders slower; a fit that needs the set-up will report it.
            job = Job("Preparing the sliders", work, lambda _: None, lambda _: None)
            self.queue.submit(replace(job, gives_way=self._is_in_the_way))
