"""Reader of COCO caption files, labelled by their instances files."""

import json
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Any

from grmd_gui.common.errors import InputError, reading
from grmd_gui.data import labels
from grmd_gui.data.assembly import Draft
from grmd_gui.data.charsets import named_encoding, read_text
from grmd_gui.data.embeddings import Embeddings, find_embeddings
from grmd_gui.data.listing import files_in, folders_in
from grmd_gui.data.names import NONE, require_known_roles
from grmd_gui.data.text import tidy


def caption_files(folder: Path) -> list[Path]:
    found = files_in(folder, {".json"})
    if (folder / "annotations").is_dir():
        found += files_in(folder / "annotations", {".json"})
    return sorted(file for file in found if "captions" in file.name)


def sibling(file: Path, word: str, other: str) -> Path | None:
    """The file beside `file` whose name has `other` in place of `word`."""
    wanted = file.with_name(file.name.replace(word, other))
    return wanted if wanted != file and wanted in files_in(file.parent, {".json"}) else None


def read_coco(files: list[Path], mapping: dict[str, str]) -> Draft:
    """Given both a training and a validation file, the latter is the test split."""
    require_known_roles(mapping, ("label", "encoding", *Embeddings.ROLES), "COCO files")
    encoding = named_encoding(mapping)
    instances = {file: _instances_file(file, mapping) for file in files}
    items = [(*item, file) for file in files for item in _items(file, instances[file], encoding)]
    if not items:
        raise InputError(f"{files[0]} lists no pictures.")
    ids, paths, texts, names, origins = zip(*items, strict=True)
    split = ["train" if "train" in file.name.lower() else "test" for file in origins]
    draft = Draft(
        ids=ids,
        labels=labels.from_names(names),
        split=split if len(set(split)) == 2 else None,
        pictures=paths,
        texts=texts,
        files=(*files, *filter(None, instances.values())),
    )
    folder = files[0].parent
    outside = folder.name == "annotations" and not files_in(folder, {".npy"})
    return find_embeddings(folder.parent if outside else folder, mapping).joined(draft)


def _instances_file(file: Path, mapping: dict[str, str]) -> Path | None:
    if mapping.get("label") == NONE:
        return None
    if "label" in mapping:
        instances: Path | None = file.parent / mapping["label"]
    else:
        instances = sibling(file, "captions", "instances")
    if instances is None or not instances.is_file():
        raise InputError(
            f"{file} has no labels: its instances file is not beside it. Name that file with "
            "--map label=FILE, or go without labels with --map label=none."
        )
    return instances


def _items(
    file: Path, instances: Path | None, encoding: str | None
) -> list[tuple[str, Path, str, str]]:
    """Id, picture, caption and labels: one for each caption, then each picture without one."""
    classes: dict[Any, set[str]] = defaultdict(set)
    if instances:
        with reading(instances, "COCO instances"):
            document = _load(instances, encoding)
            names = {entry["id"]: tidy(entry["name"]) for entry in document["categories"]}
            for entry in document["annotations"]:
                classes[entry["image_id"]].add(names[entry["category_id"]])
    with reading(file, "COCO captions"):
        document = _load(file, encoding)
        files = {entry["id"]: entry["file_name"].replace("\\", "/") for entry in document["images"]}
        captions = [(entry["image_id"], entry["caption"]) for entry in document["annotations"]]
        captioned = {picture for picture, _ in captions}
        captions += [(picture, "") for picture in files if picture not in captioned]
        folder = _picture_folder(file, list(files.values())[:20])
        return [
            (tidy(files[key]), folder / files[key], tidy(text), "|".join(sorted(classes[key])))
            for key, text in captions
        ]


def _load(file: Path, encoding: str | None) -> Any:
    text = read_text(file, encoding)
    # Outlines are most of an instances file, and of no use here.
    return json.loads(text, object_hook=lambda entry: entry | {"segmentation": None})


def _picture_folder(file: Path, some_names: list[str]) -> Path:
    part = file.stem.partition("_")[2]  # captions_val2017 → val2017
    places = [
        base / inner
        for base in (file.parent, file.parent.parent)
        for inner in (part, f"images/{part}", "images", "")
    ]
    for base in (file.parent, file.parent.parent):
        with suppress(OSError):
            places += folders_in(base)
    found = (place for place in places if any((place / name).is_file() for name in some_names))
    return next(found, file.parent)
