"""Fits methods to one split's training rows."""

import uuid
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from grmd_gui.common.arrays import MODALITIES, Array, Direction
from grmd_gui.common.borrowing import Borrower
from grmd_gui.common.errors import InputError
from grmd_gui.common.memo import Memo
from grmd_gui.data.dataset import GIVEN
from grmd_gui.data.splits import Partition
from grmd_gui.evaluation.task import Relevance, Side
from grmd_gui.features.patches import PATCHES
from grmd_gui.methods.core.method import Method
from grmd_gui.methods.core.problem import Problem
from grmd_gui.methods.core.space import Space
from grmd_gui.models import needs
from grmd_gui.models.added import Added, Contents
from grmd_gui.models.collection import Collection
from grmd_gui.models.encodings import Encodings
from grmd_gui.models.search import Searcher


class Trainer:
    """Keeps the work that refits share. Safe to share between threads, and to send to other
    processes once `prepare` has been called. `live` trades a slower first fit for quick refits."""

    def __init__(
        self,
        encodings: Encodings,
        partition: Partition,
        relevance: Relevance,
        seed: int = 0,
        live: bool = False,
    ) -> None:
        self.encodings, self.partition, self.dataset = encodings, partition, encodings.dataset
        self.relevance, self.seed, self.live = relevance, seed, live
        self.borrower = Borrower()
        self._memo, self._token = Memo(8), uuid.uuid4()

    def __reduce__(self) -> tuple[Any, ...]:
        return _received, (self._token, *self._arguments())

    def fresh(self) -> "Trainer":
        """The same split and features, with nothing else prepared but what it can borrow."""
        trainer = Trainer(*self._arguments())
        trainer.borrower = Borrower(self.borrower.store)
        return trainer

    def why_not(self, method: type[Method]) -> str | None:
        """Why the method cannot be fitted here, if so."""
        rows, pairs = self.partition, len(self.partition.fit)
        if method.transductive:
            pairs += len(rows.queries) + (len(rows.gallery) if rows.gallery_name == "db" else 0)
        return needs.why_not(method, self.encodings) or method.why_too_large(pairs)

    def prepare(self, method: type[Method]) -> Searcher:
        """Refuses a method that cannot run, and encodes the features that it uses."""
        if issubclass(method, Added):
            return self.contents(method).searcher
        if reason := self._memo.get(method, lambda: self.why_not(method)):
            others = needs.alternatives(self.encodings) if "training pairs" in method.needs else ""
            raise InputError(reason + others)
        self._class_names(method)
        patches = self._has_patches(method)
        return self._memo.get(("searcher", patches), lambda: self._searcher(patches))

    def fit(self, method: Method, direction: Direction, hurried: bool = False) -> Space:
        """With `hurried`, even a live trainer does without any set-up that it can."""
        if isinstance(method, Added):
            return method.space_from(self.contents(type(method)), direction)
        return method.space(self._problem_for(method, hurried), direction)

    def fit_roughly(
        self, method: Method, direction: Direction, hurried: bool = False
    ) -> Space | None:
        """None if the method has no quicker way than `fit`."""
        if isinstance(method, Added):
            return None
        return method.rough_space(self._problem_for(method, hurried), direction)

    def get_ready(self, method: Method, direction: Direction) -> None:
        if self.live and not isinstance(method, Added):
            method.get_ready(self.problem(type(method)), direction)

    def problem(self, method: type[Method]) -> Problem:
        """What the method may see: outside the fit, no label and no pairing."""
        if issubclass(method, Added):
            raise InputError(f"{method.title} is read from a file, and cannot be trained here.")
        collection, patches = self.prepare(method).collection, self._has_patches(method)
        key = "problem", patches, method.transductive, method.uses_class_names
        return self._memo.get(key, lambda: self._problem(collection, method))

    def contents(self, method: type[Added]) -> Contents:
        return self._memo.get(method, lambda: method.read(self.dataset, self.partition))

    def _problem_for(self, method: Method, hurried: bool) -> Problem:
        problem = self.problem(type(method))
        return problem.in_a_hurry if hurried else problem

    def _arguments(self) -> tuple[Any, ...]:
        return self.encodings, self.partition, self.relevance, self.seed, self.live

    def _has_patches(self, method: type[Method]) -> bool:
        return method.uses_patches and GIVEN not in map(self.dataset.encoder, MODALITIES)

    @cached_property
    def _shares_space(self) -> bool:
        return needs.shares_space(self.dataset)

    def _class_names(self, method: type[Method]) -> Array | None:
        if method.uses_class_names and self._shares_space:
            return self.encodings.class_names()
        return None

    def _searcher(self, patches: bool) -> Searcher:
        found = self.encodings.features(patches)
        encoders = {side: found[side].encoder for side in MODALITIES}
        values = {side: found[side].values for side in MODALITIES}
        return Searcher(Collection(self.dataset, encoders, values))

    def _problem(self, collection: Collection, method: type[Method]) -> Problem:
        dataset, rows = self.dataset, self.partition
        problem = Problem(
            images=collection.items("image", rows.fit),
            texts=collection.items("text", rows.fit),
            labels=dataset.labels[rows.fit],
            groups=dataset.groups[rows.fit],
            by_class=self.relevance == "class",
            parts=1 + PATCHES if self._has_patches(method) else 1,
            seed=self.seed,
            live=self.live,
            shared=self._shares_space,
            class_names=self._class_names(method),
            borrower=self.borrower,
        )
        if not method.transductive:
            return problem
        others = np.setdiff1d(np.union1d(rows.queries, rows.gallery), rows.fit)
        if not len(others):
            return problem
        # Each modality is ordered by its own content, which hides who is whose partner.
        pool = []
        for column, side in enumerate(MODALITIES):
            items = Side.of(dataset, others, side).rows
            pool.append(collection.items(side, items[np.argsort(dataset.keys[items, column])]))
        return replace(problem, pool=(pool[0], pool[1]))


_arrived = Memo(6)


def _received(token: uuid.UUID, encodings: Encodings, *more: Any) -> Trainer:
    """A worker that is sent a trainer again keeps what it had prepared."""
    trainer = _arrived.get(token, lambda: Trainer(encodings, *more))
    for patches, features in encodings.extracted.items():
        trainer.encodings.extracted.setdefault(patches, features)
    trainer.encodings.names.update(encodings.names)
    return trainer
