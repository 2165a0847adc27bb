"""Precomputed features in NPY files beside a collection of pictures."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

from grmd_gui.common.arrays import Matrix
from grmd_gui.common.errors import InputError, Roles, UnclearInput
from grmd_gui.data.assembly import Draft
from grmd_gui.data.listing import files_in
from grmd_gui.data.matrices import as_features, as_matrix
from grmd_gui.data.names import NONE, meaning
from grmd_gui.data.variables import PICKLE_REASON, read_variables


@dataclass(frozen=True)
class Embeddings:
    ROLES: ClassVar = ("image_features", "text_features")

    image: Path | None
    text: Path | None
    unused: tuple[str, ...]

    def joined(self, draft: Draft, rows: Sequence[int] | None = None) -> Draft:
        """`draft` with these features; `rows` gives each item's row in them."""
        rows = range(len(draft.ids)) if rows is None else rows
        hint = "To use one as features, name it with --map image_features=FILE or text_features."
        unused = [f"Not used: {', '.join(self.unused)}. {hint}"] if self.unused else []
        return replace(
            draft,
            image_features=self.image and _features(self.image, rows),
            text_features=self.text and _features(self.text, rows),
            notices=(*draft.notices, *unused),
            files=(*filter(None, (self.image, self.text)), *draft.files),
        )


def find_embeddings(folder: Path, mapping: dict[str, str]) -> Embeddings:
    """Those that `mapping` names, or else files such as `image_features.npy`."""
    files = files_in(folder, {".npy"})
    chosen: list[Path | None] = []
    for role in Embeddings.ROLES:
        named = [file for file in files if f"{meaning(file.stem).role}_features" == role]
        if role in mapping:
            named = [] if mapping[role] == NONE else [folder / mapping[role]]
        if len(named) > 1:
            raise UnclearInput(
                f"{folder}: {' and '.join(file.name for file in named)} could each be the "
                f"{role}. Say which with --map {role}=FILE.",
                Roles({role: {file.name: "" for file in files}}),
            )
        chosen.append(named[0] if named else None)
    settled = all(chosen) or any(role in mapping for role in Embeddings.ROLES)
    unused = () if settled else tuple(file.name for file in files if file not in chosen)
    return Embeddings(chosen[0], chosen[1], unused)


def _features(path: Path, rows: Sequence[int]) -> Matrix:
    values, count = next(iter(read_variables(path).values())), max(rows) + 1
    if values is None:
        raise InputError(f"{path} holds pickled objects. {PICKLE_REASON}")
    if count not in values.shape[:2]:
        shape = "×".join(map(str, values.shape))
        raise InputError(f"{path} is {shape}, but there are {count} rows of items.")
    values = as_matrix(values if len(values) == count else values.T, str(path))
    [values] = as_features([values], str(path))
    return values if len(rows) == count else values[list(rows)]
