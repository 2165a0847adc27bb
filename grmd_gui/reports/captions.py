"""What a comparison's tables and figures say of where their numbers come from."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from grmd_gui.evaluation.measures import Measure
from grmd_gui.evaluation.significance import LEVEL
from grmd_gui.models.added import Added
from grmd_gui.reports.columns import columns_named
from grmd_gui.reports.layouts import Layout
from grmd_gui.studies.results import Comparison

_SUBJECTS = {"Recall": "Recall@K in percent", "Median rank": "median rank"}


def source_of(comparison: Comparison) -> str:
    sentences = [f"{comparison.dataset.name}, {_protocol(comparison)}.", *_on_daggers([comparison])]
    return " ".join([*sentences, *comparison.notices])


def _protocol(comparison: Comparison) -> str:
    protocol = comparison.protocol
    splits = "a random split" if comparison.dataset.split_is_made else "its own split"
    if protocol.splits:
        splits = f"mean of {protocol.splits} random splits"
    source = f"{splits}: {protocol.split} queries, {comparison.gallery_name} gallery"
    if comparison.relevance == "pair":
        source += f"{_gallery_sizes(comparison)}, relevance by pair"
    if protocol.budget:
        source += f"; each method tuned on validation data with {protocol.budget} trials"
        if any(issubclass(entry.settings.method, Added) for entry in comparison.entries):
            source += ", except those added from files"
    return source


def _on_daggers(comparisons: Sequence[Comparison]) -> list[str]:
    entries = [entry for comparison in comparisons for entry in comparison.entries]
    if not any(entry.settings.method.transductive for entry in entries):
        return []
    return ["† Transductive: sees the queries' features, never their labels or pairing."]


def _gallery_sizes(comparison: Comparison) -> str:
    """A recall means little without them."""
    results = [result for entry in comparison.entries for result in entry.done]
    if not results:
        return ""
    sizes = {
        (result.summaries["t2i"].gallery_size, result.summaries["i2t"].gallery_size)
        for result in results
    }
    pictures, captions = map(max, zip(*sizes, strict=True))
    bound = "up to " if len(sizes) > 1 else ""
    return f" of {bound}{pictures:,} pictures and {captions:,} captions"


def failures(comparison: Comparison) -> list[str]:
    errors = {entry.label: entry.error for entry in comparison.entries if entry.error}
    causes = {label: "its code failed." if "\n" in text else text for label, text in errors.items()}
    return [f"{label} has no result: {cause}" for label, cause in causes.items()]


def tracebacks(comparison: Comparison) -> list[str]:
    """Of the user's own methods. They hold paths, so belong in no file."""
    return [entry.error for entry in comparison.entries if entry.error and "\n" in entry.error]


def left_out(comparison: Comparison) -> list[str]:
    """One sentence for each reason why methods have no row."""
    names = defaultdict(list)
    for name, reason in comparison.unavailable.items():
        names[reason.partition(" needs ")[2]].append(name)
    return [f"Not run: {', '.join(found)}. Each needs {need}" for need, found in names.items()]


def table_source(layout: Layout) -> str:
    """What was measured, and on what."""
    by_name = {g.dataset or g.comparison.dataset.name: g.comparison for g in layout.groups}
    sharing = defaultdict(list)
    for name, comparison in by_name.items():
        sharing[_protocol(comparison)].append(name)
    places = [f"{_listed(names)}, {protocol}" for protocol, names in sharing.items()]
    notices = [
        f"{name}: {notice}" if len(by_name) > 1 else notice
        for name, comparison in by_name.items()
        for notice in comparison.notices
    ]
    return " ".join([f"{_subject(layout)} on {'; and on '.join(places)}.", *notices])


def _subject(layout: Layout) -> str:
    names = [name for group in layout.groups for name in layout.names_for(group)]
    measures = [column.measure for column in columns_named(names)]
    subjects = [_SUBJECTS.get(measure.kind, measure.name) for measure in measures]
    subject = _listed(list(dict.fromkeys(subjects))) or "Methods"
    has_spread = any((found.protocol.splits or 1) > 1 for found in layout.comparisons)
    return subject[0].upper() + subject[1:] + (" ± sd" if has_spread and layout.spread else "")


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def key_to_table(layout: Layout, has_stars: bool) -> list[str]:
    """The marks that the table bears, and why a row is empty."""
    sentences = ["Best in bold."]
    if has_stars:
        datasets = [comparison.dataset for comparison in layout.comparisons]
        are_grouped = any(len(np.unique(d.groups)) < 0.95 * d.picture_count for d in datasets)
        unit = "groups of related pictures" if are_grouped else "pictures"
        sentences = [
            f"Best in bold; * marks a method below the best by a paired t-test over {unit} "
            f"(p < {LEVEL}, Holm's correction)."
        ]
    sentences += _on_daggers(layout.comparisons)
    sentences += [*_on_reconstructions(layout), *_on_repeats(layout), *_on_ties(layout)]
    if layout.published:
        sentences.append("‡ As published: not run here, and left out of the ranking.")
    failed = (sentence for comparison in layout.comparisons for sentence in failures(comparison))
    return [*sentences, *dict.fromkeys(failed)]


def _on_reconstructions(layout: Layout) -> list[str]:
    """A name of the user's own must not pass one off as the authors' program."""
    labels = {
        entry.title or entry.settings.method.label()
        for comparison in layout.comparisons
        for entry in comparison.entries
        if entry.settings.method.fidelity == "reconstructed"
    }
    names = sorted({"“-style”" if "-style" in label else label for label in labels})
    if not names or "fidelity" in layout.names_for(layout.groups[0]):
        return []
    return [f"{_listed(names)}: rebuilt from the paper's description, not the authors' code."]


def _on_repeats(layout: Layout) -> list[str]:
    """Where a parameter runs across the columns, some methods may not have it."""
    groups = [group for group in layout.groups if group.dataset == layout.groups[0].dataset]
    rows = zip(*(group.comparison.entries for group in groups), strict=False)
    fixed = [row[0].label for row in rows if len({entry.settings for entry in row}) == 1]
    if len(groups) == 1 or not fixed:
        return []
    return [f"{_listed(fixed)}: no such setting, so one figure is repeated."]


def _on_ties(layout: Layout) -> list[str]:
    """Hashing papers mostly order ties as they come, which gives a higher MAP."""
    for group in layout.groups:
        measures = [column.measure for column in columns_named(layout.names_for(group))]
        rules = [entry.done[0].rule for entry in group.comparison.scored]
        if Measure("MAP") in measures and "hamming" in rules:
            return ["Items at one Hamming distance all take the precision at the end of their tie."]
    return []
