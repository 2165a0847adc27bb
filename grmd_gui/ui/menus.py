"""Every action, with its menu entry and shortcut."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu

from grmd_gui.data.loading import SAMPLE
from grmd_gui.models.absent import Absent
from grmd_gui.reports.figures import TITLES
from grmd_gui.ui.dialogs import files
from grmd_gui.ui.panels.parameters import method_options
from grmd_gui.ui.theme import THEMES

if TYPE_CHECKING:
    from grmd_gui.ui.window import MainWindow

# What must be there for an action to be enabled.
Need = Literal["nothing", "data", "labels", "method", "model", "scores", "ranking", "text", "image"]
_Key = QKeySequence.StandardKey
_EXPORTS = {
    "pr": "&Precision–recall curve…",
    "per-class": "MAP by &class…",
    "query": "&Query with its top results…",
    "map": "&Map…",
    "confusion": "Class con&fusion…",
}
_GALLERIES = {
    None: "&Default",
    "test": "The &queries' own split",
    "train": "&Training split",
    "db": "Data&base split",
}


class Menus(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self.window, self.session, self.commands = window, window.session, window.commands
        self._needs: dict[QAction, Need] = {}
        self._groups: list[tuple[dict[Any, QAction], Callable[[], Any]]] = []
        bar = window.menuBar()
        self._file(bar.addMenu("&File"))
        self._query(bar.addMenu("&Query"))
        self._model(bar.addMenu("&Model"))
        self._evaluate(bar.addMenu("&Evaluate"))
        self._view(bar.addMenu("&View"))
        self._add(
            bar.addMenu("&Help"), "&About GRMD Explorer", self.commands.about, needs="nothing"
        )
        self.session.requested.connect(self.refresh)
        self.session.shown.connect(self.refresh)
        window.documents.recent_changed.connect(self._list_recent)
        self._list_recent()
        self.refresh()

    def _add(
        self,
        menu: QMenu,
        text: str,
        run: Callable[[], Any],
        key: Any = None,
        tip: str = "",
        needs: Need = "data",
    ) -> QAction:
        action = QAction(text, self.window, statusTip=tip)
        action.triggered.connect(lambda: run())
        if key:
            action.setShortcut(key)
        if needs != "nothing":
            self._needs[action] = needs
        menu.addAction(action)
        return action

    def _one_of(
        self,
        menu: QMenu,
        options: dict[Any, str],
        choose: Callable[[Any], Any],
        current: Callable[[], Any],
        *keys: str,
    ) -> None:
        group, actions = QActionGroup(self), {}
        for (value, text), key in zip(
            options.items(), [*keys, *[None] * len(options)], strict=False
        ):
            actions[value] = group.addAction(
                self._add(menu, text, partial(choose, value), key, needs="nothing")
            )
            actions[value].setCheckable(True)
        self._groups.append((actions, current))

    def _file(self, menu: QMenu) -> None:
        window, do, add = self.window, self.commands, partial(self._add, menu, needs="nothing")
        add(
            "&Open dataset…",
            partial(files.open_file, window, "Open a dataset", files.DATASETS, do.open_path),
            _Key.Open,
        )
        add(
            "Open &folder…",
            partial(files.open_folder, window, "Open a dataset's folder", do.open_path),
            "Ctrl+Shift+O",
        )
        add(
            "&Import with options…",
            do.import_dataset,
            "Ctrl+I",
            "Preview a dataset, map its columns and choose encoders.",
        )
        add("Open the s&ample", partial(do.open_path, SAMPLE))
        self.recent = menu.addMenu("Open &recent")
        self._add(menu, "Re&load", do.reload, "F5")
        menu.addSeparator()
        add(
            "Open &model…",
            partial(files.open_file, window, "Open a model", "GRMD models (*.grmd)", do.open_model),
            "Ctrl+Shift+M",
        )
        self._add(
            menu,
            "&Save model…",
            do.save_model,
            _Key.Save,
            "Refit on all the training data, and save.",
            needs="model",
        )
        export = menu.addMenu("&Export")
        self._add(export, "What is on &show…", window.export_current, "Ctrl+E")
        self.exports = {
            kind: self._add(
                export,
                text,
                partial(do.export_figure, kind),
                needs="ranking" if kind == "query" else "scores",
            )
            for kind, text in _EXPORTS.items()
        }
        self._add(export, "&Ranked lists and vectors…", do.export_rankings, needs="scores")
        menu.addSeparator()
        add("&Quit", window.close, "Ctrl+Q")

    def _query(self, menu: QMenu) -> None:
        window, session, do, add = (
            self.window,
            self.session,
            self.commands,
            partial(self._add, menu),
        )
        directions = {side: TITLES[side] for side in ("i2t", "t2i")}
        self._one_of(
            menu,
            directions,
            session.set_direction,
            lambda: session.request.direction,
            "Ctrl+Shift+I",
            "Ctrl+Shift+T",
        )
        menu.addSeparator()
        add("Search with a &sentence", window.focus_search, _Key.Find, needs="text")
        add(
            "Search with a &picture…",
            partial(
                files.open_file, window, "Search with a picture", files.PICTURES, session.search
            ),
            needs="image",
        )
        add("Search with the &clipboard", do.paste, _Key.Paste)
        add("Search by &attributes…", do.attributes, needs="labels")
        add("&Back", session.back, _Key.Back)
        add("Show a&ll queries", window.queries.clear_filters)
        menu.addSeparator()
        add = partial(self._add, menu, needs="ranking")
        window.results.card_actions = [
            add("&Use this result as the query", partial(do.on_result, session.follow)),
            add("&Why this result…", partial(do.on_result, do.why), "Ctrl+Shift+W"),
            add(
                "Mark as &right", partial(do.on_result, partial(session.mark, right=True)), "Ctrl+="
            ),
            add(
                "Mark as wron&g",
                partial(do.on_result, partial(session.mark, right=False)),
                "Ctrl+-",
            ),
            add("Clear &marks", partial(session.change, right=(), wrong=())),
        ]

    def _model(self, menu: QMenu) -> None:
        session, do, add = self.session, self.commands, partial(self._add, menu, needs="method")
        self._one_of(
            menu.addMenu("&Method"),
            method_options(),
            session.set_method,
            lambda: session.settings.method.name,
        )
        self.tune = add(
            "Auto-&tune",
            do.auto_tune,
            "Ctrl+T",
            "Search the parameters by cross-validation on training data.",
        )
        self.undo = add(
            "&Undo", session.undo, _Key.Undo, "Return to the previous parameters.", needs="nothing"
        )
        self.redo = add("Re&do", partial(session.undo, back=False), _Key.Redo, needs="nothing")
        self.reset = add(
            "&Reset parameters", do.reset, "Ctrl+0", "Return to the method's defaults."
        )
        menu.addSeparator()
        self.pin = add(
            "&Pin this run",
            lambda: session.pin(session.request.source),
            "Ctrl+P",
            "Measure every change against this run.",
            needs="scores",
        )
        add("Unp&in", partial(session.pin, None), needs="data")
        add("&Name this run…", self.window.name_run, "F2", needs="scores")

    def _evaluate(self, menu: QMenu) -> None:
        window, session = self.window, self.session
        splits = {"validation": "&Validation", "test": "&Test"}
        self._one_of(menu, splits, window.set_split, lambda: session.request.protocol.split)
        self._one_of(
            menu.addMenu("&Gallery"),
            _GALLERIES,
            lambda gallery: session.set_protocol(gallery=gallery),
            lambda: session.request.protocol.gallery,
        )
        self._add(menu, "MAP@&R…", self.commands.choose_top, needs="labels")
        self._add(
            menu,
            "Start a&fresh…",
            self.commands.start_afresh,
            tip="Clear the notice on test figures.",
            needs="labels",
        )
        menu.addSeparator()
        self._add(
            menu, "Run the &comparison", lambda: window.tabs.open("Compare").run(), needs="labels"
        )
        self._add(
            menu,
            "Run the &experiment",
            lambda: window.tabs.open("Experiments").run(),
            needs="labels",
        )
        self._add(menu, "Cancel what is runnin&g", window.activity.escape, "Esc", needs="nothing")

    def _view(self, menu: QMenu) -> None:
        window = self.window
        for position, title in enumerate(window.tabs.titles, 1):
            self._add(
                menu, title, partial(window.tabs.open, title), f"Ctrl+{position}", needs="nothing"
            )
        menu.addSeparator()
        menu.addActions([dock.toggleViewAction() for dock in window.docks.values()])
        self._add(menu, "Reset the &layout", window.arrange, needs="nothing")
        self._one_of(menu.addMenu("&Theme"), THEMES, window.set_theme, lambda: window.theme)

    def _list_recent(self) -> None:
        for old in self.recent.actions():
            old.deleteLater()
        self.recent.clear()
        for path in self.window.documents.saved.recent:
            self._add(
                self.recent,
                path.replace("&", "&&"),
                partial(self.commands.open_path, path),
                needs="nothing",
            )
        self.recent.setEnabled(not self.recent.isEmpty())

    def refresh(self) -> None:
        workspace, view, source = (
            self.session.workspace,
            self.session.view,
            self.session.request.source,
        )
        labels = bool(workspace and not workspace.obstacle)
        there = {
            "data": workspace is not None,
            "labels": labels,
            "method": labels and not isinstance(source.settings.i2t, Absent),
            "model": labels or source.model is not None,
            "scores": bool(view and view.outcome),
            "ranking": bool(view and view.ranking),
            "text": bool(view and not view.why_no_search("text")),
            "image": bool(view and not view.why_no_search("image")),
        }
        for action, need in self._needs.items():
            action.setEnabled(there[need])
        self.undo.setEnabled(bool(self.session.history.past))
        self.redo.setEnabled(bool(self.session.history.future))
        for actions, current in self._groups:
            chosen = current()
            for value, action in actions.items():
                action.setChecked(value == chosen)
