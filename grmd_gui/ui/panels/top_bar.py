"""Across the top: the dataset, its encoders, the search box, the split and Export."""

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QLineEdit, QWidget

from grmd_gui.data.dataset import GIVEN, Dataset
from grmd_gui.models.finder import FreeQuery
from grmd_gui.reports.plots import shortened
from grmd_gui.ui.state.state import State
from grmd_gui.ui.widgets.controls import Choice, Switch, menu_button, named, tooltip
from grmd_gui.ui.widgets.icons import icon
from grmd_gui.ui.widgets.layout import holding, row
from grmd_gui.ui.widgets.style import GAP, MARGIN, restyle

MATCHES = {
    "all": ("Everything", "Search what the pictures show, their captions, and the model."),
    "model": ("Model", "Rank by the model alone, as its scores are measured."),
    "captions": ("Captions", "Search the captions alone."),
}
_SPLITS = {
    "validation": ("Validation", "Scores training pairs that were left out of the fit. Tune here."),
    "test": ("Test", "Refits on all training data and scores the test split. Report this."),
}
_ENCODERS = {"siglip2": "SigLIP 2", "dinov2": "DINOv2", "minilm": "MiniLM", "tfidf": "TF-IDF"}


class TopBar(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self.state, self.session = state, state.session
        self._asked: object = None
        self.dataset = named(menu_button("Open", "folder"), "Dataset")
        self.encoders, self.export = menu_button("Encoders"), menu_button("Export", "export")
        self.search = named(QLineEdit(clearButtonEnabled=True), "Search")
        self.search.addAction(icon("search"), QLineEdit.ActionPosition.LeadingPosition)
        self.search.setAcceptDrops(False)  # the window takes dropped pictures
        self.search.installEventFilter(self)
        self.match = Choice(
            "Match a search against",
            {match: f"Match: {text.lower()}" for match, (text, _) in MATCHES.items()},
        )
        self.match.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self.match.setToolTip(tooltip(*(f"{text}: {help}" for text, help in MATCHES.values())))
        self._box = holding(row((self.search, 1), self.match, gap=0), "search")
        self._gap, self.split = QWidget(), Switch("Split", _SPLITS)
        middle = (self._box, 1), (self._gap, 1)
        layout = row(self.dataset, self.encoders, *middle, self.split, self.export)
        layout.setContentsMargins(MARGIN, GAP, MARGIN, GAP)
        self.setLayout(layout)

        self.search.returnPressed.connect(self._search)
        self.search.textEdited.connect(self._follow_typing)
        self.match.chosen.connect(state.browser.set_match)
        self.split.chosen.connect(lambda split: state.browser.set_protocol(split=split))
        state.session.requested.connect(self._follow_request)
        state.session.shown.connect(self._show)
        self._gap.hide()
        self._follow_request()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.FocusIn, QEvent.Type.FocusOut):
            restyle(self._box, "focused", event.type() == QEvent.Type.FocusIn)
        return False

    def _follow_request(self) -> None:
        request = self.session.request
        self.match.show_value(request.match)
        self.split.show_value(request.protocol.split)
        source = request.workspace and request.workspace.dataset.source
        if (source, request.query) != self._asked:  # else the user may be typing
            self._asked = source, request.query
            content = request.query.content if isinstance(request.query, FreeQuery) else ""
            self.search.setText(content if isinstance(content, str) else "")

    def _follow_typing(self, text: str) -> None:
        view = self.session.view
        if text:
            self.state.loader.expect_sentence()
        elif view and view.dataset.pictures and isinstance(view.request.query, FreeQuery):
            self.state.browser.browse()

    def _search(self) -> None:
        if text := self.search.text().strip():
            self.state.browser.search(text)

    def _show(self) -> None:
        view = self.session.view
        assert view and view.request.workspace
        dataset, reason = view.dataset, view.why_no_search("text")
        self.dataset.setText(shortened(dataset.name, 28).replace("&", "&&"))
        self.encoders.setText(f"Encoders: {_encoders_of(dataset)}".replace("&", "&&"))
        self.encoders.setVisible(bool(dataset.pictures) and not view.request.ranker.model)
        has_contents = bool(dataset.pictures or dataset.texts)
        self._box.setVisible(has_contents)
        self._gap.setVisible(not has_contents)
        self.search.setEnabled(not reason)
        self.search.setPlaceholderText(reason or "Describe a picture, or drop one")
        self.match.setVisible(not reason and bool(dataset.caption_count))
        self.split.setVisible(view.request.workspace.can_train)


def _encoders_of(dataset: Dataset) -> str:
    names = dict.fromkeys([dataset.image_encoder, dataset.text_encoder])
    shown = (_ENCODERS.get(name, name.rpartition("/")[2]) for name in names)
    return "from the file" if list(names) == [GIVEN] else shortened(", ".join(shown), 26)
