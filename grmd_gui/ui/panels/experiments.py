"""Any method's sensitivity to its parameters, and GRMD's convergence and ablations."""

from grmd_gui.reports import catalogue
from grmd_gui.reports.plots import Figure
from grmd_gui.studies.analysis import Analysis
from grmd_gui.studies.entries import with_ours
from grmd_gui.studies.results import Entry
from grmd_gui.ui.dialogs import files
from grmd_gui.ui.panels.tab import Tab
from grmd_gui.ui.state.exports import remarked
from grmd_gui.ui.state.state import State
from grmd_gui.ui.state.views import Ranker, View
from grmd_gui.ui.widgets.controls import Choice, Hint, Text, button
from grmd_gui.ui.widgets.figure import FigureView
from grmd_gui.ui.widgets.layout import column, row
from grmd_gui.ui.widgets.style import SMALL
from grmd_gui.ui.widgets.thumbnails import Thumbnails
from grmd_gui.ui.widgets.varying import VaryingControls

_KINDS = {
    "sensitivity": (
        "Sensitivity",
        "The validation score as parameters vary. Click a cell or point to move the sliders there.",
    ),
    "convergence": (
        "Convergence",
        "The paper's alternating algorithm, against the direct solution.",
    ),
    "ablation": (
        "Ablations",
        "GRMD without its graph term (A), and without its correlation term (B).",
    ),
}


class ExperimentsTab(Tab):
    def __init__(self, state: State, thumbnails: Thumbnails) -> None:
        super().__init__(state, thumbnails)
        self._results: dict[str, tuple[Analysis, Figure]] = {}
        self.kind = Choice("Experiment", {kind: title for kind, (title, _) in _KINDS.items()})
        self.kind.setMinimumContentsLength(12)
        self.start, self.export = (
            button("Run", self.run, kind="primary"),
            button("Export…", self.ask_export),
        )
        self.about, self.caption, self.figure = (
            Text(scale=SMALL, quiet=True),
            Text(scale=SMALL, quiet=True),
            FigureView("Experiment"),
        )
        self.hint = Hint(self.figure, "Press Run. It uses the parameters as you left them.")
        controls = row(self.kind, (self.about, 1), self.start)
        self.varying = VaryingControls()
        self.setLayout(
            column(controls, self.varying, (self.figure, 1), row((self.caption, 1), self.export))
        )
        self.kind.chosen.connect(self._show)
        self.figure.cell_clicked.connect(self._go_to)
        self._show()

    def draw(self, view: View) -> None:
        self.start.setEnabled(view.evaluation is not None)
        self.varying.offer(view.request.ranker.settings.method)
        if any(analysis.dataset is not view.dataset for analysis, _ in self._results.values()):
            self._results = {}
            self._show()

    def run(self) -> None:
        if not (view := self.session.view) or not (workspace := view.request.workspace):
            return
        kind, protocol = self.kind.value, view.request.protocol
        settings = self.state.editor.settings_for("grmd")
        if kind == "sensitivity":
            settings = view.request.ranker.settings
        analysis = Analysis(
            view.dataset,
            with_ours([Entry.of(settings)]),
            protocol,
            prepared=workspace.experiment,
            vary=self.varying.vary,
        )
        remarks = () if kind == "sensitivity" else self.state.peeking.look(protocol.split, settings)

        def done(figure: Figure) -> None:
            self._results[kind] = analysis, remarked(figure, remarks)
            self._show()

        self.state.run(_KINDS[kind][0], lambda: catalogue.figure(analysis, kind), done)

    def _show(self) -> None:
        figure = self._results.get(self.kind.value, (None, None))[1]
        self.about.setText(_KINDS[self.kind.value][1])
        self.varying.setVisible(self.kind.value == "sensitivity")
        self.figure.show_figure(figure)
        self.hint.setVisible(figure is None)
        self.caption.setText(figure.caption if figure else "")
        self.export.setEnabled(figure is not None)

    def _go_to(self, panel: int, column: int, row: int) -> None:
        """On a curve, `row` is the series, of which each direction has one."""
        if self.kind.value != "sensitivity":
            return
        analysis, figure = self._results["sensitivity"]
        if len(analysis.sensitivity[0].varied) == 2:
            sweep = analysis.sensitivity[panel]
            values = sweep.values(row, column)
        else:
            sweep = analysis.sensitivity[row * len(figure.panels) + panel]
            values = sweep.values(column)
        settings = analysis.swept.settings.changed(values, sweep.direction)
        self.state.editor.use(Ranker(settings), by_hand=False)
        self.state.browser.set_direction(sweep.direction)

    def ask_export(self) -> None:
        if not (figure := self.figure.figure):
            return self.state.messages.warn("Run the experiment first.")
        files.export_figure(self, self.state, figure.name, lambda: figure)
