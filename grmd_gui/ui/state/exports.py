"""The figures of what is on show, each with the command that makes it again."""

from dataclasses import replace

from grmd_gui.common.errors import InputError
from grmd_gui.reports import figures
from grmd_gui.reports.plots import Figure, Results
from grmd_gui.reports.study import Study
from grmd_gui.studies import insight
from grmd_gui.ui.state.workspace import Source, View


def curves(view: View) -> tuple[Figure, Figure]:
    """The PR curves and per-class bars of the run on show, and of the pinned one if it differs."""
    outcome, pinned = view.outcome, view.pinned
    assert outcome
    side, runs = outcome.direction, {outcome.label: outcome}
    if pinned and pinned is not outcome and view.request.pinned != view.request.source:
        runs["Pinned" if pinned.label == outcome.label else f"{pinned.label}, pinned"] = pinned
    measures = {name: {side: [run.measures]} for name, run in runs.items()}
    caption = figures.caption_of(outcome)
    return (
        figures.precision_recall(measures, [side], caption),
        figures.per_class(measures, [side], view.dataset.classes, outcome.top, caption),
    )


def figure_of(view: View, kind: str, remarks: tuple[str, ...]) -> Figure:
    """`kind` is pr, per-class, query, map or confusion."""
    outcome, sources = view.outcome, [view.request.source]
    if kind == "query":
        figure = _query(view)
    elif not outcome:
        raise InputError(f"{view.dataset.name} has no labels, so only a query can be exported.")
    elif kind == "map":
        figure = figures.shared_space(insight.Layout(outcome))
    elif kind == "confusion":
        figure = figures.confusion(insight.confusion(outcome), outcome)
    else:
        figure = curves(view)[kind == "per-class"]
        if view.request.pinned not in (None, sources[0]):
            sources.append(view.request.pinned or sources[0])
    commands = [
        figure.command or study_of(view, source).signed(figure).command for source in sources
    ]
    return remarked(replace(figure, command="\n".join(commands)), remarks)


def remarked(figure: Figure, remarks: tuple[str, ...]) -> Figure:
    return replace(figure, caption=" ".join([figure.caption, *remarks]))


def study_of(view: View, source: Source) -> Study:
    request = view.request
    query = None if view.row is None else view.dataset.ids[view.row]
    return Study(
        view.dataset, [source.settings], request.protocol, [request.direction], source.path, query
    )


def _query(view: View) -> Figure:
    ranking, outcome, request = view.ranking, view.outcome, view.request
    if not ranking or not view.query:
        raise InputError("There is no ranked list to export.")
    marked = " Re-ranked by the user's marks." if request.right or request.wrong else ""
    if outcome and view.position is not None:
        panel = figures.query_results(outcome, view.position, ranking)
        return Figure("query", (panel,), f"{figures.caption_of(outcome)} {figures.MARKS}{marked}")
    title = f"{request.source.settings.method.label()}, {figures.TITLES[ranking.direction].lower()}"
    panel = Results(title, view.query, figures.top_cards(ranking, view.row))
    fitted = (
        "a saved model" if request.source.model else f"the {request.protocol.split} split's fit"
    )
    caption = f"{view.dataset.name}: every item, ranked by {fitted}.{marked}"
    return Figure(
        "query", (panel,), caption, command=study_of(view, request.source).search(view.query)
    )
