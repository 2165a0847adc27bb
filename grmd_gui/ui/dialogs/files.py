"""Asking for files and folders, and for confirmation."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from grmd_gui.data import cells, pictures, variables
from grmd_gui.reports import writing
from grmd_gui.reports.plots import Figure
from grmd_gui.ui.state.session import Session


def _pattern(title: str, suffixes: set[str]) -> str:
    return f"{title} ({' '.join(f'*{suffix}' for suffix in sorted(suffixes))})"


DATASETS = _pattern("Datasets", cells.SUFFIXES | variables.SUFFIXES | {".json"}) + ";;All files (*)"
PICTURES = _pattern("Pictures", pictures.SUFFIXES)
MODELS = {".grmd": "GRMD model"}
FIGURES = {".pdf": "PDF", ".svg": "SVG", ".png": "PNG"}
TABLES = {".tex": "LaTeX", ".md": "Markdown", ".csv": "CSV"}
Then = Callable[[Path], None]


def open_file(parent: QWidget, title: str, kinds: str, then: Then) -> None:
    if name := QFileDialog.getOpenFileName(parent, title, "", kinds)[0]:
        then(Path(name))


def open_folder(parent: QWidget, title: str, then: Then) -> None:
    if name := QFileDialog.getExistingDirectory(parent, title):
        then(Path(name))


def save(
    parent: QWidget,
    title: str,
    name: str,
    kinds: dict[str, str],
    then: Then,
    beside: Callable[[Path], tuple[Path, ...]] = lambda path: (),
) -> None:
    """The file dialog asks before replacing the typed name; this asks about any other file."""
    filters = {_pattern(text, {suffix}): suffix for suffix, text in kinds.items()}
    typed, chosen = QFileDialog.getSaveFileName(parent, title, name, ";;".join(filters))
    if not typed:
        return
    path = Path(typed)
    if path.suffix.lower() not in kinds:
        path = Path(typed + filters.get(chosen, next(iter(kinds))))
    unasked = [path] * (path != Path(typed)) + [*beside(path)]
    if lost := [file.name for file in unasked if file.exists()]:
        confirm(parent, f"This would replace {' and '.join(lost)}.", "Replace", lambda: then(path))
    else:
        then(path)


def export_figure(parent: QWidget, session: Session, name: str, make: Callable[[], Figure]) -> None:
    def write(path: Path) -> None:
        session.write("Exporting the figure", lambda: writing.export_figure(make(), path))

    save(parent, "Export the figure", f"{name}.pdf", FIGURES, write, writing.foreign_companions)


def confirm(
    parent: QWidget, text: str, verb: str, then: Callable[[], None], **others: Callable[[], None]
) -> None:
    box = message(parent, text, QMessageBox.Icon.Warning)
    for title, action in others.items():
        box.addButton(f"{title}…", QMessageBox.ButtonRole.ActionRole).clicked.connect(action)
    box.addButton(verb, QMessageBox.ButtonRole.DestructiveRole).clicked.connect(then)
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
    box.open()


def message(
    parent: QWidget, text: str, icon: QMessageBox.Icon = QMessageBox.Icon.NoIcon
) -> QMessageBox:
    box = QMessageBox(icon, "GRMD Explorer", text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box
