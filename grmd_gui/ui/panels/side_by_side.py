"""The query on show under two methods."""

from dataclasses import replace
from functools import partial

from grmd_gui.reports import catalogue
from grmd_gui.reports.cards import merit_text
from grmd_gui.studies.analysis import Analysis
from grmd_gui.studies.entries import with_ours
from grmd_gui.studies.results import Entry
from grmd_gui.ui.dialogs import files
from grmd_gui.ui.loop import queue_for
from grmd_gui.ui.panels.result_texts import title_of
from grmd_gui.ui.panels.results import cards_of
from grmd_gui.ui.panels.tab import Tab
from grmd_gui.ui.state.answers import answer
from grmd_gui.ui.state.exports import remarked
from grmd_gui.ui.state.jobs import Job
from grmd_gui.ui.state.messages import worded
from grmd_gui.ui.state.state import State
from grmd_gui.ui.state.views import Ranker, View
from grmd_gui.ui.widgets.cards import CardGrid
from grmd_gui.ui.widgets.controls import Choice, Elided
from grmd_gui.ui.widgets.layout import column, row
from grmd_gui.ui.widgets.style import GAP, SMALL
from grmd_gui.ui.widgets.thumbnails import Thumbnails


class SideBySide(Tab):
    def __init__(self, state: State, thumbnails: Thumbnails) -> None:
        super().__init__(state, thumbnails)
        self.query = Elided("Query")
        self.methods = [Choice(f"{side} method", brief=True) for side in ("Left", "Right")]
        self._list_methods()
        self.grids = [CardGrid(f"{side} results", thumbnails) for side in ("Left", "Right")]
        self.scores, self._queues = (
            [Elided("Score", 2, SMALL, quiet=True) for _ in range(2)],
            [queue_for(self), queue_for(self)],
        )
        halves = zip(self.methods, self.scores, self.grids, strict=True)
        self.setLayout(
            column(
                self.query,
                (row(*((column(m, s, (g, 1)), 1) for m, s, g in halves)), 1),
            )
        )
        for grid in self.grids:
            grid.set_size(100)
        self.setContentsMargins(0, GAP, 0, 0)
        for choice in self.methods:
            choice.chosen.connect(self.refresh)
        state.roster.changed.connect(self._list_methods)

    def _list_methods(self) -> None:
        """The user's newest comes on the left."""
        options, right = self.state.roster.options(), self.methods[1].value
        own = [name for name, method in self.state.roster.methods.items() if method.is_own]
        for choice, wanted in zip(self.methods, (own[-1] if own else "grmd", right), strict=True):
            choice.offer(options)
            choice.show_value(wanted if wanted in options else "cca")

    def draw(self, view: View) -> None:
        self.query.setText(f"Query: {title_of(view)}")
        usable = [name for name in self.state.roster.methods if name not in view.unavailable]
        for side, choice in enumerate(self.methods):
            choice.update_options(self.state.roster.options(view.unavailable), view.unavailable)
            if usable and choice.value not in usable:
                other = self.methods[1 - side].value
                choice.show_value(next((name for name in usable if name != other), usable[0]))
            ranker = Ranker(self.state.editor.settings_for(choice.value))
            request = replace(
                view.request,
                ranker=ranker,
                match="model",
                pinned=None,
                extra="",
                right=(),
                wrong=(),
            )
            self.scores[side].setText("Training…")
            work = partial(answer, request)
            self._queues[side].replace(
                Job("Training", work, partial(self._show, side), partial(self._fail, side))
            )

    def _show(self, side: int, view: View) -> None:
        evaluation, text = view.evaluation, view.problem
        if evaluation and view.position is not None:
            merit, measure = merit_text(evaluation, view.position), evaluation.headline.name
            split = evaluation.partition.split.capitalize()
            text = f"{split} {measure} {evaluation.score:.3f}; {merit}"
            settings = view.request.ranker.settings
            if not settings.is_default:
                text = " ".join(
                    [f"{text}.", *self.state.peeking.look(evaluation.partition.split, settings)]
                )
        self.scores[side].setText(text)
        self.grids[side].show_cards(*cards_of(view))

    def _fail(self, side: int, error: Exception) -> None:
        self.scores[side].setText(worded(error))
        self.grids[side].show_cards(0, None)

    def ask_export(self) -> None:
        view = self.session.view
        if not view or view.row is None:
            return self.state.messages.warn("Pick one of the listed queries first.")
        chosen = [self.state.editor.settings_for(choice.value) for choice in self.methods]
        request, query = view.request, view.dataset.ids[view.row]
        entries = with_ours(list(map(Entry.of, chosen)))
        analysis = Analysis(
            view.dataset, entries, request.protocol, [request.direction], queries=(query,)
        )
        remarks = self.state.peeking.remarks(request.protocol.split, *chosen)
        files.export_figure(
            self,
            self.state,
            "query",
            lambda: remarked(catalogue.figure(analysis, "query"), remarks),
        )
