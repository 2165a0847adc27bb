"""Reader of tables that list pictures with their captions and labels."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from grmd_gui.common.errors import InputError, Roles, UnclearInput
from grmd_gui.data import labels
from grmd_gui.data.assembly import Draft
from grmd_gui.data.cells import Record, column_key, read_records
from grmd_gui.data.charsets import named_encoding
from grmd_gui.data.embeddings import Embeddings, find_embeddings
from grmd_gui.data.listing import Locator
from grmd_gui.data.names import NONE, require_known_roles
from grmd_gui.data.notices import on_spare_labels
from grmd_gui.data.text import tidy

# Each role's usual column names; those in the second string count only if none in the first do.
_COLUMNS = {
    "image": ("image filename path", "file filepath imagepath imagefile images img picture photo"),
    "text": ("text caption description", "texts captions sentence sentences"),
    "label": ("label class category", "labels classes categories classname"),
    "split": ("split", "subset partition"),
    "split_group": ("splitgroup", ""),
}
# Excel writes a carriage return as _x000D_, and tables converted from workbooks keep that.
_ESCAPED_CONTROL = re.compile("_x00[01][0-9A-Fa-f]_")
_SAMPLED = 10_000  # rows that a spare column is judged by


def read_table(path: Path, mapping: dict[str, str]) -> Draft:
    is_text = path.suffix.lower() != ".xlsx"
    roles = (*_COLUMNS, *Embeddings.ROLES, *(["encoding"] if is_text else []))
    require_known_roles(mapping, roles, "Tables" if is_text else "Workbooks")
    usual = {name for tiers in _COLUMNS.values() for tier in tiers for name in tier.split()}
    usual |= {column_key(name) for name in mapping.values()}
    records = read_records(path, usual, named_encoding(mapping))
    if not records:
        raise InputError(f"{path} has no rows under its header.")
    embeddings = find_embeddings(path.parent, mapping)
    examples = {name: tidy(value)[:40] for row in records[999::-1] for name, value in row.items()}
    columns = _columns(examples, mapping, embeddings, path)

    # A list of captions, as JSON Lines allows, is one item for each.
    items = [
        (row, _text(text))
        for row, record in enumerate(records)
        for text in _listed(record.get(columns.get("text", "")))
    ]

    rows = [row for row, _ in items]

    def column(role: str, clean: Callable[[object], str] = _text) -> list[str] | None:
        if role not in columns:
            return None
        return [_joined(records[row].get(columns[role]), clean) for row in rows]

    ids = [str(row + 1) for row in rows]
    pictures = None
    if "image" in columns:
        names = [_file_name(records[row].get(columns["image"])) for row in rows]
        locate = Locator(path.parent)
        located = {name: locate(name) for name in dict.fromkeys(names)}
        pictures = [located[name] for name in names]
        ids = [tidy(n).replace("\\", "/") or f"row {i}" for n, i in zip(names, ids, strict=True)]
    classes, split = column("label"), column("split")
    spare_labels = []
    if classes is None and "label" not in mapping:
        spare = [name for name in examples if name not in columns.values()]
        spare_labels = [name for name in spare if _looks_like_labels(name, records, columns)]
    draft = Draft(
        ids=ids,
        labels=labels.absent(len(items)) if classes is None else labels.from_names(classes),
        split=split if split and any(split) else None,
        pictures=pictures,
        texts=[text for _, text in items] if "text" in columns or not embeddings.text else None,
        groups=column("split_group", tidy),
        notices=on_spare_labels(spare_labels),
        files=(path,),
        roles=Roles(dict.fromkeys(_COLUMNS, examples), columns),
    )
    return embeddings.joined(draft, rows)


def _looks_like_labels(name: str, records: list[Record], columns: dict[str, str]) -> bool:
    """Whether this column has one value for each picture, and values that many pictures share."""
    by_picture: dict[str, str] = {}
    for row, record in enumerate(records[:: len(records) // _SAMPLED + 1]):
        picture = _file_name(record.get(columns["image"])) if "image" in columns else str(row)
        value = _joined(record.get(name), _text)
        if by_picture.setdefault(picture, value) != value:
            return False
    return labels.could_be_classes(list(by_picture.values()))


def _joined(cell: object, clean: Callable[[object], str]) -> str:
    return "|".join(map(clean, cell)) if isinstance(cell, list) else clean(cell)


def _text(cell: object) -> str:
    return tidy(_ESCAPED_CONTROL.sub(" ", cell) if isinstance(cell, str) else cell)


def _file_name(cell: object) -> str:
    """Only a closing line break is an escape here: `tile_x0010_y0020.png` is a name."""
    return str(cell or "").strip().removesuffix("_x000D_").strip()


def _listed(value: Any) -> list[Any]:
    if not isinstance(value, list):
        return [value]
    return value or [""]


def _matching(role: str, names: list[str], mapping: dict[str, str]) -> list[str]:
    """The columns that could play this role."""
    if mapping.get(role) == NONE:
        return []
    if role in mapping:
        return [name for name in names if column_key(name) == column_key(mapping[role])]
    taken = {column_key(name) for name in mapping.values()}
    for tier in _COLUMNS[role]:
        wanted = set(tier.split()) - taken
        matches = [name for name in names if column_key(name) in wanted]
        if matches:
            return matches
    return []


def _columns(
    examples: dict[str, str], mapping: dict[str, str], embeddings: Embeddings, path: Path
) -> dict[str, str]:
    """Role → column name."""
    found = {role: _matching(role, list(examples), mapping) for role in _COLUMNS}
    columns = {role: names[0] for role, names in found.items() if len(names) == 1}
    spare = set(examples) - set(columns.values())
    needed = {
        "image": not embeddings.image,
        "text": spare and not embeddings.text and "text" not in mapping,
    }
    for role, names in found.items():
        if len(names) > 1:
            cause = f"{' and '.join(names)} could each be the {role} column"
        elif not names and mapping.get(role, NONE) != NONE:
            cause = f"there is no column named {mapping[role]!r}"
        elif not names and needed.get(role):
            cause = f"no {role} column is recognised"
        else:
            continue
        raise UnclearInput(
            f"{path}: {cause}. Its columns are: {', '.join(list(examples)[:60])}. Say which with "
            f"--map {role}=NAME" + ("." if role == "image" else f", or --map {role}=none."),
            Roles(dict.fromkeys(_COLUMNS, examples), columns),
        )
    return columns
