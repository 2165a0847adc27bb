"""Results as descriptions of figures."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from grmd_gui.common.arrays import DIRECTIONS, Array, Direction, sides
from grmd_gui.common.errors import InputError
from grmd_gui.evaluation.measures import RANKS, Measure
from grmd_gui.evaluation.precision import RECALLS
from grmd_gui.methods.grmd.method import GrmdMethod
from grmd_gui.models.evaluation import Evaluation
from grmd_gui.models.search import Ranking
from grmd_gui.reports.cards import item_card, merit_text, top_cards
from grmd_gui.reports.plots import Bars, Figure, Heatmap, Lines, Results, Scatter, Series
from grmd_gui.studies.insight import CONFUSION_TOP, Confusion, Layout
from grmd_gui.studies.results import WAYS, Comparison, Summary
from grmd_gui.studies.sweeps import GRID, Convergence, Sensitivity

TITLES = {"i2t": "Image → text", "t2i": "Text → image", "average": "Average"}
RECALL_DEPTH = 50
# The lowest rank of each band of the rank histogram.
RANK_BANDS = {1: "1", 2: "2–5", 6: "6–10", 11: "11–50", 51: "51–200", 201: "over 200"}
Curves = Mapping[str, Mapping[Direction, Sequence[Summary]]]  # method → direction → each split


def describe(evaluation: Evaluation) -> str:
    """The split, the gallery and, where it is not by class, the rule of relevance."""
    by_pair = ", relevance by pair" if evaluation.task.relevance == "pair" else ""
    return evaluation.partition.description + by_pair


def caption_of(evaluation: Evaluation) -> str:
    source = f"{evaluation.dataset.name}: {describe(evaluation)}"
    ranking = f"{evaluation.label}, {evaluation.space.rule} ranking"
    return " ".join([f"{source}; {ranking}.", *evaluation.notices()])


def curves_of(comparison: Comparison) -> Curves:
    return {
        entry.label: {
            side: [result.summaries[side] for result in entry.done] for side in DIRECTIONS
        }
        for entry in comparison.scored
    }


def overview(
    kind: str,
    curves: Curves,
    directions: Sequence[Direction],
    classes: tuple[str, ...],
    caption: str,
) -> Figure:
    """A figure with one series for each method: pr, recall, precision, ranks or per-class."""
    first = next(iter(curves.values()))[directions[0]][0]
    if kind == "per-class":
        if len(classes) < 2:
            raise InputError("The per-class figure needs labels. The recall figure does not.")
        return Figure(kind, _per_class(curves, directions, classes, first.measured[0]), caption)
    if kind in ("recall", "ranks") and RANKS not in first.measures.arrays:
        raise InputError(f"The {kind} figure needs a gallery that holds the queries' partners.")
    panels = tuple(_PANELS[kind](TITLES[side], _of(curves, side)) for side in directions)
    return Figure(kind, panels, caption, 1 if kind == "ranks" else len(panels))


def _of(curves: Curves, direction: Direction) -> dict[str, Sequence[Summary]]:
    return {name: found[direction] for name, found in curves.items()}


def _series(
    found: Mapping[str, Sequence[Summary]], curve: Callable[[Summary], Array | None]
) -> tuple[Series, ...]:
    """Each method's mean curve over its splits, as far as every one of them reaches."""
    curves = {
        name: [np.asarray(curve(split)) for split in splits] for name, splits in found.items()
    }
    length = min(len(values) for splits in curves.values() for values in splits)
    return tuple(
        Series(name, np.mean([values[:length] for values in splits], axis=0))
        for name, splits in curves.items()
    )


def _precision_recall(title: str, found: Mapping[str, Sequence[Summary]]) -> Lines:
    series = _series(found, lambda split: split.measures.pr_curve)
    return Lines(title, "Recall", "Precision", RECALLS, series)


def _against_k(title: str, measure: str, series: tuple[Series, ...]) -> Lines:
    return Lines(title, "K", f"{measure}@K", np.arange(len(series[0].values)) + 1, series)


def _recall(title: str, found: Mapping[str, Sequence[Summary]]) -> Lines:
    def curve(split: Summary) -> Array:
        depth = max(RECALL_DEPTH, *(measure.cutoff or 0 for measure in split.measured))
        return split.measures.recall_curve(min(depth, max(2, split.gallery_size)))

    return _against_k(title, "Recall", _series(found, curve))


def _precision(title: str, found: Mapping[str, Sequence[Summary]]) -> Lines:
    return _against_k(
        title, "Precision", _series(found, lambda split: split.measures.precision_curve)
    )


def rank_bands(ranks: Array) -> Array:
    """The position in RANK_BANDS of each rank; −1 for NaN."""
    return np.searchsorted(list(RANK_BANDS), np.nan_to_num(ranks), "right") - 1


def _ranks(title: str, found: Mapping[str, Sequence[Summary]]) -> Bars:
    def shares(split: Summary) -> Array:
        bands = rank_bands(split.measures.arrays[RANKS])
        count = sum(lowest <= split.gallery_size for lowest in RANK_BANDS)
        return np.bincount(bands[bands >= 0], minlength=count) / (bands >= 0).sum()

    series = _series(found, shares)
    names = tuple(RANK_BANDS.values())[: len(series[0].values)]
    return Bars(title, "Share of queries", names, series, "Partner's rank", shows_x_label=True)


_PANELS: dict[str, Callable[[str, Mapping[str, Sequence[Summary]]], Lines | Bars]] = {
    "pr": _precision_recall,
    "recall": _recall,
    "precision": _precision,
    "ranks": _ranks,
}


def _per_class(
    curves: Curves, directions: Sequence[Direction], classes: tuple[str, ...], measure: Measure
) -> tuple[Bars, ...]:
    groups = {TITLES[side]: [side] for side in directions}
    if len(directions) > 1:
        groups[TITLES["average"]] = list(directions)

    def mean(found: Mapping[Direction, Sequence[Summary]], chosen: list[Direction]) -> Array:
        values = np.array([split.by_class for side in chosen for split in found[side]])
        counts = np.isfinite(values).sum(axis=0)
        return np.nansum(values, axis=0) / np.where(counts, counts, np.nan)

    panels = []
    for title, chosen in groups.items():
        series = tuple(Series(name, mean(found, chosen)) for name, found in curves.items())
        panels.append(Bars(title, measure.name, classes, series))
    return tuple(panels)


def ablation(comparison: Comparison, directions: Sequence[Direction], caption: str) -> Figure:
    ways = WAYS if len(directions) > 1 else directions
    series = tuple(
        Series(entry.label, np.array([entry.mean(way) for way in ways]))
        for entry in comparison.scored
    )
    titles = tuple(TITLES[way] for way in ways)
    bars = Bars("Ablations", comparison.headline.name, titles, series, "direction")
    return Figure("ablation", (bars,), caption)


def sensitivity(grids: Sequence[Sensitivity], measure: Measure, caption: str) -> Figure:
    symbol = {name: parameter.label for name, parameter in GrmdMethod.parameters().items()}
    ticks = tuple(f"{value:g}" for value in GRID)
    panels = []
    for grid in grids:
        title = f"{TITLES[grid.direction]}, {symbol[grid.held]} = {grid.held_at:g}"
        names = symbol[grid.columns], symbol[grid.rows], measure.name
        panels.append(Heatmap(title, *names, ticks, ticks, grid.scores))
    return Figure("sensitivity", tuple(panels), caption, 3)


def convergence(runs: Sequence[Convergence], measure: Measure, caption: str) -> Figure:
    def panel(run: Convergence, name: str, values: Array, limit: float) -> Lines:
        series = (
            Series("Algorithm 1", values),
            Series("Direct solution", np.full(len(values), limit)),
        )
        steps = np.arange(len(values)) + 1
        return Lines(TITLES[run.direction], "Iteration", name, steps, series, from_zero=False)

    objectives = [panel(run, "Objective", run.objectives, run.minimum) for run in runs]
    scores = [panel(run, measure.name, run.scores, run.final_score) for run in runs]
    return Figure("convergence", (*objectives, *scores), caption, len(runs))


def confusion(found: Confusion, evaluation: Evaluation) -> Figure:
    names = "Class of the results", "Class of the query", f"Share of the top {CONFUSION_TOP}"
    classes = evaluation.dataset.classes
    panel = Heatmap(TITLES[evaluation.direction], *names, classes, classes, found.shares)
    return Figure("confusion", (panel,), caption_of(evaluation))


def shared_space(layout: Layout) -> Figure:
    """Coloured by class or, without labels, by modality."""
    evaluation, rows, dataset = layout.evaluation, layout.rows, layout.evaluation.dataset
    is_query = np.arange(len(rows)) < layout.queries
    is_image = is_query if evaluation.direction == "i2t" else ~is_query
    classes, class_of = dataset.classes, np.where(is_image, 0, 1)
    if dataset.has_labels:
        class_of = dataset.labels[rows].argmax(axis=1)
    else:
        classes = "Pictures", "Captions"
    ids = tuple(dataset.ids[row] for row in rows)
    panel = Scatter(TITLES[evaluation.direction], layout.points, ids, classes, class_of, is_image)
    return Figure("map", (panel,), caption_of(evaluation))


def query_results(evaluation: Evaluation, row: int, ranking: Ranking) -> Results:
    """An item of the dataset as the query, with its top results."""
    title = f"{evaluation.label}, {TITLES[evaluation.direction].lower()}"
    position = evaluation.position_of(row)
    if position is not None:
        title += f": {merit_text(evaluation, position)}"
    query = item_card(evaluation.dataset, row, sides(evaluation.direction)[0])
    return Results(title, query, top_cards(ranking, row, evaluation.task.relevance))
