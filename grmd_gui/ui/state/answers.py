"""Turns a request into a view. This runs on a worker."""

from dataclasses import replace
from functools import partial

import numpy as np

from grmd_gui.common.arrays import sides
from grmd_gui.common.errors import InputError, NothingToScore
from grmd_gui.common.progress import announce
from grmd_gui.methods.core.method import NEEDS
from grmd_gui.methods.registry import METHODS
from grmd_gui.models import needs
from grmd_gui.models.evaluation import Evaluation
from grmd_gui.reports.cards import item_card
from grmd_gui.reports.plots import Card
from grmd_gui.studies import insight
from grmd_gui.ui.state.messages import worded
from grmd_gui.ui.state.views import FreeQuery, Ranker, Request, View
from grmd_gui.ui.state.workspace import Workspace


def answer(request: Request) -> View:
    assert request.workspace
    view = _with_ranking(_scored(request.workspace, request), request.workspace)
    if view.ranking and (request.right or request.wrong):
        return replace(view, ranking=view.ranking.with_feedback(request.right, request.wrong))
    return view


def _scored(workspace: Workspace, request: Request) -> View:
    dataset, model = workspace.dataset, request.ranker.model
    if workspace.obstacle:
        searcher = model.searcher(dataset) if model else None
        if searcher:
            searcher.collection.features("image")
        return View(request, dataset, searcher)
    trainer = workspace.experiment(request.protocol).trainer
    unavailable = workspace.remembered(
        (trainer, not model), partial(_unavailable, workspace, request)
    )
    view = View(request, dataset, None, unavailable=unavailable)
    if not model and len(unavailable) == len(METHODS):
        reason = trainer.why_not(request.ranker.settings.method)
        return replace(view, unscored=worded(InputError(reason)))
    try:
        evaluation = _evaluation(workspace, request.ranker, request, request.rough)
    except NothingToScore as error:
        assert model
        return replace(view, searcher=model.searcher(dataset), unscored=str(error))
    pinned = _pinned(workspace, request, evaluation)
    view = replace(view, searcher=evaluation.searcher, evaluation=evaluation, pinned=pinned)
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


def _unavailable(workspace: Workspace, request: Request) -> dict[str, str]:
    """Beside a saved model the dataset's own encoders may never be needed, so are not run."""
    encodings = workspace.experiment(request.protocol).trainer.encodings
    checked = [need for need in NEEDS if need != "a shared space" or not request.ranker.model]
    lacking = [need for need in checked if needs.lack_of(need, encodings)]
    unmet = {
        name: [need for need in lacking if need in method.needs] for name, method in METHODS.items()
    }
    return {name: found[0] for name, found in unmet.items() if found}


def _evaluation(
    workspace: Workspace, ranker: Ranker, request: Request, rough: bool = False
) -> Evaluation:
    ranks = ranker.model or ranker.settings[request.direction]
    return workspace.evaluation(ranks, request.protocol, request.direction, rough)


def _pinned(workspace: Workspace, request: Request, shown: Evaluation) -> Evaluation | None:
    """None also where a saved model leaves out other queries, so that they cannot be compared."""
    if not request.pinned:
        return None
    try:
        pinned = _evaluation(workspace, request.pinned, request)
    except NothingToScore:
        return None
    return pinned if np.array_equal(pinned.partition.queries, shown.partition.queries) else None


def _with_ranking(view: View, workspace: Workspace) -> View:
    query, (asking, _) = view.request.query, sides(view.request.direction)
    if query is None and view.evaluation:
        query = int(view.evaluation.task.queries.rows[0])
    if not view.searcher:
        return replace(view, problem=view.why_no_search(asking))
    if query is None:
        hint = "Type a sentence in the search box to search these pictures."
        return replace(view, problem=view.why_no_search("text") or hint)
    if isinstance(query, FreeQuery):
        shown = {"text" if asking == "text" else "picture": query.content}
        view = replace(view, query=Card("Your query", "", **shown))
        if reason := view.why_no_search(asking):
            return replace(view, problem=reason)
    else:
        if asking == "image":  # any of its captions' rows may have led here
            query = int((view.dataset.picture_of == view.dataset.picture_of[query]).argmax())
        view = replace(view, query=item_card(view.dataset, query, asking), row=query)
    try:
        return _ranked(view, query, workspace)
    except InputError as error:
        return replace(view, problem=worded(error))


def _ranked(view: View, query: int | FreeQuery, workspace: Workspace) -> View:
    evaluation, searcher, direction = view.evaluation, view.searcher, view.request.direction
    asking, model = sides(direction)[0], view.request.ranker.model
    assert searcher
    if isinstance(query, FreeQuery):
        announce("Searching")
        encode = partial(searcher.collection.encode_query, query.content, asking)
        features = workspace.remembered((query, searcher), encode)
    else:
        features = searcher.collection.features(asking)[[query]]
        if evaluation:
            position, ranking = evaluation.position_of(query), evaluation.ranking_for(query)
            return replace(view, position=position, features=features, ranking=ranking)
    if evaluation:
        space = evaluation.space
    else:
        assert model
        space = model.spaces[direction]
    return replace(view, features=features, ranking=searcher.search(space, direction, features))
