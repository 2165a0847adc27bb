"""The headline figures, and everything that qualifies them."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from grmd_gui.evaluation.evaluator import evaluate
from grmd_gui.evaluation.measures import MEDIAN_RANK, Measure, Measures, Plan
from grmd_gui.models.evaluation import Evaluation
from grmd_gui.reports.plots import shortened
from grmd_gui.studies.tuning import is_tunable
from grmd_gui.ui.loop import queue_for
from grmd_gui.ui.state.jobs import Job
from grmd_gui.ui.state.state import State
from grmd_gui.ui.state.views import View
from grmd_gui.ui.widgets.controls import Elided, Text, named, tooltip
from grmd_gui.ui.widgets.layout import column
from grmd_gui.ui.widgets.style import FIGURE, GAP, SMALL, TITLE, restyle

_FEWEST_QUERIES = 5
_PRECISION, _RECALL = Measure("Precision", 10), Measure("Recall", 10)
_TITLES = {_PRECISION: "P@10", _RECALL: "Partner in top 10", MEDIAN_RANK: "Median rank"}
_MEANINGS = {
    "MAP": "Mean average precision: 1 if every query has all its relevant results first.",
    "Precision": "The share of the first ten results that are relevant.",
    "Recall": "The share of queries whose own picture or caption is that near the top.",
    "Median rank": "Half the queries find their own picture or caption by this rank.",
}


class ScorePanel(QWidget):
    """`notices` is laid out by its owner, below the sliders, so that they never move."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self.state, self.session, self._queue = state, state.session, queue_for(self)
        self.name, *self.other_names = (Text("", SMALL, quiet=True, wrap=False) for _ in range(3))
        self.value = named(Text("", FIGURE, wrap=False), "Score")
        self.others = [Text("", TITLE, wrap=False), Text("", TITLE, wrap=False)]
        self.change = Text("", SMALL, wrap=False)
        self.change.setToolTip(tooltip("The change from the pinned run."))
        self.change.setFixedWidth(self.change.fontMetrics().horizontalAdvance("▲ 0.000") + GAP)
        self.source, self.notices = Elided("Scored on", 1, SMALL, True), Text(scale=SMALL)
        self.notices.hide()
        restyle(self.notices, "tone", "bad")
        self._shown: tuple[Measure, ...] = ()
        self._context: object = None
        self._others_of: Evaluation | None = None

        grid = QGridLayout()
        grid.setHorizontalSpacing(GAP)
        grid.setVerticalSpacing(0)
        grid.addWidget(self.name, 0, 0, 1, 2)
        for place, widget in enumerate((self.value, self.change, *self.others)):
            grid.addWidget(widget, 1, place, Qt.AlignmentFlag.AlignBaseline)
        for place, widget in enumerate(self.other_names, 2):
            grid.addWidget(widget, 0, place)
            grid.setColumnStretch(place, 1)
        self.setLayout(column(grid, self.source, gap=0))
        state.session.shown.connect(self._show)
        state.session.rested.connect(self._measure_others)
        state.peeking.changed.connect(self._show_notices)  # a comparison may have marked the method

    def _show(self) -> None:
        view = self.session.view
        assert view
        evaluation, pinned = view.evaluation, view.pinned
        self._show_notices()
        self._show_change(evaluation.score - pinned.score if evaluation and pinned else 0)
        if (view.request.context, not evaluation) != self._context:
            self._context, self._others_of = (view.request.context, not evaluation), None
            self._name_others(_others_for(evaluation) if evaluation else ())
        if not evaluation:
            self.name.clear()
            self.source.setText("")
            return self.value.setText("No score")
        about = "≈" if evaluation.measures.estimated else ""
        self.name.setText(evaluation.headline.name)
        self.value.setText(f"{about}{evaluation.score:.3f}")
        self.value.setToolTip(tooltip(_MEANINGS[evaluation.headline.kind]))
        self.source.setText(
            f"{evaluation.partition.description.capitalize()}, {evaluation.space.rule} ranking"
        )
        if set(self._shown) <= set(evaluation.plan.measures):
            self._show_others(evaluation, evaluation.measures)
        elif view.evaluation is not self._others_of:
            for widget in self.others:
                widget.setEnabled(False)  # until the slider rests

    def _show_change(self, change: float) -> None:
        is_seen = abs(change) >= 5e-4
        self.change.setText(f"{'▲' if change > 0 else '▼'} {abs(change):.3f}" if is_seen else "")
        if is_seen:
            restyle(self.change, "tone", "good" if change > 0 else "bad")

    def _name_others(self, measures: tuple[Measure, ...]) -> None:
        self._shown = measures
        for place, (name, value) in enumerate(zip(self.other_names, self.others, strict=True)):
            measure = measures[place] if place < len(measures) else None
            name.setText(_TITLES[measure] if measure else "")
            value.setText("–" if measure else "")
            value.setToolTip(tooltip(_MEANINGS[measure.kind]) if measure else "")

    def _measure_others(self) -> None:
        """They would slow a drag, so they wait for it to end."""
        evaluation = self.session.view and self.session.view.evaluation
        if evaluation and evaluation is not self._others_of:
            work = partial(evaluate, evaluation.task, evaluation.scores, Plan(self._shown))
            done = partial(self._show_others, evaluation)
            self._queue.replace(Job("Measuring", work, done, lambda _: None))

    def _show_others(self, evaluation: Evaluation, measures: Measures) -> None:
        if not self.session.view or evaluation is not self.session.view.evaluation:
            return
        self._others_of = evaluation
        for measure, widget in zip(self._shown, self.others, strict=False):
            form = {_PRECISION: ".2f", _RECALL: ".0%", MEDIAN_RANK: "g"}[measure]
            widget.setText(format(measures.value(measure), form))
            widget.setEnabled(True)

    def _show_notices(self) -> None:
        if view := self.session.view:
            notices = self._notices_of(view)
            self.notices.setText("\n".join(shortened(notice, 220) for notice in notices))
            self.notices.setVisible(bool(notices))

    def _notices_of(self, view: View) -> list[str]:
        evaluation, ranker = view.evaluation, view.request.ranker
        if not evaluation:
            return [*filter(None, [view.unscored]), *view.dataset.reading_notices]
        remarks = self.state.peeking.remarks(view.request.protocol.split, ranker.settings)
        # The ≈ says that it is an estimate, and a notice that came and went would shift the plots.
        notices = [*remarks, *evaluation.split_notices, *view.dataset.reading_notices]
        if (count := len(evaluation.task.queries)) < _FEWEST_QUERIES:
            notices.append(f"There are too few queries, {count}, for these figures to say much.")
        can_tune = is_tunable(ranker.settings) and not ranker.model
        if evaluation.partition.split == "test" and can_tune and not remarks:
            notices.append("Tune on Validation: tuning here adds a warning to test figures.")
        return notices


def _others_for(evaluation: Evaluation) -> tuple[Measure, ...]:
    if evaluation.task.relevance == "pair":
        return _RECALL, MEDIAN_RANK
    return (_PRECISION, _RECALL) if evaluation.task.has_partners else (_PRECISION,)
