"""What a study's TOML file may say. docs/paper.md describes each key."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct

from grmd_gui.common.errors import InputError, reading
from grmd_gui.data.charsets import read_text
from grmd_gui.data.splits import Gallery, Split
from grmd_gui.evaluation.task import Relevance

PAGE = "page"  # the name of the LaTeX file that shows everything
Splits = Annotated[int, Meta(ge=0, le=1000)]
Cutoff = Annotated[int, Meta(ge=1, le=10_000_000)]
T = TypeVar("T", bound=Struct)


class _Section(Struct, forbid_unknown_fields=True, omit_defaults=True, kw_only=True):
    pass


class DatasetSection(_Section):
    path: str
    name: str = ""
    map: dict[str, str] = {}
    encoder: str | None = None
    image_encoder: str | None = None
    text_encoder: str | None = None
    edits: bool = False
    # These take the place of the study's own.
    preset: str | None = None
    splits: Splits | None = None
    gallery: Gallery | None = None
    relevance: Relevance | None = None
    top: Cutoff | list[Cutoff] | None = None


class MethodSection(_Section):
    method: str = ""
    file: str = ""
    published: dict[str, dict[str, float | dict[str, float]]] = {}
    name: str = ""
    cite: str = ""
    ours: bool | None = None
    set: dict[str, Any] = {}
    datasets: list[str] | None = None


class TableSection(_Section):
    datasets: list[str] | None = None
    methods: list[str] | None = None
    columns: tuple[str, ...] = ()
    across: dict[str, Annotated[list[int | float | str], Meta(min_length=1)]] = {}
    caption: str = ""
    label: str = ""
    spread: bool = True
    digits: Annotated[int, Meta(ge=0, le=6)] | None = None
    floats: bool = msgspec.field(default=True, name="float")


class FigureSection(_Section):
    kind: str = ""
    dataset: str = ""
    methods: list[str] | None = None
    at: dict[str, int | float | str] = {}
    direction: Literal["i2t", "t2i"] | None = None
    queries: tuple[str | int, ...] = ()
    vary: str | tuple[str, ...] = ()
    projection: str = "plane"
    width: str | float | None = None
    font_size: float | None = None
    format: Literal["pdf", "svg", "png"] = "pdf"
    caption: str = ""
    label: str = ""


class Study(_Section):
    output: str = ""
    splits: Splits = 0
    seed: Annotated[int, Meta(ge=0, le=2**31)] = 0
    split: Split = "test"
    gallery: Gallery | None = None
    relevance: Relevance | None = None
    top: Cutoff | list[Cutoff] | None = None
    preset: str | None = None
    tune: bool | Annotated[int, Meta(ge=0, le=10_000)] = False
    bibliography: str = ""
    note: str = ""
    datasets: dict[str, DatasetSection] = {}
    methods: dict[str, MethodSection] = {}
    tables: dict[str, TableSection] = {}
    figures: dict[str, FigureSection] = {}


_SECTIONS: dict[str, type[Struct]] = {
    "datasets": DatasetSection,
    "methods": MethodSection,
    "tables": TableSection,
    "figures": FigureSection,
}


def read_study(path: Path) -> Study:
    """Every key and every reference between sections is checked. No dataset is opened."""
    with reading(path, "TOML"):
        text = read_text(path)
        try:
            plain = tomllib.loads(text)
        except tomllib.TOMLDecodeError as error:
            advice = " A text with \\ in it needs 'single quotes'." if "\\" in text else ""
            raise InputError(f"{path} cannot be read as TOML: {error}.{advice}") from error
    sections: dict[str, Any] = {}
    for kind, section in _SECTIONS.items():
        given, sections[kind] = plain.pop(kind, {}), {}
        if not isinstance(given, dict) or not all(isinstance(v, dict) for v in given.values()):
            raise InputError(f"{path}: give each of the {kind} a section, as in [{kind}.NAME].")
        for key, values in given.items():
            with within(path, kind, key):
                sections[kind][key] = _converted(values, section)
    with within(path):
        study = msgspec.structs.replace(_converted(plain, Study), **sections)
    if not study.tables and not study.figures:
        study.tables = {"table": TableSection()}
    _check(study, path)
    return study


def study_text(study: Study) -> str:
    return msgspec.toml.encode(study).decode()


@contextmanager
def within(path: Path, *section: str) -> Iterator[None]:
    """An error says where in the file its cause is."""
    try:
        yield
    except InputError as error:
        place = f", [{'.'.join(section)}]" if section else ""
        raise InputError(f"{path}{place}: {error}") from error


def _converted(values: dict[str, Any], section: type[T]) -> T:
    known = section.__struct_encode_fields__
    for key in values.keys() - set(known):
        near = get_close_matches(key, known, 1)
        advice = f"Did you mean {near[0]}?" if near else f"It takes {', '.join(known)}."
        raise InputError(f"There is no key {key!r}. {advice}")
    try:
        return msgspec.convert(values, section)
    except msgspec.ValidationError as error:
        raise InputError(f"{str(error).replace('$.', '')}.") from error


def _check(study: Study, path: Path) -> None:
    with within(path):
        if not study.datasets or not study.methods:
            raise InputError("A study needs a [datasets.NAME] and a [methods.NAME] section.")
        _check_file_names([*study.tables, *study.figures])
    for key, method in study.methods.items():
        with within(path, "methods", key):
            if sum(map(bool, (method.method, method.file, method.published))) > 1:
                raise InputError("Give one of method, file and published.")
            _require_among([*(method.datasets or ()), *method.published], study.datasets, "dataset")
    for key, table in study.tables.items():
        with within(path, "tables", key):
            _require_among(table.datasets, study.datasets, "dataset")
            _require_among(table.methods, study.methods, "method")
            if len(table.across) > 1:
                raise InputError("across takes one parameter, as in { bits = [16, 32] }.")
    for key, figure in study.figures.items():
        with within(path, "figures", key):
            _require_among([figure.dataset] if figure.dataset else None, study.datasets, "dataset")
            _require_among(figure.methods, study.methods, "method")


def _require_among(keys: list[str] | None, sections: dict[str, Any], kind: str) -> None:
    for key in keys or ():
        if key not in sections:
            raise InputError(f"There is no [{kind}s.{key}]. There are {', '.join(sections)}.")


def _check_file_names(keys: list[str]) -> None:
    taken = {PAGE}
    for key in keys:
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,80}", key):
            raise InputError(f"{key!r} names files, so it takes only letters, digits, - and _.")
        if key.lower() in taken:
            raise InputError(f"{key!r} names files, and that name is taken. Choose another.")
        taken.add(key.lower())
