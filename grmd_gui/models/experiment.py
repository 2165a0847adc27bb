"""One split of a dataset, prepared so that any method can be fitted and scored on it."""

import time
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from grmd_gui.common.arrays import MODALITIES, Array, Direction, Modality, sides
from grmd_gui.common.memo import Memo
from grmd_gui.data.dataset import GIVEN, Dataset
from grmd_gui.data.splits import Partition
from grmd_gui.evaluation.judge import Judge, Measures
from grmd_gui.features.extraction import Features, encode, extract
from grmd_gui.features.patches import PATCHES, Patched
from grmd_gui.methods.core.method import Method
from grmd_gui.methods.core.problem import Items, Problem
from grmd_gui.methods.core.space import Index, Space
from grmd_gui.methods.settings import Settings
from grmd_gui.models.model import Model

_ESTIMATE_CELLS = 30_000_000  # about as many scores as are ranked in a fifth of a second


@dataclass(frozen=True, eq=False)
class Outcome:
    """One direction's rankings and their measures."""

    dataset: Dataset
    partition: Partition
    judge: Judge
    direction: Direction
    method: Method
    label: str  # the method's, for tables
    queries: Array  # in the shared space
    index: Index  # the gallery in it
    measures: Measures
    top: int | None  # R, if the measures are AP@R
    estimated: bool  # from a sample of the queries; the others' AP is NaN
    seconds: float  # spent on the fit

    @property
    def space(self) -> Space:
        return self.index.space

    @property
    def factors(self) -> tuple[Array, Array]:
        return self.index.keys(self.queries), self.index.matrix

    def ranking(self, query: int, top: int | None = None) -> Array:
        """Gallery positions for the query at this position, best first."""
        return self.index.ranking(self.queries[query, None], top)

    def partner_recall(self, top: int = 10) -> float | None:
        """None if the gallery does not hold the queries' partners."""
        if self.partition.gallery is not self.partition.queries:
            return None
        return self.judge.partner_recall(*self.factors, np.arange(len(self.queries)), top)


class _Prepared:
    """A partition's features under one pair of encoders."""

    def __init__(self, features: dict[Modality, Features], partition: Partition) -> None:
        self.features = features
        self._items: dict[tuple[Modality, int], Items] = {}
        for modality, found in features.items():
            for rows in (partition.fit, partition.queries, partition.gallery):
                self._items[modality, id(rows)] = Items(found.values, rows)

    def items(self, modality: Modality, rows: Array) -> Items:
        return self._items[modality, id(rows)]


class Experiment:
    """Safe to share between threads. `live` trades a slower first fit for quick refits."""

    def __init__(
        self, dataset: Dataset, partition: Partition, seed: int = 0, live: bool = False
    ) -> None:
        self.dataset, self.partition, self.seed, self.live = dataset, partition, seed, live
        self._memo = Memo(6)

    @cached_property
    def judge(self) -> Judge:
        labels = self.dataset.labels
        return Judge(labels[self.partition.queries], labels[self.partition.gallery])

    def has_patches(self, method: type[Method]) -> bool:
        return method.uses_patches and GIVEN not in map(self.dataset.encoder, MODALITIES)

    def problem(self, method: type[Method]) -> Problem:
        """What the method may see: no label outside the fit, and no pairing."""
        return self._prepare(method)[1]

    def run(
        self,
        method: Method,
        direction: Direction,
        top: int | None = None,
        curve: bool = True,
        estimate: bool = False,
    ) -> Outcome:
        """Fit and score. With `estimate`, a large problem scores only a fixed sample of queries."""
        prepared, problem = self._prepare(type(method))
        start = time.perf_counter()
        space = method.space(problem, direction)
        seconds = time.perf_counter() - start
        return self._score(prepared, method, space, direction, top, curve, estimate, seconds)

    def score(self, method: Method, space: Space, direction: Direction) -> Outcome:
        """Score a space that was fitted to this experiment's problem by other means."""
        return self._score(self._prepare(type(method))[0], method, space, direction, curve=False)

    def run_model(self, model: Model, direction: Direction, top: int | None = None) -> Outcome:
        """Score a saved model, through its own encoders."""

        def prepare() -> _Prepared:
            features = {
                modality: Features(encoder, encode(self.dataset, modality, encoder))
                for modality, encoder in model.encoders.items()
            }
            return _Prepared(features, self.partition)

        prepared = self._memo.get(model, prepare)
        return self._score(
            prepared, model.settings[direction], model.spaces[direction], direction, top
        )

    def model(self, settings: Settings, spaces: dict[Direction, Space] | None = None) -> Model:
        """The fitted model, which needs none of this data any more."""
        prepared, problem = self._prepare(settings.method)
        spaces = spaces or {side: settings[side].space(problem, side) for side in ("i2t", "t2i")}
        return Model(
            settings=settings,
            spaces={direction: space.compact() for direction, space in spaces.items()},
            encoders={modality: found.encoder for modality, found in prepared.features.items()},
            widths={modality: problem.items(modality).width for modality in MODALITIES},
            classes=self.dataset.classes,
            dataset_name=self.dataset.name,
            fingerprint=self.dataset.fingerprint,
            split="+".join(np.unique(self.dataset.split[self.partition.fit])),
            seed=self.seed,
            trained_on=np.unique(self.dataset.pair_keys(self.partition.fit)),
        )

    def _prepare(self, method: type[Method]) -> tuple[_Prepared, Problem]:
        partition, dataset, patches = self.partition, self.dataset, self.has_patches(method)
        unseen = len(partition.queries) + len(partition.gallery) * (partition.gallery_name == "db")
        method.require_size(len(partition.fit) + unseen * method.transductive)

        def prepare() -> tuple[_Prepared, Problem]:
            features = {side: extract(dataset, side, partition.fit, patches) for side in MODALITIES}
            prepared = _Prepared(features, partition)
            return prepared, Problem(
                images=prepared.items("image", partition.fit),
                texts=prepared.items("text", partition.fit),
                labels=dataset.labels[partition.fit],
                groups=dataset.groups[partition.fit],
                parts=1 + PATCHES * patches,
                seed=self.seed,
                live=self.live,
            )

        prepared, problem = self._memo.get(patches, prepare)
        if not method.transductive:
            return prepared, problem

        def with_pool() -> Problem:
            # Each modality is ordered by its own content, which hides who is whose partner.
            rows = np.setdiff1d(np.union1d(partition.queries, partition.gallery), partition.fit)
            images, texts = (
                Items(prepared.features[side].values, rows[np.argsort(dataset.keys[rows, column])])
                for column, side in enumerate(MODALITIES)
            )
            return replace(problem, pool=(images, texts) if len(rows) else None, memos={})

        return prepared, self._memo.get((patches, "pool"), with_pool)

    def _score(
        self,
        prepared: _Prepared,
        method: Method,
        space: Space,
        direction: Direction,
        top: int | None = None,
        curve: bool = True,
        estimate: bool = False,
        seconds: float = 0.0,
    ) -> Outcome:
        asking, answering = sides(direction)
        queries = prepared.items(asking, self.partition.queries).through(space.steps(asking))
        gallery = prepared.items(answering, self.partition.gallery).through(space.steps(answering))
        index = Index(space, gallery)
        left, right = index.keys(queries), index.matrix
        sample = max(50, _ESTIMATE_CELLS // len(gallery))
        estimated = estimate and sample < len(queries)
        measures = self.judge.measure(left, right, top, curve, sample if estimated else None)
        label = method.label(isinstance(prepared.features["image"].encoder, Patched))
        return Outcome(
            self.dataset, self.partition, self.judge, direction, method, label,
            queries, index, measures, top, estimated, seconds,
        )  # fmt: skip
