"""Over the results: the query, and how well it fares."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from grmd_gui.models.finder import FreeQuery
from grmd_gui.reports.cards import merit_text
from grmd_gui.reports.plots import Card
from grmd_gui.ui.panels.result_texts import detail_of, title_of
from grmd_gui.ui.state.state import State
from grmd_gui.ui.widgets.cards import PictureView
from grmd_gui.ui.widgets.controls import Elided, Text, button, named
from grmd_gui.ui.widgets.layout import column, row
from grmd_gui.ui.widgets.style import GAP, MARGIN, SMALL, TIGHT, TITLE, sized
from grmd_gui.ui.widgets.thumbnails import Thumbnails


class QueryHeader(QWidget):
    """Its height is the same for all of a dataset's queries, so that the results stay put."""

    def __init__(self, state: State, thumbnails: Thumbnails) -> None:
        super().__init__()
        self.state, self.session = state, state.session
        self.card: Card | None = None
        self.picture = PictureView("The query's picture", thumbnails)
        self.picture.setFixedSize(96, 72)
        self.title, self.detail = Elided("Query", 1, TITLE), Elided("About", 2, SMALL, quiet=True)
        self.merit = Text("", TITLE, wrap=False)
        self.back = button(
            "", state.browser.back, "Return to the previous query.", picture="back", kind="flat"
        )
        self.like = button(
            "", self._find_like, "Find pictures like the query.", picture="picture", kind="flat"
        )
        named(self.back, "Back")
        named(self.like, "Pictures like this")
        words = column(None, self.title, self.detail, None, gap=TIGHT // 2)
        side = column(row(None, self.like, self.back, gap=0), None, self.merit, gap=0)
        side.setAlignment(self.merit, Qt.AlignmentFlag.AlignRight)
        layout = row(self.picture, (words, 1), side, gap=MARGIN)
        layout.setContentsMargins(TIGHT, 0, GAP, 0)
        self.setLayout(layout)
        self.title.setText("Opening…")
        self.back.setEnabled(False)
        for widget in (self.picture, self.like):
            widget.hide()
        state.session.shown.connect(self._show)
        state.opener.queue.changed.connect(self._show_waiting)

    def _show_waiting(self) -> None:
        if not self.session.view:
            self.title.setText("Opening…" if self.state.opener.queue.jobs else "No dataset is open")

    def _show(self) -> None:
        view = self.session.view
        assert view
        self.card = card = view.query
        picture = card and (card.thumbnail if card.picture is None else card.picture)
        self.picture.show_picture(picture)
        self.picture.setVisible(picture is not None)
        is_long = bool(card and card.is_long)
        if is_long != (self.title.font() == self.font()):
            self.title.setFont(self.font() if is_long else sized(self.font(), TITLE))
            self.title.set_lines(3 if is_long else 1)
        self.title.setText(title_of(view))
        self.detail.setText(detail_of(view))
        merit = ""
        if view.evaluation and view.position is not None:
            merit = merit_text(view.evaluation, view.position)
        self.merit.setText(merit[:1].upper() + merit[1:])
        self.like.setVisible(bool(picture is not None and view.searcher))
        self.back.setEnabled(bool(self.state.browser.trail))

    def _find_like(self) -> None:
        view = self.session.view
        assert view
        if isinstance(view.request.query, FreeQuery):
            self.state.browser.search(view.request.query.content, like=True)
        elif view.row is not None:
            self.state.browser.find_like(view.row)
