"""Notices when the files behind what is on show have changed or gone."""

from grmd_gui.data.loading import stamp
from grmd_gui.ui.state.jobs import Job, Loop
from grmd_gui.ui.state.messages import Messages
from grmd_gui.ui.state.session import Session
from grmd_gui.ui.state.views import Ranker
from grmd_gui.ui.state.workspace import Workspace


class DiskWatch:
    def __init__(self, loop: Loop, session: Session, messages: Messages) -> None:
        self._session, self._messages, self._queue = session, messages, loop.queue()
        self.saved: Ranker | None = None  # the one that was last written to a model file
        self._told = ""  # the fingerprint of the data whose change the user knows of

    def at_risk(self) -> str | None:
        """Why the model on show could not be made again if it were discarded now."""
        ranker, workspace = self._session.request.ranker, self._session.workspace
        if not workspace or ranker == self.saved:
            return None
        if ranker.path:
            return None if ranker.path.exists() else f"Its file, {ranker.path}, is gone."
        if workspace.can_train and _has_changed(workspace):
            return f"{workspace.dataset.source} has changed or gone since it was trained."
        return None

    def look(self) -> None:
        """Says once if the open dataset's files have changed."""
        workspace = self._session.workspace
        if not workspace or workspace.dataset.fingerprint == self._told:
            return

        def done(changed: bool) -> None:
            if changed and workspace is self._session.workspace:
                self._told, name = workspace.dataset.fingerprint, workspace.dataset.name
                self._messages.warn(f"{name} has changed on disk. File → Reload reads it again.")

        self._queue.submit(
            Job("Looking", lambda: _has_changed(workspace), done, self._messages.report)
        )


def _has_changed(workspace: Workspace) -> bool:
    return stamp(workspace.dataset) != workspace.stamp
