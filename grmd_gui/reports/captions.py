"""What a comparison's tables and figures say of where their numbers come from."""

from collections import defaultdict

from grmd_gui.evaluation.measures import maps
from grmd_gui.evaluation.significance import LEVEL
from grmd_gui.studies.results import Comparison


def source_of(comparison: Comparison) -> str:
    protocol = comparison.protocol
    splits = "a random split" if comparison.dataset.split_is_made else "its own split"
    if protocol.splits:
        splits = f"mean of {protocol.splits} random splits"
    scored = f"{protocol.split} queries, {comparison.gallery_name} gallery"
    source = f"{comparison.dataset.name}, {splits}: {scored}"
    if comparison.relevance == "pair":
        source += f"{_gallery_sizes(comparison)}, relevance by pair"
    if protocol.budget:
        source += f"; each method tuned on validation data with {protocol.budget} trials"
    sentences = [f"{source}."]
    if any(entry.settings.method.transductive for entry in comparison.entries):
        sentences.append(
            "† Transductive: sees the queries' features, never their labels or pairing."
        )
    return " ".join([*sentences, *comparison.notices])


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
    return [f"{label} has no result: {error.splitlines()[0]}" for label, error in errors.items()]


def tracebacks(comparison: Comparison) -> list[str]:
    """Of the user's own methods. They hold paths, so belong in no file."""
    return [entry.error for entry in comparison.entries if entry.error and "\n" in entry.error]


def left_out(comparison: Comparison) -> list[str]:
    """One sentence for each reason why methods have no row."""
    names = defaultdict(list)
    for name, reason in comparison.unavailable.items():
        names[reason.partition(" needs ")[2]].append(name)
    return [f"Not run: {', '.join(found)}. Each needs {need}" for need, found in names.items()]


def table_caption(comparison: Comparison) -> str:
    subject = ", ".join(measure.name for measure in maps(comparison.protocol.cutoffs))
    if comparison.relevance == "pair":
        subject = "Recall@K in percent, median rank and rSum"
    if (comparison.protocol.splits or 1) > 1:
        subject += " ± sd"
    marks = (
        "Best in bold; * marks a method below the best by a paired t-test over pictures "
        f"(p < {LEVEL}, Holm's correction)."
    )
    return " ".join([f"{subject} on {source_of(comparison)}", marks, *failures(comparison)])
