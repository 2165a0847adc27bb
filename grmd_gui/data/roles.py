"""Which variable of a feature file plays which role."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NoReturn

import numpy as np

from grmd_gui.common.arrays import Matrix, dense
from grmd_gui.common.errors import Roles, UnclearInput
from grmd_gui.data.names import NONE, SPLITS, meaning
from grmd_gui.data.variables import PICKLE_REASON, Variables

PARTS = ("image", "text", "label")
ROLES = (
    *PARTS,
    "split",
    *(f"{split}.{part}" for split in SPLITS for part in (*PARTS, "index")),
    "names",
    "id",
)


def assign_roles(variables: Variables, mapping: dict[str, str], source: str) -> dict[str, str]:
    """Role → variable, such as `train.image` → `I_tr`. The user's mapping overrides the names."""
    candidates = _by_name(variables, set(mapping.values()))
    for role, name in mapping.items():
        if role not in ROLES:
            continue
        matches = [v for v in variables if name.lower() in (v.lower(), v.lower().split(".")[-1])]
        matches = [name] if name in variables else matches
        if name != NONE and (len(matches) != 1 or variables[matches[0]] is None):
            _refuse(f"there is no one readable variable named {name!r}", variables, {}, source)
        candidates[role] = [] if name == NONE else matches

    if mapping.get("split") == NONE:  # then unclear index vectors need no settling
        for split in SPLITS:
            candidates[f"{split}.index"] = []

    whole = any(part in mapping for part in PARTS[:2]) or not candidates["train.image"]
    if whole and (candidates["image"] or not any(candidates[f"{s}.image"] for s in SPLITS)):
        prefixes = [""]
    else:
        prefixes = [f"{s}." for s in SPLITS if any(candidates[f"{s}.{p}"] for p in PARTS[:2])]
    roles = {role: names[0] for role, names in candidates.items() if len(names) == 1}
    chosen = {role: name for role, name in roles.items() if role.split(".")[-1] not in PARTS}
    for prefix in prefixes:
        for part in PARTS:
            names = _fitting(prefix, part, candidates, variables)
            if len(names) != 1:
                cause = f"no {part} variable is recognised" + (prefix and f" for {prefix[:-1]}")
                if part == "label" and not names:
                    cause = f"there are no labels: {cause}"
                if names:
                    cause = f"{' and '.join(names)} could each be {prefix}{part}"
                _refuse(cause, variables, roles, source, prefix + part)
            chosen[prefix + part] = names[0]
    for role, names in candidates.items():
        if len(names) > 1 and prefixes == [""] and _gives_split(role):
            _refuse(f"{' and '.join(names)} could each be {role}", variables, roles, source, role)
    if prefixes != [""]:  # the variables' names give the split
        chosen = {role: name for role, name in chosen.items() if not _gives_split(role)}
    elif any(role.endswith(".index") for role in chosen) and "split" in chosen:
        outranked = ".index" if "split" in mapping else "split"
        chosen = {role: name for role, name in chosen.items() if not role.endswith(outranked)}
    for role, name in mapping.items():
        if role in ROLES and name != NONE and role not in chosen:
            raise UnclearInput(
                f"{source}: --map {role}={name} does not apply, because it is read with the roles "
                f"{', '.join(chosen)}.",
                offered(variables, chosen),
            )
    return chosen


def _gives_split(role: str) -> bool:
    return role == "split" or role.endswith(".index")


def _by_name(variables: Variables, taken: set[str]) -> dict[str, list[str]]:
    meanings = {
        name: meaning(name)
        for name, value in variables.items()
        if value is not None and np.prod(value.shape) > 0 and value.ndim and name not in taken
    }
    has_texts = any(
        found.role == "text" and _is_matrix(variables[n]) for n, found in meanings.items()
    )
    has_labels = any(found.role == "label" for found in meanings.values())
    candidates: dict[str, list[str]] = defaultdict(list)
    for name, found in meanings.items():
        role, value = found.role, variables[name]
        if role == "y":
            role = None if has_texts and has_labels else "label" if has_texts else "text"
        if role == "id" and _is_vector(value) and value.dtype.kind != "U" and found.split:
            role = "index" if "image" not in name.lower() else None
        if role == "names" and (value.dtype.kind not in "US" or _repeats(value)):
            role = "label"
        if role in ("image", "text") and value.dtype.kind not in "biuf":
            continue
        if role in ("index", "split") and not _is_vector(value):
            continue
        if role:
            candidates[f"{found.split}.{role}" if found.split else role].append(name)
    return candidates


def _fitting(
    prefix: str, part: str, candidates: dict[str, list[str]], variables: Variables
) -> list[str]:
    """The candidates left once unrelated variables and exact copies are set aside."""
    names = candidates[prefix + part]
    others = [name for other in PARTS if other != part for name in candidates[prefix + other]]
    counts = {size for name in others for size in variables[name].shape if size > 1}
    names = [name for name in names if counts & set(variables[name].shape)] or names
    if part != "label":
        return [name for name in names if _is_matrix(variables[name])] or names
    values = [np.squeeze(dense(variables[name])) for name in names]
    return names[:1] if all(np.array_equal(values[0], other) for other in values[1:]) else names


def _is_vector(value: Matrix) -> bool:
    return bool(np.prod(value.shape) == max(value.shape))


def _is_matrix(value: Matrix) -> bool:
    return value.dtype.kind in "biuf" and not _is_vector(value)


def _repeats(value: Matrix) -> bool:
    return len(np.unique(value)) < value.size


def offered(variables: Variables, roles: dict[str, str], lists: Iterable[str] = ()) -> Roles:
    shapes = {
        name: "pickled" if value is None else "×".join(map(str, value.shape))
        for name, value in variables.items()
    }
    unread = {name: ".list file" for name in lists if name not in shapes}
    return Roles(dict.fromkeys(ROLES, shapes | unread), roles)


def _refuse(
    cause: str, variables: Variables, roles: dict[str, str], source: str, role: str = "image"
) -> NoReturn:
    shapes = offered(variables, roles).choices["image"]
    listing = ", ".join(f"{name} ({shape})" for name, shape in list(shapes.items())[:60])
    raise UnclearInput(
        f"{source}: {cause}. Its variables are: {listing or 'none'}. Say which is which with "
        f"--map {role}=NAME; the roles are image, text, label and split, or train.image, "
        "test.label and so on." + (f" {PICKLE_REASON}" if "pickled" in shapes.values() else ""),
        offered(variables, roles),
    )
