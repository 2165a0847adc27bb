"""Saving the model, and exporting what is on show."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from grmd_gui.common.guard import Guard
from grmd_gui.models.file import write_model
from grmd_gui.models.training import model_from
from grmd_gui.reports.catalogue import OVERVIEWS
from grmd_gui.reports.rankings import export_rankings
from grmd_gui.reports.writing import Written
from grmd_gui.studies.insight import PROJECTIONS
from grmd_gui.ui.dialogs import files
from grmd_gui.ui.frame import Frame
from grmd_gui.ui.state.exports import figure_of
from grmd_gui.ui.state.state import State
from grmd_gui.ui.state.views import Request


def save_model(frame: Frame, state: State) -> None:
    """Refits on all the training data, whichever split is on show."""

    def write(request: Request, path: Path, guard: Guard) -> Written:
        guard.check([path])
        model = request.ranker.model
        if not model:
            assert request.workspace
            trainer = request.workspace.experiment(replace(request.protocol, split="test")).trainer
            model = model_from(trainer, request.ranker.settings)
        write_model(model, path, guard)
        state.jobs.post(partial(note, request, path))
        return Written([path], [])

    def note(request: Request, path: Path) -> None:
        state.disk.saved = request.ranker
        state.memory.note(str(path))

    def chosen(path: Path) -> None:
        files.write(
            frame.window, state, "Saving the model", partial(write, state.session.request, path)
        )

    name = f"{state.session.settings.method.name}.grmd"
    files.save(frame.window, "Save the model", name, files.MODELS, chosen)


def export_current(frame: Frame, state: State) -> None:
    title = frame.tabs.title
    if title in ("Review", "Compare", "Experiments"):
        frame.tabs.pages[title].ask_export()
    else:
        export_figure(frame, state, getattr(frame.tabs.pages[title], "extra", "") or "query")


def export_figure(frame: Frame, state: State, kind: str) -> None:
    if view := state.session.view:
        request, shown = view.request, [view.request.ranker.settings]
        if request.pinned and view.shows_pinned and kind in OVERVIEWS:
            shown.append(request.pinned.settings)
        remarks = state.peeking.remarks(request.protocol.split, *shown)
        make = partial(figure_of, view, kind, remarks)
        maps = {title: partial(make, name) for name, title in PROJECTIONS.items()}
        files.export_figure(frame.window, state, kind, maps if kind == "map" else make)


def export_lists(frame: Frame, state: State) -> None:
    if evaluation := state.session.view and state.session.view.evaluation:

        def chosen(folder: Path) -> None:
            work = partial(export_rankings, evaluation, folder)
            files.write(frame.window, state, "Exporting the lists", work)

        files.open_folder(frame.window, "Export the ranked lists and vectors to", chosen)
