"""What the Review tab says of each suspect, and of the edits' effect."""

from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QFileInfo, QLocale
from PySide6.QtGui import QImageReader

from grmd_gui.data.dataset import Dataset
from grmd_gui.data.edits import Edits, changing, tally
from grmd_gui.data.names import SPLIT_TITLES
from grmd_gui.reports.figures import TITLES
from grmd_gui.reports.plots import Card
from grmd_gui.review.findings import CaptionDoubt, Duplicates, LabelDoubt
from grmd_gui.ui.state.effect import Effect, is_retrained
from grmd_gui.ui.state.suspects import Kind, Suspect, caption_now, label_now
from grmd_gui.ui.state.views import View

LISTS: dict[Kind, tuple[str, str]] = {
    "labels": ("Labels", "Labels that the other items speak against, most suspect first."),
    "captions": ("Captions", "Captions that suit other pictures better, most suspect first."),
    "duplicates": ("Duplicates", "Copies of one picture, those across the split first."),
    "unlabelled": ("Unlabelled", "Labels for items that have none, surest first."),
    "edited": ("Edited", "What you have changed or confirmed, newest first."),
}
EMPTY: dict[Kind, str] = {
    "labels": "No labels are left to review.",
    "captions": "No captions are left to review.",
    "duplicates": "No duplicates were found.",
    "unlabelled": "No unlabelled items are left.",
    "edited": "Nothing has been edited.",
}


@dataclass(frozen=True)
class Statement:
    """One of the two boxes under the picture."""

    heading: str
    text: str
    is_in_force: bool = False  # of the two, it is what the item has now
    is_offer: bool = False


@dataclass(frozen=True)
class Wording:
    dataset: Dataset  # as read
    edits: Edits

    def label(self, row: int) -> str:
        return _names(label_now(self.dataset, self.edits, row))

    def caption(self, row: int) -> str:
        return caption_now(self.dataset, self.edits, row)

    def outcome(self, suspect: Suspect) -> str:
        """What the user has done about it; empty if nothing."""
        made = suspect.edits_in(self.edits)
        fields = [field for _, field in made]
        if "left out" in fields:
            is_whole = fields.count("left out") == len(suspect.rows)
            return "Left out" if is_whole else f"{fields.count('left out')} left out"
        changed = [field for field in ("label", "caption") if field in fields]
        if changed:
            return f"{' and '.join(changed).capitalize()} changed"
        return "Kept" if made else ""

    def entry(self, suspect: Suspect) -> Card:
        """For the list: `text` above, `label` beneath, and `relevant` once it is settled."""
        row, doubt, outcome = suspect.rows[0], suspect.doubt, self.outcome(suspect)
        title, detail = self.caption(row) or self.dataset.ids[row], self.label(row)
        if isinstance(doubt, LabelDoubt):
            detail = f"→ {_names(doubt.suggested)}"
        elif isinstance(doubt, CaptionDoubt):
            detail = "→ another's caption" if doubt.suggested else detail
        elif isinstance(doubt, Duplicates):
            kind = "across the split" if doubt.crosses_split else "copies"
            detail = f"{len(doubt.pictures)} {kind}"
        picture = self.dataset.pictures[row] if self.dataset.pictures else None
        settled = True if outcome else None
        return Card(self.dataset.ids[row], outcome or detail, title, picture, relevant=settled)

    def copy(self, rows: tuple[int, ...]) -> Card:
        """One of a group of duplicates."""
        row, name = rows[0], self.dataset.ids[rows[0]]
        is_out = (row, "left out") in self.edits
        split = SPLIT_TITLES.get(self.dataset.split[row], "No split")
        picture = self.dataset.pictures[row] if self.dataset.pictures else None
        return Card(
            name,
            _size_of(picture) if picture else self.label(row),
            picture=picture,
            relevant=False if is_out else None,
            note=f"{split}, left out" if is_out else split,
            caption=name.rpartition("/")[2],
        )

    def facts(self, suspect: Suspect, row: int) -> str:
        """One line about the item on show."""
        if isinstance(suspect.doubt, Duplicates):
            hint = "A keeps only the first; X leaves out the one you pick."
            return " · ".join(filter(None, (self.label(row), hint)))
        has_label = not isinstance(suspect.doubt, LabelDoubt)
        split = SPLIT_TITLES.get(self.dataset.split[row], "")
        parts = split, self.label(row) * has_label, self.dataset.ids[row]
        return " · ".join(filter(None, parts))

    def heading(self, suspect: Suspect) -> str:
        doubt = suspect.doubt
        if outcome := self.outcome(suspect):
            return outcome
        if isinstance(doubt, Duplicates):
            kind = "Exact copies" if doubt.is_exact else "Near copies"
            return f"{kind}, across the split" if doubt.crosses_split else kind
        if isinstance(doubt, CaptionDoubt):
            return "Is this its caption?"
        return "Is this its label?" if suspect.kind == "labels" else "Which label?"

    def statements(self, suspect: Suspect) -> tuple[Statement, ...]:
        """What the files say; and the suggestion, or what the user has put in its place."""
        row, doubt = suspect.rows[0], suspect.doubt
        if isinstance(doubt, Duplicates):
            return ()
        if self.is_about_caption(suspect):
            return self._on_caption(row, doubt if isinstance(doubt, CaptionDoubt) else None)
        if isinstance(doubt, LabelDoubt) or (row, "label") in self.edits:
            return self._on_label(row, doubt if isinstance(doubt, LabelDoubt) else None)
        return ()

    def is_about_caption(self, suspect: Suspect) -> bool:
        is_edited = suspect.kind == "edited" and (suspect.rows[0], "caption") in self.edits
        return suspect.kind == "captions" or is_edited

    def _on_label(self, row: int, doubt: LabelDoubt | None) -> tuple[Statement, ...]:
        given = _names(self.dataset.label_of(row)) or "No label"
        if (row, "label") in self.edits or not doubt:
            now = self.label(row) or "No label"
            return Statement("In the files", given), Statement("Now", now, is_in_force=True)
        chance = f" · {_share(doubt.chance)} likely" if self.dataset.label_of(row) else ""
        suggested = f"Suggested · {_share(doubt.suggested_chance)} likely"
        return (
            Statement(f"Its label{chance}", given, is_in_force=True),
            Statement(suggested, _names(doubt.suggested), is_offer=True),
        )

    def _on_caption(self, row: int, doubt: CaptionDoubt | None) -> tuple[Statement, ...]:
        given = self.dataset.texts[row] if self.dataset.texts else "Given only as features"
        if (row, "caption") in self.edits or not doubt:
            now = Statement("Now", self.caption(row) or "No caption", is_in_force=True)
            return Statement("In the files", given or "No caption"), now
        rivals = f" · {_share(doubt.outranked)} of others fit better" if doubt.outranked else ""
        own = Statement(f"Its own{rivals}" if rivals else "Its caption", given, is_in_force=True)
        if doubt.suggested_row is None:
            return (own,)
        name = self.dataset.ids[doubt.suggested_row].rpartition("/")[2]
        offer = doubt.suggested or "That item's text features seem to belong here"
        return own, Statement(f"Suggested · from {name}", offer, is_offer=True)


def on_effect(view: View, edits: Edits, effect: Effect | None, is_busy: bool) -> tuple[str, str]:
    """The scores before and after the edits, and a remark on them."""
    made, evaluation = tally(edits), view.evaluation
    if not made:
        return "No edits yet", "Edits are kept as you make them. Your files are never changed."
    made = f"{made.capitalize()}."
    if view.dataset.edits != changing(edits):
        return ("Retraining…" if is_busy else "The edits are not in use"), made
    if not evaluation:
        return "Edited", made
    name = evaluation.headline.name
    if not is_retrained(view):
        return f"{name} {evaluation.score:.3f}", f"{made} A saved model is not retrained."
    if not effect or effect.view.evaluation is not evaluation:
        return "Retraining…", made
    step = round(effect.after, 3) - round(effect.before, 3)  # of the figures as they are shown
    change = f"{step:+.3f}".replace("-", "−") if step else "no change"
    if step and not effect.is_clear:
        change += ", within chance"
    queries = f"{len(evaluation.task.queries):,} {evaluation.partition.split} queries"
    direction = TITLES[view.request.direction]
    remark = f"{made} {direction}, before and after retraining, on the same {queries}."
    if f"{effect.as_read:.3f}" != f"{effect.before:.3f}" or effect.edited_queries:
        remark += f" Both are judged by the edited items; by the files it was {effect.as_read:.3f}."
    return f"{name} {effect.before:.3f} → {effect.after:.3f} ({change})", remark


def _size_of(picture: Path) -> str:
    """Which tells an original from a shrunken copy."""
    size = QImageReader(str(picture)).size()
    stored = QLocale.c().formattedDataSize(
        QFileInfo(picture).size(), 0, QLocale.DataSizeFormat.DataSizeSIFormat
    )
    return f"{size.width()}×{size.height()} · {stored}" if size.isValid() else stored


def _names(label: str) -> str:
    return label.replace("|", ", ")


def _share(share: float) -> str:
    if share < 0.005:
        return "under 1%"
    return f"{share:.0%}" if share < 0.995 else "over 99%"
