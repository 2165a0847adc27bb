"""Class labels, in whatever form they come, as one boolean matrix."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from grmd_gui.common.arrays import Array, Matrix, dense
from grmd_gui.common.errors import InputError
from grmd_gui.common.limits import MAX_CLASSES, require_memory
from grmd_gui.data.matrices import require_finite
from grmd_gui.data.names import SPLIT_WORDS
from grmd_gui.data.text import tidy

_MISSING = {"", "n/a", "#n/a", "nan", "null"}  # what spreadsheets and exports write for "empty"


@dataclass(frozen=True, eq=False)
class Labels:
    classes: tuple[str, ...]
    matrix: Array  # (n, c) bool


def absent(items: int) -> Labels:
    return Labels((), _empty(items, 0))


def could_be_classes(values: Sequence[str]) -> bool:
    """Whether these, one for each picture, repeat as the names of classes do."""
    names = {name.strip().casefold() for value in set(values) for name in value.split("|")}
    names -= _MISSING
    filled = sum(value.casefold() not in _MISSING for value in values)
    return 2 <= len(names) <= filled / 2 and not names <= SPLIT_WORDS.keys()


def from_names(cells: Sequence[str]) -> Labels:
    """Each cell holds names joined by "|". Case and outer spaces do not make a new class."""
    parsed = {
        cell: [name for name in map(tidy, cell.split("|")) if name.casefold() not in _MISSING]
        for cell in set(cells)
    }
    spellings = Counter(name for cell in cells for name in parsed[cell])
    usual: dict[str, str] = {}
    for name in sorted(spellings, key=lambda name: (-spellings[name], name.swapcase())):
        usual.setdefault(name.casefold(), name)
    classes = sorted(usual.values(), key=_class_order)
    column = {name.casefold(): index for index, name in enumerate(classes)}
    matrix = _empty(len(cells), len(classes))
    for row, cell in enumerate(cells):
        for name in parsed[cell]:
            matrix[row, column[name.casefold()]] = True
    return Labels(tuple(classes), matrix)


def from_values(values: Matrix, what: str, names: Sequence[str] = ()) -> Labels:
    """Strings, class numbers, or one column a class; `names` name the numbers or columns."""
    values = dense(values)
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    if values.ndim == 1 and values.dtype.kind in "US":
        return from_names([tidy(value) for value in values.tolist()])
    if values.dtype.kind not in "biuf":
        raise _not_labels(what)
    if values.ndim == 1 and values.dtype.kind == "f":
        require_finite(values, what)
        if (values % 1).any():
            raise InputError(f"{what} holds fractions, so it cannot be class numbers.")
    distinct, matrix = indicators(values, what)
    numbers = [int(number) for number in distinct]
    if values.ndim == 2:  # columns count from 1
        numbers = [number + 1 for number in numbers]
    classes = _class_names(numbers, names)
    order = sorted(range(len(classes)), key=lambda column: _class_order(classes[column]))
    return Labels(tuple(classes[column] for column in order), matrix[:, order])


def _class_names(numbers: list[int], names: Sequence[str]) -> list[str]:
    """Numbers count from 0 or 1 into `names`; where they cannot, they are their own names."""
    first = min([1, *numbers])
    are_distinct = len(set(names)) == len(names)
    if first >= 0 and are_distinct and max(numbers, default=0) - first < len(names):
        return [names[number - first] for number in numbers]
    return [str(number) for number in numbers]


def indicators(values: Array, what: str) -> tuple[Array, Array]:
    """The sorted classes, and (n, c) bool, from (n,) labels or from (n, c) zeros and ones."""
    if values.ndim not in (1, 2):
        raise _not_labels(what)
    require_finite(values, what)
    if values.ndim == 2:
        if not np.isin(values, (-1, 0, 1)).all():
            raise InputError(f"{what} has {values.shape[1]} columns but not only 0s and 1s.")
        return np.arange(values.shape[1]), _empty(*values.shape) | (values > 0)
    classes, columns = np.unique(values, return_inverse=True)
    matrix = _empty(len(values), len(classes))
    matrix[np.arange(len(values)), columns] = True
    return classes, matrix


def _not_labels(what: str) -> InputError:
    return InputError(f"{what} should hold one label, or one row of 0s and 1s, for each item.")


def _empty(items: int, classes: int) -> Array:
    if classes > MAX_CLASSES:
        raise InputError(f"The labels name {classes:,} classes. The limit is {MAX_CLASSES:,}.")
    require_memory(8 * items * classes, f"Labelling {items:,} items with {classes:,} classes")
    return np.zeros((items, classes), dtype=bool)


def _class_order(name: str) -> tuple[int, str]:
    return (int(name) if name.isdecimal() and len(name) < 18 else 10**18, name.casefold())
