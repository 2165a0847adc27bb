"""The right dock: method, preset and parameters, built from the method's declaration."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QFrame, QPushButton, QWidget

from grmd_gui.common.arrays import Array
from grmd_gui.methods.core.method import Method
from grmd_gui.methods.core.parameters import AUTO
from grmd_gui.methods.settings import Settings, presets
from grmd_gui.reports.figures import TITLES
from grmd_gui.studies.sweeps import sweep
from grmd_gui.ui.loop import queue_for
from grmd_gui.ui.panels.score import ScorePanel
from grmd_gui.ui.state.jobs import Job
from grmd_gui.ui.state.state import State
from grmd_gui.ui.state.views import Ranker
from grmd_gui.ui.state.workspace import LARGE
from grmd_gui.ui.widgets.controls import Choice, Text, button, tooltip
from grmd_gui.ui.widgets.layout import column, holding, row, scroller
from grmd_gui.ui.widgets.slider import ParameterRow

TRACE_POINTS = 21


class ParameterPanel(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self.state, self.session, self.score = state, state.session, ScorePanel(state)
        self.rows: dict[str, ParameterRow] = {}
        self.choices: dict[str, Choice] = {}
        self._built: type[Method] | None = None
        self._traces: dict[str, tuple[object, Array]] = {}
        self._unavailable: object = None
        self._idle = queue_for(self)

        self.method = Choice("Method")
        self._list_methods()
        self.offer = button(
            "Try calibrated matching",
            lambda: state.editor.set_method("calibrated"),
            "This project's own method. It needs no tuning, and usually ranks better than GRMD.",
        )
        self.about = Text(quiet=True)
        self._scroll = scroller("Parameters")
        self._scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._buttons = row()
        self._buttons.setSpacing(2)
        line = QFrame(frameShape=QFrame.Shape.HLine, frameShadow=QFrame.Shadow.Sunken)
        parts = (
            self.score,
            line,
            self.method,
            self.offer,
            self.about,
            (self._scroll, 1),
            self._buttons,
        )
        self.setLayout(column(*parts, margin=6))

        self.method.chosen.connect(state.editor.set_method)
        state.roster.changed.connect(self._list_methods)
        state.session.requested.connect(self._follow_request)
        state.session.shown.connect(self._show_values)
        state.session.rested.connect(self._trace)
        state.opener.queue.changed.connect(self._idle.cancel)
        self._follow_request()

    def add_button(self, widget: QPushButton) -> None:
        """Into the row beneath the sliders, which is shared out by the lengths of their texts."""
        widget.setMinimumWidth(widget.fontMetrics().horizontalAdvance(widget.text()) + 14)
        self._buttons.addWidget(widget, len(widget.text()) + 2)

    def _list_methods(self) -> None:
        self.method.offer(self.state.roster.options())
        for position, method in enumerate(self.state.roster.methods.values()):
            about = tooltip(
                method.summary(), method.source, "† Transductive" if method.transductive else ""
            )
            self.method.setItemData(position, about, Qt.ItemDataRole.ToolTipRole)
        self.method.show_value(self.session.settings.method.name)
        self._unavailable = None

    def _build(self, method: type[Method]) -> None:
        self._built, self.rows, self.choices, self._traces = method, {}, {}, {}
        form, state = QFormLayout(), self.state
        form.setContentsMargins(0, 0, 0, 0)
        form.setVerticalSpacing(4)
        self.preset = None
        if state.session.settings.has_presets:
            self.preset = Choice("Preset", {name: name for name in presets()})
            self.preset.setPlaceholderText("custom")
            self.preset.setToolTip(tooltip("The paper's parameters for each of its datasets."))
            self.preset.chosen.connect(
                lambda name: state.editor.use(Ranker(Settings.of(method, name)))
            )
            form.addRow("Preset", self.preset)
        for name, parameter in method.parameters().items():
            if parameter.choices:
                self.choices[name] = Choice(
                    parameter.label, {text: text for text in parameter.choices}
                )
                self.choices[name].setToolTip(tooltip(parameter.help))
                self.choices[name].chosen.connect(partial(self._edit, name))
                form.addRow(parameter.label, self.choices[name])
            else:
                self.rows[name] = ParameterRow(parameter)
                self.rows[name].edited.connect(self._edit)
                self.rows[name].dragging.connect(state.editor.set_dragging)
                form.addRow(self.rows[name])
        if old := self._scroll.takeWidget():
            state.editor.set_dragging(False)  # a slider that was held will never be released
            old.deleteLater()  # one of its controls may be the caller
            old.setParent(self)
        self._scroll.setWidget(holding(form))
        self.method.setPlaceholderText(method.label())  # for a saved model's, if not installed
        self.method.show_value(method.name)
        self.method.setToolTip(tooltip(method.summary(), method.source))
        self._unavailable = None

    def _edit(self, name: str, value: object) -> None:
        self.state.editor.set_parameters({name: value})

    def _follow_request(self) -> None:
        request, settings = self.session.request, self.session.settings
        if settings.method is not self._built:
            self._build(settings.method)
        if self.preset:
            self.preset.show_value(settings.preset)
        trainable = not (request.workspace and request.workspace.obstacle)
        for widget in (self._scroll, self.method, self.offer):
            widget.setEnabled(trainable)
        is_in_use = trainable or request.ranker.model is not None
        for shown in (self.method, self.about, self._scroll.viewport()):
            shown.setVisible(is_in_use)
        self.offer.setVisible(trainable and settings.method.name == "grmd")
        self._idle.cancel()
        for name, (key, trace) in self._traces.items():
            self.rows[name].slider.show_trace(trace, stale=key != self._trace_key(name))
        self._show_values()

    def _show_values(self) -> None:
        request, view = self.session.request, self.session.view
        method = request.ranker.settings[request.direction]
        space = (
            view.evaluation.space
            if view and view.evaluation and view.evaluation.method == method
            else None
        )
        if view and view.unavailable != self._unavailable:
            self._unavailable = view.unavailable
            self.method.update_options(
                self.state.roster.options(view.unavailable), view.unavailable
            )
        for name, widget in self.rows.items():
            if method[name] != AUTO:
                widget.show_value(method[name])
            elif space and name in space.chosen:
                widget.show_value(space.chosen[name])
        for name, choice in self.choices.items():
            choice.show_value(method[name])
        lines = [f"Parameters for {TITLES[request.direction].lower()}"]
        if not method.parameters():
            lines = [method.summary()]
        if request.ranker.model:
            assert request.ranker.path
            data = request.ranker.model.dataset_name
            lines = [f"{request.ranker.path.name}, as it was trained on {data}."]
            if self.rows and self._scroll.isEnabled():
                lines.append("Any change trains anew on this data.")
        if method.transductive:
            lines.append("† Transductive: it sees the queries' features.")
        self.about.setText("\n".join([*lines, *(space.notes if space else ())]))

    def _trace_key(self, name: str) -> object:
        """A slider's trace holds until something other than that slider changes."""
        request = self.session.request
        others = request.ranker.settings[request.direction].values() | {name: None}
        return (
            request.workspace,
            request.direction,
            replace(request.protocol, split="validation"),
            others,
        )

    def _trace(self) -> None:
        request = self.session.request
        workspace, method = request.workspace, request.ranker.settings[request.direction]
        if not workspace or not workspace.can_train or request.ranker.model or not method.quick:
            return
        if len(workspace.dataset) > LARGE and request.protocol.split != "validation":
            return

        def work(name: str) -> tuple[Array, str]:
            values = [method.parameters()[name].at(at) for at in np.linspace(0, 1, TRACE_POINTS)]
            validation = workspace.experiment(replace(request.protocol, split="validation"))
            trace = sweep(validation, method, request.direction, {name: values})
            return trace, validation.scorer.headline.name

        def done(name: str, found: tuple[Array, str]) -> None:
            self._traces[name] = self._trace_key(name), found[0]
            self.rows[name].show_trace(*found)

        for name, widget in self.rows.items():
            known = self._traces.get(name, (None,))[0] == self._trace_key(name)
            if widget.parameter.tuned and not known:
                self._idle.submit(
                    Job("Tracing", partial(work, name), partial(done, name), lambda _: None)
                )
