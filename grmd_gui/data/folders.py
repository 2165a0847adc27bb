"""Reader of folders of pictures, with a `.txt` of the same stem beside or in a parallel tree."""

from pathlib import Path

from grmd_gui.common.progress import track
from grmd_gui.data import labels, listing, pictures
from grmd_gui.data.assembly import Draft
from grmd_gui.data.charsets import named_encoding, read_texts
from grmd_gui.data.embeddings import Embeddings, find_embeddings
from grmd_gui.data.names import NONE, SPLIT_WORDS, require_known_roles
from grmd_gui.data.text import tidy

_NO_CLASS = {"unlabelled", "unlabeled", "unsorted"}
_TEXT_TREES = {"text", "texts", "txt", "caption", "captions", "sentence", "sentences"}
Parts = tuple[str, ...]


def read_folders(root: Path, files: list[Path], mapping: dict[str, str]) -> Draft:
    require_known_roles(mapping, ("encoding", *Embeddings.ROLES), "Folders of pictures")
    paths = [file for file in files if file.suffix.lower() in pictures.SUFFIXES]
    folders = [path.relative_to(root).parts[:-1] for path in paths]
    folders, split = _without_split_level(folders)
    names = [""] * len(paths) if mapping.get("label") == NONE else _class_names(folders)
    captions = _caption_files(root, paths, files)
    present = [file for file in captions if file]
    texts = read_texts(track(present, "Reading captions"), named_encoding(mapping))
    draft = Draft(
        ids=[tidy(path.relative_to(root).as_posix()) for path in paths],
        labels=labels.from_names(names),
        split=split,
        pictures=paths,
        texts=[tidy(texts[file]) if file else "" for file in captions],
        files=tuple(present),
    )
    return find_embeddings(root, mapping).joined(draft)


def _class_names(folders: list[Parts]) -> list[str]:
    while len({parts[0] for parts in folders if parts}) == 1 and max(map(len, folders)) > 1:
        folders = [parts[1:] for parts in folders]  # a wrapper such as `images/`
    return [parts[0] if parts and parts[0].lower() not in _NO_CLASS else "" for parts in folders]


def _without_split_level(folders: list[Parts]) -> tuple[list[Parts], list[str] | None]:
    """A level is the split only if all its folders are named so: `train` may be a class."""
    for depth in range(max(map(len, folders))):
        level = [parts[depth].lower() if depth < len(parts) else "" for parts in folders]
        level = ["" if name in _NO_CLASS else name for name in level]
        splits = {SPLIT_WORDS.get(name) for name in level if name}
        if None in splits or len(splits) < 2:
            continue
        if "test" not in splits:  # the usual train/ and val/
            level = ["test" if SPLIT_WORDS.get(name) == "val" else name for name in level]
        rest = [
            parts[:depth] + parts[depth + 1 :] if name else ()
            for parts, name in zip(folders, level, strict=True)
        ]
        return rest, level
    return folders, None


def _caption_files(root: Path, paths: list[Path], files: list[Path]) -> list[Path | None]:
    def texts_in(tree: Path, files: list[Path]) -> dict[Parts, Path]:
        return {_place(file, tree): file for file in files if file.suffix.lower() == ".txt"}

    texts = texts_in(root, files)
    if not texts:  # the pictures' own tree was opened
        for tree in (root.with_name(name) for name in sorted(_TEXT_TREES) if root.name):
            texts |= texts_in(tree, listing.files_below(tree))
    places = [_place(path, root) for path in paths]
    # Parallel trees differ in the folder names that only one of them has.
    shared = {name for p in places for name in p[:-1]} & {name for p in texts for name in p[:-1]}

    def common(place: Parts) -> Parts:
        return (*(name for name in place[:-1] if name in shared), place[-1])

    beside = set(places)
    parallel = {common(place): file for place, file in texts.items() if place not in beside}
    return [
        texts.get(place)
        or texts.get((*place[:-1], tidy(path.name).lower()))  # photo.jpg.txt
        or parallel.get(common(place))
        for place, path in zip(places, paths, strict=True)
    ]


def _place(file: Path, root: Path) -> Parts:
    return tuple(tidy(part).lower() for part in (*file.relative_to(root).parts[:-1], file.stem))
