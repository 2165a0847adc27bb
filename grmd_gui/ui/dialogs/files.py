"""Asking for files and folders, and for confirmation."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from grmd_gui.common.exports import is_export
from grmd_gui.common.guard import Guard, WouldReplace
from grmd_gui.data import formats
from grmd_gui.data.editing import edited
from grmd_gui.models.inputs import inputs_of
from grmd_gui.reports import writing
from grmd_gui.reports.corrected import export_corrected
from grmd_gui.reports.plots import Figure, Size
from grmd_gui.reports.writing import Written
from grmd_gui.ui.dialogs.preview import PreviewDialog
from grmd_gui.ui.state.jobs import Job
from grmd_gui.ui.state.state import State


def _pattern(title: str, suffixes: set[str]) -> str:
    return f"{title} ({' '.join(f'*{suffix}' for suffix in sorted(suffixes))})"


DATASETS = _pattern("Datasets", formats.TABLES | formats.FEATURES) + ";;All files (*)"
PICTURES = _pattern("Pictures", formats.PICTURES)
MODELS = {".grmd": "GRMD model"}
FIGURES = {".pdf": "PDF", ".svg": "SVG", ".png": "PNG"}
TABLES = {".tex": "LaTeX", ".md": "Markdown", ".csv": "CSV"}
Then = Callable[[Path], None]
Make = Callable[[], Figure]


def open_file(parent: QWidget, title: str, kinds: str, then: Then) -> None:
    if name := QFileDialog.getOpenFileName(parent, title, "", kinds)[0]:
        then(Path(name))


def open_folder(parent: QWidget, title: str, then: Then) -> None:
    if name := QFileDialog.getExistingDirectory(parent, title):
        then(Path(name))


def save(parent: QWidget, title: str, name: str, kinds: dict[str, str], then: Then) -> None:
    """`write` asks before it replaces a user's file, so the file dialog need not. It does ask
    about an earlier model, which unlike a figure comes with no command to make it again."""
    filters = {_pattern(text, {suffix}): suffix for suffix, text in kinds.items()}
    options = QFileDialog.Option(0) if kinds == MODELS else QFileDialog.Option.DontConfirmOverwrite
    typed, chosen = QFileDialog.getSaveFileName(
        parent, title, name, ";;".join(filters), "", options
    )
    if not typed:
        return
    if Path(typed).suffix.lower() in kinds:
        return then(Path(typed))
    path = Path(typed + filters.get(chosen, next(iter(kinds))))
    if kinds == MODELS and is_export(path):  # the dialog has not seen this name
        confirm(parent, f"This would replace {path.name}.", "Replace", partial(then, path))
    else:
        then(path)


def save_corrected(parent: QWidget, state: State) -> None:
    dataset, edits = state.mending.original, state.mending.edits
    if not dataset:
        return state.messages.warn("The table can be exported once the pictures have been read.")

    def export(path: Path, guard: Guard) -> Written:
        return export_corrected(edited(dataset, edits), path, guard)

    def chosen(path: Path) -> None:
        write(parent, state, "Exporting the table", partial(export, path))

    save(parent, "Export the corrected table", "corrected.csv", {".csv": "CSV"}, chosen)


def write(parent: QWidget, state: State, title: str, work: Callable[[Guard], Written]) -> None:
    """Queue a job that writes files, and ask if it would replace any of the user's own."""
    view = state.session.view
    query = view.query.picture if view and view.query else None

    def attempt(approved: tuple[Path, ...]) -> None:
        def guarded() -> Written:
            inputs = inputs_of(view.dataset) if view else []
            if isinstance(query, Path):
                inputs.append(query)
            return work(Guard(inputs, approved=approved))

        def failed(error: Exception) -> None:
            if not isinstance(error, WouldReplace):
                return state.messages.report(error)
            names = ", ".join(path.name for path in error.paths)
            text = f"This would replace your own {names}, in {error.paths[0].parent}."
            confirm(parent, text, "Replace", partial(attempt, (*approved, *error.paths)))

        state.jobs.submit(Job(title, guarded, done, failed, saves=True))

    def done(written: Written) -> None:
        first, *others = written.paths
        state.messages.say(
            f"Wrote {first}" + (f" and {len(others)} more beside it" if others else "")
        )
        if written.notices:
            state.messages.warn(" ".join(written.notices))

    attempt(())


def export_figure(
    parent: QWidget, state: State, name: str, make: Make | Mapping[str, Make]
) -> None:
    """Preview the figure, and then ask for its file. `make` may offer several forms by name."""

    def accepted(figure: Figure, size: Size) -> None:
        def chosen(path: Path) -> None:
            work = partial(writing.export_figure, figure, path, size=size)
            write(parent, state, "Exporting the figure", work)

        save(parent, "Export the figure", f"{name}.pdf", FIGURES, chosen)

    PreviewDialog(parent, make if isinstance(make, Mapping) else {name: make}, accepted).open()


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
