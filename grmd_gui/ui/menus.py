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
from grmd_gui.ui.commands import acting, browsing, opening, saving, tuning
from grmd_gui.ui.dialogs import files
from grmd_gui.ui.dialogs.adding import AddDialog
from grmd_gui.ui.dialogs.help import Manual, Shortcuts
from grmd_gui.ui.frame import PANES, Frame
from grmd_gui.ui.panels.top_bar import MATCHES
from grmd_gui.ui.state.state import State
from grmd_gui.ui.widgets.controls import button_for
from grmd_gui.ui.widgets.icons import icon
from grmd_gui.ui.widgets.style import THEMES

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
_SELECTIONS: dict[str, tuple[str, Need]] = {
    "files": ("Selected results as f&iles…", "files"),
    "csv": ("Selected results as CS&V…", "results"),
    "html": ("Selected results as a &web page…", "results"),
}
_TABS: dict[str, Need] = {"Results": "nothing", "Review": "data"}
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
        self._result(bar.addMenu("&Result"))
        self._model(bar.addMenu("&Model"))
        self._evaluate(bar.addMenu("&Evaluate"))
        self._view(bar.addMenu("&View"))
        self._help(bar.addMenu("&Help"))
        frame.results.viewed.connect(self._do(acting.view_result))
        frame.queries.viewed.connect(self._do(acting.view_query))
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
        self._frame.top.dataset.setMenu(opening_menu := QMenu(window))
        opening_menu.addActions(menu.actions())
        menu.addSeparator()
        add("Open &model…", pick_model, "Ctrl+Shift+M")
        tip = "Refit on all the training data, and save."
        add("&Save model…", do(saving.save_model), _Key.Save, needs="model", tip=tip)
        exports = menu.addMenu("&Export")
        self._frame.top.export.setMenu(exports)
        export = partial(self.actions.add, exports)
        export("Export what is on &show…", do(saving.export_current), "Ctrl+E", needs="data")
        exports.addSeparator()
        self._selection_exports = [
            export(text, do(acting.export_selected, kind), needs=need)
            for kind, (text, need) in _SELECTIONS.items()
        ]
        exports.addSeparator()
        self.exports = {
            kind: export(text, do(saving.export_figure, kind), needs=need)
            for kind, (text, need) in _EXPORTS.items()
        }
        export("&Ranked lists and vectors…", do(saving.export_lists), needs="scores")
        export(
            "The corrected tab&le…",
            partial(files.save_corrected, window, self._state),
            needs="data",
        )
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

    def _result(self, menu: QMenu) -> None:
        frame, browser, do = self._frame, self._state.browser, self._do
        add = partial(self.actions.add, menu, needs="ranking")
        on_result = partial(browsing.on_result, frame)
        add("&View large", do(acting.view_result), needs="results").setIcon(icon("enlarge"))
        add("&Copy", do(acting.copy), _Key.Copy, needs="results").setIcon(icon("copy"))
        add("Copy &path", do(acting.copy_paths), "Ctrl+Shift+C", needs="files")
        reveal = add("Show in f&older", do(acting.reveal), "Ctrl+Shift+F", needs="files")
        reveal.setIcon(icon("folder"))
        menu.addSeparator()
        add("&Use this result as the query", partial(on_result, browser.follow), needs="result")
        like = partial(on_result, browser.find_like)
        add("Find pictures like &this", like, "Ctrl+L", needs="result").setIcon(icon("search"))
        add("W&hy this result…", do(browsing.explain), "Ctrl+Shift+W")
        menu.addSeparator()
        add("Mark as &right", partial(on_result, partial(browser.mark, right=True)), "Alt+Up")
        add("Mark as wron&g", partial(on_result, partial(browser.mark, right=False)), "Alt+Down")
        add("Clear &marks", browser.clear_marks)
        menu.addSeparator()
        menu.addActions(self._selection_exports)
        frame.results.card_actions = menu.actions()
        frame.results.chosen.setMenu(menu)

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
        self._frame.top.encoders.setMenu(encoders)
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
        frame = self._frame
        runs = self.actions.add_toggle(
            menu,
            "&History",
            frame.show_history,
            lambda: frame.lower.currentWidget() is frame.history,
        )
        runs.setStatusTip("The runs tried so far, in place of the plots.")
        buttons = [button_for(tune, "Auto-tune", kind="primary")]
        buttons += [
            button_for(action, action.iconText().split()[0]) for action in (pin, undo, runs)
        ]
        for widget in buttons:
            frame.parameters.buttons.addWidget(widget)
        frame.parameters.folded.layout().addWidget(button_for(reset, "Reset parameters"))  # type: ignore[union-attr]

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
        add("Run the &comparison", lambda: frame.tabs.open("Compare").run(), needs="scores")
        add("Run the &experiment", lambda: frame.tabs.open("Experiments").run(), needs="parameters")
        add("Cancel what is runnin&g", frame.activity.escape, "Esc")

    def _view(self, menu: QMenu) -> None:
        frame = self._frame
        for position, title in enumerate(frame.tabs.titles, 1):
            needs = _TABS.get(title, "scores")
            self.actions.add(
                menu, title, partial(frame.tabs.open, title), f"Ctrl+{position}", needs=needs
            )
        menu.addSeparator()
        larger = self.actions.add(menu, "La&rger results", partial(frame.results.step_size, 1))
        larger.setShortcuts([QKeySequence("Ctrl++"), QKeySequence("Ctrl+=")])
        self.actions.add(menu, "&Smaller results", partial(frame.results.step_size, -1), "Ctrl+-")
        menu.addSeparator()
        for title in PANES:
            self.actions.add_toggle(
                menu, title, partial(frame.show_pane, title), partial(frame.shows_pane, title)
            )
        self.actions.add(menu, "Reset the &layout", frame.arrange)
        self.actions.add_choice(
            menu.addMenu("&Theme"), THEMES, frame.set_theme, lambda: frame.theme
        )

    def _help(self, menu: QMenu) -> None:
        window, add = self._frame.window, partial(self.actions.add, menu)
        add("&Manual", lambda: Manual(window).show(), "F1")
        add("&Shortcuts", lambda: Shortcuts(window, window.menuBar().actions()).show(), "Ctrl+/")
        add("&About GRMD Explorer", self._about)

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
