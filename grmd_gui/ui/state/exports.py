"""The figures of what is on show, each with the command that makes it again."""

from dataclasses import replace

from grmd_gui.common.errors import InputError
from grmd_gui.data.text import tidy
from grmd_gui.models.feedback import Marks
from grmd_gui.reports import figures
from grmd_gui.reports.commands import Command, Word, command
from grmd_gui.reports.plots import Card, Figure, Results
from grmd_gui.reports.study import Study
from grmd_gui.studies import insight
from grmd_gui.studies.comparison import Protocol
from grmd_gui.ui.state.workspace import Source, View


def curves(view: View) -> tuple[Figure, Figure]:
    """The PR curves and per-class bars of the run on show, and of the pinned one if it differs."""
    outcome, pinned = view.outcome, view.pinned
    assert outcome
    side, runs = outcome.direction, {outcome.label: outcome}
    if pinned and shows_pinned(view):
        runs["Pinned" if pinned.label == outcome.label else f"{pinned.label}, pinned"] = pinned
    measures = {name: {side: [run.measures]} for name, run in runs.items()}
    caption = figures.caption_of(outcome)
    return (
        figures.precision_recall(measures, [side], caption),
        figures.per_class(measures, [side], view.dataset.classes, outcome.top, caption),
    )


def figure_of(view: View, kind: str, remarks: tuple[str, ...]) -> Figure:
    """`kind` is pr, per-class, query, map or confusion."""
    outcome, request = view.outcome, view.request
    if kind == "query":
        return remarked(_query(view), remarks if view.position is not None else ())
    if not outcome:
        raise InputError(f"{view.dataset.name} is not scored, so only a query can be exported.")
    commands = [_study(view, request.source).command(kind)]
    if kind == "map":
        figure = figures.shared_space(insight.Layout(outcome))
    elif kind == "confusion":
        figure = figures.confusion(insight.confusion(outcome), outcome)
    else:
        pr, bars = curves(view)
        figure = pr if kind == "pr" else bars
        if request.pinned and shows_pinned(view):
            commands.append(_study(view, request.pinned).command(kind, "figures-pinned"))
    return remarked(replace(figure, commands=tuple(commands)), remarks)


def remarked(figure: Figure, remarks: tuple[str, ...]) -> Figure:
    return replace(figure, caption=" ".join([figure.caption, *remarks]))


def shows_pinned(view: View) -> bool:
    return view.pinned not in (None, view.outcome) and view.request.pinned != view.request.source


def _study(view: View, source: Source) -> Study:
    request = view.request
    return Study(
        view.dataset,
        [source.settings],
        request.protocol,
        [request.direction],
        model=source.path,
        query=None if view.row is None else view.dataset.ids[view.row],
        marks=_marks(view),
    )


def _marks(view: View) -> Marks:
    ids, request = view.dataset.ids, view.request
    return Marks(tuple(ids[row] for row in request.right), tuple(ids[row] for row in request.wrong))


def _query(view: View) -> Figure:
    ranking, outcome, request = view.ranking, view.outcome, view.request
    if not ranking or not view.query:
        raise InputError("There is no ranked list to export.")
    if outcome and view.row is not None:
        panel = figures.query_results(outcome, view.row, ranking)
        again = _study(view, request.source).command("query")
    else:
        method = request.source.settings.method
        title = f"{method.label()}, {figures.TITLES[ranking.direction].lower()}"
        panel = Results(title, view.query, figures.top_cards(ranking, view.row))
        again = _search(view, view.query)
    if outcome and view.position is not None:
        sentences = [figures.caption_of(outcome), figures.MARKS]
    else:
        fitted = (
            "a saved model" if request.source.model else f"the {request.protocol.split} split's fit"
        )
        sentences = [f"{view.dataset.name}: every item, ranked by {fitted}."]
    if _marks(view):
        sentences.append(figures.RERANKED)
    return Figure("query", (panel,), " ".join(sentences), commands=(again,))


def _search(view: View, query: Card) -> Command:
    source, protocol = view.request.source, view.request.protocol
    words: list[Word] = ["--text", tidy(query.text)]
    if query.picture is not None:
        words = ["--image", query.picture]
    words += _marks(view).options()
    if source.path:
        return command("search", view.dataset, (), Protocol(), *words, "--model", source.path)
    fitted = Protocol(protocol.split, seed=protocol.seed)
    return command("search", view.dataset, [source.settings], fitted, *words)
