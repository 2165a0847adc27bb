"""Results from outside, as a method that reads a file where others fit.

It goes wherever a method does, so tables, tests, figures and the window need no second path.
"""

import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from grmd_gui.common.arrays import Direction
from grmd_gui.common.errors import InputError
from grmd_gui.data.dataset import Dataset
from grmd_gui.data.loading import SAMPLE
from grmd_gui.data.splits import Partition
from grmd_gui.data.variables import Variables, read_variables
from grmd_gui.methods.core.method import Method
from grmd_gui.methods.core.parameters import choice
from grmd_gui.methods.core.problem import Problem
from grmd_gui.methods.core.space import Space
from grmd_gui.models import added_arrays
from grmd_gui.models.file import load_model
from grmd_gui.models.model import Model
from grmd_gui.models.search import Searcher

SPLIT = "{split}"
SUFFIXES = (".npz", ".mat", ".h5", ".hdf5", ".grmd")


@dataclass(frozen=True, eq=False)
class _ModelFile:
    model: Model
    searcher: Searcher


Contents = _ModelFile | added_arrays.Arrays


@dataclass(frozen=True)
class Added(Method):
    """A saved model, scored as it is."""

    file: ClassVar[Path]
    given: ClassVar[Any] = None  # a program's own model or arrays, in place of the file's
    source, fidelity, needs, is_own = "", "added", (), True

    @classmethod
    def is_per_split(cls) -> bool:
        return SPLIT in str(cls.file) or isinstance(cls.given, list | tuple)

    @classmethod
    def path(cls, dataset: Dataset) -> Path:
        """The file for this split of the data."""
        name = str(cls.file).replace("{dataset}", stem_of(dataset))
        is_one_of_many = SPLIT in name and Path(name.replace(SPLIT, "1")).exists()
        if is_one_of_many and dataset.split_number is None:
            raise InputError(
                f"{cls.file.name} is for several random splits, which train on some of the "
                "dataset's own test items. Add --splits N; or, for a figure of one split, make it "
                "in a study."
            )
        return Path(name.replace(SPLIT, str(dataset.split_number or 0)))

    @classmethod
    def read(cls, dataset: Dataset, rows: Partition) -> Contents:
        path = cls.path(dataset)
        model = cls.given or load_model(path)
        if seen := int(model.seen(dataset, rows.queries).sum()):
            raise InputError(
                f"{path} was trained on {seen:,} of the {len(rows.queries):,} {rows.split} queries "
                f"of {dataset.name}, so it cannot be compared on them."
            )
        return _ModelFile(model, model.searcher(dataset))

    def space_from(self, contents: Contents, direction: Direction) -> Space:
        assert isinstance(contents, _ModelFile)
        return contents.model.spaces[direction]

    def doubt(self, contents: Contents) -> str:
        """What has to be taken on trust, if anything."""
        return ""

    def fit(self, problem: Problem, direction: Direction) -> Space:
        raise InputError(f"{self.title} is read from {self.file.name}, and cannot be trained here.")


@dataclass(frozen=True)
class AddedArrays(Added):
    """Embeddings, hash codes or scores from a file."""

    ranking: str = choice(
        "auto",
        added_arrays.RANKINGS,
        "Ranking",
        "Auto is Hamming distance for binary codes, cosine for other embeddings, and highest first "
        "for scores. Distance puts the lowest score first.",
    )
    trained: str = choice(
        "yes",
        ("yes", "no"),
        "Trained",
        "Whether it learnt from this data's training split. If not, one file serves every split.",
    )

    @classmethod
    def read(cls, dataset: Dataset, rows: Partition) -> Contents:
        path, is_for_split = cls.path(dataset), cls.is_for(dataset)
        if cls.given is None and not path.is_file():
            raise InputError(f"{path} does not exist.")
        variables = read_variables(path) if cls.given is None else cls._arrays_for(dataset)
        return added_arrays.lined_up(variables, path, dataset, rows, is_for_split)

    @classmethod
    def is_for(cls, dataset: Dataset) -> bool:
        """Whether it was made for this very split."""
        return dataset.split_number is None or cls.is_per_split()

    @classmethod
    def _arrays_for(cls, dataset: Dataset) -> Variables:
        arrays = cls.given
        if cls.is_per_split():
            number = dataset.split_number
            if number is None or number >= len(arrays):
                raise InputError(
                    f"{cls.title} holds {len(arrays)} splits; give splits={len(arrays)}."
                )
            arrays = arrays[number]
        return {name: np.asarray(values) for name, values in arrays.items()}

    def space_from(self, contents: Contents, direction: Direction) -> Space:
        assert isinstance(contents, added_arrays.Arrays)
        if self.trained == "yes" and not contents.is_vouched:
            self._refuse_leak(contents.searcher.collection.dataset, contents.rows)
        return contents.space(direction, self.ranking)

    def doubt(self, contents: Contents) -> str:
        assert isinstance(contents, added_arrays.Arrays)
        if contents.is_vouched or self.trained == "no":
            return ""
        return (
            f"{self.title} is taken to have been trained on these very splits. To have that "
            "checked, save each split column in its file, as split."
        )

    def _refuse_leak(self, dataset: Dataset, rows: Partition) -> None:
        untrained = f"If it learnt nothing from this data, add --set {self.name}:trained=no."
        if not self.is_for(dataset):
            raise InputError(
                f"{self.file.name} is one file, but each random split tests items that another "
                f"trains on. Train once for each split that grmd splits writes, and put {SPLIT} in "
                f"the file's name. {untrained}"
            )
        if (dataset.split[rows.queries] == "train").any():
            raise InputError(
                f"The validation queries are part of the split that {self.title} was trained on, "
                f"so it is scored on test only. {untrained}"
            )


def stem_of(dataset: Dataset) -> str:
    """A word for it in the names of files."""
    return SAMPLE if dataset.source == SAMPLE else Path(dataset.name).stem


def added(name: str, source: Any) -> type[Added]:
    """The row called `name`, from a path; or from a model, named arrays, or a list of those arrays
    for each split. Nothing is read until it is scored."""
    if not isinstance(source, str | os.PathLike):
        return _row(Added if isinstance(source, Model) else AddedArrays, name, Path(name), source)
    path = Path(source).expanduser().absolute()
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path}: results to add must be in a {', '.join(SUFFIXES)} file.")
    return _from_file(name, path, path.stat().st_mtime_ns if path.is_file() else 0)


@cache
def _from_file(name: str, path: Path, version: int) -> type[Added]:
    """The same row for as long as the file stays the same."""
    return _row(Added if path.suffix.lower() == ".grmd" else AddedArrays, name, path, None)


def _row(kind: type[Added], name: str, file: Path, given: Any) -> type[Added]:
    about = {"__doc__": kind.__doc__, "__module__": __name__, "name": name, "title": name}
    return type(kind.__name__, (kind,), about | {"file": file, "given": given})
