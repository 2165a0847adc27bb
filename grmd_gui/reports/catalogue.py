"""Each figure by its name, built from an analysis, with the command that makes it again."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import product

from grmd_gui.common.errors import InputError
from grmd_gui.common.progress import track
from grmd_gui.data.dataset import Dataset
from grmd_gui.evaluation.task import Relevance
from grmd_gui.models.experiment import Experiment
from grmd_gui.models.feedback import row_of
from grmd_gui.reports import captions, cards, figures, overviews, sweep_figures
from grmd_gui.reports.commands import Command, Word, command, ours_option
from grmd_gui.reports.overviews import Scored
from grmd_gui.reports.plots import Figure
from grmd_gui.studies import insight
from grmd_gui.studies.analysis import Analysis
from grmd_gui.studies.results import Comparison

# These have one series for each method.
OVERVIEWS = ("pr", "per-class", "recall", "class-recall", "precision", "ranks")
OF_GRMD = ("convergence", "ablation")
EXPERIMENTS = ("sensitivity", *OF_GRMD)  # they train one method anew, in several ways
KINDS = (*OVERVIEWS, *EXPERIMENTS, "confusion", "map", "query")
OVER_SPLITS = (*OVERVIEWS, "ablation")  # the others show the dataset's own split
HEEDING_CUTOFFS = ("per-class", "recall", "class-recall", "precision", *EXPERIMENTS, "query")


def usual_overviews(dataset: Dataset, relevance: Relevance) -> tuple[str, str]:
    """The curve and the bars that best show a task."""
    return (
        "pr" if relevance == "class" else "recall",
        "per-class" if dataset.has_labels else "ranks",
    )


def figure(analysis: Analysis, kind: str) -> Figure:
    if kind not in KINDS:
        raise InputError(f"There is no figure {kind!r}. Choose from {', '.join(KINDS)}.")
    if kind in OVERVIEWS and not analysis.model:
        return overview(analysis.comparison, kind, analysis)
    found = _of_model(analysis, kind) if kind in OVERVIEWS else _BUILDERS[kind](analysis)
    return replace(found, commands=(command_for(analysis, kind),))


def overview(comparison: Comparison, kind: str, analysis: Analysis | None = None) -> Figure:
    """Of a comparison that has run already."""
    if analysis is None:
        analysis = Analysis(comparison.dataset, comparison.entries, comparison.protocol)
    caption, classes = _caption_of(comparison), comparison.dataset.classes
    methods = list(map(Scored.of_entry, comparison.scored))
    found = overviews.overview(kind, methods, analysis.directions, classes, caption)
    ran = replace(analysis, entries=comparison.entries)
    return replace(found, commands=(command_for(ran, kind),))


def command_for(analysis: Analysis, kind: str, folder: str = "figures") -> Command:
    """What makes that figure again, with only the options that act on it."""
    protocol, entries = analysis.protocol, analysis.entries
    if kind not in OVER_SPLITS:
        protocol = replace(protocol, splits=None)
    if kind not in HEEDING_CUTOFFS and not protocol.budget:
        protocol = replace(protocol, cutoffs=())
    words: list[Word] = ["--only", kind]
    if len(analysis.directions) == 1:
        words += ["--direction", analysis.directions[0]]
    if kind in EXPERIMENTS:
        entries = [analysis.grmd if kind in OF_GRMD else analysis.swept]
    elif analysis.model:
        entries = []
        words += ["--model", analysis.model]
    elif kind not in OVERVIEWS:
        entries = analysis.suited
    words += [*ours_option(entries), *_own_options(analysis, kind), "-o", folder]
    return command("figures", analysis.dataset, [e.settings for e in entries], protocol, *words)


def _own_options(analysis: Analysis, kind: str) -> list[str]:
    if kind == "query":
        queries = [word for query in analysis.queries for word in ("--query", query)]
        return [*queries, *analysis.marks.options()]
    if kind == "sensitivity":
        return [word for text in analysis.vary for word in ("--vary", text)]
    if kind == "map" and analysis.projection != "plane":
        return ["--projection", analysis.projection]
    return []


def _caption_of(comparison: Comparison) -> str:
    """A method that failed is missing from the figure, so the caption says why."""
    failures = captions.failures(comparison)
    if not comparison.scored:
        raise InputError(" ".join(failures) or "No method has finished.")
    return " ".join([captions.source_of(comparison), *failures])


def _caption(analysis: Analysis, description: str, notices: Sequence[str]) -> str:
    budget = analysis.protocol.budget
    tuned = f"; tuned on validation data with {budget} trials" if budget else ""
    return " ".join([f"{analysis.dataset.name}: {description}{tuned}.", *notices])


def _method_caption(analysis: Analysis, label: str, experiment: Experiment) -> str:
    scorer = experiment.scorer
    notices = [*scorer.notices, *analysis.dataset.reading_notices]
    return f"{label} on {_caption(analysis, scorer.partition.description, notices)}"


def _of_model(analysis: Analysis, kind: str) -> Figure:
    evaluations = [shown.evaluation for shown in analysis.shown]
    model = Scored.of_evaluations(evaluations[0].label, evaluations)
    caption = figures.caption_of(evaluations[0])
    return overviews.overview(kind, [model], analysis.directions, analysis.dataset.classes, caption)


def _sensitivity(analysis: Analysis) -> Figure:
    entry, measure = analysis.swept, analysis.validation.scorer.headline.name
    caption = f"{measure} of {_method_caption(analysis, entry.label, analysis.validation)}"
    return sweep_figures.sensitivity(analysis.sensitivity, entry, measure, caption)


def _convergence(analysis: Analysis) -> Figure:
    measure = analysis.experiment.scorer.headline.name
    caption = _method_caption(analysis, "GRMD", analysis.experiment)
    return sweep_figures.convergence(analysis.convergence, analysis.grmd, measure, caption)


def _ablation(analysis: Analysis) -> Figure:
    comparison = analysis.ablations
    return overviews.ablation(comparison, analysis.directions, _caption_of(comparison))


def _confusion(analysis: Analysis) -> Figure:
    evaluations = (shown.evaluation for shown in analysis.shown)
    parts = [figures.confusion(insight.confusion(found), found) for found in evaluations]
    return _joined(analysis, parts)


def _map(analysis: Analysis) -> Figure:
    layouts = [insight.Layout(shown.evaluation) for shown in analysis.shown]
    parts = [
        figures.shared_space(layout, analysis.projection, analysis.protocol.seed)
        for layout in track(layouts, "Placing the points")
    ]
    return _joined(analysis, parts)


def _joined(analysis: Analysis, parts: list[Figure]) -> Figure:
    """One panel for each evaluation; where methods differ, its title names its own."""
    first, panels = analysis.shown[0], [part.panels[0] for part in parts]
    description = figures.describe(first.evaluation)
    if len(panels) > len(analysis.directions):
        panels = [
            replace(panel, title=f"{shown.label}, {panel.title.lower()}")
            for panel, shown in zip(panels, analysis.shown, strict=True)
        ]
    else:
        description += f"; {first.label}, {first.evaluation.space.rule} ranking"
    caption = _caption(analysis, description, first.evaluation.notices())
    columns = 3 if len(panels) % 3 == 0 and len(analysis.directions) == 1 else 2
    columns = 4 if len(panels) > 6 else columns
    return replace(parts[0], panels=tuple(panels), caption=caption, columns=columns)


def _query(analysis: Analysis) -> Figure:
    """For each query and direction, the methods' rows stand together."""
    first, marks = analysis.shown[0].evaluation, analysis.marks
    rows = [row_of(analysis.dataset, query) for query in dict.fromkeys(analysis.queries)]
    if marks and len(rows) > 1:
        raise InputError("--right and --wrong mark the results of one query; give only one.")
    rows = rows or [int(first.task.queries.rows[0])]
    panels = []
    for row, side, shown in product(rows, analysis.directions, analysis.shown):
        if shown.evaluation.direction == side:
            ranking = marks.applied(shown.evaluation.ranking_for(row))
            found = figures.query_results(shown.evaluation, row, ranking, shown.label, shown.ours)
            panels.append(found)
    outside = [analysis.dataset.ids[row] for row in rows if first.position_of(row) is None]
    if len(outside) == len(rows):
        sentences = [_caption(analysis, "every item is ranked, and none is scored", ())]
    else:
        sentences = [_caption(analysis, figures.describe(first), first.notices())]
        sentences += [f"{name} is not among them, so it ranks every item." for name in outside]
    if marks:
        sentences.append(cards.RERANKED)
    about = figures.about_results(first.task.relevance, first.task.has_partners or bool(outside))
    return Figure("query", tuple(panels), " ".join(sentences), about=about)


_BUILDERS: dict[str, Callable[[Analysis], Figure]] = {
    "sensitivity": _sensitivity,
    "convergence": _convergence,
    "ablation": _ablation,
    "confusion": _confusion,
    "map": _map,
    "query": _query,
}
