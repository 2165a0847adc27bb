"""Evaluating, comparing and tuning in one call each, as the commands of those names do."""

import math
import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from grmd_gui.api.results import Results, Scores
from grmd_gui.common.arrays import DIRECTIONS, Array, Modality, dense
from grmd_gui.common.errors import InputError
from grmd_gui.common.limits import require_memory
from grmd_gui.data.dataset import Dataset
from grmd_gui.data.names import SPLITS
from grmd_gui.data.splits import Gallery, Split, random_splits
from grmd_gui.evaluation.task import Relevance
from grmd_gui.methods.core.method import Method
from grmd_gui.methods.settings import Settings
from grmd_gui.models.added import SUFFIXES, added
from grmd_gui.models.encodings import Encodings
from grmd_gui.models.model import Model
from grmd_gui.models.needs import default_method
from grmd_gui.reports.columns import measures_in
from grmd_gui.studies import comparison, tuning
from grmd_gui.studies.analysis import Analysis
from grmd_gui.studies.entries import entries_for, with_ours
from grmd_gui.studies.parallel import Workers
from grmd_gui.studies.protocol import Protocol
from grmd_gui.studies.results import Entry


def evaluate(dataset: Dataset, method: Any = None, **protocol: Any) -> Scores:
    """Train a method, or take finished results, and score them in both directions.

    Parameters
    ----------
    dataset : Dataset
    method : optional
        To train: a name, `my.py:Class`, a class, `Settings` or an estimator. Finished: a `Model`,
        or a file or dictionary of `image` and `text` embeddings, or of `i2t` and `t2i` scores. By
        default GRMD; without labels, `adapted` in a shared space and otherwise CCA.
    **protocol
        `relevance`, `split`, `gallery`, `seed`, and `top` for one cut-off or several.

    Returns
    -------
    A dictionary of an evaluation for "i2t" and for "t2i", with `to_frame` and `plot`.

    Examples
    --------
    >>> from grmd_gui import load_dataset
    >>> found = evaluate(load_dataset("sample"), "cca", relevance="pair")["t2i"]
    >>> found.headline.name, found.values()["Recall@10"] >= found.score
    ('Recall@1', True)
    """
    chosen, settings = _protocol(**protocol), _settings(method, dataset)
    experiment = chosen.experiment(dataset)
    if isinstance(method, Model):
        found = {side: experiment.run_model(method, side) for side in DIRECTIONS}
    else:
        found = {side: experiment.run(settings[side], side) for side in DIRECTIONS}
    return Scores(found, Analysis(dataset, [Entry.of(settings)], chosen))


def compare(
    dataset: Dataset,
    methods: str | Sequence[Any] | Mapping[str, Any] = "all",
    *,
    splits: int | None = None,
    budget: int = 0,
    measures: Sequence[str] = (),
    ours: str | None = None,
    jobs: int | None = None,
    **protocol: Any,
) -> Results:
    """Score several methods on the same splits, and test them against the best.

    Parameters
    ----------
    dataset : Dataset
    methods : list, dict or "all"
        Each is as for `evaluate`. A dictionary gives them your own names. With `splits`, finished
        results are a list with a dictionary for each split, or a file with {split} in its name.
    splits : int, optional
        Seeded random splits, in place of the dataset's own. `splits_of` gives them.
    budget : int
        Settings to try for each method, on validation data, before it is scored.
    measures : names such as "MAP@50" or "P@20"
        To measure beside the usual ones.
    ours : str, optional
        The row that stands out in figures. By default, the first that is your own.
    jobs : int, optional
        How many processes; by default one for each core.
    **protocol
        As for `evaluate`.

    Returns
    -------
    Results, with `entries`, `to_frame`, `to_latex` and `plot`.

    Examples
    --------
    >>> from grmd_gui import load_dataset
    >>> frame = compare(load_dataset("sample"), ["grmd", "cca"]).to_frame()
    >>> frame["average"].idxmax()
    'grmd'
    """
    _require_dataset(dataset)
    entries = entries_for(methods) if isinstance(methods, str) else _entries(methods, dataset)
    if ours and ours in (entry.name for entry in entries):
        entries = [replace(entry, ours=entry.name == ours) for entry in entries]
    else:
        entries = with_ours(entries, ours)
    chosen = replace(
        _protocol(**protocol), splits=splits, budget=budget, also=measures_in(measures)
    )
    found = comparison.compare(
        dataset, entries, chosen, Workers(jobs), only_suited=methods == "all"
    )
    for entry in found.entries:
        if entry.error:
            warnings.warn(f"{entry.label} has no result: {entry.error}", stacklevel=2)
    return Results(**vars(found))


def splits_of(dataset: Dataset, splits: int | None = None, seed: int = 0) -> list[Array]:
    """The splits that `compare` uses, to train a method of your own on.

    Returns
    -------
    For each split, an array of shape (len(dataset),) of "train", "val", "test", "db" or "".

    Examples
    --------
    >>> from grmd_gui import load_dataset
    >>> [split.shape for split in splits_of(load_dataset("sample"), 2)]
    [(1849,), (1849,)]
    """
    _require_dataset(dataset)
    return [dealt.split.copy() for dealt in random_splits(dataset, splits, seed)]


def features_of(dataset: Dataset, fit: Any = None) -> dict[Modality, Array]:
    """The features that the methods are given, for a method of your own.

    Parameters
    ----------
    dataset : Dataset
    fit : array of shape (len(dataset),) of bool, or of row numbers, optional
        The rows from which an encoder such as `tfidf` learns; by default the training and
        validation splits.

    Returns
    -------
    Under "image" and "text", a dense array of shape (len(dataset), n_features).

    Examples
    --------
    >>> from grmd_gui import load_dataset
    >>> len(features_of(load_dataset("sample"))["text"])
    1849
    """
    _require_dataset(dataset)
    rows = dataset.rows_in("train", "val")
    if fit is not None:
        in_order = dataset.rows_in(*SPLITS)
        rows = in_order[np.isin(in_order, np.arange(len(dataset))[fit])]
    features = {}
    for side, found in Encodings(dataset, rows).features().items():
        require_memory(4 * math.prod(found.values.shape), f"The {side} features")
        features[side] = dense(found.values)
    return features


def tune(
    dataset: Dataset, method: Any = None, *, budget: int | None = None, **protocol: Any
) -> tuning.Tuning:
    """Search a method's parameters for the headline measure, inside the training split.

    Parameters
    ----------
    dataset : Dataset
    method : a name, `my.py:Class`, a class, `Settings` or an estimator, optional
    budget : int, optional
        Settings to try for each direction: 160 for GRMD and MDCR, and otherwise 60.
    **protocol
        As for `evaluate`.

    Returns
    -------
    The best `settings`, with their validation `score` and the `start_score` before.

    Examples
    --------
    >>> from grmd_gui import load_dataset
    >>> found = tune(load_dataset("sample"), "grmd", budget=4)
    >>> found.score >= found.start_score
    True
    """
    start = _settings(method, dataset)
    return tuning.tune(_protocol(**protocol).tuning_folds(dataset), start, budget)


def _entries(methods: Sequence[Any] | Mapping[str, Any], dataset: Dataset) -> list[Entry]:
    if isinstance(methods, Mapping):
        return [Entry(name, _settings(m, dataset, name), name) for name, m in methods.items()]
    entries = [Entry.of(_settings(method, dataset)) for method in methods]
    return [_told_apart(entry, entries) for entry in entries]


def _told_apart(entry: Entry, entries: list[Entry]) -> Entry:
    """From the other rows of its method: by the parameters that differ, or else by its place."""
    kin = [other.settings for other in entries if other.name == entry.name]
    if len(kin) == 1:
        return entry
    values = [found.i2t.values() for found in kin]
    own = entry.settings.i2t.values()
    if values.count(own) > 1:
        place = f" #{entries.index(entry) + 1}"
        return replace(entry, name=entry.name + place, variant=place)
    for name, parameter in entry.settings.method.parameters().items():
        if any(other[name] != own[name] for other in values):
            variant = f"{entry.variant}, {parameter.symbol} = {own[name]}"
            entry = replace(entry, name=f"{entry.name} {name}={own[name]}", variant=variant)
    return entry


def _settings(method: Any, dataset: Dataset, name: str = "") -> Settings:
    _require_dataset(dataset)
    if isinstance(method, Settings):
        return method
    if isinstance(method, Method):
        return Settings.of(type(method)).changed(method.values())
    if isinstance(method, Model):
        return Settings.of(added(name or method.settings.method.label(), method))
    if hasattr(method, "get_params"):
        return method.settings()
    if isinstance(method, Mapping | list | tuple):
        return Settings.of(added(name or "Added", method))
    if isinstance(method, str | os.PathLike) and Path(method).suffix.lower() in SUFFIXES:
        return Settings.of(added(name or Path(method).stem, method))
    return Settings.of(default_method(dataset) if method is None else method)


def _require_dataset(dataset: Any) -> None:
    if not isinstance(dataset, Dataset):
        raise InputError("Give a dataset first, from load_dataset or Dataset.from_arrays.")


def _protocol(
    relevance: Relevance | None = None,
    split: Split = "test",
    gallery: Gallery | None = None,
    top: int | Sequence[int] | None = None,
    seed: int = 0,
) -> Protocol:
    cutoffs = () if top is None else tuple(np.atleast_1d(top).tolist())
    return Protocol(split, gallery, cutoffs=cutoffs, seed=seed, relevance=relevance)
