"""The top of the right dock: the split switch, and MAP with everything that qualifies it."""

from PySide6.QtWidgets import QWidget

from grmd_gui.reports.figures import TITLES, measure_name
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
        self.notices.hide()
        self.setLayout(
            column(self.split, row(self.value, None, self.change), self.source, self.notices)
        )
        self.layout().setSpacing(3)  # type: ignore[union-attr]
        self.split.chosen.connect(lambda split: session.set_protocol(split=split))
        session.requested.connect(self._follow_request)
        session.shown.connect(self._show)
        self._follow_request()

    def _follow_request(self) -> None:
        self.split.show_value(self.session.request.protocol.split)

    def _show(self) -> None:
        view = self.session.view
        assert view
        outcome, pinned, notices = view.outcome, view.pinned, list(view.dataset.notices)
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
            notices = [
                *self.session.remarks * (outcome.partition.split == "test"),
                *outcome.notices(),
            ]
        else:
            self.value.setText("No MAP")
            self.source.clear()
        self.notices.setText("\n".join(f"⚠ {notice[:160]}" for notice in notices))
        self.notices.setVisible(bool(notices))
