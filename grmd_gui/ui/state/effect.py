"""What the edits did to the score. Runs on a worker."""

from dataclasses import dataclass

import numpy as np

from grmd_gui.common.arrays import Matrix, Modality
from grmd_gui.evaluation.significance import LEVEL, paired_p_value
from grmd_gui.models.added import Added
from grmd_gui.models.collection import Collection
from grmd_gui.models.search import Searcher
from grmd_gui.ui.state.views import View


@dataclass(frozen=True)
class Effect:
    """Both models are judged on the edited data's queries, gallery and labels. Agreeing with a
    suggestion about a query would otherwise raise the score by itself."""

    view: View
    before: float  # of the method as trained on the files
    after: float  # as trained on the edited data
    as_read: float  # trained and judged on the files
    edited_queries: int  # items among the split's queries that were edited or left out
    is_clear: bool  # whether a paired test tells the two scores apart


def is_retrained(view: View) -> bool:
    ranker = view.request.ranker
    return not ranker.model and not issubclass(ranker.settings.method, Added)


def effect_of(view: View) -> Effect:
    """For a view of edited data, scored with a method that `is_retrained`."""
    request, after, dataset = view.request, view.evaluation, view.dataset
    assert request.workspace
    assert request.workspace.unedited
    assert after
    method, direction = request.ranker.settings[request.direction], request.direction
    as_read = request.workspace.unedited.evaluation(method, request.protocol, direction)
    old = as_read.searcher.collection
    features: dict[Modality, Matrix] = {"image": old.features("image")}
    if dataset.texts is dataset.as_read.texts:
        features["text"] = old.features("text")
    searcher = Searcher(Collection(dataset, old.encoders, features))
    scorer = request.workspace.experiment(request.protocol).scorer
    before = scorer.score(searcher, method, as_read.space, direction, "window")
    touched = np.isin(as_read.partition.queries, [row for row, _ in dataset.edits])
    is_clear = paired_p_value(before.by_group(), after.by_group()) < LEVEL
    return Effect(view, before.score, after.score, as_read.score, int(touched.sum()), is_clear)
