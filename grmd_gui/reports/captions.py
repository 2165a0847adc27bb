"""What a comparison's tables and figures say of where their numbers come from."""

from collections import defaultdict

from grmd_gui.evaluation.measures import maps
from grmd_gui.studies.results import Comparison

LEVEL = 0.05


def source_of(comparison: Comparison) -> str:
    protocol = comparison.protocol
    splits = f"mean of {protocol.splits} random splits" if protocol.splits else "its own split"
    scored = f"{protocol.split} queries, {comparison.gallery_name} gallery"
    source = f"{comparison.dataset.name}, {splits}: {scored}"
    if comparison.relevance == "pair":
        source += ", relevance by pair"
    if protocol.budget:
        source += f"; each method tuned on validation data with {protocol.budget} trials"
    sentences = [f"{source}."]
    if any(entry.settings.method.transductive for entry in comparison.entries):
        sentences.append(
            "† Transductive: sees the queries' features, never their labels or pairing."
        )
    return " ".join([*sentences, *comparison.notices])


def failures(comparison: Comparison) -> list[str]:
    return [f"{entry.label} failed: {entry.error}" for entry in comparison.entries if entry.error]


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
