"""Pictures decoded and fitted off the window's thread, newest request first."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from PIL import Image
from PySide6.QtCore import QObject, QSize, Qt, Signal
from PySide6.QtGui import QImage, QPainter, QPixmap

from grmd_gui.common.errors import InputError
from grmd_gui.data.pictures import open_picture
from grmd_gui.ui.loop import queue_for
from grmd_gui.ui.state.jobs import Job
from grmd_gui.ui.widgets.style import TIGHT

_MOST_BYTES = 150_000_000
_BATCH = 6
Room = tuple[int, int, float]  # a width, a height, and the screen's pixels to each of theirs
Key = tuple[Path, Room]


@dataclass(frozen=True)
class Thumbnail:
    pixmap: QPixmap
    size: QSize  # on screen
    is_on_white: bool

    @classmethod
    def of(cls, image: QImage, is_on_white: bool) -> "Thumbnail":
        return cls(QPixmap.fromImage(image), image.deviceIndependentSize().toSize(), is_on_white)

    @property
    def bytes(self) -> int:
        return 4 * self.pixmap.width() * self.pixmap.height()


class Thumbnails(QObject):
    arrived = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._kept: dict[Key, Thumbnail] = {}
        self._latest: dict[Path, Room] = {}
        self._bytes = self.misses = 0
        self.last_room: Room | None = None  # of the last miss
        self._wanted: deque[Key] = deque(maxlen=200)  # what has scrolled far past is forgotten
        self._later: deque[Key] = deque()
        self._queue = queue_for(self)

    def get(self, picture: Any, room: Room) -> Thumbnail | None:
        """As large as fits the room. Until that is ready, and `arrived` is emitted, it is one of
        another size or None."""
        if not isinstance(picture, Path):
            return Thumbnail.of(*_fitted(picture.copy(), room))
        if found := self._kept.pop((picture, room), None):
            self._kept[picture, room] = found
            return found
        self.misses, self.last_room = self.misses + 1, room
        self._wanted.append((picture, room))
        self._work()
        return self._kept.get((picture, self._latest.get(picture, room)))

    def prepare(self, paths: Iterable[Path], room: Room) -> None:
        """Decode these when nothing is waiting, so that a drag shows no blank cards."""
        most = _MOST_BYTES // 2 // max(1, round(4 * room[0] * room[1] * room[2] ** 2))
        self._later = deque(((path, room) for path in paths), maxlen=most)
        self._work()

    def clear(self) -> None:
        self._queue.cancel()
        self._kept, self._latest, self._bytes, self._later = {}, {}, 0, deque()

    def _work(self) -> None:
        if self._queue.jobs:
            return
        batch: set[Key] = set()
        urgent = bool(self._wanted)
        waiting = self._wanted or self._later
        while waiting and len(batch) < _BATCH:
            if (key := waiting.pop()) not in self._kept:
                batch.add(key)
        if batch:
            done = partial(self._store, urgent)
            self._queue.submit(Job("Thumbnails", partial(_decoded, batch), done, lambda _: None))
        elif urgent:  # they had arrived in the meantime
            self.arrived.emit()
            self._work()

    def _store(self, urgent: bool, images: dict[Key, tuple[QImage, bool]]) -> None:
        for (path, room), found in images.items():
            self._kept[path, room], self._latest[path] = Thumbnail.of(*found), room
            self._bytes += self._kept[path, room].bytes
        while self._bytes > _MOST_BYTES:
            self._bytes -= self._kept.pop(next(iter(self._kept))).bytes
        if urgent or self._wanted:
            self.arrived.emit()
        self._work()


def _decoded(keys: set[Key]) -> dict[Key, tuple[QImage, bool]]:
    images = {}
    for path, room in keys:
        try:
            picture = open_picture(path, max(1, round(max(room[:2]) * room[2])))
        except InputError:  # it has gone since the dataset was read
            picture = Image.new("RGB", (8, 8), "grey")
        images[path, room] = _fitted(picture, room)
    return images


def _fitted(picture: Image.Image, room: Room) -> tuple[QImage, bool]:
    """With round corners; and whether its background is white."""
    width, height, ratio = room
    size = (QSize(*picture.size).scaled(width, height, Qt.AspectRatioMode.KeepAspectRatio)) * ratio
    size = size.expandedTo(QSize(1, 1))
    picture = picture.resize(
        (size.width(), size.height()), Image.Resampling.LANCZOS, reducing_gap=2
    )
    image = as_qimage(picture, max(picture.size))
    rounded = QImage(size, QImage.Format.Format_ARGB32_Premultiplied)
    rounded.fill(Qt.GlobalColor.transparent)
    with QPainter(rounded) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(image)
        painter.drawRoundedRect(rounded.rect(), TIGHT * ratio, TIGHT * ratio)
    rounded.setDevicePixelRatio(ratio)
    corners = [(x, y) for x in (0, size.width() - 1) for y in (0, size.height() - 1)]
    return rounded, sum(image.pixelColor(x, y).lightness() > 250 for x, y in corners) >= 3


def as_qimage(picture: Image.Image, side: int) -> QImage:
    picture.thumbnail((side, side))
    data, (width, height) = picture.tobytes(), picture.size
    wrapped = QImage(data, width, height, 3 * width, QImage.Format.Format_RGB888)
    return wrapped.convertToFormat(QImage.Format.Format_RGB32)
