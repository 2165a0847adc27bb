"""The import dialog: what was understood of a dataset, and the choices that change it."""

from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QFormLayout,
    QLineEdit,
    QPlainTextEdit,
    QWidget,
)

from grmd_gui.common.arrays import MODALITIES, Modality
from grmd_gui.common.errors import Roles, UnclearInput
from grmd_gui.data import parts
from grmd_gui.data.dataset import GIVEN, Dataset, ImportOptions
from grmd_gui.data.loading import load_dataset
from grmd_gui.data.names import NONE
from grmd_gui.features import neural
from grmd_gui.features.extraction import ENCODERS
from grmd_gui.reports.cards import item_card
from grmd_gui.ui.dialogs import files
from grmd_gui.ui.dialogs.base import Dialog
from grmd_gui.ui.state.jobs import Job
from grmd_gui.ui.state.messages import worded
from grmd_gui.ui.state.opening import Opening
from grmd_gui.ui.widgets.cards import CardGrid
from grmd_gui.ui.widgets.controls import Choice, Text, button, named, tooltip
from grmd_gui.ui.widgets.layout import column, holding, row, scroller
from grmd_gui.ui.widgets.thumbnails import Thumbnails

_ELSEWHERE = "\0"  # no file has this name
_NO_NEURAL = 'The neural encoders need: pip install ".[neural]". classic and tfidf work without it.'


class ImportDialog(Dialog):
    chosen = Signal(object)  # an Opening

    def __init__(self, parent: QWidget, thumbnails: Thumbnails, opening: Opening) -> None:
        super().__init__(parent, "Import a dataset", 900, 600)
        self.dataset: Dataset | None = None
        self.roles: dict[str, Choice] = {}
        self._opening, self._options = opening, opening.options or ImportOptions()
        self._offered = Roles()

        self.path = named(QLineEdit(opening.path, placeholderText="A file or a folder"), "Dataset")
        pick_file = button(
            "File…", partial(files.open_file, self, "Choose a dataset", files.DATASETS, self._move)
        )
        pick_folder = button(
            "Folder…", partial(files.open_folder, self, "Choose a dataset", self._move)
        )
        self.encoders = {side: Choice(f"{side.capitalize()} encoder") for side in MODALITIES}
        form = QFormLayout()
        for choice in self.encoders.values():
            choice.setEditable(True)
            choice.setToolTip(tooltip("Choose one, or type a Hugging Face name or a folder."))
            form.addRow(choice.accessibleName(), choice)
        self._scroll = scroller("Roles")
        self.every_role = named(QCheckBox("Show every role"), "Show every role")
        self.summary = named(
            QPlainTextEdit(readOnly=True, tabChangesFocus=True), "What was understood"
        )
        self.grid = CardGrid("Preview", thumbnails)
        self.ok = button("Open", self._accept)
        self.ok.setDefault(True)
        hint = Text("" if neural.is_installed() else _NO_NEURAL, quiet=True)
        left = column(Text("Which is which", 1.1), (self._scroll, 1), self.every_role, form, hint)
        right = column(Text("What was understood", 1.1), (self.summary, 2), (self.grid, 3))
        self.setLayout(
            column(
                row((self.path, 1), pick_file, pick_folder),
                (row((left, 2), (right, 3)), 1),
                row(None, button("Cancel", self.reject), self.ok),
                margin=12,
            )
        )
        self.path.editingFinished.connect(lambda: self._move(self.path.text()))
        self.every_role.toggled.connect(self._list_roles)
        self._read()

    def _move(self, path: Path | str) -> None:
        if str(path) != self._opening.path:
            self._opening, self._options, self._offered = (
                Opening(str(path)),
                ImportOptions(),
                Roles(),
            )
            self.path.setText(str(path))
            self._read()

    def _map(self, role: str, name: str) -> None:
        if name == _ELSEWHERE:
            self._list_roles()  # so that the choice is as it was, if none is made
            title = f"The folder of the {role}"
            return files.open_folder(self, title, lambda folder: self._map(role, str(folder)))
        mapping = {
            key: value for key, value in (self._options.mapping | {role: name}).items() if value
        }
        self._options = replace(self._options, mapping=mapping)
        self._read()

    def _read(self) -> None:
        self.dataset = None
        self.ok.setEnabled(False)
        self.grid.show_cards(0, None)
        self.summary.setPlainText(
            "Reading…" if self._opening.path else "Choose a file or a folder."
        )
        if self._opening.path:
            work = partial(load_dataset, self._opening.path, **asdict(self._options))
            self.queue.replace(Job("Reading", work, self._show, self._show_error))

    def _show(self, dataset: Dataset) -> None:
        self.dataset = dataset
        skipped = [f"Skipped {entry.path}: {entry.reason}" for entry in dataset.skipped[:500]]
        self.summary.setPlainText("\n".join([*dataset.summary(), *dataset.notices, *skipped]))
        for side, choice in self.encoders.items():
            names = [GIVEN] * (dataset.features(side) is not None)
            names += ENCODERS[side] if dataset.contents(side) else ()
            choice.offer({name: name for name in names})
            with QSignalBlocker(choice):
                choice.setCurrentText(dataset.encoder(side))
            choice.setEnabled(dataset.contents(side) is not None)
        shown: Modality = "image" if dataset.pictures else "text"
        rows = dataset.searchable("image")[:500]
        self.grid.show_cards(
            len(rows),
            lambda at: replace(
                item_card(dataset, rows[at], shown),
                note=str(dataset.split[rows[at]]),
            ),
        )
        self.ok.setEnabled(True)
        self._offer(dataset.roles)

    def _show_error(self, error: Exception) -> None:
        self.summary.setPlainText(worded(error, "Choose on the left."))
        self._offer(error.roles if isinstance(error, UnclearInput) else Roles())

    def _offer(self, roles: Roles) -> None:
        self._offered = Roles(self._offered.choices | roles.choices, roles.understood)
        self._list_roles()

    def _list_roles(self) -> None:
        form, self.roles, mapping = QFormLayout(), {}, self._options.mapping
        form.setContentsMargins(0, 0, 6, 0)
        for role, names in self._offered.choices.items():
            found = self._offered.understood.get(role)
            usual = "." not in role and role not in ("names", "id", "split_group")
            if usual or found or role in mapping or self.every_role.isChecked():
                options = {
                    "": f"automatic: {found}" if found and role not in mapping else "automatic"
                }
                options |= {
                    name: f"{name}  ({about})" if about else name for name, about in names.items()
                }
                if role in parts.ROLES:
                    chosen = [mapping[role]] if mapping.get(role, NONE) != NONE else []
                    options |= {name: name for name in chosen if name not in options}
                    options[_ELSEWHERE] = "Another folder…"
                self.roles[role] = Choice(role, options | {NONE: "none"})
                self.roles[role].show_value(mapping.get(role, ""))
                self.roles[role].chosen.connect(partial(self._map, role))
                form.addRow(Text(role, wrap=False), self.roles[role])
        if not self.roles:
            form.addRow(Text("Nothing needs mapping.", quiet=True))
        self._scroll.setWidget(holding(form))

    def _accept(self) -> None:
        if dataset := self.dataset:
            image, text = (
                self.encoders[side].currentText().strip() or dataset.encoder(side)
                for side in MODALITIES
            )
            dataset = dataset.with_encoders(image, text)
            # Pictures are quick to list again, and can then be shown while they are encoded.
            read = None if dataset.pictures else dataset
            self.chosen.emit(replace(self._opening, options=dataset.options, dataset=read))
            self.accept()
