"""The review of the open dataset, and the edits' effect on its score, while they are wanted."""

from functools import partial

from grmd_gui.common.errors import Cancelled
from grmd_gui.data.editing import edited
from grmd_gui.review.findings import Review
from grmd_gui.review.reviewing import review
from grmd_gui.ui.state.effect import Effect, effect_of, is_retrained
from grmd_gui.ui.state.events import Event
from grmd_gui.ui.state.jobs import Job, JobQueue, Loop
from grmd_gui.ui.state.mending import Mending
from grmd_gui.ui.state.messages import Messages, worded
from grmd_gui.ui.state.session import Session
from grmd_gui.ui.state.suspects import Kind, Suspect, edited_items, listed, with_displaced

TEST_IS_SPARED = (
    "This test item is kept aside to score the model, which its own suggestions would flatter. "
    "Mend it yourself with L, C or X, or tick the box."
)


class Reviewer:
    """The lists stay as they are while the user works through them, until `start` is called."""

    def __init__(
        self, loop: Loop, jobs: JobQueue, session: Session, mending: Mending, messages: Messages
    ) -> None:
        self._jobs, self._scoring, self._session = jobs, loop.queue(), session
        self._mending, self._messages = mending, messages
        self.found: Review | None = None
        self.problem = ""  # why there is no review
        self.effect: Effect | None = None
        self.mends_test = False  # the user has asked for suggestions to apply to test items too
        self.listed, self.scored = Event(), Event()
        self._lists: dict[Kind, list[Suspect]] = {}
        self._mended: dict[Kind, list[Suspect]] = {}  # the lists that follow the edits
        self._mended_from: object = None
        self._job: Job | None = None
        self._is_wanted = False
        mending.opened.connect(self._forget)
        session.caught_up.connect(self._score)

    def set_wanted(self, wanted: bool) -> None:
        """Nothing is computed while nobody looks."""
        self._is_wanted = wanted
        if wanted and not (self.found or self.problem or self._job):
            self.start()
        self._score()

    def suspects(self, kind: Kind) -> list[Suspect]:
        original, edits = self._mending.original, self._mending.edits
        if original and (edits, self._lists) != self._mended_from:
            self._mended = {
                "edited": edited_items(original, edits),
                "captions": with_displaced(self._lists.get("captions", []), original, edits),
            }
            self._mended_from = edits, self._lists
        return ((self._lists | self._mended) if original else self._lists).get(kind, [])

    def start(self) -> None:
        """Reviews the data with the edits made so far."""
        original, edits = self._mending.original, self._mending.edits
        if not original or self._job:
            return
        self.problem = ""
        self._job = job = Job(
            "Reviewing", lambda: review(edited(original, edits)), self._show, self._failed
        )
        self.listed.emit()
        self._jobs.submit(job)

    def is_spared(self, suspect: Suspect) -> bool:
        """Whether accepting its suggestion would edit a test item that the user has not offered."""
        original = self._mending.original
        if not original or self.mends_test:
            return False
        return suspect.concerns_test(original)

    def accept(self, suspect: Suspect) -> bool:
        """Whether anything was changed."""
        original = self._mending.original
        if self.is_spared(suspect):
            self._messages.say(TEST_IS_SPARED)
        elif original:
            return self._mending.make(suspect.accepting(original, self._mending.edits))
        return False

    def _show(self, found: Review) -> None:
        self._job, self.found = None, found
        self._lists = listed(found, self._mending.edits)
        self.listed.emit()

    def _failed(self, error: Exception) -> None:
        if not self._job:  # its dataset has been left
            return
        self._job = None
        if isinstance(error, Cancelled):
            self.problem = "The review was cancelled."
        else:
            self.problem = worded(error)
            self._messages.report(error, retry=self.start)
        self.listed.emit()

    def _forget(self) -> None:
        job, self._job = self._job, None
        if job:
            self._jobs.cancel(job)
        self._scoring.replace(None)
        self.found, self.problem, self.effect, self._lists = None, "", None, {}
        self._mended_from = None
        self.mends_test = False
        self.listed.emit()
        if self._is_wanted:
            self.start()

    def _score(self) -> None:
        view = self._session.view
        if not self._is_wanted or not view or not view.evaluation or not view.dataset.edits:
            return
        if self.effect and self.effect.view.evaluation is view.evaluation:
            return
        if is_retrained(view) and not view.evaluation.measures.estimated:
            work = partial(effect_of, view)
            self._scoring.replace(Job("Scoring", work, self._show_effect, self._messages.report))

    def _show_effect(self, effect: Effect) -> None:
        self.effect = effect
        self.scored.emit()
