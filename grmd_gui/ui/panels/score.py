"""The top of the right dock: the split switch, and MAP with everything that qualifies it."""

from PySide6.QtWidgets import QWidget

from grmd_gui.reports.figures import TITLES, measure_name
from grmd_gui.reports.plots import shortened
from grmd_gui.ui.state.session import Session
from grmd_gui.ui.widgets.basics import Switch, Text, column, named, row, tooltip


class ScorePanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.split = Switch(
            "Split",
            {
                "validation": (
                    "Validation",
                    "Scores training pairs that were left out of the fit. Tune here.",
                ),
                "test": (
                    "Test",
                    "Refits on all training data and scores the test split. Report this.",
                ),
            },
        )
        self.value, self.change = named(Text("MAP", 1.7, wrap=False), "MAP"), Text(wrap=False)
        self.change.setToolTip(tooltip("The change from the pinned run."))
        self.source, self.notices = Text(quiet=True), Text(scale=0.9)
        self.warning = Text(
            "Tune on Validation: a change here marks test figures.", 0.9, quiet=True
        )
        self.notices.hide()
        self.warning.hide()
        self.setLayout(
            column(
                self.split,
                row(self.value, None, self.change),
                self.source,
                self.warning,
                self.notices,
            )
        )
        self.layout().setSpacing(3)  # type: ignore[union-attr]
        self.split.chosen.connect(lambda split: session.set_protocol(split=split))
        session.requested.connect(self._follow_request)
        session.shown.connect(self._show)
        session.history_changed.connect(self._show)  # a comparison may have marked the method
        self._follow_request()

    def _follow_request(self) -> None:
        self.split.show_value(self.session.request.protocol.split)

    def _show(self) -> None:
        view = self.session.view
        if not view:
            return
        outcome, pinned, notices = view.outcome, view.pinned, list(view.dataset.reading_notices)
        self.change.setText(
            f"{outcome.measures.map - pinned.measures.map:+.3f} vs pin".replace("-", "−")
            if outcome and pinned and pinned is not outcome
            else ""
        )
        if outcome:
            about = "≈ " if outcome.estimated else ""
            self.value.setText(f"{measure_name(outcome.top)} {about}{outcome.measures.map:.3f}")
            self.source.setText(
                f"{TITLES[outcome.direction]}, {outcome.space.rule} ranking\n"
                f"{outcome.partition.description.capitalize()}"
            )
            split, settings = outcome.partition.split, view.request.source.settings
            notices = [*self.session.remarks(split, settings), *outcome.notices()]
        else:
            self.value.setText("No MAP")
            self.source.clear()
            if view.unscored:
                notices = [view.unscored, *view.dataset.reading_notices]
        on_test = outcome and outcome.partition.split == "test" and not view.request.source.model
        self.warning.setVisible(
            bool(on_test) and not self.session.remarks("test", view.request.source.settings)
        )
        self.notices.setText("\n".join(f"⚠ {shortened(notice, 220)}" for notice in notices))
        self.notices.setVisible(bool(notices))
