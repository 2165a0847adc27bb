"""What the menus do, where that takes more than one call."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PIL import Image
from PySide6.QtCore import QMimeData, QObject
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QInputDialog

from grmd_gui.data import pictures
from grmd_gui.methods.settings import Settings
from grmd_gui.reports.figures import measure_name
from grmd_gui.reports.rankings import export_rankings
from grmd_gui.studies import tuning
from grmd_gui.ui.dialogs import files
from grmd_gui.ui.dialogs.attributes import AttributeDialog
from grmd_gui.ui.dialogs.importing import ImportDialog
from grmd_gui.ui.dialogs.why import WhyDialog
from grmd_gui.ui.state.exports import figure_of, shows_pinned
from grmd_gui.ui.state.opening import Opening
from grmd_gui.ui.state.workspace import Source

if TYPE_CHECKING:
    from grmd_gui.ui.window import MainWindow


class Commands(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self.window, self.session, self.documents = window, window.session, window.documents
        self.documents.unclear.connect(self.import_dataset)
        self.documents.interrupted.connect(self._offer_to_resume)

    def unless_losing(self, then: Callable[[], Any]) -> None:
        """Asks first if the model on show could not be made again."""
        if risk := self.documents.at_risk():
            text = f"The model on show cannot be rebuilt once it is discarded. {risk}"
            files.confirm(self.window, text, "Discard", then, Save=self.save_model)
        else:
            then()

    def open(self, opening: Opening) -> None:
        self.window.banner.hide()
        self.unless_losing(partial(self.documents.open, opening))

    def _offer_to_resume(self, opening: Opening) -> None:
        text = f"Opening {Path(opening.path).name} was cancelled. What was encoded so far is kept."
        self.window.banner.say(text, "Resume", partial(self.open, opening))

    def open_path(self, path: Path | str) -> None:
        """A dataset, a model or a picture to search with, by its name."""
        suffix = "" if Path(path).is_dir() else Path(path).suffix.lower()
        if suffix == ".grmd":
            self.open_model(Path(path))
        elif suffix in pictures.SUFFIXES:
            self.session.search(Path(path))
        else:
            self.open(Opening(str(path), resume=True))

    def open_model(self, path: Path) -> None:
        self.window.banner.hide()
        self.unless_losing(partial(self.documents.open_model, path))

    def reload(self) -> None:
        if workspace := self.session.workspace:
            self.open(Opening(workspace.dataset.source, resume=True))

    def import_dataset(self, opening: Opening | None = None) -> None:
        dataset = self.session.workspace and self.session.workspace.dataset
        opening = opening or (Opening(dataset.source, dataset.options) if dataset else Opening(""))
        dialog = ImportDialog(self.window, self.window.thumbnails, opening)
        dialog.chosen.connect(self.open)
        dialog.rejected.connect(partial(self.session.said.emit, "Cancelled: the import"))
        dialog.open()

    def take(self, data: QMimeData) -> bool:
        """Something dropped or pasted."""
        if paths := [url.toLocalFile() for url in data.urls() if url.isLocalFile()]:
            self.open_path(paths[0])
        elif data.hasImage():
            image = QImage(data.imageData()).convertToFormat(QImage.Format.Format_RGBA8888)
            picture = Image.frombytes(
                "RGBA", (image.width(), image.height()), bytes(image.constBits())
            )
            self.session.search(pictures.shrunk(pictures.as_rgb(picture), 1024))
        elif data.text().strip():
            self.session.search(data.text().strip())
        else:
            return False
        return True

    def paste(self) -> None:
        data = QApplication.clipboard().mimeData()
        if not data or not self.take(data):
            self.session.said.emit("The clipboard holds no picture or text")

    def save_model(self) -> None:
        def chosen(path: Path) -> None:
            writer = self.documents.model_writer(path)
            files.write(self.window, self.session, "Saving the model", writer)

        name = f"{self.session.settings.method.name}.grmd"
        files.save(self.window, "Save the model", name, files.MODELS, chosen)

    def export_figure(self, kind: str) -> None:
        if view := self.session.view:
            request, shown = view.request, [view.request.source.settings]
            if request.pinned and shows_pinned(view) and kind in ("pr", "per-class"):
                shown.append(request.pinned.settings)
            remarks = self.session.remarks(request.protocol.split, *shown)
            make = partial(figure_of, view, kind, remarks)
            files.export_figure(self.window, self.session, kind, make)

    def export_rankings(self) -> None:
        if outcome := self.session.view and self.session.view.outcome:

            def chosen(folder: Path) -> None:
                work = partial(export_rankings, outcome, folder)
                files.write(self.window, self.session, "Exporting the lists", work)

            files.open_folder(self.window, "Export the ranked lists and vectors to", chosen)

    def on_result(self, action: Callable[[int], None]) -> None:
        if (row := self.window.results.current_row()) is not None:
            action(row)

    def why(self, row: int) -> None:
        assert self.session.view
        WhyDialog(self.window, self.window.thumbnails, self.session.view, row).show()

    def attributes(self) -> None:
        if workspace := self.session.workspace:
            protocol = self.session.request.protocol
            AttributeDialog(self.window, self.window.thumbnails, workspace, protocol).show()

    def reset(self) -> None:
        """The defaults are nobody's choice, so returning to them on Test is no peek."""
        self.session.use(Source(Settings.of(self.session.settings.method.name)), by_hand=False)

    def start_afresh(self) -> None:
        text = (
            "Return to Validation and to every method's default parameters, and clear the notice "
            "on this dataset's test figures? History is kept. Later test figures are fair only if "
            "what you have seen on Test does not guide your choices."
        )
        files.confirm(self.window, text, "Start afresh", self.session.start_afresh)

    def choose_top(self) -> None:
        text = "Score only each query's first R results (0 for the whole gallery):"
        current = self.session.request.protocol.top or 0
        top, accepted = QInputDialog.getInt(self.window, "MAP@R", text, current, 0, 10**6)
        if accepted:
            self.session.set_protocol(top=top or None)

    def auto_tune(self) -> None:
        session, workspace, start = self.session, self.session.workspace, self.session.settings
        protocol = session.request.protocol
        if not workspace:
            return

        def work() -> tuning.Tuning:
            folds = tuning.validation_folds(workspace.dataset, protocol.gallery, protocol.seed)
            folds[0] = workspace.experiment(protocol, "validation")  # prepared already
            return tuning.tune(folds, start, top=protocol.top)

        def done(found: tuning.Tuning) -> None:
            if session.workspace is workspace:
                run = session.history.record(Source(found.settings), session.request.pinned)
                run.rename(run.name or f"{start.method.label()}, auto-tuned")
                session.use(Source(found.settings), by_hand=False)
                session.said.emit(
                    f"Tuned: validation {measure_name(protocol.top)} "
                    f"{found.start_map:.3f} → {found.map:.3f}, "
                    f"over both directions and {found.folds} folds. Undo returns."
                )

        session.run("Tuning", work, done)

    def about(self) -> None:
        from importlib.metadata import version

        text = (
            f"GRMD Explorer {version('grmd-gui')}\n\nGRMD is by Wang, Ji, Kong and Zhang (2020), "
            "doi:10.1155/2020/4164692.\n\nThe sample's pictures are from Noto Color "
            "Emoji (SIL Open "
            "Font License), and its texts and classes from Unicode and its CLDR (Unicode licence)."
        )
        files.message(self.window, text).open()
