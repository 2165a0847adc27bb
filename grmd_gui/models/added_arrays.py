"""A user's embeddings, hash codes or score matrices, lined up with a dataset."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from grmd_gui.common.arrays import (
    DIRECTIONS,
    MODALITIES,
    Array,
    Direction,
    Matrix,
    Modality,
    dense,
    opposite,
    sides,
)
from grmd_gui.common.errors import InputError
from grmd_gui.data.dataset import Dataset
from grmd_gui.data.matrices import as_matrix
from grmd_gui.data.splits import Partition
from grmd_gui.data.variables import PICKLE_REASON, Variables, shape_text
from grmd_gui.features.encoder import Encoder, Given
from grmd_gui.methods.core.space import GIVEN_SCORES, Space
from grmd_gui.methods.core.steps import Step
from grmd_gui.models.added_order import Order
from grmd_gui.models.collection import Collection
from grmd_gui.models.search import Searcher

RANKINGS = ("auto", "cosine", "dot", "euclidean", "hamming", "distance")
_ENDING = r"s?(_?(emb|embed|embedding|code|feature|score)s?)?"
_NAMES = {
    "image": rf"(image|img){_ENDING}",
    "text": rf"(text|txt){_ENDING}",
    "i2t": rf"i2t{_ENDING}|scores|sims",
    "t2i": rf"t2i{_ENDING}",
    "ids": "ids?",
    "split": "split",
}
_NAMES |= {f"{way}_{side}": f"{way}_({_NAMES[side]})" for way in DIRECTIONS for side in MODALITIES}
_SETS = {"test": "test|te|query", "train": "train|tr", "db": "db|database|retrieval"}
for _side, _letter in zip(MODALITIES, "xy", strict=True):  # MATLAB's hashing code has Bx and By
    for _set, _words in _SETS.items():
        _NAMES[f"{_side}_{_set}"] = f"({_NAMES[_side]}|b{_letter})_?({_words})"


@dataclass(frozen=True, eq=False)
class _Pick(Step):
    """Some columns, of items that the file must hold. It has NaN for the others."""

    file: str
    columns: slice
    signs: bool = False
    unpack: bool = False  # each column is a byte of eight bits

    def __call__(self, rows: Matrix) -> Array:
        picked = rows[:, self.columns]
        if np.isnan(picked[:, 0]).any():
            raise InputError(f"{self.file} holds only the test queries and their gallery.")
        if self.unpack:
            picked = np.unpackbits(picked.astype(np.uint8), axis=1)
        return np.where(picked > 0, np.float32(1), np.float32(-1)) if self.signs else picked


@dataclass(frozen=True, eq=False, kw_only=True)
class _ScoreTable(Space):
    """An item's one coordinate is its row, or its column, in the table."""

    table: Array
    sign: int

    def scores(self, queries: Array, gallery: Array) -> Array:
        rows, columns = queries[:, 0].astype(np.intp), gallery[:, 0].astype(np.intp)
        return self.sign * self.table[np.ix_(rows, columns)]


@dataclass(frozen=True, eq=False)
class Arrays:
    path: Path
    rows: Partition
    searcher: Searcher
    columns: dict[Direction, slice]  # of both modalities' features
    tables: dict[Direction, Array]  # empty for embeddings
    is_vouched: bool = False  # it says what it was trained on, and that holds no query

    def space(self, direction: Direction, ranking: str) -> Space:
        allowed = ("auto", "distance") if self.tables else RANKINGS[:-1]
        if ranking not in allowed:
            kind = "scores" if self.tables else "embeddings"
            raise InputError(
                f"{self.path} holds {kind}, so ranking is one of {', '.join(allowed)}."
            )
        samples = [self._sample(direction, side) for side in MODALITIES]
        are_bytes = not self.tables and all(map(_are_bytes, samples))
        if ranking == "auto" and are_bytes:
            raise InputError(
                f"{self.path} holds bytes, which may be packed hash codes or quantised embeddings. "
                "Say which, with --set NAME:ranking=hamming or cosine; or save the codes as ±1."
            )
        if ranking == "auto" and not self.tables:
            ranking = "hamming" if all(map(_are_codes, samples)) else "cosine"
        is_hamming = ranking == "hamming"
        steps = (
            _Pick(self.path.name, self.columns[direction], is_hamming, is_hamming and are_bytes),
        )
        if not self.tables:
            return Space(steps, steps, ranking)
        sign = -1 if ranking == "distance" else 1
        return _ScoreTable(steps, steps, GIVEN_SCORES, table=self.tables[direction], sign=sign)

    def _sample(self, direction: Direction, modality: Modality) -> Array:
        features = self.searcher.collection.features(modality)
        return features[self.rows.queries[:2000], self.columns[direction]]


def _are_codes(values: Array) -> bool:
    """±1; or 0 and 1 in fair balance, unlike the indicators of classes or words."""
    if np.isin(values, (-1, 0, 1)).all() and (values == -1).any():  # MATLAB's sign leaves a few 0s
        return bool((values == 0).mean() < 0.05)
    return bool(values.shape[1] >= 8 and np.isin(values, (0, 1)).all() and values.mean() > 0.25)


def _are_bytes(values: Array) -> bool:
    return bool(values.max() > 127 and np.isin(values, np.arange(256)).all())


def lined_up(
    variables: Variables, path: Path, dataset: Dataset, rows: Partition, is_for_split: bool
) -> Arrays:
    """With `is_for_split`, the file may hold the scored items alone."""
    found = _by_role(variables, path)
    order = Order(path, dataset, rows, is_for_split and rows.split == "test", found.get("ids"))
    arrays = _lined_up(order, found, variables)
    return replace(arrays, is_vouched="split" in found and order.vouches(found["split"]))


def _lined_up(order: Order, found: Variables, variables: Variables) -> Arrays:
    if all(f"{way}_{side}" in found for way in DIRECTIONS for side in MODALITIES):
        return _embeddings(order, [_pair(order, found, f"{way}_") for way in DIRECTIONS])
    if "image" in found and "text" in found:
        return _embeddings(order, [_pair(order, found, "")])
    if "image_test" in found and "text_test" in found and order.may_be_partial:
        joined = {side: _joined(order, found, side) for side in MODALITIES}
        return _embeddings(order, [_of_one_width(order, joined)])
    if "i2t" in found or "t2i" in found:
        return _scores(order, found)
    listed = [
        name if value is None else f"{name} ({shape_text(value)})"
        for name, value in variables.items()
    ]
    raise InputError(
        f"{order.path} should hold embeddings named image and text, or scores named i2t and t2i. "
        f"It has {', '.join(listed[:12]) or 'nothing'}."
    )


def _by_role(variables: Variables, path: Path) -> Variables:
    found = {}
    for role, pattern in _NAMES.items():
        names = [
            name for name in variables if re.fullmatch(pattern, name.rpartition(".")[2].lower())
        ]
        if len(names) > 1 and role not in names:
            raise InputError(f"{path} has both {names[0]} and {names[1]}. Keep one, named {role}.")
        if names:
            found[role] = variables[role if role in names else names[0]]
            if found[role] is None:
                raise InputError(f"{path}: {role} is stored as a pickle. {PICKLE_REASON}")
    return found


def _numbers(path: Path, found: Variables, role: str) -> Array:
    values = dense(as_matrix(found[role], f"{role} in {path}"))
    return values.astype(np.result_type(values.dtype, np.float32), copy=False)


def _pair(order: Order, found: Variables, prefix: str) -> dict[Modality, Array]:
    """(n, d) for each modality, with NaN for the items that the file lacks."""
    scored = np.union1d(order.rows.queries, order.rows.gallery)
    pair = {side: _placed(order, found, prefix + side, scored, side) for side in MODALITIES}
    return _of_one_width(order, pair)


def _placed(order: Order, found: Variables, role: str, rows: Array, modality: Modality) -> Array:
    """(n, d), from a variable that holds at least these rows."""
    given = _numbers(order.path, found, role)
    for values in (given, given.T):  # MATLAB code often has an item in each column
        places = order.places(len(values), rows, modality)
        if places is not None:
            return np.where(places[:, None] < 0, np.float32("nan"), values[places])
    needed = order.counts(rows, modality)
    raise order.misfit(role, given, f"{needed[0]}×{given.shape[1]}", needed[1:])


def _joined(order: Order, found: Variables, modality: Modality) -> Array:
    """From a variable for the test items, and one for their gallery if that is another set."""
    rows, gallery = order.rows, f"{modality}_{order.rows.gallery_name}"
    joined = _placed(order, found, f"{modality}_test", rows.queries, modality)
    if gallery not in found:
        raise InputError(f"{order.path} lacks {gallery}, for the {rows.gallery_name} gallery.")
    others = _placed(order, found, gallery, rows.gallery, modality)
    _of_one_width(order, {"image": joined, "text": others})
    return np.where(np.isnan(joined), others, joined)


def _of_one_width(order: Order, pair: dict[Modality, Array]) -> dict[Modality, Array]:
    if pair["image"].shape != pair["text"].shape:
        shapes = " and ".join(shape_text(values) for values in pair.values())
        raise InputError(
            f"{order.path}: its embeddings come to {shapes}. They must lie in one space, so have "
            "as many columns."
        )
    return pair


def _embeddings(order: Order, pairs: list[dict[Modality, Array]]) -> Arrays:
    """From one pair for both directions, or one for each."""
    features = {side: np.hstack([pair[side] for pair in pairs]) for side in MODALITIES}
    first, last = (pairs[position]["image"].shape[1] for position in (0, -1))
    columns: dict[Direction, slice] = {"i2t": slice(first), "t2i": slice(-last, None)}
    return Arrays(order.path, order.rows, _searcher(order.dataset, features), columns, {})


def _scores(order: Order, found: Variables) -> Arrays:
    tables, places = {}, {side: list[Array]() for side in MODALITIES}
    for direction in DIRECTIONS:
        role = direction if direction in found else opposite(direction)
        if role != direction and order.rows.gallery is not order.rows.queries:
            raise InputError(
                f"{order.path} has no {direction} scores. With the {order.rows.gallery_name} "
                "gallery, each direction needs its own."
            )
        given = _numbers(order.path, found, role)
        tables[direction], by_side = _table(
            order, role, given if role == direction else given.T, direction
        )
        for side in MODALITIES:
            places[side].append(np.where(by_side[side] < 0, np.nan, by_side[side]))
    features = {side: np.column_stack(places[side]) for side in MODALITIES}
    columns: dict[Direction, slice] = {"i2t": slice(0, 1), "t2i": slice(1, 2)}
    return Arrays(order.path, order.rows, _searcher(order.dataset, features), columns, tables)


def _table(
    order: Order, role: str, given: Array, direction: Direction
) -> tuple[Array, dict[Modality, Array]]:
    """With a query in each row; and each item's row or column."""
    (asking, answering), rows = sides(direction), order.rows
    for table in (given, given.T):
        down = order.places(table.shape[0], rows.queries, asking)
        across = order.places(table.shape[1], rows.gallery, answering)
        if down is not None and across is not None:
            return table, {asking: down, answering: across}
    heights, widths = order.counts(rows.queries, asking), order.counts(rows.gallery, answering)
    raise order.misfit(role, given, f"{heights[-1]}×{widths[-1]}, queries by gallery")


def _searcher(dataset: Dataset, features: dict[Modality, Matrix]) -> Searcher:
    encoders: dict[Modality, Encoder] = {
        side: Given(values.shape[1]) for side, values in features.items()
    }
    return Searcher(Collection(dataset, encoders, features))
