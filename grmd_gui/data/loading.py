"""Opens a dataset."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from grmd_gui.common.errors import InputError, reading
from grmd_gui.common.files import bundled
from grmd_gui.data import pictures
from grmd_gui.data.assembly import Draft, assemble
from grmd_gui.data.choosing import read_file, read_folder
from grmd_gui.data.dataset import Dataset, ImportOptions
from grmd_gui.data.edit_store import stored_edits
from grmd_gui.data.editing import edited
from grmd_gui.data.names import ALL_TEST, NONE

SAMPLE = "sample"
_QUICKLY_CHECKED = 50


def load_dataset(
    path: str | os.PathLike[str],
    *,
    mapping: Mapping[str, str] | None = None,
    encoder: str | None = None,
    image_encoder: str | None = None,
    text_encoder: str | None = None,
    seed: int = 0,
    edits: bool = False,
) -> Dataset:
    """Read a feature file, table, COCO file or folder; or the word "sample".

    Parameters
    ----------
    mapping : dict, optional
        Sends roles to variables or columns that are not recognised, as in
        `{"image": "photo", "label": "aisle"}`. `{"label": "none"}` drops the labels.
    encoder, image_encoder, text_encoder : str, optional
        One model for both modalities, unless either has its own named.
    seed : int
        Deals the split where the files give none.
    edits : bool
        Apply the edits that were made in the window's Review tab.

    Raises
    ------
    InputError
        Naming the file and the cause.

    Examples
    --------
    >>> dataset = load_dataset("sample")
    >>> dataset.labels.shape == (len(dataset), len(dataset.classes))
    True
    """
    encoders = image_encoder or encoder, text_encoder or encoder
    listing = read_listing(path, ImportOptions(dict(mapping or {}), *encoders, seed))
    return replace(listing, finish=with_stored_edits if edits else None).checked()


def with_stored_edits(dataset: Dataset) -> Dataset:
    return edited(dataset, stored_edits(dataset))


@dataclass(frozen=True, eq=False)
class Listing:
    """What a dataset's tables and folders say, before any picture is opened."""

    draft: Draft
    name: str
    source: str
    options: ImportOptions
    finish: Callable[[Dataset], Dataset] | None = None  # a last step, such as applying edits
    needs_check: bool = False  # a glance would not do, since edits go by the pictures' content

    @property
    def encoders(self) -> tuple[str, str]:
        return self.draft.encoders(self.options)

    def checked(self) -> Dataset:
        """Decodes every picture that has not been seen before."""
        dataset = assemble(self.draft, self.name, self.source, self.options)
        return self.finish(dataset) if self.finish else dataset

    def at_once(self) -> Dataset:
        """Checked if that is quick, or else a glance."""
        is_quick = pictures.count_unchecked(self.draft.pictures or ()) <= _QUICKLY_CHECKED
        return self.checked() if is_quick or self.needs_check else self.glance()

    def glance(self) -> Dataset:
        """At once, and fit only to be browsed and searched."""
        return assemble(self.draft, self.name, self.source, self.options, check=False)


def read_listing(path: str | os.PathLike[str], options: ImportOptions) -> Listing:
    is_sample = path == SAMPLE
    location = bundled("sample_data") if is_sample else Path(location_of(path))
    if is_sample:
        image, text = options.image_encoder or "classic", options.text_encoder or "tfidf"
        options = replace(options, image_encoder=image, text_encoder=text)
    is_all_test = options.mapping.get("split") == ALL_TEST
    roles = (options.mapping | {"split": NONE}) if is_all_test else options.mapping
    with reading(location, "a dataset"):
        if not str(path) or not location.exists():
            raise InputError(f"{path} does not exist.")
        read = read_folder if location.is_dir() else read_file
        draft = read(location, roles)
    if is_all_test:
        draft = replace(draft, split=["test"] * len(draft.ids), in_db=None)
    if is_sample:
        return Listing(draft, "Emoji sample", SAMPLE, options)
    generic = location.stem.lower() in ("pairs", "metadata")
    name = location.parent.name if generic else location.name
    return Listing(draft, name, str(location), options)


def location_of(path: str | os.PathLike[str]) -> str:
    """The `source` that the dataset at `path` will have."""
    return SAMPLE if path == SAMPLE else os.path.abspath(os.path.expanduser(path))  # noqa: PTH100, PTH111
