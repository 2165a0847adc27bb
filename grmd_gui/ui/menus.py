"""Every menu entry, with its shortcut."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu

from grmd_gui.data.dataset import SEPARATE_ENCODERS, SHARED_ENCODER
from grmd_gui.data.loading import SAMPLE
from grmd_gui.reports.figures import TITLES
from grmd_gui.ui.actions import Actions, Need
from grmd_gui.ui.commands import browsing, opening, saving, tuning
from grmd_gui.ui.dialogs import files
from grmd_gui.ui.dialogs.adding import AddDialog
from grmd_gui.ui.frame import Frame
from grmd_gui.ui.panels.queries import MATCHES
from grmd_gui.ui.panels.tabs import OF_CLASSES
from grmd_gui.ui.state.state import State
from grmd_gui.ui.theme import THEMES
from grmd_gui.ui.widgets.controls import button_for

_Key = QKeySequence.StandardKey
_EXPORTS: dict[str, tuple[str, Need]] = {
    "pr": ("&Precision–recall curve…", "scores"),
    "per-class": ("Score by &class…", "classes"),
    "recall": ("Recall against &K…", "partners"),
    "precision": ("Pr&ecision against K…", "scores"),
    "ranks": ("Partners' r&anks…", "partners"),
    "query": ("&Query with its top results…", "ranking"),
    "map": ("&Map…", "scores"),
    "confusion": ("Class con&fusion…", "classes"),
}
_GALLERIES = {
    None: "&Default",
    "test": "The &queries' own split",
    "train": "&Training split",
    "db": "Data&base split",
}
_ENCODERS = {
    (SHARED_ENCODER, SHARED_ENCODER): "&SigLIP 2",
    SEPARATE_ENCODERS: "&DINOv2 and MiniLM",
    ("classic", "tfidf"): "&Classic and TF-IDF, with no download",
}
_RELEVANCES = {"class": "The same &class", "pair": "The query's own &partner"}
_ABOUT = (
    "GRMD is by Wang, Ji, Kong and Zhang (2020), doi:10.1155/2020/4164692.\n\nThe sample's "
    "pictures are from Noto Color Emoji (SIL Open Font License), and its texts and classes from "
    "Unicode and its CLDR (Unicode licence)."
)


class Menus:
    def __init__(self, frame: Frame, state: State) -> None:
        self._frame, self._state, self.actions = frame, state, Actions(frame.window, state)
        bar = frame.window.menuBar()
        self._file(bar.addMenu("&File"))
        self._query(bar.addMenu("&Query"))
        self._model(bar.addMenu("&Model"))
        self._evaluate(bar.addMenu("&Evaluate"))
        self._view(bar.addMenu("&View"))
        self.actions.add(bar.addMenu("&Help"), "&About GRMD Explorer", self._about)
        state.memory.recent_changed.connect(self._list_recent)
        self._list_recent()
        self.actions.refresh()

    def _do(self, command: Callable[..., Any], *more: Any) -> Callable[..., Any]:
        return partial(command, self._frame, self._state, *more)

    def _file(self, menu: QMenu) -> None:
        window, do, add = self._frame.window, self._do, partial(self.actions.add, menu)
        open_path, open_model = do(opening.open_path), do(opening.open_model)
        pick_file = partial(files.open_file, window, "Open a dataset", files.DATASETS, open_path)
        pick_folder = partial(files.open_folder, window, "Open a dataset's folder", open_path)
        pick_model = partial(
            files.open_file, window, "Open a model", "GRMD models (*.grmd)", open_model
        )
        add("&Open dataset…", pick_file, _Key.Open)
        add("Open &folder…", pick_folder, "Ctrl+Shift+O")
        tip = "Preview a dataset, map its columns and choose encoders."
        add("&Import with options…", do(opening.import_dataset), "Ctrl+I", tip=tip)
        add("Open the s&ample", partial(open_path, SAMPLE))
        self.recent = menu.addMenu("Open &recent")
        add("Re&load", do(opening.reload), "F5", needs="data")
        menu.addSeparator()
        add("Open &model…", pick_model, "Ctrl+Shift+M")
        tip = "Refit on all the training data, and save."
        add("&Save model…", do(saving.save_model), _Key.Save, needs="model", tip=tip)
        export = partial(self.actions.add, menu.addMenu("&Export"))
        export("What is on &show…", do(saving.export_current), "Ctrl+E", needs="data")
        self.exports = {
            kind: export(text, do(saving.export_figure, kind), needs=need)
            for kind, (text, need) in _EXPORTS.items()
        }
        export("&Ranked lists and vectors…", do(saving.export_lists), needs="scores")
        menu.addSeparator()
        add("&Quit", window.close, "Ctrl+Q")

    def _query(self, menu: QMenu) -> None:
        frame, browser, session = self._frame, self._state.browser, self._state.session
        do, add = self._do, partial(self.actions.add, menu)
        directions, keys = (
            {side: TITLES[side] for side in ("i2t", "t2i")},
            ("Ctrl+Shift+I", "Ctrl+Shift+T"),
        )
        self.actions.add_choice(
            menu, directions, browser.set_direction, lambda: session.request.direction, keys
        )
        menu.addSeparator()
        pick = partial(
            files.open_file, frame.window, "Search with a picture", files.PICTURES, browser.search
        )
        add("Search with a &sentence", do(browsing.focus_search), _Key.Find, needs="text")
        add("Search with a &picture…", pick, needs="image")
        like = partial(browser.search, like=True)
        pick = partial(files.open_file, frame.window, "Find pictures like", files.PICTURES, like)
        add("Find pictures like a &file…", pick, needs="image")
        add("Search with the &clipboard", do(opening.paste), _Key.Paste, needs="data")
        add("Search by &attributes…", do(browsing.search_by_attributes), needs="scores")
        self.actions.add_choice(
            menu.addMenu("Match a search a&gainst"),
            {match: text for match, (text, _) in MATCHES.items()},
            browser.set_match,
            lambda: session.request.match,
        )
        add("Browse all pict&ures", browser.browse, "Ctrl+B", needs="pictures")
        add("&Back", browser.back, _Key.Back, needs="data")
        add("Show a&ll queries", frame.queries.clear_filters, needs="scores")
        menu.addSeparator()
        add, on_result = partial(add, needs="ranking"), partial(browsing.on_result, frame)
        frame.results.card_actions = [
            add(
                "&Use this result as the query", partial(on_result, browser.follow), needs="result"
            ),
            add(
                "Find pictures like th&is",
                partial(on_result, browser.find_like),
                "Ctrl+L",
                needs="result",
            ),
            add("&Why this result…", do(browsing.explain), "Ctrl+Shift+W"),
            add("Mark as &right", partial(on_result, partial(browser.mark, right=True)), "Ctrl+="),
            add("Mark as wron&g", partial(on_result, partial(browser.mark, right=False)), "Ctrl+-"),
            add("Clear &marks", browser.clear_marks),
        ]

    def _model(self, menu: QMenu) -> None:
        editor, history, session = self._state.editor, self._state.history, self._state.session
        do, add = self._do, partial(self.actions.add, menu)
        self._methods = menu.addMenu("&Method")
        self._methods.aboutToShow.connect(self._list_methods)
        tip = "Embeddings, hash codes, scores, a saved model or a Python file."
        add("&Add your results or method…", self._ask_to_add, needs="task", tip=tip)
        encoders = menu.addMenu("&Encoders")
        self.actions.add_choice(
            encoders,
            _ENCODERS,
            lambda names: self._state.opener.set_encoders(*names),
            self._encoders_in_use,
            needs=dict.fromkeys(_ENCODERS, "pictures"),
        )
        self.actions.add(encoders, "&Others…", do(opening.import_dataset), needs="data")
        tip = "Search the parameters by cross-validation on training data."
        tune = add("Auto-&tune", do(tuning.auto_tune), "Ctrl+T", needs="parameters", tip=tip)
        tip = "Return to the previous parameters."
        undo = add("&Undo", editor.undo, _Key.Undo, needs="past", tip=tip)
        add("Re&do", editor.redo, _Key.Redo, needs="future")
        tip = "Return to the method's defaults."
        reset = add("&Reset parameters", editor.reset, "Ctrl+0", needs="parameters", tip=tip)
        menu.addSeparator()
        tip = "Measure every change against this run."
        pin = add(
            "&Pin this run",
            lambda: history.pin(session.request.ranker),
            "Ctrl+P",
            needs="scores",
            tip=tip,
        )
        add("Unp&in", partial(history.pin, None), needs="data")
        add("&Name this run…", do(tuning.name_run), "F2", needs="scores")
        for text, action in {"Auto-tune": tune, "Pin": pin, "Undo": undo, "Reset": reset}.items():
            self._frame.parameters.add_button(button_for(action, text))

    def _evaluate(self, menu: QMenu) -> None:
        frame, browser, session = self._frame, self._state.browser, self._state.session
        do, add = self._do, partial(self.actions.add, menu)
        self.actions.add_choice(
            menu,
            {"validation": "&Validation", "test": "&Test"},
            lambda split: browser.set_protocol(split=split),
            lambda: session.request.protocol.split,
            needs={"validation": "training"},
        )
        self.actions.add_choice(
            menu.addMenu("Re&levant means"),
            _RELEVANCES,
            lambda relevance: browser.set_protocol(relevance=relevance),
            lambda: session.view and session.view.relevance,
            needs={"class": "labels", "pair": "task"},
        )
        self.actions.add_choice(
            menu.addMenu("&Gallery"),
            _GALLERIES,
            lambda gallery: browser.set_protocol(gallery=gallery),
            lambda: session.request.protocol.gallery,
            needs={"train": "labels", "db": "labels"},
        )
        add("Cut-&off…", do(tuning.choose_cutoff), needs="task")
        add(
            "Start a&fresh…",
            do(tuning.start_afresh),
            needs="task",
            tip="Clear the notice on test figures.",
        )
        menu.addSeparator()
        add("Run the &comparison", lambda: frame.tabs.open("Compare").run(), needs="task")
        add("Run the &experiment", lambda: frame.tabs.open("Experiments").run(), needs="classes")
        add("Cancel what is runnin&g", frame.activity.escape, "Esc")

    def _view(self, menu: QMenu) -> None:
        frame = self._frame
        for position, title in enumerate(frame.tabs.titles, 1):
            needs: Need = "labels" if title in OF_CLASSES else "nothing"
            self.actions.add(
                menu, title, partial(frame.tabs.open, title), f"Ctrl+{position}", needs=needs
            )
        menu.addSeparator()
        menu.addActions([dock.toggleViewAction() for dock in frame.docks.values()])
        self.actions.add(menu, "Reset the &layout", frame.arrange)
        self.actions.add_choice(
            menu.addMenu("&Theme"), THEMES, frame.set_theme, lambda: frame.theme
        )

    def _encoders_in_use(self) -> tuple[str, str] | None:
        request = self._state.session.request
        if not request.workspace or request.ranker.model:
            return None
        return request.workspace.dataset.image_encoder, request.workspace.dataset.text_encoder

    def _ask_to_add(self) -> None:
        AddDialog(self._frame.window, self._state.add_own).open()

    def _list_methods(self) -> None:
        session = self._state.session
        unavailable = session.view.unavailable if session.view else {}
        self._methods.clear()
        for name, text in self._state.roster.options(unavailable).items():
            action = self._methods.addAction(text.replace("&", "&&"))
            action.setCheckable(True)
            action.setChecked(name == session.settings.method.name)
            action.setEnabled(name not in unavailable)
            action.triggered.connect(lambda _, name=name: self._state.editor.set_method(name))

    def _list_recent(self) -> None:
        for old in self.recent.actions():
            old.deleteLater()
        self.recent.clear()
        for path in self._state.memory.saved.recent:
            self.actions.add(
                self.recent, path.replace("&", "&&"), self._do(opening.open_path, path)
            )
        self.recent.setEnabled(not self.recent.isEmpty())

    def _about(self) -> None:
        from importlib.metadata import version

        files.message(self._frame.window, f"GRMD Explorer {version('grmd-gui')}\n\n{_ABOUT}").open()
