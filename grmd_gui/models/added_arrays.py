"""A user's embeddings, hash codes or score matrices, lined up with a dataset."""

import re
from dataclasses import dataclass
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


@dataclass(frozen=True, eq=False)
class _Pick(Step):
    """Some columns, of items that the file must hold. It has NaN for the others."""

    file: str
    columns: slice
    signs: bool = False

    def __call__(self, rows: Matrix) -> Array:
        picked = rows[:, self.columns]
        if np.isnan(picked[:, 0]).any():
            raise InputError(f"{self.file} holds only the test queries and their gallery.")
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

    def space(self, direction: Direction, ranking: str) -> Space:
        allowed = ("auto", "distance") if self.tables else RANKINGS[:-1]
        if ranking not in allowed:
            kind = "scores" if self.tables else "embeddings"
            raise InputError(
                f"{self.path} holds {kind}, so ranking is one of {', '.join(allowed)}."
            )
        if ranking == "auto" and not self.tables:
            ranking = "hamming" if self._are_codes(direction) else "cosine"
        steps = (_Pick(self.path.name, self.columns[direction], signs=ranking == "hamming"),)
        if not self.tables:
            return Space(steps, steps, ranking)
        sign = -1 if ranking == "distance" else 1
        return _ScoreTable(steps, steps, GIVEN_SCORES, table=self.tables[direction], sign=sign)

    def _are_codes(self, direction: Direction) -> bool:
        """±1; or 0 and 1 in fair balance, unlike the indicators of classes or words."""
        features = self.searcher.collection.features
        values = np.vstack([features(side)[self.rows.queries] for side in MODALITIES])
        values = values[:, self.columns[direction]]
        if np.isin(values, (-1, 1)).all():
            return True
        is_binary = values.shape[1] >= 8 and np.isin(values, (0, 1)).all()
        return bool(is_binary and values.mean() > 0.25)


def lined_up(
    variables: Variables, path: Path, dataset: Dataset, rows: Partition, is_for_split: bool
) -> Arrays:
    """With `is_for_split`, the file may hold the scored items alone."""
    found = _by_role(variables, path)
    order = Order(path, dataset, rows, is_for_split and rows.split == "test", found.get("ids"))
    if "split" in found:
        order.require_unseen(found["split"])
    if all(f"{way}_{side}" in found for way in DIRECTIONS for side in MODALITIES):
        return _embeddings(order, [_pair(order, found, f"{way}_") for way in DIRECTIONS])
    if "image" in found and "text" in found:
        return _embeddings(order, [_pair(order, found, "")])
    if "i2t" in found or "t2i" in found:
        return _scores(order, found)
    listed = [
        name if value is None else f"{name} ({shape_text(value)})"
        for name, value in variables.items()
    ]
    raise InputError(
        f"{path} should hold embeddings named image and text, or scores named i2t and t2i. It has "
        f"{', '.join(listed[:12]) or 'nothing'}."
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
    pair, scored = {}, np.union1d(order.rows.queries, order.rows.gallery)
    for side in MODALITIES:
        given = _numbers(order.path, found, prefix + side)
        for values in (given, given.T):  # MATLAB code often has an item in each column
            places = order.places(len(values), scored, side)
            if places is not None:
                pair[side] = values[places]
                pair[side][places < 0] = np.nan
                break
        else:
            needed = order.counts(scored, side)
            raise order.misfit(prefix + side, given, f"{needed[0]}×{given.shape[1]}", needed[1:])
    if pair["image"].shape[1] != pair["text"].shape[1]:
        shapes = (shape_text(found[prefix + side]) for side in MODALITIES)
        raise InputError(
            f"{order.path}: {prefix}image is {next(shapes)} and {prefix}text is {next(shapes)}. "
            "They must lie in one space, so have as many columns."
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
