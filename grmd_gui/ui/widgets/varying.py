"""Chooses the parameters that a sensitivity figure varies, and perhaps their values."""

from PySide6.QtWidgets import QLineEdit, QWidget

from grmd_gui.methods.core.method import Method
from grmd_gui.methods.grmd.method import GrmdMethod
from grmd_gui.ui.widgets.controls import Choice, Text, named
from grmd_gui.ui.widgets.layout import row


class VaryingControls(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._method: type[Method] | None = None
        self.names = [Choice("Parameter to vary"), Choice("Second parameter to vary")]
        self.values = [
            named(QLineEdit(placeholderText="its range, or values: 1, 2, 5"), name)
            for name in ("Values of the parameter", "Values of the second parameter")
        ]
        first = Text("Vary", wrap=False), self.names[0], (self.values[0], 1)
        second = Text("against", wrap=False), self.names[1], (self.values[1], 1)
        self.setLayout(row(*first, *second))
        for choice, box in zip(self.names, self.values, strict=True):
            choice.setMinimumContentsLength(12)
            choice.chosen.connect(box.clear)
            choice.chosen.connect(self._enable)
        self._enable()

    @property
    def vary(self) -> tuple[str, ...]:
        """As it would be typed after --vary."""
        parts = [
            f"{choice.value}={box.text()}" if box.text().strip() else choice.value
            for choice, box in zip(self.names, self.values, strict=True)
            if choice.value
        ]
        return (",".join(parts),) if self.names[0].value else ()

    def offer(self, method: type[Method]) -> None:
        if method is self._method:
            return
        self._method = method
        labels = {name: parameter.label for name, parameter in method.parameters().items()}
        usual = "α, β₁, β₂ in pairs" if method is GrmdMethod else "each parameter"
        self.names[0].offer({"": usual} | labels)
        self.names[1].offer({"": "nothing"} | labels)
        for box in self.values:
            box.clear()
        self._enable()

    def _enable(self) -> None:
        first, second = (bool(choice.value) for choice in self.names)
        self.values[0].setEnabled(first)
        self.names[1].setEnabled(first)
        self.values[1].setEnabled(first and second)
