"""Makes menu entries, and keeps each enabled and ticked as the state has it."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, Literal, TypeAlias

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMenu, QWidget

from grmd_gui.ui.state.state import State

# What must be there for an action to be enabled.
Need: TypeAlias = Literal[
    "nothing", "data", "task", "training", "labels", "parameters", "model", "scores", "classes",
    "partners", "ranking", "result", "pictures", "text", "image", "past", "future", "results",
    "files",
]  # fmt: skip


class Actions(QObject):
    def __init__(self, window: QWidget, state: State) -> None:
        super().__init__(window)
        self._window, self._state = window, state
        self._needs: dict[QAction, Need] = {}
        self._groups: list[tuple[dict[Any, QAction], Callable[[], Any]]] = []
        state.session.requested.connect(self.refresh)
        state.session.shown.connect(self.refresh)

    def add(
        self,
        menu: QMenu,
        text: str,
        run: Callable[[], Any],
        key: Any = None,
        *,
        needs: Need = "nothing",
        tip: str = "",
    ) -> QAction:
        action = QAction(text, self._window, statusTip=tip)
        action.triggered.connect(lambda: run())
        if key:
            action.setShortcut(key)
        if needs != "nothing":
            self._needs[action] = needs
        menu.addAction(action)
        return action

    def add_toggle(
        self, menu: QMenu, text: str, turn: Callable[[bool], Any], is_on: Callable[[], bool]
    ) -> QAction:
        def flip() -> None:
            turn(not is_on())
            self.refresh()

        action = self.add(menu, text, flip)
        action.setCheckable(True)
        self._groups.append(({True: action}, is_on))
        menu.aboutToShow.connect(self.refresh)
        return action

    def add_choice(
        self,
        menu: QMenu,
        options: Mapping[Any, str],
        choose: Callable[[Any], Any],
        current: Callable[[], Any],
        keys: Sequence[str] = (),
        needs: Mapping[Any, Need] | None = None,
    ) -> dict[Any, QAction]:
        """Entries of which one is ticked."""
        group, actions = QActionGroup(self), {}
        for value, text in options.items():
            need = (needs or {}).get(value, "nothing")
            actions[value] = group.addAction(
                self.add(menu, text, partial(choose, value), needs=need)
            )
            actions[value].setCheckable(True)
        for action, key in zip(actions.values(), keys, strict=False):
            action.setShortcut(key)
        self._groups.append((actions, current))
        return actions

    def refresh(self) -> None:
        there = self._what_there_is()
        for action, need in self._needs.items():
            action.setEnabled(there[need])
        for actions, current in self._groups:
            chosen = current()
            for value, action in actions.items():
                action.setChecked(value == chosen)

    def _what_there_is(self) -> dict[Need, bool]:
        session, editor = self._state.session, self._state.editor
        workspace, view, ranker = session.workspace, session.view, session.request.ranker
        evaluation = view.evaluation if view else None
        training = bool(workspace and workspace.can_train)
        return {
            "data": workspace is not None,
            "task": bool(workspace and not workspace.obstacle),
            "training": training or not workspace,  # a split may be chosen while data loads
            "labels": bool(workspace and workspace.dataset.has_labels),
            "parameters": training and bool(ranker.settings.method.parameters()),
            "model": bool(view and view.finder.spaces),
            "scores": evaluation is not None,
            "classes": bool(evaluation and evaluation.dataset.has_labels),
            "partners": bool(evaluation and evaluation.task.has_partners),
            "ranking": bool(view and view.ranking and view.query),
            "result": bool(view and view.ranking and view.searcher),
            "pictures": bool(workspace and workspace.dataset.pictures and workspace.dataset.texts),
            "text": bool(view and not view.why_no_search("text")),
            "image": bool(view and not view.why_no_search("image")),
            "results": bool(view and view.ranking),
            "files": bool(view and view.ranking and view.dataset.pictures),
            "past": bool(editor.past),
            "future": bool(editor.future),
        }
