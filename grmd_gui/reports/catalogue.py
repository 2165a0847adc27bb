"""Each figure by its name, built from an analysis, with the command that makes it again."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from grmd_gui.common.errors import InputError
from grmd_gui.data.dataset import Dataset
from grmd_gui.evaluation.task import Relevance
from grmd_gui.models.experiment import Experiment
from grmd_gui.models.feedback import row_of
from grmd_gui.reports import captions, cards, figures
from grmd_gui.reports.commands import Command, Word, command, ours_option
from grmd_gui.reports.plots import Figure
from grmd_gui.studies import insight
from grmd_gui.studies.analysis import Analysis
from grmd_gui.studies.results import Comparison, Summary

OVERVIEWS = ("pr", "per-class", "recall", "precision", "ranks")  # one series for each method
OF_GRMD = ("sensitivity", "convergence", "ablation")
KINDS = (*OVERVIEWS, *OF_GRMD, "confusion", "map", "query")
OVER_SPLITS = (*OVERVIEWS, "ablation")  # the others show the dataset's own split
HEEDING_CUTOFFS = ("per-class", "recall", "precision", *OF_GRMD, "query")


def usual_overviews(dataset: Dataset, relevance: Relevance) -> tuple[str, str]:
    """The curve and the bars that best show a task."""
    return (
        "pr" if relevance == "class" else "recall",
        "per-class" if dataset.has_labels else "ranks",
    )


def figure(analysis: Analysis, kind: str) -> Figure:
    if kind in OVERVIEWS and not analysis.model:
        return overview(analysis.comparison, kind, analysis)
    found = _of_model(analysis, kind) if kind in OVERVIEWS else _BUILDERS[kind](analysis)
    return replace(found, commands=(command_for(analysis, kind),))


def overview(comparison: Comparison, kind: str, analysis: Analysis | None = None) -> Figure:
    """Of a comparison that has run already."""
    if analysis is None:
        analysis = Analysis(comparison.dataset, comparison.entries, comparison.protocol)
    caption, curves = _caption_of(comparison), figures.curves_of(comparison)
    found = figures.overview(kind, curves, analysis.directions, comparison.dataset.classes, caption)
    ran = replace(analysis, entries=comparison.entries)
    return replace(found, commands=(command_for(ran, kind),))


def command_for(analysis: Analysis, kind: str, folder: str = "figures") -> Command:
    """What makes that figure again, with only the options that act on it."""
    protocol, methods = analysis.protocol, analysis.methods
    if kind not in OVER_SPLITS:
        protocol = replace(protocol, splits=None)
    if kind not in HEEDING_CUTOFFS and not protocol.budget:
        protocol = replace(protocol, cutoffs=())
    words: list[Word] = ["--only", kind]
    if len(analysis.directions) == 1:
        words += ["--direction", analysis.directions[0]]
    if kind in OF_GRMD:
        methods = [analysis.grmd]
    elif analysis.model:
        methods = []
        words += ["--model", analysis.model]
    elif analysis.only_suited and kind not in OVERVIEWS:
        methods = [
            found for found in methods if not analysis.experiment.trainer.why_not(found.method)
        ]
    if kind in OVERVIEWS:
        words += ours_option(analysis.entries)
    if kind == "query" and analysis.query:
        words += ["--query", analysis.query, *analysis.marks.options()]
    return command("figures", analysis.dataset, methods, protocol, *words, "-o", folder)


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


def _grmd_caption(analysis: Analysis, experiment: Experiment) -> str:
    scorer = experiment.scorer
    notices = [*scorer.notices, *analysis.dataset.reading_notices]
    return f"GRMD on {_caption(analysis, scorer.partition.description, notices)}"


def _of_model(analysis: Analysis, kind: str) -> Figure:
    evaluations = analysis.evaluations
    curves = {evaluations[0].label: {found.direction: [Summary.of(found)] for found in evaluations}}
    caption = figures.caption_of(evaluations[0])
    return figures.overview(kind, curves, analysis.directions, analysis.dataset.classes, caption)


def _sensitivity(analysis: Analysis) -> Figure:
    measure = analysis.validation.scorer.headline
    caption = f"{measure.name} of {_grmd_caption(analysis, analysis.validation)}"
    return figures.sensitivity(analysis.sensitivity, measure, caption)


def _convergence(analysis: Analysis) -> Figure:
    measure, caption = (
        analysis.experiment.scorer.headline,
        _grmd_caption(analysis, analysis.experiment),
    )
    return figures.convergence(analysis.convergence, measure, caption)


def _ablation(analysis: Analysis) -> Figure:
    return figures.ablation(
        analysis.ablations, analysis.directions, _caption_of(analysis.ablations)
    )


def _confusion(analysis: Analysis) -> Figure:
    parts = [figures.confusion(insight.confusion(found), found) for found in analysis.evaluations]
    return _joined(analysis, parts)


def _map(analysis: Analysis) -> Figure:
    parts = [figures.shared_space(insight.Layout(found)) for found in analysis.evaluations]
    return _joined(analysis, parts)


def _joined(analysis: Analysis, parts: list[Figure]) -> Figure:
    """One panel for each evaluation; where methods differ, its title names its own."""
    first, panels = analysis.evaluations[0], [part.panels[0] for part in parts]
    description = figures.describe(first)
    if len(analysis.methods) > 1:
        panels = [
            replace(panel, title=f"{evaluation.label}, {panel.title.lower()}")
            for panel, evaluation in zip(panels, analysis.evaluations, strict=True)
        ]
    else:
        description += f"; {first.label}, {first.space.rule} ranking"
    caption = _caption(analysis, description, first.notices())
    return replace(parts[0], panels=tuple(panels), caption=caption)


def _query(analysis: Analysis) -> Figure:
    first, marks = analysis.evaluations[0], analysis.marks
    row = (
        row_of(analysis.dataset, analysis.query)
        if analysis.query
        else int(first.task.queries.rows[0])
    )
    panels = tuple(
        figures.query_results(evaluation, row, marks.applied(evaluation.ranking_for(row)))
        for evaluation in analysis.evaluations
    )
    if first.position_of(row) is None:
        sentences = [_caption(analysis, "every item is ranked, and none is scored", ())]
    else:
        sentences = [_caption(analysis, figures.describe(first), first.notices())]
    sentences.append(cards.key_to_marks(first.task.relevance))
    if marks:
        sentences.append(cards.RERANKED)
    return Figure("query", panels, " ".join(sentences))


_BUILDERS: dict[str, Callable[[Analysis], Figure]] = {
    "sensitivity": _sensitivity,
    "convergence": _convergence,
    "ablation": _ablation,
    "confusion": _confusion,
    "map": _map,
    "query": _query,
}
