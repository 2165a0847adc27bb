"""The lines above the results, which say what was ranked and how."""

from grmd_gui.common.arrays import sides
from grmd_gui.models.finder import FreeQuery
from grmd_gui.models.findings import Findings
from grmd_gui.models.search import Ranking
from grmd_gui.reports.cards import grounds
from grmd_gui.ui.state.views import View

_HINT = "Describe one in the search box, or double-click one to find others like it."
_KEYS = "Space enlarges a result, and a double click searches with it."
DISTANCES = ("Distance", "Bits that differ")  # a method scores by minus these
_SCORES = {
    "euclidean": "Distance",
    "hamming": "Bits that differ",
    "dot": "Dot product",
    "vote": "Vote",
    "given": "Given score",
    "probability": "Match",
}


def title_of(view: View) -> str:
    query, card = view.request.query, view.query
    if not card:
        return view.dataset.name
    if isinstance(query, FreeQuery) and query.like:
        return "Pictures like this"
    if card.text:
        return f"“{card.text}”"
    if card.picture is not None:
        return card.caption or "Your picture"
    return f"{sides(view.request.direction)[0].capitalize()} {card.id}"


def detail_of(view: View) -> str:
    ranking, request, card = view.ranking, view.request, view.query
    if not ranking:
        return _readiness(view).strip()
    kind = "pictures" if sides(ranking.direction)[1] == "image" else "texts"
    if not card:
        text = f"{len(ranking):,} pictures. {view.why_no_search('text') or _HINT}"
    elif isinstance(ranking, Findings):
        count = "Found" if len(ranking) < len(ranking.rows) else "All"
        text = f"{count} {len(ranking):,} {kind}, ranked by {grounds(ranking)}."
    elif view.relevant_ranks is not None:
        relevant = len(view.relevant_ranks)
        gallery = f"{len(ranking):,} {kind}"
        label = f"Class {card.label.replace('|', ', ')}" if card.label else ""
        by_class = view.relevance == "class"
        count = f"{relevant:,} of {gallery} share it (✓)" if by_class else gallery
        parts = label, count, _partners(view)
        text = " · ".join(filter(None, parts))
    else:
        text = f"All {len(ranking):,} {kind}, whatever their split. This query is not scored."
    if request.right or request.wrong:
        text += " · Re-ranked by your marks, which the scores leave out."
    return text + _readiness(view)


def key_of(view: View) -> str:
    """The line under the results. Where no panel has room for the data's notices, it does."""
    if not view.evaluation and view.dataset.skipped:
        return f"{len(view.dataset.skipped):,} could not be read; File → Import lists them. {_KEYS}"
    ranking = view.ranking
    has_chances = isinstance(ranking, Ranking) and ranking.index.space.chance
    if has_chances and view.row is not None and view.relevance == "class":
        return "Percentages are the chance of sharing the query's class."
    return _KEYS if ranking else ""


def score_heading(view: View) -> str:
    """What the number beside each result is."""
    if not isinstance(view.ranking, Ranking):
        return "Match"
    return _SCORES.get(view.ranking.index.space.rule, "Cosine")


def _partners(view: View) -> str:
    ranks = view.partner_ranks
    assert ranks is not None
    if len(ranks) > 1:
        listed = ", ".join(map(str, ranks[:8].tolist()))
        return f"its captions are at ranks {listed}{'…' if len(ranks) > 8 else ''}"
    if len(ranks) and view.relevance == "class":
        return "its partner is first" if ranks[0] == 1 else f"partner at rank {ranks[0]:,}"
    return ""


def _readiness(view: View) -> str:
    """A line on what a search is still waiting for."""
    workspace = view.request.workspace
    if view.awaits and view.ranking:
        return " The pictures will be searched too, once the text encoder has loaded."
    if not workspace or workspace.lack or view.dataset.is_checked:
        return ""
    done, total = workspace.pictures_done, view.dataset.picture_count
    if done == total:
        return ""
    if not done:
        return " The pictures are being encoded, which happens once."
    return (
        f" {done:,} of {total:,} pictures can be found by what they show so far. "
        "Encoding happens once."
    )
