"""Small widgets. Text given to these is never read as HTML."""

import html
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

from PySide6.QtCore import QEvent, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QAction, QPainter, QPaintEvent, QStandardItemModel
from PySide6.QtWidgets import (
    QButtonGroup,
    QComboBox,
    QFrame,
    QLabel,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QSizePolicy,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionComboBox,
    QWidget,
)

from grmd_gui.ui.widgets.icons import icon
from grmd_gui.ui.widgets.layout import row
from grmd_gui.ui.widgets.style import GAP, colours, sized
from grmd_gui.ui.widgets.wrapping import fitted, paint_text


def tooltip(*lines: str) -> str:
    """Qt guesses whether a tooltip is HTML, so it is always given HTML, escaped."""
    return "<qt>" + "<br>".join(html.escape(line[:600]) for line in lines if line) + "</qt>"


def named(widget: Any, name: str) -> Any:
    widget.setAccessibleName(name)
    return widget


class Text(QLabel):
    def __init__(
        self, text: str = "", scale: float = 1, quiet: bool = False, wrap: bool = True
    ) -> None:
        super().__init__(text)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(wrap)
        if wrap:  # a long word must not widen the window
            self.setMinimumWidth(1)
        self.setProperty("quiet", quiet)
        if scale != 1:
            self.setFont(sized(self.font(), scale, bold=scale > 1))


class Elided(QWidget):
    """Text that is cut between words to a few lines, and never resizes what is around it."""

    def __init__(self, name: str, lines: int = 1, scale: float = 1, quiet: bool = False) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._text, self._quiet = "", quiet
        self.setFont(sized(self.font(), scale))
        self.set_lines(lines)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def set_lines(self, lines: int) -> None:
        self.setFixedHeight(lines * self.fontMetrics().lineSpacing() + 1)

    def text(self) -> str:
        return self._text

    def setText(self, text: str) -> None:
        if text != self._text:
            self._text = text
            self.setToolTip(tooltip(text) if len(text) > 40 else "")
            self.setAccessibleDescription(text)
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            colour = colours().quiet if self._quiet else colours().text
            paint_text(painter, self.rect(), self._text, self.font(), colour)


def button(
    text: str, on_click: Callable[[], Any], help: str = "", *, picture: str = "", kind: str = ""
) -> QPushButton:
    """`picture` names an icon. `kind` may be "primary" or "flat"."""
    widget = named(QPushButton(text, autoDefault=False), text.replace("&", "").rstrip("…") or help)
    widget.setToolTip(tooltip(help) if help else "")
    widget.setProperty("primary", kind == "primary")
    widget.setFlat(kind == "flat")
    if picture:
        widget.setIcon(icon(picture))
    widget.clicked.connect(lambda: on_click())
    return widget


def menu_button(text: str, picture: str = "") -> QPushButton:
    """Give it its menu with `setMenu`."""
    widget = button(text, lambda: None, picture=picture)
    widget.setProperty("menu", True)
    return widget


def button_for(action: QAction, text: str, **look: str) -> QPushButton:
    widget = button(text, action.trigger, action.statusTip() or action.iconText(), **look)
    widget.setEnabled(action.isEnabled())
    action.enabledChanged.connect(widget.setEnabled)
    widget.setCheckable(action.isCheckable())
    action.toggled.connect(widget.setChecked)
    return widget


class Choice(QComboBox):
    """`chosen` carries the option's value, and is not emitted by `show_value`."""

    chosen = Signal(object)

    def __init__(
        self, name: str, options: Mapping[Any, str] | None = None, brief: bool = False
    ) -> None:
        """With `brief`, what follows two spaces in an option shows only in the open list."""
        super().__init__()
        self._brief = brief
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(8)
        self.setMaxVisibleItems(30)
        self.setItemDelegate(QStyledItemDelegate(self))  # Qt's own ignores the style sheet
        self.offer(options or {})
        self.currentIndexChanged.connect(lambda: self.chosen.emit(self.value))

    @property
    def value(self) -> Any:
        return self.currentData()

    def offer(self, options: Mapping[Any, str]) -> None:
        with QSignalBlocker(self):
            self.clear()
            for value, text in options.items():
                self.addItem(text, value)
        widest = sorted(options.values(), key=len)[-3:]
        width = max(map(self.fontMetrics().horizontalAdvance, widest), default=0)
        self.view().setMinimumWidth(min(width + 40, 520))

    def update_options(self, texts: Mapping[Any, str], disabled: Collection[Any]) -> None:
        """The same values under new texts, some of them greyed out."""
        model = self.model()
        assert isinstance(model, QStandardItemModel)
        for position in range(self.count()):
            value = self.itemData(position)
            model.item(position).setEnabled(value not in disabled)
            model.item(position).setText(texts[value])

    def show_value(self, value: Any) -> None:
        with QSignalBlocker(self):
            self.setCurrentIndex(self.findData(value))

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.isEditable():
            return super().paintEvent(event)
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        text = self.currentText() or self.placeholderText()
        text = text.partition("  ")[0] if self._brief else text
        option.currentText = "".join(fitted(text, self.font(), self.width() - 32, 1))
        with QPainter(self) as painter:
            self.style().drawComplexControl(
                QStyle.ComplexControl.CC_ComboBox, option, painter, self
            )
            self.style().drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option, painter, self)


class Switch(QFrame):
    """Buttons side by side, one of them down."""

    chosen = Signal(str)

    def __init__(self, name: str, options: Mapping[str, tuple[str, str]]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.buttons, group = {}, QButtonGroup(self)
        for value, (text, help) in options.items():
            self.buttons[value] = button(text, lambda value=value: self.chosen.emit(value), help)  # type: ignore[misc]
            self.buttons[value].setCheckable(True)
            group.addButton(self.buttons[value])
        self.setObjectName("switch")
        self.setLayout(row(*((widget, 1) for widget in self.buttons.values()), margin=2, gap=0))

    def show_value(self, value: str) -> None:
        self.buttons[value].setChecked(True)


class Checklist(QListWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def offer(
        self, options: Mapping[str, str], ticked: Iterable[str] = (), disabled: Collection[str] = ()
    ) -> None:
        with QSignalBlocker(self):
            self.clear()
            for value, text in options.items():
                item = QListWidgetItem(text, self)
                item.setData(Qt.ItemDataRole.UserRole, value)
                if value in disabled:
                    item.setFlags(Qt.ItemFlag.NoItemFlags)
            self.tick(ticked)

    def tick(self, values: Iterable[str]) -> None:
        """These alone, less any that are disabled."""
        wanted = set(values)
        for item in map(self.item, range(self.count())):
            enabled = bool(item.flags() & Qt.ItemFlag.ItemIsEnabled)
            on = enabled and item.data(Qt.ItemDataRole.UserRole) in wanted
            item.setCheckState(Qt.CheckState.Checked if on else Qt.CheckState.Unchecked)

    def ticked(self) -> list[str]:
        items = map(self.item, range(self.count()))
        return [
            i.data(Qt.ItemDataRole.UserRole)
            for i in items
            if i.checkState() == Qt.CheckState.Checked
        ]


class Banner(QFrame):
    """A message that stays until it is dismissed, and never blocks the work under it."""

    def __init__(self, dismissable: bool = True, is_hint: bool = False) -> None:
        super().__init__()
        self.setObjectName("hint" if is_hint else "banner")
        sign = QLabel(pixmap=icon("info" if is_hint else "warning").pixmap(16, 16))
        self.hide()
        self.text = named(Text(), "Message")
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._then: Callable[[], Any] | None = None
        self.action = button("Act on the message", self._act)
        dismiss = [button("Dismiss", self.hide, kind="flat")] if dismissable else []
        self.setLayout(row(sign, (self.text, 1), self.action, *dismiss, margin=GAP))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)

    def say(self, message: str, verb: str = "", then: Callable[[], Any] | None = None) -> None:
        """With `then`, a button named `verb` offers it."""
        self.text.setText(message[:900])
        self._then = then
        self.action.setText(verb)
        self.action.setAccessibleName(verb or "Act on the message")
        self.action.setVisible(then is not None)
        self.show()

    def _act(self) -> None:
        self.hide()
        if self._then:
            self._then()


class Hint(Text):
    """Says what to do, in the middle of a view that is still empty."""

    def __init__(self, view: QWidget, text: str) -> None:
        super().__init__(text, quiet=True)
        self.setParent(view)
        self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        view.installEventFilter(self)

    def eventFilter(self, view: Any, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self.setGeometry(view.rect())
        return False
