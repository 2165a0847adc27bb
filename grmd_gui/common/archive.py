"""Dataclasses of arrays as a zip of one JSON document and NPY files. Never pickle.

Only classes marked `@storable` are rebuilt on reading. Their names and fields are part of the
model file's format.
"""

import dataclasses
import json
import zipfile
from pathlib import Path
from typing import IO, Any, TypeVar

import numpy as np

from grmd_gui.common.arrays import Array
from grmd_gui.common.errors import InputError

DOCUMENT = "model.json"
T = TypeVar("T", bound=type)
_classes: dict[str, type] = {}


def storable(cls: T) -> T:
    _classes[cls.__name__] = cls
    return cls


def write_archive(file: Path | IO[bytes], contents: dict[str, Any]) -> None:
    arrays: dict[int, tuple[str, Array]] = {}  # by identity: a shared array is written once

    def plain(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            return {"array": arrays.setdefault(id(value), (f"{len(arrays)}.npy", value))[0]}
        if isinstance(value, np.generic):
            return value.item()
        if type(value) not in _classes.values():
            raise InputError(
                f"A {type(value).__name__} cannot be saved, because it could not be read back. "
                "docs/model-file.md lists the steps that a model may hold."
            )
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        return {"kind": type(value).__name__, **fields}

    document = json.dumps(contents, default=plain, indent=1)
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(DOCUMENT, document)
        for name, array in arrays.values():
            with archive.open(name, "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def rebuild(value: Any, archive: zipfile.ZipFile) -> Any:
    """The object that part of an archive's document describes. Lists become tuples."""
    arrays: dict[str, Array] = {}

    def built(value: Any) -> Any:
        if isinstance(value, list):
            return tuple(map(built, value))
        if not isinstance(value, dict):
            return value
        if "array" in value:
            if (name := value["array"]) not in arrays:
                with archive.open(name) as member:
                    arrays[name] = np.lib.format.read_array(member, allow_pickle=False)
            return arrays[name]
        fields = {key: built(field) for key, field in value.items() if key != "kind"}
        return _classes[value["kind"]](**fields) if "kind" in value else fields

    return built(value)


def read_archive(file: IO[bytes]) -> dict[str, Any]:
    with zipfile.ZipFile(file) as archive:
        return rebuild(json.loads(archive.read(DOCUMENT)), archive)
