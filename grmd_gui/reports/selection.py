"""Some results to take away: as copies of their files, as CSV, or as one HTML page."""

import base64
import html
import io
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from string import Template

import numpy as np

from grmd_gui.common.arrays import Modality
from grmd_gui.common.errors import InputError, reading
from grmd_gui.common.files import bundled
from grmd_gui.common.guard import Guard
from grmd_gui.common.progress import track
from grmd_gui.data.dataset import Dataset
from grmd_gui.data.pictures import open_picture
from grmd_gui.reports.writing import Written, csv_text, write_text

MOST_ON_A_PAGE = 2000
_SIDE = 720  # pixels, of a picture on the page


@dataclass(frozen=True)
class Selected:
    dataset: Dataset
    modality: Modality  # of what was ranked. A picture comes with all its captions.
    rows: Sequence[int]
    ranks: Sequence[int]  # from 1
    title: str  # what was searched for

    def captions(self) -> list[list[str]]:
        texts, owners = self.dataset.texts, self.dataset.picture_of
        if not texts or self.modality == "text":
            return [[texts[row]] if texts else [] for row in self.rows]
        found: dict[int, list[str]] = {owner: [] for owner in owners[self.rows].tolist()}
        for row in np.flatnonzero(np.isin(owners, list(found))).tolist():
            if texts[row]:
                found[owners[row]].append(texts[row])
        return [found[owners[row]] for row in self.rows]


def as_files(selected: Selected, folder: Path, guard: Guard) -> Written:
    """The pictures' own files under their own names; a name that repeats gains a number."""
    pictures = selected.dataset.pictures
    if not pictures:
        raise InputError(f"{selected.dataset.name} has no pictures to copy.")
    targets: dict[Path, Path] = {}
    taken = set[str]()
    for source in dict.fromkeys(pictures[row] for row in selected.rows):
        name, number = source.name, 1
        while name.casefold() in taken:
            number += 1
            name = f"{source.stem}-{number}{source.suffix}"
        taken.add(name.casefold())
        targets[source] = folder / name
    guard.check(targets.values())
    for source, target in track(targets.items(), "Copying pictures", len(targets)):
        with guard.writing(target) as temporary, reading(source, "a picture"):
            shutil.copyfile(source, temporary)
    return Written(list(targets.values()), [])


def as_csv(selected: Selected, path: Path, guard: Guard) -> Written:
    """A row for each caption, under the columns that a dataset's table has."""
    dataset, records = selected.dataset, []
    for rank, row, captions in zip(selected.ranks, selected.rows, selected.captions(), strict=True):
        for caption in captions or [""]:
            record = {"rank": rank, "id": dataset.ids[row], "caption": caption}
            records.append(record | {"label": dataset.label_of(row), "split": dataset.split[row]})
    write_text(path, csv_text(records), guard)
    return Written([path], [])


def as_page(selected: Selected, path: Path, guard: Guard) -> Written:
    """The pictures are inside it, without their metadata. It names no folder of the user's."""
    if len(selected.rows) > MOST_ON_A_PAGE:
        raise InputError(
            f"A page holds at most {MOST_ON_A_PAGE:,} results, and {len(selected.rows):,} are "
            "selected. Export them as files or as CSV."
        )
    guard.check([path])
    items = zip(selected.ranks, selected.rows, selected.captions(), strict=True)
    figures = [
        _figure(selected.dataset, rank, row, captions)
        for rank, row, captions in track(items, "Making the page", len(selected.rows))
    ]
    count = f"{len(figures):,} result{'s' * (len(figures) != 1)}"
    page = Template((bundled("resources") / "results.html").read_text("utf-8")).substitute(
        title=html.escape(selected.title),
        about=html.escape(f"{count} from {selected.dataset.name}"),
        figures="\n".join(figures),
    )
    write_text(path, page, guard)
    return Written([path], [])


def _figure(dataset: Dataset, rank: int, row: int, captions: list[str]) -> str:
    name, picture = dataset.ids[row], ""
    if dataset.pictures:
        name, image = dataset.pictures[row].name, open_picture(dataset.pictures[row], _SIDE)
        image.thumbnail((_SIDE, _SIDE))
        image.info.clear()
        image.save(content := io.BytesIO(), "JPEG", quality=88)
        source = f"data:image/jpeg;base64,{base64.b64encode(content.getvalue()).decode()}"
        picture = f'<img src="{source}" alt="{html.escape(name)}">'
    texts = "".join(f'<p dir="auto">{html.escape(caption)}</p>' for caption in captions)
    facts = " · ".join(filter(None, [f"#{rank}", dataset.label_of(row).replace("|", ", "), name]))
    caption = f"<figcaption>{texts}<small>{html.escape(facts)}</small></figcaption>"
    return f"<figure>{picture}{caption}</figure>"
