"""Reader of tables that list pictures with their captions and labels."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from grmd_gui.common.errors import InputError, Roles, UnclearInput
from grmd_gui.data import labels
from grmd_gui.data.assembly import Draft
from grmd_gui.data.cells import column_key, read_records
from grmd_gui.data.charsets import named_encoding
from grmd_gui.data.embeddings import Embeddings, find_embeddings
from grmd_gui.data.listing import Locator
from grmd_gui.data.names import NONE, require_known_roles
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

    def column(role: str, clean: Callable[[object], str] = _text) -> list[str] | None:
        if role not in columns:
            return None
        return ["|".join(map(clean, _listed(records[row].get(columns[role])))) for row, _ in items]

    ids, pictures = [str(row + 1) for row, _ in items], None
    if "image" in columns:
        names = [_file_name(records[row].get(columns["image"])) for row, _ in items]
        pictures = list(map(Locator(path.parent), names))
        ids = [tidy(n).replace("\\", "/") or f"row {i}" for n, i in zip(names, ids, strict=True)]
    draft = Draft(
        ids=ids,
        labels=labels.from_names(column("label") or [""] * len(items)),
        split=splits if any(splits := column("split") or []) else None,
        pictures=pictures,
        texts=[text for _, text in items] if "text" in columns or not embeddings.text else None,
        groups=column("split_group", tidy),
        files=(path,),
        roles=Roles(dict.fromkeys(_COLUMNS, examples), columns),
    )
    return embeddings.joined(draft, [row for row, _ in items])


def _text(cell: object) -> str:
    return tidy(_ESCAPED_CONTROL.sub(" ", cell) if isinstance(cell, str) else cell)


def _file_name(cell: object) -> str:
    """Only a closing line break is an escape here: `tile_x0010_y0020.png` is a name."""
    return str(cell or "").strip().removesuffix("_x000D_").strip()


def _listed(value: Any) -> list[Any]:
    return (value or [""]) if isinstance(value, list) else [value]


def _columns(
    examples: dict[str, str], mapping: dict[str, str], embeddings: Embeddings, path: Path
) -> dict[str, str]:
    """Role → column name."""
    taken = {column_key(name) for name in mapping.values()}
    found: dict[str, list[str]] = {}
    for role, tiers in _COLUMNS.items():
        if role in mapping:
            wanted = [{column_key(mapping[role])} if mapping[role] != NONE else set()]
        else:
            wanted = [set(tier.split()) - taken for tier in tiers]
        matches = ([name for name in examples if column_key(name) in tier] for tier in wanted)
        found[role] = next(filter(None, matches), [])
    columns = {role: names[0] for role, names in found.items() if len(names) == 1}
    spare = set(examples) - set(columns.values())
    needed = {
        "image": not embeddings.image,
        "text": spare and not embeddings.text and "text" not in mapping,
        "label": spare and "label" not in mapping,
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
