"""Asks for the user's own results or method."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QDialogButtonBox, QFormLayout, QLineEdit, QWidget

from grmd_gui.models.added import SUFFIXES
from grmd_gui.ui.dialogs import files
from grmd_gui.ui.dialogs.base import Dialog
from grmd_gui.ui.widgets.controls import Text, button, named
from grmd_gui.ui.widgets.layout import column, row

_KINDS = f"Results and methods ({' '.join(f'*{suffix}' for suffix in (*SUFFIXES, '.py'))})"
_HELP = (
    "Results are an NPZ or MAT file of image and text embeddings or hash codes, or of i2t and t2i "
    "scores; or a saved model. To compare on random splits, write {split} for their number.\n\n"
    "A Python file is run, and its methods are added under their own names."
)


class AddDialog(Dialog):
    def __init__(self, parent: QWidget, then: Callable[[str, str], None]) -> None:
        """`then` is given the name and the file."""
        super().__init__(parent, "Add your results or method", 560, 200)
        self.file, self.name = named(QLineEdit(), "File"), named(QLineEdit("Ours"), "Name")
        self.browse = button("Choose…", lambda: files.open_file(self, "Add", _KINDS, self._chosen))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.add = buttons.addButton("Add", QDialogButtonBox.ButtonRole.AcceptRole)
        form = QFormLayout()
        form.addRow("File", row((self.file, 1), self.browse))
        form.addRow("Name", self.name)
        self.setLayout(column(form, Text(_HELP, quiet=True), None, buttons, margin=12))
        for box in (self.file, self.name):
            box.textChanged.connect(self._enable)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.accepted.connect(lambda: then(self.name.text().strip(), self.file.text().strip()))
        self._enable()

    def _chosen(self, path: Path) -> None:
        self.file.setText(str(path))

    def _enable(self) -> None:
        file = self.file.text().strip()
        self.name.setEnabled(not file.lower().endswith(".py"))
        self.add.setEnabled(bool(file and self.name.text().strip()))
