"""A feature file's matrices, with one row for each caption whatever their layout was."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from grmd_gui.common.arrays import Array, Matrix, dense, stacked
from grmd_gui.common.copies import row_hashes
from grmd_gui.common.errors import InputError
from grmd_gui.common.limits import require_memory
from grmd_gui.data.indices import is_mask
from grmd_gui.data.matrices import as_features, as_matrix, require_finite
from grmd_gui.data.names import SPLITS
from grmd_gui.data.roles import PARTS
from grmd_gui.data.shapes import Reading, Shapes, choose_readings
from grmd_gui.data.variables import Variables, shape_text


@dataclass(frozen=True, eq=False)
class Block:
    """One split's features, or the whole file's, with items in rows."""

    prefix: str  # of its roles, such as "train."; empty for the whole file
    images: Matrix  # a row for each picture, or for each caption
    texts: Matrix
    in_columns: bool  # in the file

    @property
    def captions(self) -> int:
        return int(self.texts.shape[0])

    @cached_property
    def pictures(self) -> int:
        """The length of a variable that has one entry for each picture."""
        rows = int(self.images.shape[0])
        if rows < self.captions or rows < 2:
            return rows
        first, second = row_hashes(self.images[:2])
        if first != second:
            return rows
        hashes = row_hashes(self.images)
        starts = np.flatnonzero(hashes[1:] != hashes[:-1]) + 1
        return rows // int(np.gcd.reduce(starts, initial=rows))

    def fits(self, length: int) -> bool:
        return length == self.captions or length == self.pictures

    def for_each_caption(self, values: Matrix) -> Matrix:
        """`values` has a row for each picture, or already one for each caption."""
        count = values.shape[0]
        if count == self.captions:
            return values
        return values[np.arange(self.captions) // (self.captions // count)]


def read_blocks(
    variables: Variables, roles: dict[str, str], mapping: dict[str, str], source: str
) -> tuple[list[Block], list[str]]:
    """The blocks, and a notice for each matrix whose orientation had to be assumed."""
    prefixes = [""] if "image" in roles else [f"{s}." for s in SPLITS if f"{s}.image" in roles]
    shapes = [_shapes(prefix, variables, roles, len(prefixes) == 1) for prefix in prefixes]
    readings = choose_readings(shapes, mapping, source)
    in_columns = _in_columns(shapes, readings, mapping)

    features, notices = {}, []
    for part in ("image", "text"):
        names = [roles[prefix + part] for prefix in prefixes]
        counts = [reading.images if part == "image" else reading.texts for reading in readings]
        values = [variables[name] for name in names]
        pieces, is_square = _upright(values, counts, in_columns)
        if is_square and "items" not in mapping:
            way = "columns" if in_columns else "rows"
            notices.append(f"{names[0]} is square; its items are taken to be {way}, as elsewhere.")
        pieces = [as_matrix(p, f"{source}: {name}") for p, name in zip(pieces, names, strict=True)]
        _require_one_width(pieces, names, source)
        features[part] = as_features(pieces, f"{source}: {names[0]}")
    matrices = zip(prefixes, features["image"], features["text"], strict=True)
    return [Block(prefix, images, texts, in_columns) for prefix, images, texts in matrices], notices


def joined_features(blocks: list[Block], source: str) -> tuple[Matrix, Matrix]:
    """The images and the texts of all blocks, with a row for each caption."""
    for block in blocks:
        if isinstance(block.images, np.ndarray) and len(block.images) < block.captions:
            size = block.images[0].nbytes * block.captions
            require_memory(size, f"Pairing the pictures of {source} with their captions")
    images = [block.for_each_caption(block.images) for block in blocks]
    return _joined(images), _joined([block.texts for block in blocks])


def joined_labels(
    blocks: list[Block], variables: Variables, roles: dict[str, str], source: str
) -> Matrix:
    """The label variables of all blocks, with a row for each caption."""
    names = [roles[f"{block.prefix}label"] for block in blocks]
    counts = []
    for block, name in zip(blocks, names, strict=True):
        shape = variables[name].shape
        sizes = shape[::-1] if block.in_columns else shape
        fitting = [size for size in sizes if size in (block.captions, block.images.shape[0])]
        if not fitting:
            fitting = [size for size in sizes if size > 1 and size == block.pictures]
        if not fitting:
            raise InputError(
                f"{source}: the numbers of items differ: {_listing(block.prefix, variables, roles)}"
                ". To go without labels, use --map label=none."
            )
        counts.append(fitting[0])
    pieces, _ = _upright([variables[name] for name in names], counts, blocks[0].in_columns)
    for piece, name in zip(pieces, names, strict=True):
        require_finite(piece, f"{source}: {name}")
    _require_one_width(pieces, names, source)
    return _joined(
        [block.for_each_caption(dense(p)) for block, p in zip(blocks, pieces, strict=True)]
    )


def picture_numbers(blocks: list[Block]) -> Array:
    """Each caption's image row, counted through all blocks."""
    numbers, start = [], 0
    for block in blocks:
        end = start + block.images.shape[0]
        numbers.append(block.for_each_caption(np.arange(start, end)))
        start = end
    return np.concatenate(numbers)


def _shapes(prefix: str, variables: Variables, roles: dict[str, str], is_alone: bool) -> Shapes:
    lengths, highest_index = [], 0
    for role, name in roles.items():
        if role == f"{prefix}id" or (is_alone and role in ("id", "split")):
            lengths.append(max(variables[name].shape))
        elif role.endswith(".index"):
            vector = dense(variables[name]).ravel()
            if is_mask(vector):
                lengths.append(len(vector))
            elif vector.dtype.kind in "iuf" and np.isfinite(vector).all():
                highest_index = max(highest_index, int(vector.max(initial=0)))
    label = roles.get(f"{prefix}label")
    return Shapes(
        image=variables[roles[f"{prefix}image"]].shape,
        text=variables[roles[f"{prefix}text"]].shape,
        label=None if label is None else variables[label].shape,
        lengths=tuple(lengths),
        highest_index=highest_index,
        listing=_listing(prefix, variables, roles),
    )


def _listing(prefix: str, variables: Variables, roles: dict[str, str]) -> str:
    names = sorted({roles[prefix + part] for part in PARTS if prefix + part in roles})
    return ", ".join(f"{name} is {shape_text(variables[name])}" for name in names)


def _in_columns(shapes: list[Shapes], readings: list[Reading], mapping: dict[str, str]) -> bool:
    """The way that the file's matrices run, for those whose own shape does not say."""
    if "items" in mapping:
        return mapping["items"] == "columns"
    first, reading = shapes[0], readings[0]
    if first.image[0] not in (1, reading.images) or first.text[0] not in (1, reading.texts):
        return True
    if first.label is None or first.label[0] == 1:
        return False
    return reading.counts(first.label[-1]) and not reading.counts(first.label[0])


def _upright(
    values: list[Matrix], counts: list[int], in_columns: bool
) -> tuple[list[Matrix], bool]:
    """One variable for each split with its items in rows, and whether all were square.

    A square one follows the other splits' or, failing those, `in_columns`.
    """
    pairs = list(zip(values, counts, strict=True))
    telling = [value.shape[0] != count for value, count in pairs if value.shape != (count, count)]
    if telling:
        in_columns = telling[0]
    pieces = []
    for value, count in pairs:
        if value.ndim != 2 and value.shape[0] == count:
            pieces.append(value.reshape(count, -1))
        elif value.shape[0] != count or (in_columns and value.shape[1] == count):
            pieces.append(value.T)
        else:
            pieces.append(value)
    return pieces, not telling


def _require_one_width(pieces: list[Matrix], names: list[str], source: str) -> None:
    if len({piece.shape[1:] for piece in pieces}) > 1:
        widths = ", ".join(f"{n} has {p.shape[1]}" for n, p in zip(names, pieces, strict=True))
        raise InputError(f"{source}: the numbers of features differ: {widths}.")


def _joined(pieces: list[Matrix]) -> Matrix:
    return pieces[0] if len(pieces) == 1 else stacked(pieces)
