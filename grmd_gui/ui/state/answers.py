"""Turns a request into a view. This runs on a worker."""

from dataclasses import replace
from functools import partial

import numpy as np

from grmd_gui.common.arrays import sides
from grmd_gui.common.errors import InputError, NothingToScore
from grmd_gui.methods.core.method import NEEDS, Method
from grmd_gui.methods.registry import installed
from grmd_gui.models import needs
from grmd_gui.models.evaluation import Evaluation
from grmd_gui.models.finder import Finder, FreeQuery
from grmd_gui.models.model import Model
from grmd_gui.reports.cards import item_card
from grmd_gui.studies import insight
from grmd_gui.ui.state.messages import worded
from grmd_gui.ui.state.searches import with_findings
from grmd_gui.ui.state.views import BROWSE, Ranker, Request, View
from grmd_gui.ui.state.workspace import Workspace


def answer(request: Request) -> View:
    assert request.workspace
    view = _with_ranking(_scored(request.workspace, request), request.workspace)
    if view.ranking and (request.right or request.wrong):
        view = replace(view, ranking=view.ranking.with_feedback(request.right, request.wrong))
    if view.ranking and view.evaluation and view.position is not None:
        _, partners = view.evaluation.task.links(slice(view.position, view.position + 1))
        view = replace(
            view, partner_ranks=np.flatnonzero(np.isin(view.ranking.order, partners)) + 1
        )
    return view


def _scored(workspace: Workspace, request: Request) -> View:
    dataset, model = workspace.dataset, request.ranker.model
    if workspace.obstacle:
        return View(request, _unscored_finder(workspace, request), lack=workspace.lack)
    trainer = workspace.experiment(request.protocol).trainer
    unavailable = workspace.remembered(
        (trainer, not model), partial(_unavailable, workspace, request)
    )
    view = View(request, Finder(dataset), unavailable=unavailable)
    if not model and request.ranker.settings.method.needs and len(unavailable) == len(installed()):
        reason = trainer.why_not(request.ranker.settings.method)
        return replace(view, unscored=worded(InputError(reason)))
    try:
        evaluation = workspace.evaluation_to_show(
            _ranks(request.ranker, request), request.protocol, request.direction, request.rough
        )
    except NothingToScore as error:
        assert model
        return replace(view, finder=model.finder(dataset), unscored=str(error))
    pinned = _pinned(workspace, request, evaluation)
    spaces = {request.direction: evaluation.space}
    finder = Finder(dataset, evaluation.searcher, type(evaluation.method), spaces)
    view = replace(view, finder=finder, evaluation=evaluation, pinned=pinned)
    if request.extra == "map":
        return replace(
            view,
            extra=workspace.remembered((evaluation, "map"), partial(insight.Layout, evaluation)),
        )
    if request.extra == "confusion" and dataset.has_labels:
        return replace(
            view,
            extra=workspace.remembered(
                (evaluation, "confusion"), partial(insight.confusion, evaluation)
            ),
        )
    return view


def _unscored_finder(workspace: Workspace, request: Request) -> Finder:
    dataset, model = workspace.dataset, request.ranker.model
    if not workspace.is_encoded:
        return Finder(dataset, workspace.so_far)
    finder = model.finder(dataset) if model else workspace.untrained_finder()
    assert finder.searcher
    finder.searcher.collection.features("image")  # now, and not at the first search
    return finder


def _unavailable(workspace: Workspace, request: Request) -> dict[str, str]:
    """Beside a saved model the dataset's own encoders may never be needed, so are not run."""
    encodings = workspace.experiment(request.protocol).trainer.encodings
    checked = [need for need in NEEDS if need != "a shared space" or not request.ranker.model]
    lacking = [need for need in checked if needs.lack_of(need, encodings)]
    unmet = {
        name: [need for need in lacking if need in method.needs]
        for name, method in installed().items()
    }
    return {name: found[0] for name, found in unmet.items() if found}


def _ranks(ranker: Ranker, request: Request) -> Method | Model:
    return ranker.model or ranker.settings[request.direction]


def _pinned(workspace: Workspace, request: Request, shown: Evaluation) -> Evaluation | None:
    """None also where a saved model leaves out other queries, so that they cannot be compared."""
    if not request.pinned:
        return None
    try:
        pinned = workspace.evaluation(
            _ranks(request.pinned, request), request.protocol, request.direction
        )
    except NothingToScore:
        return None
    return pinned if np.array_equal(pinned.partition.queries, shown.partition.queries) else None


def _with_ranking(view: View, workspace: Workspace) -> View:
    query, evaluation = view.request.query, view.evaluation
    try:
        if query is BROWSE:
            return replace(view, ranking=view.finder.browse())
        if isinstance(query, FreeQuery):
            return with_findings(view, query, workspace)
        if evaluation:
            return _for_item(view, int(evaluation.task.queries.rows[0]) if query is None else query)
        if query is not None and view.finder.spaces:
            return _for_item(view, query)
    except InputError as error:
        return replace(view, problem=worded(error))
    return replace(view, ranking=view.finder.browse())


def _for_item(view: View, row: int) -> View:
    """One of the dataset's own items is ranked against by the model alone."""
    dataset, searcher, direction = view.dataset, view.searcher, view.request.direction
    asking = sides(direction)[0]
    assert searcher
    if asking == "image":  # any of its captions' rows may have led here
        row = int((dataset.picture_of == dataset.picture_of[row]).argmax())
    features = searcher.collection.features(asking)[[row]]
    view = replace(view, query=item_card(dataset, row, asking), row=row, features=features)
    if evaluation := view.evaluation:
        return replace(
            view, position=evaluation.position_of(row), ranking=evaluation.ranking_for(row)
        )
    return replace(
        view, ranking=searcher.search(view.finder.spaces[direction], direction, features)
    )
