"""Working the window as a user does."""

from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QAction, QDropEvent, QImage, QPainter
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox
from shiboken6 import isValid

from grmd_gui.ui.dialogs.preview import PreviewDialog
from grmd_gui.ui.loop import QtLoop

LEFT = Qt.MouseButton.LeftButton


def settle(qtbot, window):
    def is_idle():
        return not any(queue.jobs for loop in window.findChildren(QtLoop) for queue in loop.queues)

    qtbot.waitUntil(is_idle, timeout=900_000)


def rest(qtbot, window):
    """Waits until the view has stood for a moment, and is in the history."""
    with qtbot.waitCallback(timeout=60_000) as rested:
        window.state.session.rested.connect(rested)
    window.state.session.rested.disconnect(rested)


def click(widget):
    QTest.mouseClick(widget, LEFT)


def preview_of(qtbot, window):
    """The export's preview, once it has been drawn."""
    settle(qtbot, window)
    (dialog,) = (found for found in window.findChildren(PreviewDialog) if found.isVisible())
    return dialog


def accept_preview(qtbot, window):
    click(preview_of(qtbot, window).export)
    settle(qtbot, window)


def click_card(grid, position, held=Qt.KeyboardModifier.NoModifier):
    grid.scrollTo(grid.index_of(position))
    QTest.mouseClick(grid.viewport(), LEFT, held, grid.visualRect(grid.index_of(position)).center())


def double_click_card(grid, position):
    click_card(grid, position)
    QTest.mouseDClick(grid.viewport(), LEFT, pos=grid.visualRect(grid.index_of(position)).center())


def click_bar(bars, category):
    place = bars.order.tolist().index(category)
    QTest.mouseClick(bars.viewport(), LEFT, pos=bars.rect_of(place).center())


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


def action(window, text):
    return next(
        a for a in window.findChildren(QAction) if a.text().replace("&", "").rstrip("…") == text
    )


def trigger(window, text):
    action(window, text).trigger()


def answer(window, text):
    """Presses a button of the question on show, and returns that question."""
    (box,) = (box for box in window.findChildren(QMessageBox) if box.isVisible())
    question = box.text()
    click(next(button for button in box.buttons() if button.text().replace("&", "") == text))
    return question


def type_search(window, text):
    window.activateWindow()
    window.frame.top.search.setFocus()
    QTest.keyClicks(window.frame.top.search, text)
    QTest.keyClick(window.frame.top.search, Qt.Key.Key_Return)


def tick_labels(plot, side):
    """The numbers that are painted along an axis, and where each stands in the data's units."""
    plot.repaint()
    image, labels = QImage(1, 1, QImage.Format.Format_RGB32), {}
    axis = plot.getAxis(side)
    with QPainter(image) as painter:
        for area, _, text in axis.generateDrawSpecs(painter)[2]:
            point = plot.box.mapSceneToView(axis.mapToScene(area.center()))
            labels[text] = point.x() if side == "bottom" else point.y()
    return labels


def drop(window, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path))])
    window.dropEvent(
        QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier)
    )


def shown_ids(grid, count=10):
    return [grid.card(position).id for position in range(min(count, grid.count))]
