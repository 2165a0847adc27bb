"""Tuning, and choosing what is measured."""

from dataclasses import replace

from PySide6.QtWidgets import QInputDialog

from grmd_gui.studies import tuning
from grmd_gui.ui.dialogs import files
from grmd_gui.ui.frame import Frame
from grmd_gui.ui.state.state import State
from grmd_gui.ui.state.views import Ranker


def auto_tune(frame: Frame, state: State) -> None:
    workspace, start, protocol = (
        state.session.workspace,
        state.session.settings,
        state.session.request.protocol,
    )
    if not workspace:
        return

    def work() -> tuning.Tuning:
        folds = replace(protocol, split="test").tuning_folds(workspace.dataset)
        folds[0] = workspace.experiment(replace(protocol, split="validation"))  # prepared already
        return tuning.tune(folds, start)

    def done(found: tuning.Tuning) -> None:
        if state.session.workspace is not workspace:
            return
        if found.settings == start:
            state.messages.say(f"No other setting was clearly better over {found.folds} folds.")
            return
        run = state.history.record(Ranker(found.settings))
        run.rename(run.name or f"{start.method.label()}, auto-tuned")
        state.editor.use(Ranker(found.settings), by_hand=False)
        state.messages.say(
            f"Tuned: validation {found.measure.name} {found.start_score:.3f} → {found.score:.3f}, "
            f"over both directions and {found.folds} folds. Undo returns."
        )

    state.run("Tuning", work, done)


def name_run(frame: Frame, state: State) -> None:
    frame.show_history()
    frame.history.start_naming()


def choose_cutoff(frame: Frame, state: State) -> None:
    view, cutoffs = state.session.view, state.session.request.protocol.cutoffs
    text = "Score MAP over each query's first R results (0 for the whole gallery):"
    if view and view.relevance == "pair":
        text = "Follow recall in the first K results (0 for Recall@1):"
    top, accepted = QInputDialog.getInt(
        frame.window, "Cut-off", text, max(cutoffs, default=0), 0, 10**6
    )
    if accepted:
        state.browser.set_protocol(cutoffs=(top,) if top else ())


def start_afresh(frame: Frame, state: State) -> None:
    text = (
        "Return to Validation and to every method's default parameters, and clear the notice "
        "on this dataset's test figures? History is kept. Later test figures are fair only if "
        "what you have seen on Test does not guide your choices."
    )
    files.confirm(frame.window, text, "Start afresh", state.start_afresh)
