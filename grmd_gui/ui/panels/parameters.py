"""On the right: the method, its score, and its parameters as it declares them."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QWidget

from grmd_gui.common.arrays import Array
from grmd_gui.methods.core.method import Method
from grmd_gui.methods.core.parameters import AUTO
from grmd_gui.methods.settings import Settings, presets
from grmd_gui.studies.sweeps import trace
from grmd_gui.ui.loop import queue_for
from grmd_gui.ui.panels.score import ScorePanel
from grmd_gui.ui.state.jobs import Job
from grmd_gui.ui.state.state import State
from grmd_gui.ui.state.views import Ranker
from grmd_gui.ui.state.workspace import LARGE
from grmd_gui.ui.widgets.controls import Choice, Switch, Text, button, tooltip
from grmd_gui.ui.widgets.icons import icon
from grmd_gui.ui.widgets.layout import column, holding, row
from grmd_gui.ui.widgets.slider import ParameterRow
from grmd_gui.ui.widgets.style import SMALL, TIGHT

TRACE_POINTS = 21
_IN_SIGHT = 4  # sliders; any others fold away
_RELEVANCES = {
    "class": ("Same class", "A result is right if it shares a class with the query."),
    "pair": ("Own partner", "Only the query's own picture or caption is right."),
}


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

        self.method = Choice("Method", brief=True)
        self._list_methods()
        self.method.setMinimumContentsLength(5)
        self.relevance = Switch("Relevant means", _RELEVANCES)
        self.offer = button(
            "Try calibrated matching",
            lambda: state.editor.set_method("calibrated"),
            "This project's own method. It needs no tuning, and usually ranks better than GRMD.",
        )
        self.about = Text(scale=SMALL, quiet=True)
        self._sliders, self._rarer = column(), column(self.offer)
        self.buttons, self.folded = row(gap=TIGHT), holding(self._rarer)
        self.folded.hide()
        self._forms: list[QWidget] = []
        self.more = button(
            "More", self._fold, "Rarer parameters, and presets.", picture="down", kind="flat"
        )
        self.more.setLayoutDirection(Qt.LayoutDirection.RightToLeft)
        choices = row((self.method, 1), self.relevance)
        buttons = row(self.buttons, None, self.more, gap=0)
        parts = self.score, self._sliders, buttons, self.folded, self.about, self.score.notices
        self.setLayout(column(choices, *parts))

        self.relevance.chosen.connect(lambda name: state.browser.set_protocol(relevance=name))
        self.method.chosen.connect(state.editor.set_method)
        state.roster.changed.connect(self._list_methods)
        state.session.requested.connect(self._follow_request)
        state.session.shown.connect(self._show_values)
        state.session.rested.connect(self._trace)
        state.opener.queue.changed.connect(self._idle.cancel)
        self._follow_request()

    def _fold(self) -> None:
        self.folded.setVisible(self.folded.isHidden())
        self.more.setIcon(icon("down" if self.folded.isHidden() else "up"))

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
        first, form, state = column(gap=TIGHT), QFormLayout(verticalSpacing=TIGHT), self.state
        form.setContentsMargins(0, 0, 0, 0)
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
                if len(self.rows) <= _IN_SIGHT:
                    first.addWidget(self.rows[name])
                else:
                    form.insertRow(len(self.rows) - _IN_SIGHT - 1, self.rows[name])
        state.editor.set_dragging(False)  # a slider that was held will never be released
        for old in self._forms:
            old.hide()
            old.deleteLater()  # one of its controls may be the caller
        self._forms = [holding(first), holding(form)]
        self._sliders.addWidget(self._forms[0])
        self._rarer.insertWidget(0, self._forms[1])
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
        for widget in (*self._forms, self.method):
            widget.setEnabled(trainable)
        self.offer.setVisible(trainable and settings.method.name == "grmd")
        self._idle.cancel()
        for name, (key, scores) in self._traces.items():
            self.rows[name].slider.show_trace(scores, stale=key != self._trace_key(name))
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
        if view:
            self.relevance.show_value(view.relevance)
            self.relevance.setVisible(view.dataset.has_labels)
        lines = [] if method.parameters() else [method.summary()]
        if request.ranker.model:
            assert request.ranker.path
            data = request.ranker.model.dataset_name
            lines = [f"{request.ranker.path.name}, as it was trained on {data}."]
            if self.rows and self.method.isEnabled():
                lines.append("Any change trains anew on this data.")
        if method.transductive:
            lines.append("† Transductive: it sees the queries' features.")
        self.about.setText("\n".join([*lines, *(space.notes if space else ())]))
        self.about.setVisible(bool(self.about.text()))

    def _trace_key(self, name: str) -> object:
        """A slider's trace holds until something other than that slider changes."""
        request = self.session.request
        others = request.ranker.settings[request.direction].values() | {name: None}
        return (
            request.workspace and request.workspace.token,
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
            validation = workspace.experiment(replace(request.protocol, split="validation"))
            scores = trace(validation, method, request.direction, name, TRACE_POINTS)
            return scores, validation.scorer.headline.name

        def done(name: str, found: tuple[Array, str]) -> None:
            self._traces[name] = self._trace_key(name), found[0]
            self.rows[name].show_trace(*found)

        for name, widget in self.rows.items():
            known = self._traces.get(name, (None,))[0] == self._trace_key(name)
            if widget.parameter.tuned and not known:
                self._idle.submit(
                    Job("Tracing", partial(work, name), partial(done, name), lambda _: None)
                )
