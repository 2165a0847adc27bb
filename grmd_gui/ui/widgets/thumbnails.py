"""Pictures decoded off the window's thread, newest request first."""

from collections import deque
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

from PIL import Image
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage, QPixmap

from grmd_gui.common.errors import InputError
from grmd_gui.data.pictures import open_picture
from grmd_gui.ui.loop import queue_for
from grmd_gui.ui.state.jobs import Job

_MOST_BYTES = 150_000_000
_BATCH = 6
SMALL, LARGE = 128, 256
Key = tuple[Path, int]


class Thumbnails(QObject):
    arrived = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._pixmaps: dict[Key, QPixmap] = {}
        self._bytes = self.misses = 0
        self._wanted: deque[Key] = deque(maxlen=200)  # what has scrolled far past is forgotten
        self._later: deque[Key] = deque()
        self._queue = queue_for(self)

    def get(self, picture: Any, pixels: float) -> QPixmap | None:
        """None until it is ready; `arrived` follows."""
        if not isinstance(picture, Path):
            return QPixmap.fromImage(_image(picture.copy(), LARGE))
        key = picture, SMALL if pixels <= SMALL else LARGE
        if key in self._pixmaps:
            self._pixmaps[key] = self._pixmaps.pop(key)
            return self._pixmaps[key]
        self.misses += 1
        self._wanted.append(key)
        self._work()
        return self._pixmaps.get((picture, SMALL))

    def prepare(self, paths: Iterable[Path], pixels: float) -> None:
        """Decode these when nothing is waiting, so that a drag shows no blank cards."""
        self._later = deque((path, SMALL if pixels <= SMALL else LARGE) for path in paths)
        self._work()

    def clear(self) -> None:
        self._queue.cancel()
        self._pixmaps, self._bytes, self._later = {}, 0, deque()

    def _work(self) -> None:
        if self._queue.jobs:
            return
        batch: set[Key] = set()
        urgent = bool(self._wanted)
        waiting = self._wanted or self._later
        while waiting and len(batch) < _BATCH:
            if (key := waiting.pop()) not in self._pixmaps:
                batch.add(key)
        if batch:
            done = partial(self._store, urgent)
            self._queue.submit(Job("Thumbnails", partial(_decoded, batch), done, lambda _: None))
        elif urgent:  # they had arrived in the meantime
            self.arrived.emit()
            self._work()

    def _store(self, urgent: bool, images: dict[Key, QImage]) -> None:
        for key, image in images.items():
            self._pixmaps[key] = QPixmap.fromImage(image)
            self._bytes += 4 * image.width() * image.height()
        while self._bytes > _MOST_BYTES:
            oldest = self._pixmaps.pop(next(iter(self._pixmaps)))
            self._bytes -= 4 * oldest.width() * oldest.height()
        if urgent or self._wanted:
            self.arrived.emit()
        self._work()


def _decoded(keys: set[Key]) -> dict[Key, QImage]:
    images = {}
    for path, side in keys:
        try:
            images[path, side] = _image(open_picture(path, side), side)
        except InputError:  # it has gone since the dataset was read
            images[path, side] = _image(Image.new("RGB", (side, side), "grey"), side)
    return images


def _image(picture: Image.Image, side: int) -> QImage:
    picture.thumbnail((side, side))
    data, (width, height) = picture.tobytes(), picture.size
    wrapped = QImage(data, width, height, 3 * width, QImage.Format.Format_RGB888)
    return wrapped.convertToFormat(QImage.Format.Format_RGB32)
