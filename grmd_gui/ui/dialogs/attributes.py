"""Search by attributes: tick classes or frequent caption words, get pictures."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from grmd_gui.models.attributes import NDCG_AT, AttributeResults, AttributeSearch
from grmd_gui.reports.cards import item_card
from grmd_gui.reports.plots import Card
from grmd_gui.studies.protocol import Protocol
from grmd_gui.ui.dialogs.base import Dialog
from grmd_gui.ui.state.jobs import Job
from grmd_gui.ui.state.messages import worded
from grmd_gui.ui.state.workspace import Workspace
from grmd_gui.ui.widgets.cards import CardGrid
from grmd_gui.ui.widgets.controls import Checklist, Text, button, named
from grmd_gui.ui.widgets.layout import column, row
from grmd_gui.ui.widgets.thumbnails import Thumbnails


class AttributeDialog(Dialog):
    def __init__(
        self, parent: QWidget, thumbnails: Thumbnails, workspace: Workspace, protocol: Protocol
    ) -> None:
        super().__init__(
            parent, "Search by attributes (reconstructed after Cao et al., 2014)", 860, 560
        )
        self._split = protocol.split
        self.attributes, self.status = named(Checklist(), "Attributes"), Text("Training…")
        self.grid = CardGrid("Pictures", thumbnails)
        self.grid.empty_text = "Tick classes or caption words on the left."
        footer = row((self.status, 1), button("Close", self.accept))
        self.setLayout(column((row((self.attributes, 1), (self.grid, 3)), 1), footer, margin=12))
        self.attributes.itemChanged.connect(self._search)
        self.queue.submit(
            Job(
                "Training",
                lambda: AttributeSearch(workspace.experiment(protocol).trainer),
                self._ready,
                self._fail,
            )
        )

    def _fail(self, error: Exception) -> None:
        self.status.setText(worded(error))

    def _ready(self, finder: AttributeSearch) -> None:
        self._finder, classes = finder, finder.dataset.classes
        self.attributes.offer(
            {name: name if name in classes else f"“{name}”" for name in finder.names}
        )
        self.status.clear()

    def _search(self) -> None:
        if ticked := self.attributes.ticked():
            self.queue.replace(
                Job("Searching", partial(self._finder.search, ticked), self._show, self._fail)
            )
        else:
            self.queue.cancel()
            self.status.clear()
            self.grid.show_cards(0, None)

    def _show(self, found: AttributeResults) -> None:
        def card(rank: int) -> Card:
            item = item_card(self._finder.dataset, found.rows[rank], "image")
            return replace(
                item, rank=rank + 1, score=found.scores[rank], relevant=bool(found.complete[rank])
            )

        self.grid.show_cards(len(found.rows), card)
        self.grid.scrollToTop()
        self.status.setText(
            f"Every picture is ranked; ✓ has all the attributes. NDCG@{NDCG_AT} over the "
            f"{self._split} pictures alone: {found.ndcg:.3f}"
        )
