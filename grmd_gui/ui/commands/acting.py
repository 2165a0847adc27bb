"""Looking at results, copying them and exporting them."""

from functools import partial
from pathlib import Path

from grmd_gui.common.arrays import sides
from grmd_gui.reports import selection
from grmd_gui.ui.dialogs import desktop, files
from grmd_gui.ui.dialogs.viewer import Viewer
from grmd_gui.ui.frame import Frame
from grmd_gui.ui.panels.result_texts import title_of
from grmd_gui.ui.panels.results import cards_of
from grmd_gui.ui.state.state import State


def view_result(frame: Frame, state: State, rank: int | None = None) -> None:
    view, grid = state.session.view, frame.results.grid
    rank = frame.results.current_rank() if rank is None else rank
    if not view or not view.ranking or rank is None:
        return
    rows = view.ranking.rows[view.ranking.order]
    viewer = Viewer(frame.window, state, view.dataset, rows, rank, cards_of(view)[1])

    def follow(rank: int) -> None:
        now = state.session.view
        if not now or now.request != view.request:
            return
        if len(grid.selection) > 1:  # which took some clicks to make
            grid.setCurrentIndex(grid.index_of(rank))
        else:
            grid.go_to(rank)

    viewer.moved.connect(follow)
    viewer.open()


def view_query(frame: Frame, state: State, listed: int) -> None:
    if (view := state.session.view) and view.evaluation:
        rows = view.evaluation.task.queries.rows[frame.queries.positions]
        Viewer(frame.window, state, view.dataset, rows, listed).open()


def copy(frame: Frame, state: State) -> None:
    """The current picture; or, where texts are ranked, the selected ones."""
    chosen, row = _selected(frame, state), frame.results.current_row()
    if not chosen or row is None:
        return
    dataset = chosen.dataset
    if chosen.modality == "image" and dataset.pictures:
        said = partial(state.messages.say, f"Copied {dataset.pictures[row].name}")
        return desktop.copy_picture(state, frame.errands, dataset.pictures[row], said)
    desktop.copy_text("\n".join((dataset.texts or dataset.ids)[row] for row in chosen.rows))
    state.messages.say("Copied the text")


def copy_paths(frame: Frame, state: State) -> None:
    chosen = _selected(frame, state)
    if chosen and chosen.dataset.pictures:
        desktop.copy_text("\n".join(str(chosen.dataset.pictures[row]) for row in chosen.rows))
        state.messages.say("Copied the paths" if len(chosen.rows) > 1 else "Copied the path")


def reveal(frame: Frame, state: State) -> None:
    view, row = state.session.view, frame.results.current_row()
    if view and view.dataset.pictures and row is not None:
        desktop.reveal(view.dataset.pictures[row])


def export_selected(frame: Frame, state: State, kind: str) -> None:
    """`kind` is "files", "csv" or "html"."""
    if not (chosen := _selected(frame, state)):
        return
    writer = {"files": selection.as_files, "csv": selection.as_csv, "html": selection.as_page}[kind]

    def write(path: Path) -> None:
        files.write(frame.window, state, "Exporting the results", partial(writer, chosen, path))

    if kind == "files":
        files.open_folder(frame.window, "Copy the selected pictures to", write)
    else:
        kinds = {f".{kind}": kind.upper()}
        files.save(frame.window, "Export the selected results", f"results.{kind}", kinds, write)


def _selected(frame: Frame, state: State) -> selection.Selected | None:
    view, ranks = state.session.view, frame.results.chosen_ranks()
    if not view or not view.ranking or not ranks:
        return None
    rows, modality = view.ranking.rows[view.ranking.order[ranks]], sides(view.ranking.direction)[1]
    places = [rank + 1 for rank in ranks]
    return selection.Selected(view.dataset, modality, rows.tolist(), places, title_of(view))
