"""The figures of single evaluations, and the words that all figures share."""

import numpy as np

from grmd_gui.common.arrays import Array, sides
from grmd_gui.evaluation.task import Relevance
from grmd_gui.models.evaluation import Evaluation
from grmd_gui.models.search import Ranking
from grmd_gui.reports.cards import SHOWN_RESULTS, item_card, key_to_marks, merit_text, top_cards
from grmd_gui.reports.looks import CLASS_COLOURS
from grmd_gui.reports.plots import Figure, Heatmap, Results, Scatter
from grmd_gui.studies.insight import CONFUSION_TOP, Confusion, Layout

TITLES = {"i2t": "Image → text", "t2i": "Text → image", "average": "Average"}
# The lowest rank of each band of the rank histogram.
RANK_BANDS = {1: "1", 2: "2–5", 6: "6–10", 11: "11–50", 51: "51–200", 201: "over 200"}


def describe(evaluation: Evaluation) -> str:
    """The split, the gallery and, where it is not by class, the rule of relevance."""
    by_pair = ", relevance by pair" if evaluation.task.relevance == "pair" else ""
    return evaluation.partition.description + by_pair


def caption_of(evaluation: Evaluation) -> str:
    source = f"{evaluation.dataset.name}: {describe(evaluation)}"
    ranking = f"{evaluation.label}, {evaluation.space.rule} ranking"
    return " ".join([f"{source}; {ranking}.", *evaluation.notices()])


def rank_bands(ranks: Array) -> Array:
    """The position in RANK_BANDS of each rank; −1 for NaN."""
    return np.searchsorted(list(RANK_BANDS), np.nan_to_num(ranks), "right") - 1


def confusion(found: Confusion, evaluation: Evaluation) -> Figure:
    names = "Class of the results", "Class of the query", f"Share of the top {CONFUSION_TOP}"
    classes = evaluation.dataset.classes
    panel = Heatmap(TITLES[evaluation.direction], *names, classes, classes, found.shares)
    about = (
        f"For the queries of each class (rows), the share of their top {CONFUSION_TOP} results "
        "that is in each class (columns)."
    )
    return Figure("confusion", (panel,), caption_of(evaluation), about=about)


def shared_space(layout: Layout, projection: str = "plane", seed: int = 0) -> Figure:
    """Coloured by class or, without labels, by modality."""
    evaluation, rows, dataset = layout.evaluation, layout.rows, layout.evaluation.dataset
    is_query = np.arange(len(rows)) < layout.queries
    is_image = is_query if evaluation.direction == "i2t" else ~is_query
    classes, class_of = dataset.classes, np.where(is_image, 0, 1)
    if dataset.has_labels:
        class_of = dataset.labels[rows].argmax(axis=1)
    else:
        classes = "Pictures", "Captions"
    points = layout.tsne(seed) if projection == "tsne" else layout.points
    ids, title = tuple(dataset.ids[row] for row in rows), TITLES[evaluation.direction]
    panel = Scatter(title, points, ids, classes, class_of, is_image, dataset.has_labels)
    return Figure("map", (panel,), caption_of(evaluation), about=_about_map(panel, projection))


def _about_map(panel: Scatter, projection: str) -> str:
    how = "projected on a plane"
    if projection == "tsne":
        how = "placed by t-SNE"
    elif panel.has_classes:
        how += " that is chosen to spread the classes"
    about = (
        "Images (circles) and texts (triangles) in the shared space, each modality centred and "
        f"its vectors scaled to unit length, then {how}."
    )
    if not panel.has_classes:
        return about
    tags = "letters" if len(panel.classes) <= len(CLASS_COLOURS) else "names"
    return f"{about} Colours are classes, and {tags} mark where each is densest."


def query_results(
    evaluation: Evaluation, row: int, ranking: Ranking, label: str = "", ours: bool = False
) -> Results:
    """An item of the dataset as the query, with its top results."""
    title = f"{label or evaluation.label}, {TITLES[evaluation.direction].lower()}"
    position = evaluation.position_of(row)
    if position is not None:
        title += f": {merit_text(evaluation, position)}"
    query = item_card(evaluation.dataset, row, sides(evaluation.direction)[0])
    return Results(title, query, top_cards(ranking, row, evaluation.task.relevance), ours)


def about_results(relevance: Relevance | None, has_partners: bool = True) -> str:
    """`relevance` is None for a free query, whose results have no marks."""
    about = f"Each row has the top {SHOWN_RESULTS} results for its query, best first."
    return f"{about} {key_to_marks(relevance, has_partners)}" if relevance else about
