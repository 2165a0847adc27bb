"""Which methods' parameters may have been chosen with an eye on the test split."""

from dataclasses import dataclass, field

from grmd_gui.methods.settings import Settings
from grmd_gui.ui.state.editor import Editor
from grmd_gui.ui.state.events import Event
from grmd_gui.ui.state.session import Session


@dataclass
class Looks:
    """What the test split of one dataset has shown."""

    marked: set[str] = field(default_factory=set)  # names of methods
    settings: dict[str, str] = field(default_factory=dict)  # method → the first that was scored
    since: float = 0.0  # when the user last started afresh

    def add(self, method: str, settings: str) -> None:
        if self.settings.setdefault(method, settings) != settings:
            self.marked.add(method)

    def merged(self, other: "Looks") -> "Looks":
        """All that either has seen since the later fresh start."""
        later = max(self, other, key=lambda looks: looks.since)
        both = Looks(since=later.since)
        for looks in (self, other):
            if looks.since == later.since:
                both.marked |= looks.marked
                for method, settings in looks.settings.items():
                    both.add(method, settings)
        return both


class Peeking:
    """A method is marked once its parameters change while Test is on show, or once Test has scored
    two settings of it."""

    def __init__(self, session: Session, editor: Editor) -> None:
        self._session, self.looks, self.changed = session, Looks(), Event()
        session.shown.connect(self._note_view)
        editor.retuning.connect(self._note_retuning)

    def look(self, split: str, *shown: Settings) -> tuple[str, ...]:
        """Their `remarks`, once it is noted that the user sees their figures on this split."""
        if split == "test":
            for settings in shown:
                self.looks.add(settings.method.name, repr(settings.values()))
            self.changed.emit()
        return self.remarks(split, *shown)

    def remarks(self, split: str, *shown: Settings) -> tuple[str, ...]:
        """What belongs beside these settings' figures on this split."""
        marked = [found.method.title for found in shown if found.method.name in self.looks.marked]
        if split != "test" or not marked:
            return ()
        return (
            f"Parameters of {', '.join(dict.fromkeys(marked))} were changed while Test was on show "
            "or between looks at it, so test figures may be optimistic.",
        )

    def _note_view(self) -> None:
        view = self._session.view
        assert view
        settings = view.request.ranker.settings
        if view.evaluation and view.request.protocol.split == "test" and not settings.is_default:
            self.looks.add(settings.method.name, repr(settings.values()))

    def _note_retuning(self) -> None:
        view, request = self._session.view, self._session.request
        if view and view.evaluation and request.protocol.split == "test":
            self.looks.marked.add(request.ranker.settings.method.name)
