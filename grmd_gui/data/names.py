"""What the usual names of variables, columns, files and folders mean."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from grmd_gui.common.errors import InputError

SPLIT_WORDS = {
    **dict.fromkeys(["tr", "trn", "train", "training", "trainset", "restval"], "train"),
    **dict.fromkeys(["val", "valid", "validation", "validate", "valset", "dev"], "val"),
    **dict.fromkeys(["te", "tst", "test", "testing", "testset", "query", "qu"], "test"),
    **dict.fromkeys(["db", "database", "retrieval", "re", "gallery"], "db"),
}
SPLITS = ("train", "val", "test", "db")
SPLIT_TITLES = {"train": "Training", "val": "Validation", "test": "Test", "db": "Database"}
NONE = "none"  # mapped to a role, says that the file has nothing for it
FOLDERS = "folders"  # mapped to `label`, takes folders' names as classes whatever they look like
FEATURES, PICTURES = "features", "pictures"  # mapped to `read`, as a table's name may be
ALL_TEST = "all-test"  # mapped to `split`, makes every pair a test pair
SHARED = "shared"  # mapped to `space`, says that images and texts lie in one space

# In order of precedence: `tr_img_lab` holds labels, and `label_names` names.
_ROLE_WORDS = {
    "names": "names name categories classes classnames",
    "id": "id ids filenames paths files",
    "index": "ind inds idx index indices indexes mask",
    "label": "l lab labs lbl label labels cat category class gnd gt target targets",
    "image": "i x x1 im ims img imgs image images visual",
    "text": "t x2 txt txts text texts tag tags caps caption captions",
    "y": "y",  # texts in `XAll YAll LAll`, labels in `X1 X2 Y`
    "split": "split splits subset partition",
}
_ANY_SPLIT = re.compile("|".join(word for word in SPLIT_WORDS if len(word) > 2), re.IGNORECASE)
_VIEWS = {"{1}": "image", "{2}": "text"}  # in a cell array, as is the custom
_KNOWN = {*SPLIT_WORDS, *" ".join(_ROLE_WORDS.values()).split(), "all", "features", "feat", "fea"}
_LONG_WORD = "|".join(sorted((word for word in _KNOWN if len(word) > 1), key=len, reverse=True))


@dataclass(frozen=True)
class Meaning:
    role: str | None
    split: str | None


def meaning(name: str) -> Meaning:
    """Read a name such as `I_tr_CNN`, `teImgCat` or `data.split.ind_train`.

    The last part speaks first; enclosing structs and files fill in what it leaves open.
    """
    role = split = None
    name, view = re.sub(r"\{\d+\}$", "", name), _VIEWS.get(name[-3:])
    for depth, part in enumerate(reversed(name.split("."))):
        words = _words(part)
        roles = [role for role, known in _ROLE_WORDS.items() if words & set(known.split())]
        splits = {SPLIT_WORDS[word] for word in words & SPLIT_WORDS.keys()}
        if roles and (depth == 0 or len(roles) == 1):
            role = role or roles[0]
        if len(splits) == 1:
            split = split or splits.pop()
    if view and role in (None, "image"):
        role = view
    if role == "names" and (split or _words(name) & set(_ROLE_WORDS["image"].split())):
        role = "id"
    if split and role in (None, "split"):
        role = "index"
    return Meaning(role, split)


def split_in(name: str) -> str | None:
    """The split that a file's name or path speaks of, if it is just one."""
    if not _ANY_SPLIT.search(name):  # quickly, for a folder of thousands
        return None
    splits = {SPLIT_WORDS[word] for word in _words(name) & SPLIT_WORDS.keys() if len(word) > 2}
    return splits.pop() if len(splits) == 1 else None


def require_known_roles(mapping: Mapping[str, str], roles: Collection[str], owners: str) -> None:
    """Refuse a role that is neither among a reader's own `roles` nor common to all readers."""
    common = {"label": NONE, "split": NONE, "space": SHARED}
    for role, value in mapping.items():
        if role in roles or role.startswith("split:") or common.get(role) == value:
            continue
        known = [*roles, *(f"{name}={only}" for name, only in common.items() if name not in roles)]
        raise InputError(f"--map {role}={value} does not apply. {owners} have: {', '.join(known)}.")


def _words(name: str) -> set[str]:
    """The words in a name, whether joined by punctuation, by capitals or by nothing."""
    words = {word.lower() for word in re.findall(r"[A-Z]?[a-z]{2,}\d*", name)}
    for token in re.findall(r"[a-z0-9]+", name.lower()[:80]):
        glued = re.fullmatch(f"([iltxy]??)((?:{_LONG_WORD})+)", token)
        lettered = re.fullmatch(f"({'|'.join(SPLIT_WORDS)})([iltxy])", token)  # as in trainX
        if glued:
            letter, rest = glued.groups()
            words.update([letter, *re.findall(_LONG_WORD, rest)])
        elif lettered:
            words.update(lettered.groups())
        else:
            words.add(token)
    return words
