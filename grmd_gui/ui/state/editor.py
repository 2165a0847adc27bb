"""Changing the method and its parameters, with undo."""

import time
from dataclasses import replace
from typing import Any

from grmd_gui.methods.settings import Settings
from grmd_gui.models.added import Added
from grmd_gui.ui.state.events import Event
from grmd_gui.ui.state.roster import Roster
from grmd_gui.ui.state.session import Session
from grmd_gui.ui.state.views import Ranker

_MOST_STEPS = 100
_GESTURE = 0.6  # seconds within which a further change of the same parameter is the same step


class Editor:
    def __init__(self, session: Session, roster: Roster) -> None:
        self._session, self._roster = session, roster
        self.past: list[Ranker] = []
        self.future: list[Ranker] = []
        self.retuning = Event()  # the user is changing the parameters of the method on show
        self._last_used: dict[str, Settings] = {}
        self._gesture, self._until = "", 0.0

    def use(self, ranker: Ranker, by_hand: bool = True, gesture: str = "") -> None:
        """A drag, or a quick run of one `gesture`, is one step to undo."""
        old, now = self._session.request.ranker, time.monotonic()
        if ranker != old:
            if not gesture or gesture != self._gesture or now > self._until:
                self.past = [*self.past[-_MOST_STEPS:], old]
            self._gesture, self.future = gesture, []
            self._until = float("inf") if self._session.dragging else now + _GESTURE
            self._last_used[old.settings.method.name] = old.settings
        if by_hand:
            self._announce(ranker)
        self._session.change(**self._changes_for(ranker), rough=True)

    def set_parameters(self, values: dict[str, Any]) -> None:
        """For the direction on show."""
        direction = self._session.request.direction
        settings = self._session.settings.changed(values, direction)
        self.use(Ranker(settings), gesture=f"{direction} {list(values)}")

    def set_dragging(self, dragging: bool) -> None:
        self._gesture = ""
        self._session.set_dragging(dragging)

    def set_method(self, method: str) -> None:
        self.use(Ranker(self.settings_for(method)))

    def reset(self) -> None:
        """The defaults are nobody's choice, so returning to them is not retuning."""
        self.use(Ranker(Settings.of(self._session.settings.method)), by_hand=False)

    def settings_for(self, method: str) -> Settings:
        """As the user left that method, or else its defaults."""
        wanted = self._roster.methods[method]
        for settings in (self._session.settings, self._last_used.get(method)):
            if settings and settings.method is wanted:
                return settings
        return Settings.of(wanted)

    def undo(self) -> None:
        self._step(self.past, self.future)

    def redo(self) -> None:
        self._step(self.future, self.past)

    def clear(self, settings_too: bool = False) -> None:
        """Forget the steps to undo, and perhaps each method's settings."""
        self.past, self.future, self._gesture = [], [], ""
        if settings_too:
            self._last_used = {}

    def _step(self, origin: list[Ranker], target: list[Ranker]) -> None:
        self._gesture = ""
        if origin:
            target.append(self._session.request.ranker)
            self._announce(origin[-1])
            self._session.change(**self._changes_for(origin.pop()))

    def _changes_for(self, ranker: Ranker) -> dict[str, Any]:
        """Results from a file were trained on the validation items, so they are shown on Test."""
        protocol = self._session.request.protocol
        if protocol.split == "test" or not issubclass(ranker.settings.method, Added):
            return {"ranker": ranker}
        return {"ranker": ranker, "protocol": replace(protocol, split="test"), "query": None}

    def _announce(self, new: Ranker) -> None:
        old = self._session.settings
        if new.settings.method is old.method and new.settings != old and not new.model:
            self.retuning.emit()
