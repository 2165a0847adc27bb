"""Pictures decoded off the window's thread, newest request first."""

from collections import deque
from collections.abc import Iterable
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
_BATCH, _MOST_FITTED = 6, 400
_KEEP_SHAPE = Qt.AspectRatioMode.KeepAspectRatio
_SIDES = (128, 256, 640)
Key = tuple[Path, int]


class Thumbnails(QObject):
    arrived = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._pixmaps: dict[Key, QPixmap] = {}
        self._fitted: dict[tuple[int, int, int], tuple[QPixmap, bool]] = {}
        self._bytes = self.misses = 0
        self._wanted: deque[Key] = deque(maxlen=200)  # what has scrolled far past is forgotten
        self._later: deque[Key] = deque()
        self._queue = queue_for(self)

    def get(self, picture: Any, pixels: float) -> QPixmap | None:
        """None until it is ready; `arrived` follows."""
        if not isinstance(picture, Path):
            return QPixmap.fromImage(as_qimage(picture.copy(), _side(pixels)))
        key = picture, _side(pixels)
        if key in self._pixmaps:
            self._pixmaps[key] = self._pixmaps.pop(key)
            return self._pixmaps[key]
        self.misses += 1
        self._wanted.append(key)
        self._work()
        return self._pixmaps.get((picture, _SIDES[0]))

    def fitting(self, picture: Any, room: QSize, ratio: float) -> tuple[QPixmap, bool] | None:
        """As large as fits the room, and whether its background is white."""
        pixels = room * ratio
        pixmap = self.get(picture, (pixels.width() + pixels.height()) / 2)
        if not pixmap or pixels.isEmpty():
            return None
        key = pixmap.cacheKey(), pixels.width(), pixels.height()
        if key not in self._fitted:
            if len(self._fitted) > _MOST_FITTED:
                self._fitted.clear()
            fitted = pixmap.scaled(pixels, _KEEP_SHAPE, Qt.TransformationMode.SmoothTransformation)
            self._fitted[key] = _rounded(fitted, ratio), _is_on_white(fitted.toImage())
        return self._fitted[key]

    def prepare(self, paths: Iterable[Path], pixels: float) -> None:
        """Decode these when nothing is waiting, so that a drag shows no blank cards."""
        self._later = deque((path, _side(pixels)) for path in paths)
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


def _side(pixels: float) -> int:
    return next((side for side in _SIDES if pixels <= side), _SIDES[-1])


def _rounded(pixmap: QPixmap, ratio: float) -> QPixmap:
    rounded = QPixmap(pixmap.size())
    rounded.fill(Qt.GlobalColor.transparent)
    with QPainter(rounded) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(pixmap)
        painter.drawRoundedRect(rounded.rect(), TIGHT * ratio, TIGHT * ratio)
    rounded.setDevicePixelRatio(ratio)
    return rounded


def _is_on_white(image: QImage) -> bool:
    corners = ((x, y) for x in (0, image.width() - 1) for y in (0, image.height() - 1))
    return all(image.pixelColor(x, y).lightness() > 250 for x, y in corners)


def _decoded(keys: set[Key]) -> dict[Key, QImage]:
    images = {}
    for path, side in keys:
        try:
            images[path, side] = as_qimage(open_picture(path, side), side)
        except InputError:  # it has gone since the dataset was read
            images[path, side] = as_qimage(Image.new("RGB", (side, side), "grey"), side)
    return images


def as_qimage(picture: Image.Image, side: int) -> QImage:
    picture.thumbnail((side, side))
    data, (width, height) = picture.tobytes(), picture.size
    wrapped = QImage(data, width, height, 3 * width, QImage.Format.Format_RGB888)
    return wrapped.convertToFormat(QImage.Format.Format_RGB32)
