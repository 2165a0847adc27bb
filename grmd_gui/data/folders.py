"""Reader of folders of pictures, with a `.txt` of the same stem beside or in a parallel tree."""

from pathlib import Path

from grmd_gui.common.errors import InputError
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
    require_known_roles(mapping, ("encoding", "captions", *Embeddings.ROLES), "Folders of pictures")
    paths = [file for file in files if file.suffix.lower() in pictures.SUFFIXES]
    folders = [path.relative_to(root).parts[:-1] for path in paths]
    folders, split = _without_split_level(folders)
    names = [""] * len(paths) if mapping.get("label") == NONE else _class_names(folders)
    captions = _caption_files(root, paths, files)
    present = [file for file in captions if file]
    texts = read_texts(track(present, "Reading captions"), named_encoding(mapping))
    rows = _rows([texts[file] if file else "" for file in captions], mapping.get("captions"))
    draft = Draft(
        ids=[tidy(paths[picture].relative_to(root).as_posix()) for picture, _ in rows],
        labels=labels.from_names([names[picture] for picture, _ in rows]),
        split=split and [split[picture] for picture, _ in rows],
        pictures=[paths[picture] for picture, _ in rows],
        texts=[caption for _, caption in rows],
        files=tuple(present),
        notices=() if any(names) or "captions" in mapping else _on_lines(list(texts.values())),
    )
    return find_embeddings(root, mapping).joined(draft)


def _rows(texts: list[str], unit: str | None) -> list[tuple[int, str]]:
    """Each caption with its picture's position. A picture with none keeps one row."""
    if unit in (None, "files"):
        return [(picture, tidy(text)) for picture, text in enumerate(texts)]
    if unit != "lines":
        raise InputError(f"--map captions={unit}: use captions=lines or captions=files.")
    return [(picture, line) for picture, text in enumerate(texts) for line in _lines(text) or [""]]


def _lines(text: str) -> list[str]:
    return [line for line in map(tidy, text.splitlines()) if line]


def _on_lines(texts: list[str]) -> tuple[str, ...]:
    """For data without labels, whose recalls turn on what one caption is."""
    if 2 * sum(len(_lines(text)) > 1 for text in texts) <= len(texts):
        return ()
    return (
        "Each text file is read as one caption. If each line is one, use --map captions=lines.",
    )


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
