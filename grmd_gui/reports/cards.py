"""Queries and results as cards, for the window and for the query figure."""

from dataclasses import replace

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


def item_card(dataset: Dataset, row: int, modality: Modality) -> Card:
    label = "|".join(dataset.classes[c] for c in np.flatnonzero(_labels(dataset, row, modality)))
    card, contents = Card(dataset.ids[row], label), dataset.contents(modality)
    if contents is None:
        return card
    card = replace(card, is_long=_has_long_texts(dataset))
    if modality == "text":
        return replace(
            card, text=contents[row], thumbnail=dataset.pictures[row] if dataset.pictures else None
        )
    caption = dataset.texts[row] if dataset.texts else ""
    return replace(card, picture=contents[row], caption=caption or contents[row].name)


def result_card(
    ranking: Results, rank: int, hit: Hit, query_row: int | None, relevance: Relevance
) -> Card:
    """`rank` counts from 0. Relevance is unknown for a free query, or where a label is missing."""
    dataset, (asking, answering) = ranking.dataset, sides(ranking.direction)
    card = replace(item_card(dataset, hit.row, answering), rank=rank + 1, score=hit.score)
    if query_row is None:  # and it has no class, which the probability would be of sharing
        return card
    partner = bool(dataset.picture_of[hit.row] == dataset.picture_of[query_row])
    if relevance == "pair":
        return replace(card, relevant=partner)
    asked, found = _labels(dataset, query_row, asking), _labels(dataset, hit.row, answering)
    relevant = bool((asked & found).any()) if asked.any() and found.any() else None
    return replace(card, relevant=relevant, partner=partner, probability=hit.probability)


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
    return f"{merit:.2f}" if brief else f"{evaluation.headline.name.removeprefix('M')} {merit:.3f}"


def _has_long_texts(dataset: Dataset) -> bool:
    texts = dataset.texts or ()
    lengths = sorted(len(text) for text in texts[:: 1 + len(texts) // 16] if text)
    return bool(lengths) and lengths[len(lengths) // 2] > 45


def _labels(dataset: Dataset, row: int, modality: Modality) -> Array:
    """A picture has the labels of all its captions."""
    if modality == "text" or dataset.picture_count == len(dataset):
        return dataset.labels[row]
    return dataset.labels[dataset.picture_of == dataset.picture_of[row]].any(axis=0)
