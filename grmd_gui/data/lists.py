"""Labels and class names in `.list` files beside features, as Wikipedia's dataset has them.

A list may belong to other data in the same folder, so one is read only when it is needed.
"""

from pathlib import Path

import numpy as np

from grmd_gui.common.arrays import Array
from grmd_gui.data.charsets import read_text
from grmd_gui.data.listing import files_in
from grmd_gui.data.names import meaning
from grmd_gui.data.text import tidy
from grmd_gui.data.variables import Variables

_CLASS_NAMES = "categories"


class Lists:
    def __init__(self, folder: Path, encoding: str | None, taken: Variables) -> None:
        """A list with the name of a variable in `taken` is passed over."""
        names = {name.lower().split(".")[-1] for name in taken}
        found = files_in(folder, {".list"})
        self.files = {file.stem: file for file in found if file.stem.lower() not in names}
        self._encoding = encoding

    def named_in(self, mapping: dict[str, str]) -> Variables:
        roles = {name.lower(): role for role, name in mapping.items()}
        return {
            name: self._lines(name) if roles[name.lower()] == "names" else self._values(name)
            for name in self.files
            if name.lower() in roles
        }

    def label_names(self) -> list[str]:
        names = [name for name in self.files if meaning(name).role in ("label", "names")]
        return [name for name in names if name.lower() != _CLASS_NAMES]

    def labels_for(self, variables: Variables) -> Variables:
        """The lists that are named like labels and are as long as one of `variables`."""
        sizes = {size for value in variables.values() if value is not None for size in value.shape}
        lists = {name: self._values(name) for name in self.label_names()}
        return {name: values for name, values in lists.items() if len(values) in sizes}

    def class_names(self) -> Variables:
        return {name: self._lines(name) for name in self.files if name.lower() == _CLASS_NAMES}

    def _lines(self, name: str) -> Array:
        lines = map(tidy, read_text(self.files[name], self._encoding).splitlines())
        return np.array([line for line in lines if line], dtype=str)

    def _values(self, name: str) -> Array:
        """The number that ends each line, or the whole lines if some do not end with one."""
        lines = self._lines(name)
        ends = [line.split()[-1] for line in lines.tolist()]
        if all(end.isdecimal() and len(end) < 18 for end in ends):
            return np.array([int(end) for end in ends])
        return lines
