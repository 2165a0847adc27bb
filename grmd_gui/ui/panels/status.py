"""The status bar's progress of whatever is running, with Cancel."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from grmd_gui.ui.state.jobs import JobQueue
from grmd_gui.ui.state.state import State
from grmd_gui.ui.widgets.controls import Text, button, named
from grmd_gui.ui.widgets.layout import row


class Activity(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._queues = (
            state.opener.queue,
            state.jobs,
            state.loader.queue,
            state.session.queue,
            state.readying.queue,
        )
        self._jobs = state.jobs
        self._seen: object = None
        self.text = Text(wrap=False)
        self.bar = named(QProgressBar(textVisible=False), "Progress")
        self.bar.setFixedSize(140, 6)
        self.stop = button("Cancel", self.cancel, kind="flat")
        self.stop.setStyleSheet("padding: 0 5px")
        self.stop.setMaximumHeight(self.fontMetrics().height() + 4)
        self.setLayout(row(None, self.text, self.bar, self.stop))
        self.setFixedHeight(self.stop.maximumHeight())
        self._timer = QTimer(self, interval=150)
        self._timer.timeout.connect(self._show)
        for queue in self._queues:
            queue.changed.connect(self._wake)
        self._show()
        self._wake()  # the first dataset began to open before this was made

    def _wake(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _busy(self) -> JobQueue | None:
        return next((queue for queue in self._queues if queue.jobs), None)

    def cancel(self) -> None:
        if queue := self._busy():
            queue.cancel(queue.jobs[0])  # the one on show; those queued behind it go on

    def escape(self) -> None:
        """A key is easily pressed in passing, so it never stops a file from being saved."""
        if (queue := self._busy()) and not queue.jobs[0].saves:
            self.cancel()

    def _show(self) -> None:
        queue = self._busy()
        job = queue.jobs[0] if queue else None
        lasting = job is not None and job is self._seen  # a quick job would only flicker
        self._seen = job
        for widget in (self.text, self.bar, self.stop):
            widget.setVisible(lasting)
        if not job:
            self._timer.stop()
        elif lasting:
            board = job.board
            saves = [
                other.title.lower() for other in self._jobs.jobs if other.saves and other is not job
            ]
            queued = f"; then {saves[0]}" if saves else ""
            self.text.setText((board.text or f"{job.title}…")[:110] + queued)
            self.bar.setMaximum(0 if board.fraction is None else 1000)
            self.bar.setValue(round(1000 * (board.fraction or 0)))
