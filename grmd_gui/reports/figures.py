"""The figures, built from results."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from grmd_gui.common.arrays import DIRECTIONS, Array, Direction, Modality, sides
from grmd_gui.data.dataset import Dataset
from grmd_gui.evaluation.judge import Measures
from grmd_gui.evaluation.measures import RECALLS
from grmd_gui.methods.grmd.method import Grmd
from grmd_gui.models.outcome import Outcome
from grmd_gui.models.search import Hit, Ranking
from grmd_gui.reports.plots import Bars, Card, Figure, Heatmap, Lines, Results, Scatter, Series
from grmd_gui.studies.comparison import COLUMNS, Comparison
from grmd_gui.studies.insight import CONFUSION_TOP, Confusion, Layout
from grmd_gui.studies.sweeps import GRID, Convergence, Sensitivity

TITLES = {"i2t": "Image → text", "t2i": "Text → image", "average": "Average"}
TOP_RESULTS = 10
MARKS = "✓ relevant, ✗ not relevant, ★ the query's own partner."
RERANKED = "Re-ranked by the user's marks."
Curves = Mapping[str, Mapping[Direction, Sequence[Measures]]]  # method → direction → each split


def measure_name(top: int | None) -> str:
    return f"MAP@{top}" if top else "MAP"


def caption_of(outcome: Outcome) -> str:
    source = f"{outcome.dataset.name}: {outcome.partition.description}"
    return " ".join(
        [f"{source}; {outcome.label}, {outcome.space.rule} ranking.", *outcome.notices()]
    )


def curves_of(comparison: Comparison) -> Curves:
    return {
        entry.label: {side: [run.measures[side] for run in entry.done] for side in DIRECTIONS}
        for entry in comparison.scored
    }


def precision_recall(curves: Curves, directions: Sequence[Direction], caption: str) -> Figure:
    panels = []
    for side in directions:
        series = [
            Series(name, np.mean([m.curve for m in c[side]], 0)) for name, c in curves.items()
        ]
        panels.append(Lines(TITLES[side], "Recall", "Precision", RECALLS, tuple(series)))
    return Figure("pr", tuple(panels), caption, len(panels))


def per_class(
    curves: Curves,
    directions: Sequence[Direction],
    classes: tuple[str, ...],
    top: int | None,
    caption: str,
) -> Figure:
    groups = {TITLES[side]: [side] for side in directions}
    if len(directions) > 1:
        groups[TITLES["average"]] = list(directions)

    def mean(found: Mapping[Direction, Sequence[Measures]], chosen: list[Direction]) -> Array:
        maps = np.array([measures.per_class for side in chosen for measures in found[side]])
        counts = np.isfinite(maps).sum(axis=0)
        return np.nansum(maps, axis=0) / np.where(counts, counts, np.nan)

    panels = tuple(
        Bars(
            title,
            measure_name(top),
            classes,
            tuple(Series(n, mean(c, chosen)) for n, c in curves.items()),
        )
        for title, chosen in groups.items()
    )
    return Figure("per-class", panels, caption)


def ablation(comparison: Comparison, directions: Sequence[Direction], caption: str) -> Figure:
    columns = COLUMNS if len(directions) > 1 else directions
    series = tuple(
        Series(entry.label, np.array([entry.mean(column) for column in columns]))
        for entry in comparison.scored
    )
    titles = tuple(TITLES[column] for column in columns)
    bars = Bars("Ablations", measure_name(comparison.protocol.top), titles, series, "direction")
    return Figure("ablation", (bars,), caption)


def sensitivity(grids: Sequence[Sensitivity], top: int | None, caption: str) -> Figure:
    symbol = {name: parameter.label for name, parameter in Grmd.parameters().items()}
    ticks = tuple(f"{value:g}" for value in GRID)
    panels = []
    for grid in grids:
        title = f"{TITLES[grid.direction]}, {symbol[grid.held]} = {grid.held_at:g}"
        names = symbol[grid.columns], symbol[grid.rows], measure_name(top)
        panels.append(Heatmap(title, *names, ticks, ticks, grid.maps))
    return Figure("sensitivity", tuple(panels), caption, 3)


def convergence(runs: Sequence[Convergence], top: int | None, caption: str) -> Figure:
    def panel(run: Convergence, name: str, values: Array, limit: float) -> Lines:
        series = (
            Series("Algorithm 1", values),
            Series("Direct solution", np.full(len(values), limit)),
        )
        steps = np.arange(len(values)) + 1
        return Lines(TITLES[run.direction], "Iteration", name, steps, series, from_zero=False)

    objectives = [panel(run, "Objective", run.objectives, run.minimum) for run in runs]
    maps = [panel(run, measure_name(top), run.maps, run.final_map) for run in runs]
    return Figure("convergence", (*objectives, *maps), caption, len(runs))


def confusion(found: Confusion, outcome: Outcome) -> Figure:
    names = "Class of the results", "Class of the query", f"Share of the top {CONFUSION_TOP}"
    classes = outcome.dataset.classes
    panel = Heatmap(TITLES[outcome.direction], *names, classes, classes, found.shares)
    return Figure("confusion", (panel,), caption_of(outcome))


def shared_space(layout: Layout) -> Figure:
    outcome, rows = layout.outcome, layout.rows
    dataset = outcome.dataset
    is_image = (np.arange(len(rows)) < layout.queries) == (outcome.direction == "i2t")
    ids, class_of = tuple(dataset.ids[row] for row in rows), dataset.labels[rows].argmax(axis=1)
    panel = Scatter(
        TITLES[outcome.direction], layout.points, ids, dataset.classes, class_of, is_image
    )
    return Figure("map", (panel,), caption_of(outcome))


def item_card(dataset: Dataset, row: int, modality: Modality) -> Card:
    contents = dataset.contents(modality)
    shown = (
        {} if contents is None else {"picture" if modality == "image" else "text": contents[row]}
    )
    return Card(dataset.ids[row], dataset.label_of(row), **shown)


def result_card(ranking: Ranking, rank: int, hit: Hit, query_row: int | None) -> Card:
    """`rank` counts from 0. Relevance is unknown for a free query, or where a label is missing."""
    labels = ranking.dataset.labels
    known = query_row is not None and labels[query_row].any() and labels[hit.row].any()
    return replace(
        item_card(ranking.dataset, hit.row, sides(ranking.direction)[1]),
        rank=rank + 1,
        score=hit.score,
        relevant=bool((labels[query_row] & labels[hit.row]).any()) if known else None,
        partner=hit.row == query_row,
        # It is the chance of sharing the query's class, which a free query does not have.
        probability=None if query_row is None else hit.probability,
    )


def top_cards(ranking: Ranking, query_row: int | None) -> tuple[Card, ...]:
    hits = enumerate(ranking.hits(slice(TOP_RESULTS)))
    return tuple(result_card(ranking, rank, hit, query_row) for rank, hit in hits)


def query_results(outcome: Outcome, row: int, ranking: Ranking) -> Results:
    """An item of the dataset as the query, with its top results."""
    title = f"{outcome.label}, {TITLES[outcome.direction].lower()}"
    position = outcome.position_of(row)
    if position is not None:
        title += f": AP {outcome.measures.ap[position]:.3f}"
    query = item_card(outcome.dataset, row, sides(outcome.direction)[0])
    return Results(title, query, top_cards(ranking, row))
