"""The right dock: method, preset and parameters, built from the method's declaration."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QFrame, QWidget

from grmd_gui.common.arrays import Array
from grmd_gui.methods.core.method import Method
from grmd_gui.methods.core.parameters import AUTO
from grmd_gui.methods.registry import METHODS
from grmd_gui.methods.settings import Settings, presets
from grmd_gui.reports.figures import TITLES
from grmd_gui.studies.sweeps import sweep
from grmd_gui.ui.panels.score import ScorePanel
from grmd_gui.ui.state.lane import Job, Lane
from grmd_gui.ui.state.session import Session
from grmd_gui.ui.state.workspace import LARGE, Source
from grmd_gui.ui.widgets.basics import (
    Choice,
    Text,
    button,
    column,
    holding,
    row,
    scroller,
    tooltip,
)
from grmd_gui.ui.widgets.slider import ParameterRow

TRACE_POINTS = 21


def method_options() -> dict[str, str]:
    return {name: f"{method.label()}  ({method.fidelity})" for name, method in METHODS.items()}


class ParameterPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.score = session, ScorePanel(session)
        self.rows: dict[str, ParameterRow] = {}
        self.choices: dict[str, Choice] = {}
        self._built: type[Method] | None = None
        self._traces: dict[str, tuple[object, Array]] = {}
        self._idle = Lane(self)

        self.method = Choice("Method", method_options())
        for position, method in enumerate(METHODS.values()):
            about = tooltip(method.summary(), method.source, "† Transductive" * method.transductive)
            self.method.setItemData(position, about, Qt.ItemDataRole.ToolTipRole)
        self.offer = button(
            "Try calibrated matching",
            lambda: session.set_method("calibrated"),
            "This project's own method. It needs no tuning, and usually ranks better than GRMD.",
        )
        self.about = Text(quiet=True)
        self._scroll = scroller("Parameters")
        self._scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.buttons = row()
        self.buttons.setSpacing(2)
        line = QFrame(frameShape=QFrame.Shape.HLine, frameShadow=QFrame.Shadow.Sunken)
        parts = (
            self.score,
            line,
            self.method,
            self.offer,
            self.about,
            (self._scroll, 1),
            self.buttons,
        )
        self.setLayout(column(*parts, margin=6))

        self.method.chosen.connect(session.set_method)
        session.requested.connect(self._follow_request)
        session.shown.connect(self._show_values)
        session.rested.connect(self._trace)
        session.opening.changed.connect(self._idle.cancel)
        self._follow_request()

    def _build(self, method: type[Method]) -> None:
        self._built, self.rows, self.choices, self._traces = method, {}, {}, {}
        form, session = QFormLayout(), self.session
        form.setContentsMargins(0, 0, 0, 0)
        form.setVerticalSpacing(4)
        self.preset = None
        if session.settings.has_presets:
            self.preset = Choice("Preset", {name: name for name in presets()})
            self.preset.setPlaceholderText("custom")
            self.preset.setToolTip(tooltip("The paper's parameters for each of its datasets."))
            self.preset.chosen.connect(
                lambda name: session.use(Source(Settings.of(method.name, name)))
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
                self.rows[name].dragging.connect(session.set_dragging)
                form.addRow(self.rows[name])
        if old := self._scroll.takeWidget():
            session.set_dragging(False)  # a slider that was held will never be released
            old.deleteLater()  # one of its controls may be the caller
            old.setParent(self)
        self._scroll.setWidget(holding(form))
        self.method.setPlaceholderText(method.label())  # for a saved model's, if not installed
        self.method.show_value(method.name)
        self.method.setToolTip(tooltip(method.summary(), method.source))
        self.offer.setVisible(method.name == "grmd")

    def _edit(self, name: str, value: object) -> None:
        self.session.set_parameters({name: value})

    def _follow_request(self) -> None:
        request, settings = self.session.request, self.session.settings
        if settings.method is not self._built:
            self._build(settings.method)
        if self.preset:
            self.preset.show_value(settings.preset)
        trainable = not (request.workspace and request.workspace.obstacle)
        for widget in (self._scroll, self.method, self.offer):
            widget.setEnabled(trainable)
        self._idle.cancel()
        for name, (key, trace) in self._traces.items():
            self.rows[name].slider.show_trace(trace, stale=key != self._trace_key(name))
        self._show_values()

    def _show_values(self) -> None:
        request, view = self.session.request, self.session.view
        method = request.source.settings[request.direction]
        space = (
            view.outcome.space if view and view.outcome and view.outcome.method == method else None
        )
        for name, widget in self.rows.items():
            if method[name] != AUTO:
                widget.show_value(method[name])
            elif space and name in space.chosen:
                widget.show_value(space.chosen[name])
        for name, choice in self.choices.items():
            choice.show_value(method[name])
        lines = [f"Parameters for {TITLES[request.direction].lower()}"]
        if request.source.model:
            assert request.source.path
            data = request.source.model.dataset_name
            lines = [f"{request.source.path.name}, as it was trained on {data}."]
            if self.rows and self._scroll.isEnabled():
                lines.append("Any change trains anew on this data.")
        if method.transductive:
            lines.append("† Transductive: it sees the queries' features.")
        self.about.setText("\n".join([*lines, *(space.notes if space else ())]))

    def _trace_key(self, name: str) -> object:
        """A slider's trace holds until something other than that slider changes."""
        request = self.session.request
        others = request.source.settings[request.direction].values() | {name: None}
        return (
            request.workspace,
            request.direction,
            request.protocol.gallery,
            request.protocol.top,
            others,
        )

    def _trace(self) -> None:
        request = self.session.request
        workspace, method = request.workspace, request.source.settings[request.direction]
        if not workspace or workspace.obstacle or request.source.model or not method.quick:
            return
        if len(workspace.dataset) > LARGE and request.protocol.split != "validation":
            return

        def work(name: str) -> Array:
            values = [method.parameters()[name].at(at) for at in np.linspace(0, 1, TRACE_POINTS)]
            validation = workspace.experiment(request.protocol, "validation")
            return sweep(
                validation, method, request.direction, {name: values}, request.protocol.top
            )

        def done(name: str, trace: Array) -> None:
            self._traces[name] = self._trace_key(name), trace
            self.rows[name].show_trace(trace)

        for name, widget in self.rows.items():
            known = self._traces.get(name, (None,))[0] == self._trace_key(name)
            if widget.parameter.tuned and not known:
                self._idle.submit(
                    Job("Tracing", partial(work, name), partial(done, name), lambda _: None)
                )
