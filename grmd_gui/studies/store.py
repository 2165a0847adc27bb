"""A study's finished runs, in the cache, under keys made from all that decides them."""

import io
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import xxhash

from grmd_gui.common import cache as disk
from grmd_gui.common.archive import read_archive, write_archive
from grmd_gui.common.arrays import MODALITIES
from grmd_gui.common.copies import row_hashes
from grmd_gui.common.errors import InputError
from grmd_gui.methods.settings import Settings
from grmd_gui.methods.versions import code_version
from grmd_gui.models.experiment import Experiment
from grmd_gui.models.search import Searcher
from grmd_gui.studies.protocol import Protocol
from grmd_gui.studies.results import SplitResult
from grmd_gui.studies.stored import plain_result, result_from

T = TypeVar("T")
_SHELF = "runs"


@dataclass
class Store:
    """With `fresh`, it finds only what this very run has put in it."""

    fresh: bool = False
    trained: list[str] = field(default_factory=list)  # a label for each run that it lacked
    _made: set[str] = field(default_factory=set)
    _features: WeakKeyDictionary[Searcher, str] = field(default_factory=WeakKeyDictionary)

    def key(self, experiment: Experiment, settings: Settings, *more: object) -> str:
        """Stands for the data, its split, its features, the method's code and its parameters."""
        trainer, scorer = experiment.trainer, experiment.scorer
        dataset, rows = trainer.dataset, trainer.partition
        digest = xxhash.xxh3_128()
        for array in (rows.fit, rows.queries, rows.gallery, dataset.groups, dataset.picture_of):
            digest.update(xxhash.xxh3_128_digest(array.tobytes()))
        data = dataset.fingerprint, dataset.image_encoder, dataset.text_encoder
        features = self._digest_of(trainer.prepare(settings.method)), dataset.shared_space
        task = rows.description, scorer.relevance, scorer.cutoffs, trainer.seed
        method = settings.method.name, code_version(settings.method), settings.values()
        digest.update(ascii((data, features, task, method, more)).encode())
        return digest.hexdigest()

    def get(self, key: str) -> Any:
        """None if there is nothing under it."""
        if self.fresh and key not in self._made:
            return None
        stored = disk.fetch(_SHELF, [key]).get(key)
        return stored and read_archive(io.BytesIO(stored))["value"]

    def put(self, key: str, value: Any) -> None:
        self._made.add(key)
        with suppress(InputError):  # a user's own kind of step cannot be stored
            write_archive(content := io.BytesIO(), {"value": value})
            disk.store(_SHELF, {key: content.getvalue()})

    def _digest_of(self, searcher: Searcher) -> str:
        if searcher not in self._features:
            hashes = [row_hashes(searcher.collection.features(side)) for side in MODALITIES]
            self._features[searcher] = xxhash.xxh3_128_hexdigest(b"".join(map(bytes, hashes)))
        return self._features[searcher]


@dataclass(frozen=True)
class Runs:
    """One split's part of a store. Without a store, it finds and keeps nothing.

    Tuned settings are kept apart from results, so that a new measure needs no new tuning.
    """

    store: Store | None
    experiment: Experiment
    protocol: Protocol

    def result(self, start: Settings) -> SplitResult | None:
        plain = self._get(start, "result", self.protocol.also)
        return plain and result_from(plain, Settings.from_values(start.method, plain["settings"]))

    def tuned(self, start: Settings) -> Settings | None:
        values = self._get(start, "tuned")
        return values and Settings.from_values(start.method, values)

    def keep(self, start: Settings, result: SplitResult) -> None:
        if self.store:
            self.store.trained.append(result.label)
            self.keep_tuned(start, result.settings)
            self.store.put(self._key(start, "result", self.protocol.also), plain_result(result))

    def keep_tuned(self, start: Settings, tuned: Settings) -> None:
        if self.store and self.protocol.budget:
            self.store.put(self._key(start, "tuned"), tuned.values())

    def remembered(self, settings: Settings, what: object, compute: Callable[[], T]) -> T:
        """For anything else that an archive can hold."""
        if not self.store:
            return compute()
        value = self._get(settings, what)
        if value is None:
            value = compute()
            self.store.trained.append(settings.method.label())
            self.store.put(self._key(settings, what), value)
        return value

    def _get(self, settings: Settings, *what: object) -> Any:
        return self.store.get(self._key(settings, *what)) if self.store else None

    def _key(self, settings: Settings, *what: object) -> str:
        assert self.store
        return self.store.key(self.experiment, settings, self.protocol.budget, *what)
