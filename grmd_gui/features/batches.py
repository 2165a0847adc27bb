"""Runs an encoder over many items, through the cache.

Features are stored after each batch, so that a cancelled run resumes.
"""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from grmd_gui.common import cache
from grmd_gui.common.arrays import Array, Matrix, dense, stacked
from grmd_gui.common.errors import InputError
from grmd_gui.common.limits import THREADS
from grmd_gui.common.progress import track
from grmd_gui.data.pictures import Opened, open_with_key, pixel_hash
from grmd_gui.features.encoder import Encoder

T = TypeVar("T")


def encode_texts(encoder: Encoder, texts: Sequence[str], keys: Sequence[int]) -> Matrix:
    """(len(texts), p). `keys` are the texts' hashes."""
    task = f"Encoding texts with {encoder.name}"
    if not encoder.worth_caching:
        return stacked([encoder.encode(batch) for batch in track(_batches(texts, encoder), task)])
    shelf, names = encoder.shelf, [str(key) for key in keys]
    rows = cache.fetch(shelf, set(names))
    new = {name: text for name, text in zip(names, texts, strict=True) if name not in rows}
    if new:
        # Texts of like length share a batch, which saves padding.
        waiting = sorted(new, key=lambda name: (len(new[name]), name))
        for batch in track(_batches(waiting, encoder), task):
            rows |= _encoded(encoder, shelf, {name: new[name] for name in batch})
    return _matrix(rows, names)


def encode_pictures(encoder: Encoder, paths: Sequence[Path], keys: Sequence[int]) -> Array:
    """(len(paths), p). `keys` are what the files held when the dataset was opened.

    A key does not tell a picture's profile or its fine detail, and its file may have changed
    since. So features are cached under a hash of the very pixels that the encoder was given, the
    picture's *view*. Each file's last view is noted, which saves decoding it again.
    """
    shelf, notes_shelf = encoder.shelf, f"views/1/{encoder.decoding}"
    key_of = dict(zip(paths, keys, strict=True))
    labels = {path: f"{key} {str(path)!a}" for path, key in key_of.items()}
    notes = cache.fetch(notes_shelf, labels.values())
    views, stamps = {}, {}
    for path, label in labels.items():
        views[path], _, stamps[path] = notes.get(label, b"").decode().partition(" ")
    rows = cache.fetch(shelf, set(views.values()))

    def is_known(path: Path) -> bool:
        return views[path] in rows and bool(stamps[path]) and stamps[path] == cache.stamp(path)

    waiting = sorted((path for path in key_of if not is_known(path)), key=key_of.__getitem__)
    for batch in _opened(waiting, key_of, encoder):
        pictures, new_notes = {}, {}
        for path, opening in batch.items():
            if opening.exception() and views[path] in rows:
                continue  # it was encoded before it was moved or replaced
            opened = opening.result()
            views[path] = str(pixel_hash(opened.picture))
            pictures[views[path]] = opened.picture
            new_notes[labels[path]] = f"{views[path]} {opened.stamp}".encode()
        rows |= cache.fetch(shelf, pictures)
        rows |= _encoded(encoder, shelf, {v: p for v, p in pictures.items() if v not in rows})
        cache.store(notes_shelf, new_notes)
    return _matrix(rows, [views[path] for path in paths])


def _opened(
    paths: Sequence[Path], key_of: Mapping[Path, int], encoder: Encoder
) -> Iterator[dict[Path, Future[Opened]]]:
    """Pictures are decoded in parallel, one batch ahead of the encoder."""
    if not paths:
        return
    batches = _batches(paths, encoder)
    with ThreadPoolExecutor(THREADS) as pool:

        def start(batch: Sequence[Path]) -> dict[Path, Future[Opened]]:
            return {path: pool.submit(_unchanged, path, key_of[path], encoder) for path in batch}

        ahead = start(batches[0])
        for following in track([*batches[1:], []], f"Encoding pictures with {encoder.name}"):
            batch, ahead = ahead, start(following)
            yield batch


def _unchanged(path: Path, key: int, encoder: Encoder) -> Opened:
    opened = open_with_key(path, *encoder.decoding)
    if opened.key != key:
        raise InputError(f"{path} has changed since the dataset was opened. Open it again.")
    return opened


def _batches(items: Sequence[T], encoder: Encoder) -> list[list[T]]:
    size = encoder.batch_size
    return [list(items[start : start + size]) for start in range(0, len(items), size)]


def _encoded(encoder: Encoder, shelf: str, items: Mapping[str, Any]) -> dict[str, bytes]:
    if not items:
        return {}
    features = dense(encoder.encode(list(items.values())))
    if encoder.shelf != shelf:
        raise InputError(f"The files of {encoder.name} changed while it was in use. Try again.")
    rows = {name: row.tobytes() for name, row in zip(items, features, strict=True)}
    cache.store(shelf, rows)
    return rows


def _matrix(rows: Mapping[str, bytes], names: Sequence[str]) -> Array:
    return np.stack([np.frombuffer(rows[name], dtype=np.float32) for name in names])
