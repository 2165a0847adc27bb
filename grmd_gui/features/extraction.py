"""Chooses and fits a dataset's encoders, and runs them through the cache."""

import io
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
import xxhash

from grmd_gui.common import cache
from grmd_gui.common.archive import read_archive, write_archive
from grmd_gui.common.arrays import Array, Matrix, Modality, dense, stacked
from grmd_gui.common.errors import InputError
from grmd_gui.common.progress import track
from grmd_gui.data.dataset import GIVEN, Dataset
from grmd_gui.data.pictures import open_picture
from grmd_gui.features.classic import Classic
from grmd_gui.features.encoder import Encoder, Given
from grmd_gui.features.neural import MODELS, Neural
from grmd_gui.features.patches import Patched
from grmd_gui.features.words import Lda, Tfidf

ENCODERS = {"image": (*MODELS["image"], "classic"), "text": (*MODELS["text"], "tfidf", "lda")}
_FITTED: dict[str, type[Tfidf | Lda]] = {"tfidf": Tfidf, "lda": Lda}


@dataclass(frozen=True, eq=False)
class Features:
    encoder: Encoder
    values: Matrix  # one row for every item of the dataset


def extract(dataset: Dataset, modality: Modality, fit: Array, patches: bool = False) -> Features:
    """Features of every item. A vocabulary is learnt from the rows `fit` alone."""
    name, given = dataset.encoder(modality), dataset.features(modality)
    if name == GIVEN and given is not None:
        return Features(Given(given.shape[1]), given)
    if dataset.contents(modality) is None:
        raise InputError(
            f"{dataset.name} has only {modality} features, which {name} cannot encode."
        )
    if name in (*ENCODERS["text" if modality == "image" else "image"], GIVEN):
        raise InputError(
            f"{name} is not among this dataset's {modality} encoders: "
            f"{', '.join(ENCODERS[modality])}, a Hugging Face name or a folder."
        )
    if name in _FITTED:
        features = _fitted(dataset, name, fit)
        if not patches:
            return features
        encoder = features.encoder
    else:
        encoder = Classic() if name == "classic" else Neural.named(modality, name)
    encoder = Patched(encoder) if patches else encoder
    return Features(encoder, encode(dataset, modality, encoder))


def encode(dataset: Dataset, modality: Modality, encoder: Encoder) -> Matrix:
    """Features of every item under an encoder that is already chosen, such as a saved model's."""
    contents, given = dataset.contents(modality), dataset.features(modality)
    if isinstance(encoder, Given) or contents is None:
        if given is not None and Given(given.shape[1]) == encoder:
            return given
        wanted = f"{encoder.width} precomputed" if isinstance(encoder, Given) else encoder.name
        has = f"{given.shape[1]} precomputed" if given is not None else dataset.encoder(modality)
        raise InputError(
            f"The model expects {wanted} {modality} features, but {dataset.name} has {has} ones."
        )
    task = f"Encoding {'pictures' if modality == 'image' else 'texts'} with {encoder.name}"
    if not encoder.worth_caching:
        return stacked([encoder.encode(batch) for batch in _batches(contents, encoder, task)])

    keys = [str(key) for key in dataset.keys[:, int(modality == "text")].tolist()]
    shelf = encoder.shelf
    known = cache.fetch(shelf, set(keys))
    new = {key: item for key, item in zip(keys, contents, strict=True) if key not in known}
    # Texts of like length share a batch, which saves padding.
    waiting = sorted(new, key=lambda key: (len(new[key]) if modality == "text" else 0, key))
    names = iter(waiting)
    for batch in _batches([new[key] for key in waiting], encoder, task):
        encoded = {next(names): row.tobytes() for row in dense(encoder.encode(batch))}
        cache.store(shelf, encoded)  # after each batch, so that a cancelled run resumes
        known |= encoded
    return np.stack([np.frombuffer(known[key], dtype=np.float32) for key in keys])


def _batches(items: Sequence[Any], encoder: Encoder, task: str) -> Iterator[list[Any]]:
    """Pictures are decoded in parallel, one batch ahead of the encoder."""
    size = encoder.batch_size
    starts = track(range(0, len(items), size), task) if items else ()
    if items and isinstance(items[0], str):
        yield from (list(items[start : start + size]) for start in starts)
        return
    with ThreadPoolExecutor(min(8, os.cpu_count() or 1)) as pool:
        ahead = pool.map(open_picture, items[:size])
        for start in starts:
            batch, ahead = ahead, pool.map(open_picture, items[start + size : start + 2 * size])
            yield list(batch)


def _fitted(dataset: Dataset, name: str, fit: Array) -> Features:
    """Cached whole, under the texts that it was fitted to and those that it was applied to."""
    from scipy.sparse import csr_array

    parts = dataset.keys[fit, 1], dataset.keys[:, 1]
    key = "/".join(xxhash.xxh3_128_hexdigest(part.tobytes()) for part in parts)
    if stored := cache.fetch(f"{name}/1", [key]).get(key):
        found = read_archive(io.BytesIO(stored))
        encoder, values = found["encoder"], found["values"]
        if isinstance(values, tuple):
            values = csr_array(values, shape=(len(dataset), len(encoder.words)))
        return Features(encoder, values)
    texts = dataset.texts or ()
    encoder = _FITTED[name].fit([texts[row] for row in fit])
    values = encode(dataset, "text", encoder)
    plain = (
        values if isinstance(values, np.ndarray) else (values.data, values.indices, values.indptr)
    )
    write_archive(file := io.BytesIO(), {"encoder": encoder, "values": plain})
    cache.store(f"{name}/1", {key: file.getvalue()})
    return Features(encoder, values)
