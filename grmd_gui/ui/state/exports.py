"""The figures of what is on show, each with the command that makes it again."""

from dataclasses import replace

from grmd_gui.common.errors import InputError
from grmd_gui.data.text import tidy
from grmd_gui.models.feedback import Marks
from grmd_gui.models.finder import FreeQuery
from grmd_gui.models.findings import Findings
from grmd_gui.models.search import Ranking
from grmd_gui.reports import cards, figures, overviews
from grmd_gui.reports.catalogue import command_for
from grmd_gui.reports.commands import Command, Word, command
from grmd_gui.reports.overviews import Scored
from grmd_gui.reports.plots import Card, Figure, Results
from grmd_gui.studies import insight
from grmd_gui.studies.analysis import Analysis
from grmd_gui.studies.entries import with_ours
from grmd_gui.studies.protocol import Protocol
from grmd_gui.studies.results import Entry
from grmd_gui.ui.state.views import Ranker, View


def overview(view: View, kind: str, in_full: bool = False) -> Figure:
    """A plot of the run on show, and of the pinned one if it differs.

    A view holds only the measures that the window shows; `in_full` takes the others too.
    """
    shown, pinned = view.evaluation, view.pinned
    assert shown
    runs = {shown.label: shown}
    if pinned and view.shows_pinned:
        runs["Pinned" if pinned.label == shown.label else f"{pinned.label}, pinned"] = pinned
    if in_full:
        runs = {name: run.in_full(view.request.protocol.cutoffs) for name, run in runs.items()}
    methods = [Scored.of_evaluations(name, [run]) for name, run in runs.items()]
    caption = figures.caption_of(runs[shown.label])
    return overviews.overview(kind, methods, [shown.direction], view.dataset.classes, caption)


def figure_of(view: View, kind: str, remarks: tuple[str, ...], projection: str = "plane") -> Figure:
    """`kind` is an overview's, or query, map or confusion."""
    evaluation, request = view.evaluation, view.request
    if kind == "query":
        return remarked(_query(view), remarks if view.position is not None else ())
    if not evaluation:
        raise InputError(f"{view.dataset.name} is not scored, so only a query can be exported.")
    commands = [command_for(replace(_analysis(view, request.ranker), projection=projection), kind)]
    if kind == "map":
        figure = figures.shared_space(insight.Layout(evaluation), projection, request.protocol.seed)
    elif kind == "confusion":
        figure = figures.confusion(insight.confusion(evaluation), evaluation)
    else:
        figure = overview(view, kind, in_full=True)
        if request.pinned and view.shows_pinned:
            commands.append(command_for(_analysis(view, request.pinned), kind, "figures-pinned"))
    return remarked(replace(figure, commands=tuple(commands)), remarks)


def remarked(figure: Figure, remarks: tuple[str, ...]) -> Figure:
    return replace(figure, caption=" ".join([figure.caption, *remarks]))


def _analysis(view: View, ranker: Ranker) -> Analysis:
    request = view.request
    return Analysis(
        view.dataset,
        with_ours([Entry.of(ranker.settings)]),
        request.protocol,
        [request.direction],
        model=ranker.path,
        queries=() if view.row is None else (view.dataset.ids[view.row],),
        marks=_marks(view),
    )


def _marks(view: View) -> Marks:
    ids, request = view.dataset.ids, view.request
    return Marks(tuple(ids[row] for row in request.right), tuple(ids[row] for row in request.wrong))


def _query(view: View) -> Figure:
    ranking, evaluation, request = view.ranking, view.evaluation, view.request
    if not ranking or not view.query:
        raise InputError("There is no ranked list to export.")
    if evaluation and view.row is not None and isinstance(ranking, Ranking):
        panel = figures.query_results(evaluation, view.row, ranking)
        again = command_for(_analysis(view, request.ranker), "query")
    else:
        title = (
            f"{request.ranker.settings.method.label()}, {figures.TITLES[ranking.direction].lower()}"
        )
        if isinstance(ranking, Findings):
            title = "Search"
        panel = Results(title, view.query, cards.top_cards(ranking, view.row, view.relevance))
        again = _search(view, view.query)
    if evaluation and view.position is not None:
        sentences = [figures.caption_of(evaluation)]
    elif isinstance(ranking, Findings):
        sentences = [f"{view.dataset.name}: every item, ranked by {cards.grounds(ranking)}."]
    else:
        fitted = (
            "a saved model" if request.ranker.model else f"the {request.protocol.split} split's fit"
        )
        sentences = [f"{view.dataset.name}: every item, ranked by {fitted}."]
    if _marks(view):
        sentences.append(cards.RERANKED)
    about = figures.about_results(None if view.row is None else view.relevance)
    return Figure("query", (panel,), " ".join(sentences), commands=(again,), about=about)


def _search(view: View, query: Card) -> Command:
    ranker, protocol = view.request.ranker, view.request.protocol
    asked, match = view.request.query, view.request.match
    is_free, is_like = isinstance(asked, FreeQuery), isinstance(asked, FreeQuery) and asked.like
    words: list[Word] = ["--text", tidy(query.text)]
    if is_like:
        words = ["--like", query.picture or query.id]
    elif query.picture is not None:
        words = ["--image", query.picture]
    if not is_free:
        match = "model"
    elif view.features is None:  # nothing but the captions was ready
        match = "captions"
    if match != "all" and not is_like:
        words += ["--match", match]
    words += _marks(view).options()
    if ranker.path:
        return command("search", view.dataset, (), Protocol(), *words, "--model", ranker.path)
    fitted = Protocol(protocol.split, seed=protocol.seed, relevance=protocol.relevance)
    uses_method = view.evaluation and not is_like and match != "captions"
    return command("search", view.dataset, [ranker.settings] if uses_method else [], fitted, *words)
