"""What a folder holds, sorted by kind. Nothing here decides how it is read."""

import os
import re
from collections import defaultdict
from collections.abc import Collection
from functools import cached_property
from pathlib import Path

from grmd_gui.data import formats, listing
from grmd_gui.data.assembly import Draft
from grmd_gui.data.embeddings import Embeddings, shard_folders
from grmd_gui.data.folder_names import without_mirrors
from grmd_gui.data.glimpses import Glimpse, glimpse, is_numbers
from grmd_gui.data.locating import folded
from grmd_gui.data.names import SPLIT_WORDS, meaning
from grmd_gui.data.sidecars import are_numbers, find_sidecars, read_captions

FEW = 10  # pictures; fewer than this, beside other data, are its figures
_SECONDARY = re.compile(r"\blemma\b|^instances")  # beside Flickr8k's and COCO's captions
_MOST_TABLES = 400  # that are looked into, from the top down
_SHARD = re.compile(r"-\d+-of-\d+(-\w+)?$|[-_]\d{1,3}$|(^|[-_])0\d+$")
_SPLIT = re.compile(rf"(?<![a-z])({'|'.join(sorted(SPLIT_WORDS, key=len, reverse=True))})")


class Survey:
    """Each part is looked for only when it is asked for."""

    def __init__(self, folder: Path, mapping: dict[str, str]) -> None:
        self.folder, self._mapping = folder, mapping

    @cached_property
    def files(self) -> list[Path]:
        return listing.files_below(self.folder)

    @property
    def precomputed_folders(self) -> list[Path]:
        return [path for path in listing.folders_in(self.folder) if "precomp" in path.name.lower()]

    @cached_property
    def pictures(self) -> list[Path]:
        return without_mirrors(list(filter(formats.is_picture, self.files)), self.folder)

    @cached_property
    def sidecars(self) -> dict[Path, Path]:
        """Picture → the file with its caption."""
        return find_sidecars(self.folder, self.pictures, self.files)

    @cached_property
    def has_captions(self) -> bool:
        """Whether the sidecars hold captions, judged by a few: they may hold anything."""
        files = list(self.sidecars.values())
        texts = list(read_captions(files[:: len(files) // 20 + 1], "utf-8").values())
        return any(texts) and not are_numbers(texts)

    @cached_property
    def features(self) -> list[Path]:
        """Files of variables, and folders of shards. Failing those, matrices written as text."""
        found = [*listing.files_in(self.folder, formats.FEATURES), *shard_folders(self.folder)]
        if found or len(self.pictures) >= FEW:
            return found
        texts = listing.files_in(self.folder, formats.TEXT_TABLES)[:_MOST_TABLES]
        numbers = [file for file in texts if meaning(file.stem).role and is_numbers(file)]
        return numbers if len(numbers) > 1 else []

    @cached_property
    def has_embeddings(self) -> bool:
        """Whether its NPY files may be the features of a table's or a folder's items. With labels
        or splits of their own, they are a dataset by themselves."""
        arrays = [path for path in self.features if path.is_dir() or path.suffix == ".npy"]
        meanings = [meaning(path.stem) for path in arrays]
        roles = {found.role for found in meanings}
        is_whole = {"image", "text"} <= roles and (
            "label" in roles or any(m.split for m in meanings)
        )
        is_named = bool(roles & {"image", "text"}) or bool(self._mapping.keys() & Embeddings.ROLES)
        return is_named and not is_whole

    @cached_property
    def tables(self) -> list[Glimpse]:
        """A glimpse of each file that might be one."""
        sidecars = set(self.sidecars.values())
        others = [file for file in self.files if file not in sidecars]
        found = [file for file in others if formats.suffix_of(file) in formats.TABLES]
        found = [file for file in self._of_no_picture(found) if not _SECONDARY.search(file.name)]
        found.sort(key=lambda file: len(file.parts))
        return [glimpse(file, self._mapping) for file in found[:_MOST_TABLES]]

    @cached_property
    def caption_tables(self) -> list[Glimpse]:
        """Those that list its pictures with a column of captions or, failing that, of any words."""
        tables = list(filter(self.lists_its_pictures, self.tables))
        named = [table for table in tables if "text" in table.roles]
        return named or [table for table in tables if table.has_words]

    def lists_its_pictures(self, table: Glimpse) -> bool:
        """Whether the table names pictures that are here, or that are where it says."""
        places = (table.path.parent / name.replace("\\", "/") for name in table.names[:20] if name)
        return table.names_some_of(self._stems) or any(map(os.path.isfile, places))

    def unused_by(self, draft: Draft) -> tuple[str, ...]:
        """The names of the other files. A captioned picture's further sidecars do not count."""
        used = {*(draft.pictures or ()), *(draft.files if any(draft.texts or ()) else ())}
        others = [file for file in self.files if file not in used and os.path.isfile(file)]  # noqa: PTH113
        if others and any(draft.texts or ()):
            others = self._of_no_picture(others)
        return tuple(map(self.name_of, others))

    def unused_tables(self, used: Collection[Path]) -> tuple[str, ...]:
        tables = listing.files_in(self.folder, formats.TABLES)
        return tuple(path.name for path in tables if path not in used)

    def name_of(self, path: Path) -> str:
        return "/".join(path.parts[len(self.folder.parts) :])

    def _of_no_picture(self, files: list[Path]) -> list[Path]:
        """Less the further sidecars of pictures that have one."""
        names = {path.stem for path in self.pictures}
        if not any(file.stem in names for file in files):  # which saves looking for sidecars
            return files
        stems = {path.with_suffix("") for path in self.sidecars}
        return [file for file in files if file.with_suffix("") not in stems]

    @cached_property
    def _stems(self) -> set[str]:
        return {folded(path.stem) for path in self.pictures}


def families(tables: list[Path]) -> list[list[Path]]:
    """Tables that are parts of one: named alike, but for a split or a shard's number. Only the
    families nearest the top count."""
    found = defaultdict(list)
    for path in sorted(tables, key=listing.natural_order):
        stem = _SPLIT.sub("", _SHARD.sub("", path.stem.lower()))
        found[len(path.parts), stem, formats.suffix_of(path)].append(path)
    top = min((depth for depth, _, _ in found), default=0)
    return [paths for (depth, _, _), paths in found.items() if depth == top]
