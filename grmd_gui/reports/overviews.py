"""The figures that have one series for each method."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from grmd_gui.common.arrays import DIRECTIONS, Array, Direction
from grmd_gui.common.errors import InputError
from grmd_gui.evaluation.measures import RANKS
from grmd_gui.evaluation.precision import RECALLS
from grmd_gui.methods.grmd.method import Uncoupled
from grmd_gui.models.evaluation import Evaluation
from grmd_gui.reports.figures import RANK_BANDS, TITLES, rank_bands
from grmd_gui.reports.plots import Bars, Figure, Lines, Series
from grmd_gui.studies.results import WAYS, Comparison, Entry, Summary

RECALL_DEPTH, PRECISION_DEPTH = 50, 100  # how far K runs where no cut-off says


@dataclass(frozen=True, eq=False)
class Scored:
    """One method's results, with a summary for each split in each direction."""

    label: str
    method: str
    summaries: Mapping[Direction, Sequence[Summary]]
    ours: bool = False

    @classmethod
    def of_entry(cls, entry: Entry) -> "Scored":
        summaries = {side: [found.summaries[side] for found in entry.done] for side in DIRECTIONS}
        return cls(entry.label, entry.settings.method.name, summaries, entry.ours)

    @classmethod
    def of_evaluations(cls, label: str, evaluations: Sequence[Evaluation]) -> "Scored":
        """One for each direction."""
        summaries = {found.direction: [Summary.of(found)] for found in evaluations}
        method = evaluations[0].method
        return cls(label, method.name, summaries, ours=method.is_own)

    def series(self, by_split: Array, with_spread: bool) -> Series:
        """`by_split` is (splits, n), with NaN where a split has no value."""
        spread = None
        if with_spread and len(by_split) > 1:
            spread = np.ma.masked_invalid(by_split).std(axis=0, ddof=1).filled(np.nan)
        return Series(self.label, _known_mean(by_split), self.method, self.ours, spread)


def _known_mean(values: Array) -> Array:
    """Down the first axis, without the NaNs. Unlike `nanmean` it is silent where all are."""
    counts = np.isfinite(values).sum(axis=0)
    return np.nansum(values, axis=0) / np.where(counts, counts, np.nan)


def overview(
    kind: str,
    methods: Sequence[Scored],
    directions: Sequence[Direction],
    classes: tuple[str, ...],
    caption: str,
) -> Figure:
    """`kind` is pr, recall, class-recall, precision, ranks or per-class."""
    splits = methods[0].summaries[directions[0]]
    _refuse_unsuited(kind, splits[0], classes)
    panels: tuple[Lines | Bars, ...]
    if kind == "per-class":
        panels = _per_class(methods, directions, classes)
    else:
        panels = tuple(_PANELS[kind](methods, side) for side in directions)
    about = _ABOUT[kind].format(measure=splits[0].measured[0].name)
    about += _over_splits(panels[0], len(splits))
    return Figure(kind, panels, caption, 1 if kind == "per-class" else len(panels), about=about)


def ablation(comparison: Comparison, directions: Sequence[Direction], caption: str) -> Figure:
    ways, count = WAYS if len(directions) > 1 else directions, comparison.protocol.splits or 1
    series = tuple(
        Series(
            entry.label,
            np.array([entry.mean(way) for way in ways]),
            # B is GRMD by name, but must not have its colour.
            entry.name if entry.settings.method is Uncoupled else entry.settings.method.name,
            entry.ours,
            np.array([entry.sd(way) for way in ways]) if count > 1 else None,
        )
        for entry in comparison.scored
    )
    measure = comparison.headline.name
    bars = Bars("Ablations", measure, tuple(TITLES[way] for way in ways), series, "direction")
    about = f"{measure} of GRMD, without its graph term (A) and without its correlation term (B)."
    return Figure(
        "ablation", (bars,), caption, about=about + _over_splits(bars, count), titled=False
    )


def _refuse_unsuited(kind: str, first: Summary, classes: tuple[str, ...]) -> None:
    if kind in ("per-class", "class-recall") and len(classes) < 2:
        raise InputError(f"The {kind} figure needs labels. The recall figure does not.")
    if kind == "class-recall" and first.measured[0].is_of_partners:
        raise InputError("The class-recall figure needs relevance by class. By pair, use recall.")
    if kind in ("recall", "ranks") and RANKS not in first.measures.arrays:
        raise InputError(
            f"The {kind} figure needs a gallery that holds the queries' partners. "
            "The class-recall figure does not."
        )


def _over_splits(panel: Lines | Bars, count: int) -> str:
    if count == 1:
        return ""
    if isinstance(panel, Lines) or panel.is_crowded:
        return f" Values are means over {count} splits."
    return f" Bars are means over {count} splits, and error bars reach one standard deviation."


def _series(
    methods: Sequence[Scored],
    side: Direction,
    curve: Callable[[Summary], Array | None],
    depth: int | None = None,
    with_spread: bool = False,
) -> tuple[Series, ...]:
    """Each method's mean curve over its splits, as far as every one of them reaches."""
    curves = [[np.asarray(curve(split))[:depth] for split in m.summaries[side]] for m in methods]
    length = min(len(values) for splits in curves for values in splits)
    return tuple(
        method.series(np.array([values[:length] for values in splits]), with_spread)
        for method, splits in zip(methods, curves, strict=True)
    )


def _precision_recall(methods: Sequence[Scored], side: Direction) -> Lines:
    series = _series(methods, side, lambda split: split.measures.pr_curve)
    return Lines(TITLES[side], "Recall", "Precision", RECALLS, series)


def _depth(methods: Sequence[Scored], side: Direction, usual: int) -> int:
    """The largest cut-off, which is among those of MAP. A cut-off of 1 would leave no curve."""
    measured = methods[0].summaries[side][0].measured
    largest = max((found.cutoff or 0 for found in measured if found.kind == "MAP"), default=0)
    return largest if largest > 1 else usual


def _against_k(side: Direction, measure: str, series: tuple[Series, ...]) -> Lines:
    return Lines(TITLES[side], "K", f"{measure}@K", np.arange(len(series[0].values)) + 1, series)


def _recall(methods: Sequence[Scored], side: Direction) -> Lines:
    def curve(split: Summary) -> Array:
        depth = _depth(methods, side, RECALL_DEPTH)
        return split.measures.recall_curve(min(depth, max(2, split.gallery_size)))

    return _against_k(side, "Recall", _series(methods, side, curve))


def _class_recall(methods: Sequence[Scored], side: Direction) -> Lines:
    depth = _depth(methods, side, PRECISION_DEPTH)
    series = _series(methods, side, lambda split: split.measures.found_curve, depth)
    return _against_k(side, "Recall", series)


def _precision(methods: Sequence[Scored], side: Direction) -> Lines:
    depth = _depth(methods, side, PRECISION_DEPTH)
    series = _series(methods, side, lambda split: split.measures.precision_curve, depth)
    return replace(_against_k(side, "Precision", series), from_zero=False)


def _ranks(methods: Sequence[Scored], side: Direction) -> Bars:
    def shares(split: Summary) -> Array:
        bands = rank_bands(split.measures.arrays[RANKS])
        count = sum(lowest <= split.gallery_size for lowest in RANK_BANDS)
        return np.bincount(bands[bands >= 0], minlength=count) / (bands >= 0).sum()

    series = _series(methods, side, shares, with_spread=True)
    names = tuple(RANK_BANDS.values())[: len(series[0].values)]
    labels = "Share of queries", names, series, "Partner's rank"
    return Bars(TITLES[side], *labels, shows_x_label=True)


def _per_class(
    methods: Sequence[Scored], directions: Sequence[Direction], classes: tuple[str, ...]
) -> tuple[Bars, ...]:
    groups = {TITLES[side]: [side] for side in directions}
    if len(directions) > 1:
        groups[TITLES["average"]] = list(directions)

    def series(method: Scored, sides: list[Direction]) -> Series:
        values = [[split.by_class for split in method.summaries[side]] for side in sides]
        by_split = _known_mean(np.array(values))
        return method.series(by_split, with_spread=True)

    measure = methods[0].summaries[directions[0]][0].measured[0]
    return tuple(
        Bars(title, measure.name, classes, tuple(series(method, sides) for method in methods))
        for title, sides in groups.items()
    )


_PANELS: dict[str, Callable[[Sequence[Scored], Direction], Lines | Bars]] = {
    "pr": _precision_recall,
    "recall": _recall,
    "class-recall": _class_recall,
    "precision": _precision,
    "ranks": _ranks,
}
_ABOUT = {
    "pr": "Interpolated precision against recall, averaged over the queries.",
    "recall": "The share of queries that have a partner among their top K results.",
    "class-recall": "The share of a query's relevant items that is among its top K results, "
    "averaged over the queries.",
    "precision": "The share of the top K results that is relevant, averaged over the queries.",
    "ranks": "The share of queries whose first partner is at each rank.",
    "per-class": "{measure} over the queries of each class.",
}
