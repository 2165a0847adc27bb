"""What the window is showing. Panels change it, and redraw when it says so."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from grmd_gui.common.arrays import Array, Direction, opposite
from grmd_gui.common.errors import Cancelled
from grmd_gui.methods.settings import Settings
from grmd_gui.ui.state.history import History
from grmd_gui.ui.state.lane import Job, Lane
from grmd_gui.ui.state.peeking import Peeking
from grmd_gui.ui.state.wording import worded
from grmd_gui.ui.state.workspace import FreeQuery, Request, Source, View, Workspace


@dataclass(frozen=True, eq=False)
class Selection:
    """Some of the queries, picked in a plot."""

    title: str
    rows: Array


class Session(QObject):
    requested = Signal()  # `request` has changed
    shown = Signal()  # `view` has changed
    caught_up = Signal()  # and it answers the newest request
    rested = Signal()  # and that has stood for a moment
    history_changed = Signal()
    selected = Signal(object)  # a Selection
    said = Signal(str)  # in passing
    warned = Signal(str)  # until it is dismissed

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.request, self.history = Request(), History()
        self.view: View | None = None
        self.peeking, self._dragging = Peeking(), False
        self.trail: list[Request] = []  # for Back
        self._last_used: dict[str, Settings] = {}
        self.live, self.jobs, self.opening = Lane(self), Lane(self), Lane(self)
        self._rest = QTimer(self, singleShot=True, interval=300)
        self._rest.timeout.connect(self._on_rest)

    @property
    def settings(self) -> Settings:
        return self.request.source.settings

    def remarks(self, split: str, *shown: Settings) -> tuple[str, ...]:
        """What belongs beside these settings' figures on this split."""
        methods = (settings.method for settings in shown)
        return self.peeking.remarks(*methods) if split == "test" else ()

    def look(self, split: str, *shown: Settings) -> tuple[str, ...]:
        """Their `remarks`, once it is noted that the user sees these figures."""
        if split == "test":
            for settings in shown:
                self.peeking.look(settings)
        return self.remarks(split, *shown)

    def start_afresh(self) -> None:
        """Return to Validation and to every method's defaults, and forget what Test has shown."""
        usual = Source(Settings.of())
        self.peeking, self._last_used, self.trail = Peeking.afresh(), {}, []
        self.history.past, self.history.future = [], []
        self.live.replace(None)
        protocol = replace(self.request.protocol, split="validation")
        self.change(source=usual, pinned=usual, protocol=protocol, query=None, right=(), wrong=())
        self.history_changed.emit()

    def change(self, **changes: Any) -> None:
        """Ask for a view with these fields of the request changed. The newest request wins."""
        before, request = self.request, replace(self.request, **changes)
        self.request = request
        self._rest.stop()
        self.requested.emit()
        if request.workspace:
            title = f"Training {request.source.settings.method.title}"
            job = Job(title, partial(request.workspace.answer, request), self._show, self._revert)
            # A drag keeps showing what finishes; but it should not wait for an exact score.
            hurries = request.rough and not before.rough
            self.live.replace(job, interrupt=request.context != before.context or hurries)

    def begin(self, view: View, request: Request, history: History, peeking: Peeking) -> None:
        """Start on another dataset, of which `view` is ready."""
        self.history, self.peeking, self.trail = history, peeking, []
        self.live.replace(None)
        self.request = replace(request)  # a new one, answered in a moment with the plots too
        self.requested.emit()
        self._show(view)
        self.history_changed.emit()
        self.change()

    def use(self, source: Source, gesture: str = "", by_hand: bool = True) -> None:
        old = self.request.source
        if source != old:
            self.history.leave(old, gesture, self._dragging)
            if by_hand:
                self._note_retuning(source)
            self._last_used[old.settings.method.name] = old.settings
        self.change(source=source, rough=True)

    def _note_retuning(self, new: Source) -> None:
        old, view = self.request.source.settings, self.view
        on_test = view and view.outcome and self.request.protocol.split == "test"
        if on_test and new.settings.method is old.method and new.settings != old and not new.model:
            self.peeking.mark(old.method)

    def set_parameters(self, values: dict[str, Any]) -> None:
        direction = self.request.direction
        self.use(Source(self.settings.changed(values, direction)), f"{direction} {list(values)}")

    def set_dragging(self, dragging: bool) -> None:
        self.history.end_gesture()
        self._dragging = dragging
        if not self.live.jobs:
            self._rest.start()

    def settings_for(self, method: str) -> Settings:
        """As the user left that method, or else its defaults."""
        if method == self.settings.method.name:
            return self.settings
        return self._last_used.get(method) or Settings.of(method)

    def set_method(self, method: str) -> None:
        self.use(Source(self.settings_for(method)))

    def undo(self, back: bool = True) -> None:
        source = self.history.step(self.request.source, back)
        self._note_retuning(source)
        self.change(source=source)

    def pin(self, source: Source | None) -> None:
        if source:
            self.history.record(source, source)
        self.change(pinned=source)
        self.history_changed.emit()

    def set_protocol(self, **changes: Any) -> None:
        protocol, query = replace(self.request.protocol, **changes), self.request.query
        if protocol.split != self.request.protocol.split:
            self.trail, query = [], query if isinstance(query, FreeQuery) else None
        self.change(protocol=protocol, query=query, right=(), wrong=())

    def set_direction(self, direction: Direction) -> None:
        query = self.request.query
        if direction != self.request.direction:
            self.ask(None if isinstance(query, FreeQuery) else query, direction)

    def ask(self, query: int | FreeQuery | None, direction: Direction | None = None) -> None:
        self.trail = [*self.trail[-50:], self.request]
        self.change(query=query, direction=direction or self.request.direction, right=(), wrong=())

    def search(self, content: Any) -> None:
        """For a sentence, or for a picture or its path."""
        self.ask(FreeQuery(content), "t2i" if isinstance(content, str) else "i2t")

    def follow(self, row: int) -> None:
        """Make a result the query, in the other direction."""
        self.ask(row, opposite(self.view.request.direction if self.view else "i2t"))

    def back(self) -> None:
        if self.trail:
            old = self.trail.pop()
            self.change(query=old.query, direction=old.direction, right=old.right, wrong=old.wrong)

    def mark(self, row: int, right: bool) -> None:
        """Feedback re-ranks the current query's list, and enters no measure."""
        old = self.request
        rights = [other for other in old.right if other != row]
        wrongs = [other for other in old.wrong if other != row]
        if right and row not in old.right:
            rights.append(row)
        if not right and row not in old.wrong:
            wrongs.append(row)
        self.change(right=tuple(rights), wrong=tuple(wrongs))

    def run(self, title: str, work: Callable[[], Any], done: Callable[[Any], None]) -> None:
        """Queue a long job, which sliders neither wait for nor cancel."""
        self.jobs.submit(Job(title, work, done, self.report))

    def report(self, error: BaseException) -> None:
        if isinstance(error, Cancelled):
            self.said.emit(f"Cancelled: {error}")
        else:
            self.warned.emit(worded(error))

    def close(self) -> None:
        self._rest.stop()
        for lane in (self.parent() or self).findChildren(Lane):
            lane.close()

    def _show(self, view: View) -> None:
        self.view, settings = view, view.request.source.settings
        if view.outcome and not settings.is_default:  # the defaults are nobody's choice
            self.look(view.request.protocol.split, settings)
        self.shown.emit()
        if view.request is self.request:
            self._rest.start()
            self.caught_up.emit()

    def _revert(self, error: Exception) -> None:
        """The controls go back to what is on show."""
        self.report(error)
        if self.view and not self.live.jobs:
            self.request = self.view.request
            self.requested.emit()

    def _on_rest(self) -> None:
        outcome = self.view and self.view.outcome
        if outcome and outcome.estimated:
            return self.change(rough=False)
        if self._dragging:
            return
        if outcome:
            self.history.record(self.request.source, self.request.pinned).note(outcome)
            if self.view and self.view.pinned and self.request.pinned:
                self.history.record(self.request.pinned, self.request.pinned).note(self.view.pinned)
            self.history_changed.emit()
        self.rested.emit()

    @property
    def workspace(self) -> Workspace | None:
        return self.request.workspace
