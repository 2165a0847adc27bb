"""Worker threads and timers, on Qt's event loop."""

from contextlib import suppress

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from grmd_gui.ui.state.jobs import Call, JobQueue, Loop


class QtLoop(QObject, Loop):
    _delivered = Signal(object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.queues: list[JobQueue] = []
        self._timers: dict[Call, QTimer] = {}
        # A method of a QObject runs on that object's thread, which a lambda may not.
        self._delivered.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def queue(self) -> JobQueue:
        self.queues.append(JobQueue(self._deliver))
        return self.queues[-1]

    def later(self, seconds: float, call: Call) -> None:
        if call not in self._timers:
            self._timers[call] = QTimer(self, singleShot=True)
            self._timers[call].timeout.connect(call)
        self._timers[call].start(round(1000 * seconds))

    def forget(self, call: Call) -> None:
        if call in self._timers:
            self._timers[call].stop()

    def close(self) -> None:
        for timer in self._timers.values():
            timer.stop()
        for queue in self.queues:
            queue.close()

    def _deliver(self, call: Call) -> None:
        with suppress(RuntimeError):  # the window was deleted without being closed
            self._delivered.emit(call)

    def _call(self, call: Call) -> None:
        call()


def queue_for(owner: QObject) -> JobQueue:
    """A worker of a widget's own, which stops when the window closes."""
    return QtLoop(owner).queue()
