"""Reader of precomputed features: one file, or a folder of them."""

from pathlib import Path

import numpy as np

from grmd_gui.common.arrays import Array, Matrix, dense, stacked
from grmd_gui.common.errors import InputError, Roles, UnclearInput
from grmd_gui.common.progress import track
from grmd_gui.data import labels
from grmd_gui.data.assembly import Draft
from grmd_gui.data.charsets import named_encoding
from grmd_gui.data.lists import Lists
from grmd_gui.data.matrices import as_features, as_matrix, require_finite
from grmd_gui.data.names import SPLITS, require_known_roles
from grmd_gui.data.roles import PARTS, ROLES, assign_roles, offered
from grmd_gui.data.text import tidy
from grmd_gui.data.variables import Variables, read_variables


def read_feature_files(files: list[Path], source: Path, mapping: dict[str, str]) -> Draft:
    require_known_roles(mapping, (*ROLES, "index_base", "encoding"), "Feature files")
    own = _gather(files)
    lists = Lists(files[0].parent, named_encoding(mapping), own)
    variables, roles = _with_lists(own, lists, mapping, source)
    prefixes = [p for p in ("", *(f"{split}." for split in SPLITS)) if f"{p}image" in roles]
    counts = [_item_count({roles[p + part] for part in PARTS}, variables, source) for p in prefixes]
    total = sum(counts)

    def role(name: str) -> Array | None:
        return dense(variables[roles[name]]).ravel() if name in roles else None

    parts, notices = {}, []
    for part in PARTS:
        names = [roles[prefix + part] for prefix in prefixes]
        in_columns = _in_columns([variables[name] for name in names], counts)
        if in_columns is None:  # square: follow the file's other matrices
            others = [variables[roles[prefixes[0] + other]] for other in PARTS if other != part]
            in_columns = any(v.shape[0] not in (1, counts[0]) for v in others)
            way = "columns" if in_columns else "rows"
            notices.append(f"{names[0]} is square; its items are taken to be {way}, as elsewhere.")
        pieces = [_upright(variables[n], c, in_columns) for n, c in zip(names, counts, strict=True)]
        parts[part] = _joined(pieces, names, source, are_labels=part == "label")

    split: list[str] | None = None
    if prefixes != [""]:
        split = np.repeat([prefix[:-1] for prefix in prefixes], counts).tolist()
    elif indices := {s: found for s in SPLITS if (found := role(f"{s}.index")) is not None}:
        split = _split_by_index(indices, total, mapping, source)
    elif (column := role("split")) is not None:
        if len(column) != total:
            raise InputError(f"{source}: the split has {len(column)} rows, the features {total}.")
        split = [tidy(value) for value in column.tolist()]
    ids, given_names = role("id"), role("names")
    if ids is not None and len(ids) != total and "id" in mapping:
        raise InputError(f"{source}: {roles['id']} has {len(ids)} names for {total} items.")
    class_names = [] if given_names is None else [tidy(name) for name in given_names.tolist()]
    found_labels = labels.from_values(
        parts["label"], f"{source}: {roles[prefixes[0] + 'label']}", class_names
    )
    if class_names and "names" in mapping and not set(found_labels.classes) <= set(class_names):
        raise InputError(
            f"{source}: the {len(class_names)} names in {roles['names']} do not fit its "
            f"{len(found_labels.classes)} classes."
        )
    return Draft(
        ids=[tidy(value) for value in ids.tolist()]
        if ids is not None and len(ids) == total
        else [
            f"{prefix.replace('.', '-')}{row + 1}"
            for prefix, count in zip(prefixes, counts, strict=True)
            for row in range(count)
        ],
        labels=found_labels,
        split=split,
        image_features=parts["image"],
        text_features=parts["text"],
        notices=tuple(notices),
        files=(*files, *(lists.files[name] for name in roles.values() if name in lists.files)),
        roles=offered(variables, roles, lists.files),
    )


def _gather(files: list[Path]) -> Variables:
    """Variables of several files take the file's name as a prefix, unless it says the same."""
    variables: Variables = {}
    for file in track(files, "Reading features"):
        for name, value in read_variables(file).items():
            plain = len(files) == 1 or (name == file.stem and name not in variables)
            variables[name if plain else f"{file.stem}.{name}"] = value
    return variables


def _with_lists(
    own: Variables, lists: Lists, mapping: dict[str, str], source: Path
) -> tuple[Variables, dict[str, str]]:
    """The variables and their roles. Unless the user names a list, lists supply only labels that
    are missing, and the names of those labels' classes."""
    variables = own | lists.named_in(mapping)
    try:
        roles = assign_roles(variables, mapping, str(source))
    except UnclearInput:
        variables = lists.labels_for(own) | variables
        roles = assign_roles(variables, mapping, str(source))
    listed_labels = any(roles[role] in lists.files for role in roles if role.endswith("label"))
    if listed_labels and "names" not in roles | mapping:
        for name, values in lists.class_names().items():
            variables[name], roles["names"] = values, name
    return variables, roles


def _item_count(names: set[str], variables: Variables, source: Path) -> int:
    shapes = {name: variables[name].shape for name in sorted(names)}
    if common := set.intersection(*map(set, shapes.values())):
        rows = {shape[0] for shape in shapes.values()}
        return int(max(rows if len(rows) == 1 and rows != {1} else common))
    listing = ", ".join(f"{name} is {'×'.join(map(str, shape))}" for name, shape in shapes.items())
    raise InputError(f"{source}: the numbers of items differ: {listing}.")


def _in_columns(values: list[Matrix], counts: list[int]) -> bool | None:
    """Whether these variables hold an item a column; None if every one is square."""
    telling = [(v, n) for v, n in zip(values, counts, strict=True) if v.shape != (n, n)]
    return telling[0][0].shape[0] != telling[0][1] if telling else None


def _upright(value: Matrix, count: int, in_columns: bool) -> Matrix:
    if value.ndim == 1:
        return value[:, None]
    if value.ndim > 2 and value.shape[0] == count:  # such as a network's (n, 2048, 1, 1)
        return value.reshape(count, -1)
    return value.T if value.shape[0] != count or (in_columns and value.shape[1] == count) else value


def _joined(pieces: list[Matrix], names: list[str], source: Path, are_labels: bool) -> Matrix:
    """One variable for each split, checked and stacked."""
    checked = []
    for piece, name in zip(pieces, names, strict=True):
        if are_labels:
            require_finite(piece, f"{source}: {name}")
        checked.append(piece if are_labels else as_matrix(piece, f"{source}: {name}"))
    if len({piece.shape[1:] for piece in checked}) > 1:
        widths = ", ".join(f"{n} has {v.shape[1]}" for n, v in zip(names, checked, strict=True))
        raise InputError(f"{source}: the numbers of features differ: {widths}.")
    if not are_labels:
        checked = as_features(checked, f"{source}: {names[0]}")
    return checked[0] if len(checked) == 1 else stacked(checked)


def _split_by_index(
    indices: dict[str, Array], total: int, mapping: dict[str, str], source: Path
) -> list[str]:
    """Each vector is a mask, or row numbers from 0 or 1. A lone vector leaves the rest to the
    other split, and validation rows may be listed under training too."""
    masks = {s: v > 0 for s, v in indices.items() if len(v) == total and set(v.tolist()) <= {0, 1}}
    numbered = {split: rows for split, rows in indices.items() if split not in masks}
    if numbered:
        everything = np.concatenate(list(numbered.values()))
        if everything.dtype.kind not in "iuf" or (everything % 1 != 0).any():
            raise InputError(f"{source}: the split's index vectors are not whole numbers.")
        low, high = int(everything.min()), int(everything.max())
        base = mapping.get("index_base") or ("0" if low == 0 else "1" if high == total else "")
        if base not in ("0", "1") and high <= total:
            raise UnclearInput(
                f"{source}: the split's indices run from {low} to {high} among {total} items, so "
                "may count from 0 or from 1. Say which with --map index_base=0 or index_base=1.",
                Roles({"index_base": {"0": "as in Python", "1": "as in MATLAB"}}),
            )
        first = int(base == "1")
        if low < first or high - first >= total:
            raise InputError(f"{source}: indices {low} to {high} do not fit its {total} items.")
        for name, rows in numbered.items():
            masks[name] = np.isin(np.arange(total) + first, rows)
    if "train" in masks and "test" in masks and (both := (masks["train"] & masks["test"]).sum()):
        raise InputError(f"{source}: {both} items are listed in both the train and test indices.")
    rest = "test" if "test" not in masks else "train" if "train" not in masks else ""
    split = np.full(total, rest, dtype="U5")
    for name in ("db", "train", "val", "test"):
        split[masks.get(name, slice(0))] = name
    return split.tolist()
