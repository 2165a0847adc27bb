"""Working the window as a user does."""

from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QAction, QDropEvent
from PySide6.QtTest import QTest
from shiboken6 import isValid

from grmd_gui.ui.state.lane import Lane

LEFT = Qt.MouseButton.LeftButton


def settle(qtbot, window):
    qtbot.waitUntil(
        lambda: not any(lane.jobs for lane in window.findChildren(Lane)), timeout=900_000
    )


def click(widget):
    QTest.mouseClick(widget, LEFT)


def click_card(grid, position):
    grid.scrollTo(grid.index_of(position))
    QTest.mouseClick(grid.viewport(), LEFT, pos=grid.visualRect(grid.index_of(position)).center())


def point_in(plot, x, y):
    plot.repaint()
    return plot.mapFromScene(plot.box.mapViewToScene(QPointF(x, y)))


def click_plot(plot, x, y):
    QTest.mouseMove(plot.viewport(), point_in(plot, x, y))
    QTest.mouseClick(plot.viewport(), LEFT, pos=point_in(plot, x, y))


def drag(widget, *points, pause=0):
    QTest.mousePress(widget, LEFT, pos=points[0])
    for point in points:
        QTest.qWait(pause)
        if not isValid(widget):  # data that finished loading brought other sliders
            return
        QTest.mouseMove(widget, point)
    QTest.mouseRelease(widget, LEFT, pos=points[-1])


def drag_slider(slider, share):
    start, y = slider.value() / slider.maximum(), slider.height() // 2
    drag(
        slider,
        *(QPoint(round(slider.width() * (start + (share - start) * i / 4)), y) for i in range(5)),
    )


def trigger(window, text):
    next(
        a for a in window.findChildren(QAction) if a.text().replace("&", "").rstrip("…") == text
    ).trigger()


def drop(window, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path))])
    window.dropEvent(
        QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier)
    )


def shown_ids(grid, count=10):
    return [grid.card(position).id for position in range(min(count, grid.count))]
