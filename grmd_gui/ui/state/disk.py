"""Notices when the files behind what is on show have grown, changed or gone."""

from functools import partial

from grmd_gui.data.changes import Change
from grmd_gui.ui.state.events import Event
from grmd_gui.ui.state.jobs import Job, Loop
from grmd_gui.ui.state.messages import Messages
from grmd_gui.ui.state.opener import Opener
from grmd_gui.ui.state.session import Session
from grmd_gui.ui.state.views import Ranker
from grmd_gui.ui.state.workspace import Workspace


class DiskWatch:
    def __init__(self, loop: Loop, session: Session, opener: Opener, messages: Messages) -> None:
        self._session, self._opener, self._messages = session, opener, messages
        self._queue = loop.queue()
        self.looking = Event()
        self.saved: Ranker | None = None  # the one that was last written to a model file

    def at_risk(self) -> str | None:
        """Why the model on show could not be made again if it were discarded now."""
        ranker, workspace = self._session.request.ranker, self._session.workspace
        if not workspace or ranker == self.saved:
            return None
        if ranker.path:
            return None if ranker.path.exists() else f"Its file, {ranker.path}, is gone."
        if workspace.can_train and workspace.watch.has_changed():
            return f"{workspace.dataset.source} has changed or gone since it was trained."
        return None

    def look(self) -> None:
        """Takes in new pictures and captions. Edits too, unless a tuned model would be lost."""
        self.looking.emit()
        workspace = self._session.workspace
        if workspace and workspace.dataset.is_checked and not self._is_busy():
            done = partial(self._act, workspace)
            self._queue.submit(Job("Looking", workspace.watch.look, done, self._messages.report))

    def _is_busy(self) -> bool:
        return bool(self._queue.jobs or self._opener.queue.jobs)

    def _act(self, workspace: Workspace, change: Change | None) -> None:
        dataset, now = workspace.dataset, self._session.workspace
        if not now or now.watch is not workspace.watch or self._opener.queue.jobs:
            return
        ranker = self._session.request.ranker
        is_own_work = not ranker.model and not ranker.settings.is_default
        if change == "grown" or (change == "edited" and not is_own_work):
            self._opener.refresh(then=f"The changes to {dataset.name} were taken in.")
        elif change:
            self._messages.warn(
                f"{dataset.name} has changed on disk. File → Reload reads it again."
            )
