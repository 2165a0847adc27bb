"""Queries and results as cards, for the window and for the query figure."""

from typing import Any

import numpy as np

from grmd_gui.common.arrays import Array, Modality, sides
from grmd_gui.data.dataset import Dataset
from grmd_gui.evaluation.task import Relevance
from grmd_gui.models.evaluation import Evaluation
from grmd_gui.models.findings import Findings, Kind, Results
from grmd_gui.models.search import Hit
from grmd_gui.reports.plots import Card

TOP_RESULTS = 10
SHOWN_RESULTS = 5  # of them, in a figure
RERANKED = "Re-ranked by the user's marks."
EVIDENCE: dict[Kind, str] = {
    "picture": "what the pictures show",
    "meaning": "what the captions mean",
    "words": "the captions' words",
    "names": "names in captions and folders",
    "model": "the trained model",
}


def grounds(findings: Findings) -> str:
    """What they were ranked by, to end a sentence."""
    *others, last = (text for kind, text in EVIDENCE.items() if kind in findings.parts)
    return f"{', '.join(others)} and {last}" if others else last


def key_to_marks(relevance: Relevance, has_partners: bool = True) -> str:
    if relevance == "pair":
        return "✓ the query's own picture or caption, ✗ any other."
    partner = ", ★ the query's own partner" if has_partners else ""
    return f"✓ relevant, ✗ not relevant{partner}."


def item_card(dataset: Dataset, row: int, modality: Modality, **more: Any) -> Card:
    """`more` are further fields of the card."""
    classes = _labels(dataset, row, modality).nonzero()[0].tolist()
    label, text = "|".join(dataset.classes[c] for c in classes), ""
    picture = dataset.pictures[row] if dataset.pictures else None
    if dataset.texts:
        text, more["is_long"] = dataset.texts[row], dataset.has_long_texts
    if modality == "text":
        return Card(dataset.ids[row], label, text, thumbnail=picture, **more)
    caption = (text or picture.name) if picture else ""
    return Card(dataset.ids[row], label, picture=picture, caption=caption, **more)


def result_card(
    ranking: Results, rank: int, hit: Hit, query_row: int | None, relevance: Relevance, **more: Any
) -> Card:
    """`rank` counts from 0. Relevance is unknown for a free query, or where a label is missing."""
    dataset, (asking, answering) = ranking.dataset, sides(ranking.direction)
    fields: dict[str, Any] = {"rank": rank + 1, "score": hit.score}
    if query_row is not None:  # else it has no class, which the probability would be of sharing
        partner = bool(dataset.picture_of[hit.row] == dataset.picture_of[query_row])
        if relevance == "pair":
            fields |= {"relevant": partner, "is_by_pair": True}
        else:
            asked, found = _labels(dataset, query_row, asking), _labels(dataset, hit.row, answering)
            relevant = bool(asked @ found) if asked.any() and found.any() else None
            fields |= {"relevant": relevant, "partner": partner, "probability": hit.probability}
    return item_card(dataset, hit.row, answering, **fields | more)


def top_cards(ranking: Results, query_row: int | None, relevance: Relevance) -> tuple[Card, ...]:
    hits = enumerate(ranking.hits(slice(TOP_RESULTS)))
    return tuple(result_card(ranking, rank, hit, query_row, relevance) for rank, hit in hits)


def merit_text(evaluation: Evaluation, position: int, brief: bool = False) -> str:
    """How well one query fares: its AP, or by pair its partner's rank. Empty if it is unscored."""
    merit = evaluation.merits[position]
    if np.isnan(merit):
        return ""
    if evaluation.task.relevance == "pair":
        return f"#{1 / merit:,.0f}" if brief else f"partner at rank {1 / merit:,.0f}"
    about = "≈" if evaluation.measures.is_rough else ""
    name = evaluation.headline.name.removeprefix("M")
    return f"{about}{merit:.2f}" if brief else f"{name} {about}{merit:.3f}"


def _labels(dataset: Dataset, row: int, modality: Modality) -> Array:
    """A picture has the labels of all its captions."""
    if modality == "text" or dataset.picture_count == len(dataset):
        return dataset.labels[row]
    return dataset.labels[dataset.picture_of == dataset.picture_of[row]].any(axis=0)
