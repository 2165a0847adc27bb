"""One split of a dataset, prepared so that any method can be fitted and scored on it."""

import uuid
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from grmd_gui.common.arrays import DIRECTIONS, MODALITIES, Direction, Modality, sides
from grmd_gui.common.errors import NothingToScore
from grmd_gui.common.memo import Memo
from grmd_gui.data.dataset import GIVEN, Dataset
from grmd_gui.data.notices import on_split
from grmd_gui.data.splits import Partition, partition, whole
from grmd_gui.evaluation.judge import Judge
from grmd_gui.features.extraction import Features, extract
from grmd_gui.features.patches import PATCHES
from grmd_gui.methods.core.method import Method
from grmd_gui.methods.core.problem import Problem
from grmd_gui.methods.core.space import Index, Space
from grmd_gui.methods.settings import Settings
from grmd_gui.models.model import Model
from grmd_gui.models.outcome import Outcome
from grmd_gui.models.search import Collection

_ESTIMATE_CELLS = 50_000_000  # about as many scores as are ranked in a third of a second


class Experiment:
    """Safe to share between threads, and to send to other processes, where it needs no files
    once `features` has been called. `live` trades a slower first fit for quick refits."""

    def __init__(
        self, dataset: Dataset, partition: Partition, seed: int = 0, live: bool = False
    ) -> None:
        self.dataset, self.partition, self.seed, self.live = dataset, partition, seed, live
        self.judge = Judge(dataset.labels[partition.queries], dataset.labels[partition.gallery])
        self._features: dict[bool, dict[Modality, Features]] = {}
        self._memo, self._token = Memo(8), uuid.uuid4()

    def __reduce__(self) -> tuple[Any, ...]:
        parts = self.dataset, self.partition, self.seed, self.live
        return _received, (self._token, parts, self._features)

    @property
    def can_estimate(self) -> bool:
        """Whether `run` with `estimate` leaves any query out."""
        return self._sample < len(self.partition.queries)

    @property
    def _sample(self) -> int:
        return max(50, _ESTIMATE_CELLS // len(self.partition.gallery))

    def fresh(self) -> "Experiment":
        """The same split and features, with nothing prepared."""
        experiment = Experiment(self.dataset, self.partition, self.seed, self.live)
        experiment._features = self._features
        return experiment

    def require_scalable(self, method: type[Method]) -> None:
        rows = self.partition
        unseen = len(rows.queries) + len(rows.gallery) * (rows.gallery_name == "db")
        method.require_size(len(rows.fit) + unseen * method.transductive)

    def features(self, method: type[Method]) -> dict[Modality, Features]:
        self.require_scalable(method)
        if (patches := self._has_patches(method)) not in self._features:
            self._features[patches] = {
                side: extract(self.dataset, side, self.partition.fit, patches)
                for side in MODALITIES
            }
        return self._features[patches]

    def collection(self, method: type[Method]) -> Collection:
        found = self.features(method)
        encoders = {side: found[side].encoder for side in MODALITIES}
        values = {side: found[side].values for side in MODALITIES}
        key = "collection", self._has_patches(method)
        return self._memo.get(key, lambda: Collection(self.dataset, encoders, values))

    def problem(self, method: type[Method]) -> Problem:
        """What the method may see: outside the fit, no label and no pairing."""
        collection, rows, patches = (
            self.collection(method),
            self.partition,
            self._has_patches(method),
        )

        def plain() -> Problem:
            return Problem(
                images=collection.items("image", rows.fit),
                texts=collection.items("text", rows.fit),
                labels=self.dataset.labels[rows.fit],
                groups=self.dataset.groups[rows.fit],
                parts=1 + PATCHES * patches,
                seed=self.seed,
                live=self.live,
            )

        def with_pool() -> Problem:
            # Each modality is ordered by its own content, which hides who is whose partner.
            others = np.setdiff1d(np.union1d(rows.queries, rows.gallery), rows.fit)
            images, texts = (
                collection.items(side, others[np.argsort(self.dataset.keys[others, column])])
                for column, side in enumerate(MODALITIES)
            )
            return replace(plain(), pool=(images, texts) if len(others) else None)

        key = "problem", patches, method.transductive
        return self._memo.get(key, with_pool if method.transductive else plain)

    def run(
        self,
        method: Method,
        direction: Direction,
        top: int | None = None,
        curve: bool = True,
        estimate: bool = False,
    ) -> Outcome:
        """Fit and score. With `estimate`, a large problem scores only a fixed sample of queries."""
        space = method.space(self.problem(type(method)), direction)
        return self.score(method, space, direction, top, curve, estimate)

    def run_once(self, method: Method, direction: Direction, top: int | None = None) -> Outcome:
        """`run`, without the set-up that makes refits quick."""
        space = method.space(replace(self.problem(type(method)), live=False), direction)
        return self.score(method, space, direction, top)

    def run_model(self, model: Model, direction: Direction, top: int | None = None) -> Outcome:
        """Score a saved model, through its own encoders, on the items that it has not seen."""
        unseen = self._memo.get(model, lambda: self._unseen_by(model))
        method, space = model.settings[direction], model.spaces[direction]
        return unseen.score(method, space, direction, top, source=model.collection(self.dataset))

    def score(
        self,
        method: Method,
        space: Space,
        direction: Direction,
        top: int | None = None,
        curve: bool = True,
        estimate: bool = False,
        source: Collection | None = None,
    ) -> Outcome:
        source, rows = source or self.collection(type(method)), self.partition
        asking, answering = sides(direction)
        queries = source.items(asking, rows.queries).through(space.steps(asking))
        index = Index(space, answering, source.items(answering, rows.gallery))
        sample = self._sample if estimate else None
        measures = self.judge.measure(lambda part: index.scores(queries[part]), top, curve, sample)
        return Outcome(
            source, rows, self.judge, direction, method, queries, index, measures, top, self.notices
        )

    def model(self, settings: Settings) -> Model:
        """The fitted model, which needs none of this data any more."""
        problem = self.problem(settings.method)
        return Model(
            settings=settings,
            spaces={side: settings[side].space(problem, side).compact() for side in DIRECTIONS},
            encoders=self.collection(settings.method).encoders,
            widths={modality: problem.items(modality).width for modality in MODALITIES},
            classes=self.dataset.classes,
            dataset_name=self.dataset.name,
            fingerprint=self.dataset.fingerprint,
            split="+".join(np.unique(self.dataset.split[self.partition.fit])),
            seed=self.seed,
            trained_on=np.unique(self.dataset.pair_keys(self.partition.fit)),
            trained_pictures=np.unique(self.dataset.keys[self.partition.fit, 0]),
        )

    @cached_property
    def notices(self) -> tuple[str, ...]:
        """What a reader of any figures on this split should know of it."""
        rows, notices = self.partition, []
        if rows.left_out:
            notices.append(
                f"Left out because the model was trained on them: {rows.left_out:,} of the "
                f"{rows.left_out + len(rows.queries):,} {rows.split} items."
            )
        if self.judge.without_relevant:
            notices.append(
                "Queries with nothing relevant in the gallery, which score 0: "
                f"{self.judge.without_relevant}."
            )
        if len(rows.fit):
            notices += on_split(self.dataset, rows.fit, rows.queries, rows.split)
        return tuple(notices)

    def _unseen_by(self, model: Model) -> "Experiment":
        rows = self.partition
        seen = model.seen(self.dataset, rows.queries)
        if seen.all():
            raise NothingToScore(
                f"The model was trained on all {len(seen):,} {rows.split} queries of "
                f"{self.dataset.name}, so none is left to score it on."
            )
        if seen.any():
            rows = rows.without(seen)
        if model.fingerprint != self.dataset.fingerprint:  # it was fitted on other rows than ours
            rows = replace(rows, fit=rows.fit[:0])
        return Experiment(self.dataset, rows, self.seed)

    def _has_patches(self, method: type[Method]) -> bool:
        return method.uses_patches and GIVEN not in map(self.dataset.encoder, MODALITIES)


_arrived = Memo(5)


def _received(token: uuid.UUID, parts: tuple[Any, ...], features: Any) -> Experiment:
    """A worker that is sent an experiment again keeps what it had prepared."""
    experiment = _arrived.get(token, lambda: Experiment(*parts))
    experiment._features = features | experiment._features
    return experiment


def train(
    dataset: Dataset, settings: Settings | None = None, *, everything: bool = False, seed: int = 0
) -> Model:
    """Fit on the training and validation splits, or with `everything` on every labelled pair."""
    rows = whole(dataset) if everything else partition(dataset, seed=seed)
    return Experiment(dataset, rows, seed).model(settings or Settings.of())
