"""Which row of a user's results belongs to which item of the dataset."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from grmd_gui.common.arrays import Array, Modality
from grmd_gui.common.errors import InputError
from grmd_gui.data.dataset import Dataset
from grmd_gui.data.splits import Partition
from grmd_gui.data.variables import shape_text


@dataclass(frozen=True, eq=False)
class Order:
    path: Path
    dataset: Dataset
    rows: Partition
    may_be_partial: bool  # whether the file may hold the scored items alone
    ids: Array | None = None  # the file's own word on its order

    def places(self, count: int, needed: Array, modality: Modality) -> Array | None:
        """(n,) each item's place among `count`, or −1. None if no layout has that many."""
        return self._layouts(needed, modality).get(count)

    def counts(self, needed: Array, modality: Modality) -> list[int]:
        """The numbers of rows that would fit, largest first."""
        return list(self._layouts(needed, modality))

    def vouches(self, split: Array) -> bool:
        """Whether the file's own word on each item's split shows that no query was trained on."""
        places = self.places(split.size, self.rows.queries, "text")
        if places is None or split.dtype.kind not in "US":
            return False
        names = np.char.strip(np.ravel(split).astype(str))[places[self.rows.queries]]
        if seen := int((names == "train").sum()):
            raise InputError(
                f"{self.path} was trained on {seen:,} of the {len(names):,} {self.rows.split} "
                "queries, by its own split. Use the --splits and --seed that grmd splits had."
            )
        return True

    def misfit(self, name: str, given: Array, shape: str, others: Sequence[int] = ()) -> InputError:
        dataset = self.dataset
        message = f"{self.path}: {name} is {shape_text(given)}, but {dataset.name} needs {shape}"
        if others:
            message += f", or {' or '.join(map(str, others))} rows"
        message += ", in the order that grmd splits writes."
        if dataset.skipped:
            message += f" That leaves out the {len(dataset.skipped):,} items that were skipped."
        return InputError(message)

    def _layouts(self, needed: Array, modality: Modality) -> dict[int, Array]:
        if self.ids is not None:
            return {self.ids.size: self._by_id(needed)}
        layouts = {}
        everything = np.arange(len(self.dataset))
        for rows in (everything, np.sort(needed)) if self.may_be_partial else (everything,):
            layouts[len(rows)] = _positions(rows, len(everything))
            if modality == "image":  # each picture once, in order of first appearance
                pictures = self.dataset.picture_of[rows]
                distinct = pictures[np.sort(np.unique(pictures, return_index=True)[1])]
                places = _positions(distinct, len(everything))[self.dataset.picture_of]
                layouts.setdefault(len(distinct), places)
        return layouts

    def _by_id(self, needed: Array) -> Array:
        places = self._places_of_ids
        missing = np.sort(needed[places[needed] < 0])
        if len(missing):
            raise InputError(
                f"{self.path}: ids lacks {len(missing):,} of the scored items of "
                f"{self.dataset.name}, first {self.dataset.ids[missing[0]]!r}."
            )
        return places

    @cached_property
    def _places_of_ids(self) -> Array:
        assert self.ids is not None
        names = np.char.strip(np.ravel(self.ids).astype(str)).tolist()
        if self.ids.dtype.kind == "f":  # MATLAB's numbers
            names = [name.removesuffix(".0") for name in names]
        place = {name: position for position, name in enumerate(names)}
        if len(place) < len(names):
            raise InputError(f"{self.path}: ids names some items twice.")
        return np.array([place.get(name, -1) for name in self.dataset.ids])


def _positions(chosen: Array, count: int) -> Array:
    positions = np.full(count, -1)
    positions[chosen] = np.arange(len(chosen))
    return positions
