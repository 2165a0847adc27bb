"""Results from outside, as a method that reads a file where others fit.

It goes wherever a method does, so tables, tests, figures and the window need no second path.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from grmd_gui.common.arrays import Direction
from grmd_gui.common.errors import InputError
from grmd_gui.data.dataset import Dataset
from grmd_gui.data.splits import Partition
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
    source, fidelity, needs, is_own = "", "added", (), True

    @classmethod
    def path(cls, dataset: Dataset) -> Path:
        """The file for this split of the data."""
        return Path(str(cls.file).replace(SPLIT, str(dataset.split_number or 0)))

    @classmethod
    def read(cls, dataset: Dataset, rows: Partition) -> Contents:
        path = cls.path(dataset)
        model = load_model(path)
        if seen := int(model.seen(dataset, rows.queries).sum()):
            raise InputError(
                f"{path} was trained on {seen:,} of the {len(rows.queries):,} {rows.split} queries "
                f"of {dataset.name}, so it cannot be compared on them."
            )
        return _ModelFile(model, model.searcher(dataset))

    def space_from(self, contents: Contents, direction: Direction) -> Space:
        assert isinstance(contents, _ModelFile)
        return contents.model.spaces[direction]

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
        is_for_split = dataset.split_number is None or SPLIT in str(cls.file)
        return added_arrays.read(cls.path(dataset), dataset, rows, is_for_split)

    def space_from(self, contents: Contents, direction: Direction) -> Space:
        assert isinstance(contents, added_arrays.Arrays)
        if self.trained == "yes":
            self._refuse_leak(contents.searcher.collection.dataset, contents.rows)
        return contents.space(direction, self.ranking)

    def _refuse_leak(self, dataset: Dataset, rows: Partition) -> None:
        untrained = f"If it learnt nothing from this data, add --set {self.name}:trained=no."
        if dataset.split_number is not None and SPLIT not in str(self.file):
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


def added(name: str, file: str | Path) -> type[Added]:
    """The row called `name`. Nothing is read until it is scored."""
    path = Path(file).expanduser().absolute()
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path}: results to add must be in a {', '.join(SUFFIXES)} file.")
    kind = Added if path.suffix.lower() == ".grmd" else AddedArrays
    about = {"__doc__": kind.__doc__, "__module__": __name__}
    return type(kind.__name__, (kind,), about | {"name": name, "title": name, "file": path})
