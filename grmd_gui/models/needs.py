"""Whether a dataset has what a method needs, and which method suits it by default."""

import numpy as np

from grmd_gui.common.arrays import MODALITIES, dense, unit_rows
from grmd_gui.data.dataset import GIVEN, Dataset
from grmd_gui.data.splits import can_train
from grmd_gui.evaluation.task import Side
from grmd_gui.methods.core.method import NEEDS, Method, Need
from grmd_gui.methods.registry import METHODS
from grmd_gui.models.encodings import Encodings

_CHECKED = 500  # pairs that suffice to tell whether two sets of features share a space


def default_method(dataset: Dataset) -> str:
    if not can_train(dataset):
        return "zero-shot"
    return "grmd" if dataset.has_labels else "cca"


def why_not(method: type[Method], encodings: Encodings) -> str | None:
    """Why this method cannot run on this data, if so."""
    for need in method.needs:
        if reason := lack_of(need, encodings):
            return f"{method.title} needs {need}, and {reason}."
    return None


def lack_of(need: Need, encodings: Encodings) -> str | None:
    """In what way the data lacks this, if it does."""
    dataset = encodings.dataset
    if need == "labels":
        return None if dataset.has_labels else f"{dataset.name} has no labels"
    if need == "training pairs":
        return None if len(encodings.fit) else f"{dataset.name} has only a test split"
    return _lack_of_shared_space(encodings)


def alternatives(encodings: Encodings) -> str:
    """A sentence on the methods that are left, judged without encoding anything."""
    lacking = {need for need in NEEDS if need != "a shared space" and lack_of(need, encodings)}
    doubtful = lacking if "training pairs" in lacking else lacking | {"a shared space"}
    names = [name for name, method in METHODS.items() if not doubtful & set(method.needs)]
    return f" These do not: {', '.join(names)}." if lacking else ""


def _lack_of_shared_space(encodings: Encodings) -> str | None:
    dataset = encodings.dataset
    if {dataset.image_encoder, dataset.text_encoder} & {"classic", "tfidf", "lda"}:
        return f"{dataset.image_encoder} and {dataset.text_encoder} features share none"
    images, texts = (encodings.features()[side].values for side in MODALITIES)
    if images.shape[1] != texts.shape[1]:
        return f"there are {images.shape[1]:,} image features but {texts.shape[1]:,} text ones"
    if dataset.shared_space or dataset.image_encoder == dataset.text_encoder != GIVEN:
        return None
    # Nothing is learnt or chosen from these pairs, so test ones will do where there are no others.
    rows = encodings.fit if len(encodings.fit) else dataset.rows_in("test")
    rows = Side.of(dataset, rows, "image").rows[:_CHECKED]
    if len(rows) < 20:  # too few to tell, so the equal widths decide
        return None
    cosines = dense(unit_rows(images[rows]) @ unit_rows(texts[rows]).T)
    # By chance the partner beats half the others, give or take 1/√12.
    beaten = (cosines < cosines.diagonal()[:, None]).sum(axis=1) / (len(rows) - 1)
    if beaten.mean() > 0.5 + max(0.05, 3 / np.sqrt(12 * len(rows))):
        return None
    return (
        "plain cosine finds partners no better than chance in these features. If they do share "
        "one, say so with --map space=shared"
    )
