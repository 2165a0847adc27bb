"""The query on show under two methods."""

from dataclasses import replace
from functools import partial

from grmd_gui.reports.study import Study
from grmd_gui.ui.dialogs import files
from grmd_gui.ui.panels.insight import Tab
from grmd_gui.ui.panels.parameters import method_options
from grmd_gui.ui.panels.results import cards_of
from grmd_gui.ui.state.exports import remarked
from grmd_gui.ui.state.lane import Job, Lane
from grmd_gui.ui.state.session import Session
from grmd_gui.ui.state.wording import worded
from grmd_gui.ui.state.workspace import Source, View
from grmd_gui.ui.widgets.basics import Choice, Text, column, row
from grmd_gui.ui.widgets.cards import CardGrid, CardView
from grmd_gui.ui.widgets.thumbnails import Thumbnails


class SideBySide(Tab):
    def __init__(self, session: Session, thumbnails: Thumbnails) -> None:
        super().__init__(session, thumbnails)
        self.query = CardView("Query", thumbnails)
        self.query.setFixedSize(260, 110)
        self.methods = [Choice(f"{side} method", method_options()) for side in ("Left", "Right")]
        self.methods[1].show_value("cca")
        self.grids = [CardGrid(f"{side} results", thumbnails) for side in ("Left", "Right")]
        self.scores, self._lanes = [Text(), Text()], [Lane(self), Lane(self)]
        halves = zip(self.methods, self.scores, self.grids, strict=True)
        self.setLayout(
            column(
                row(None, self.query, None),
                (row(*((column(m, s, (g, 1)), 1) for m, s, g in halves)), 1),
                margin=6,
            )
        )
        for choice in self.methods:
            choice.chosen.connect(self.refresh)

    def draw(self, view: View) -> None:
        self.query.show_card(view.query)
        for side, choice in enumerate(self.methods):
            source = Source(self.session.settings_for(choice.value))
            request = replace(
                view.request, source=source, pinned=None, extra="", right=(), wrong=()
            )
            assert request.workspace
            self.scores[side].setText("Training…")
            work = partial(request.workspace.answer, request)
            self._lanes[side].replace(
                Job("Training", work, partial(self._show, side), partial(self._fail, side))
            )

    def _show(self, side: int, view: View) -> None:
        outcome, text = view.outcome, view.problem
        if outcome and view.position is not None:
            text = (
                f"AP {outcome.measures.ap[view.position]:.3f}; {outcome.partition.split} MAP "
                f"{outcome.measures.map:.3f}"
            )
            settings = view.request.source.settings
            if not settings.is_default:
                text = " ".join([f"{text}.", *self.session.look(outcome.partition.split, settings)])
        self.scores[side].setText(text)
        self.grids[side].show_cards(*cards_of(view.ranking, view.row))

    def _fail(self, side: int, error: Exception) -> None:
        self.scores[side].setText(worded(error))
        self.grids[side].show_cards(0, None)

    def ask_export(self) -> None:
        view = self.session.view
        if not view or view.row is None:
            return self.session.warned.emit("Pick one of the listed queries first.")
        chosen = [self.session.settings_for(choice.value) for choice in self.methods]
        request, query = view.request, view.dataset.ids[view.row]
        study = Study(view.dataset, chosen, request.protocol, [request.direction], query=query)
        remarks = self.session.remarks(request.protocol.split, *chosen)
        files.export_figure(
            self, self.session, "query", lambda: remarked(study.figure("query"), remarks)
        )
