"""How many pictures and captions two matrices of features hold, judged by their shapes.

Items may be in rows or in columns, and there may be k texts for each image. So 100×512 beside
500×512 could be 100 pictures with five captions each, or 512 pairs in columns.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from grmd_gui.common.errors import InputError, Roles, UnclearInput
from grmd_gui.data.names import SHARED

Shape = tuple[int, ...]
WAYS = {"rows": "an item in each row", "columns": "an item in each column"}
USUAL_CAPTIONS = 5  # as in Flickr8k, Flickr30k and COCO
_FEWEST_ITEMS = 50  # a benchmark has more, so a smaller number is more likely a width


@dataclass(frozen=True)
class Reading:
    """One way to take a matrix of images and a matrix of texts."""

    way: str  # "rows", "columns", or "mixed" for one of each
    images: int
    texts: int
    widths: tuple[int, int]

    @property
    def captions_each(self) -> int:
        return self.texts // self.images

    def counts(self, size: int) -> bool:
        return size in (self.images, self.texts)


@dataclass(frozen=True)
class Shapes:
    """Those of one split's variables, or of the whole file's."""

    image: Shape
    text: Shape
    label: Shape | None
    lengths: tuple[int, ...]  # of ids, a split column or masks
    highest_index: int  # in its index vectors; 0 if it has none
    listing: str  # the variables with their shapes, for messages


def choose_readings(
    splits: Sequence[Shapes], mapping: dict[str, str], source: str
) -> list[Reading]:
    """The reading of each split. Asks where neither the file nor custom settles it."""
    way = mapping.get("items")
    if way is not None and way not in WAYS:
        raise InputError(f"--map items={way}: use rows or columns.")
    possible = [_possible(shapes, way, source) for shapes in splits]
    common_widths = set.intersection(*({r.widths for r in readings} for readings in possible))
    is_confirmed = way is not None or len({shapes.image for shapes in splits}) > 1

    chosen = []
    for shapes, readings in zip(splits, possible, strict=True):
        readings = [reading for reading in readings if reading.widths in common_widths] or readings
        is_supported = is_confirmed
        for agrees in _evidence(shapes):
            agreeing = [reading for reading in readings if agrees(reading)]
            is_supported = is_supported or bool(agreeing)
            readings = agreeing or readings
        readings = [r for r in readings if r.texts >= shapes.highest_index] or readings
        if mapping.get("space") == SHARED:
            readings = [r for r in readings if r.widths[0] == r.widths[1]] or readings
        if shapes.label is not None:
            readings = list(filter(_is_common, readings)) or readings
        reading = _customary(readings)
        if reading is None:
            raise _unclear(f"{shapes.listing}, so items could be in rows or in columns", source)
        if not is_supported and _is_miscount(reading):
            raise _unclear(
                f"the numbers of items differ, unless they are in columns: {shapes.listing}", source
            )
        chosen.append(reading)
    return chosen


def _possible(shapes: Shapes, way: str | None, source: str) -> list[Reading]:
    readings = []
    for image_way, images, image_width in _orientations(shapes.image):
        for text_way, texts, text_width in _orientations(shapes.text):
            both = image_way if image_way == text_way else "mixed"
            fits = images == texts or (
                both != "mixed" and 1 < images < texts and not texts % images
            )
            if fits and way in (None, both):
                readings.append(Reading(both, images, texts, (image_width, text_width)))
    if not readings:
        raise InputError(
            f"{source}: the numbers of items differ: {shapes.listing}. Give every picture equally "
            "many texts, or repeat its row for each of its texts."
        )
    return readings


def _orientations(shape: Shape) -> list[tuple[str, int, int]]:
    """Each way to take a variable, with its numbers of items and of features."""
    in_rows = ("rows", shape[0], math.prod(shape[1:]))  # also a network's (n, 2048, 1, 1)
    return [in_rows, ("columns", shape[1], shape[0])] if len(shape) == 2 else [in_rows]


def _evidence(shapes: Shapes) -> list[Callable[[Reading], bool]]:
    """Tests of whether a reading agrees with the other variables, the strongest first."""
    label = shapes.label or ()
    rows_agree = bool(label) and shapes.image[0] == shapes.text[0] == label[0] > 1
    return [
        lambda reading: rows_agree and reading.way == "rows",
        lambda reading: any(reading.counts(size) for size in label if size > 1),
        lambda reading: any(map(reading.counts, shapes.lengths)),
        lambda reading: reading.counts(max(label, default=0)),  # more items than classes
    ]


def _is_common(reading: Reading) -> bool:
    """Where labels fit such a reading too, another's whole ratio of texts to images is chance."""
    is_usual_rows = reading.way == "rows" and reading.captions_each == USUAL_CAPTIONS
    return reading.captions_each == 1 or is_usual_rows


def _customary(readings: list[Reading]) -> Reading | None:
    """The reading that files of this shape usually mean; None if two are about as usual."""
    by_way = {reading.way: reading for reading in readings}
    rows, columns = by_way.get("rows"), by_way.get("columns")
    if rows is None or columns is None:
        return rows or columns or max(readings, key=lambda reading: reading.texts)
    if rows.captions_each == USUAL_CAPTIONS or rows.widths == columns.widths:
        return rows

    # The numbers of items in one reading are the widths in the other.
    rows_look_right = all(map(_is_usual_width, rows.widths))
    columns_look_right = all(map(_is_usual_width, columns.widths))
    only_columns_look_right = columns_look_right and not rows_look_right
    if rows.captions_each == 1:
        if columns.captions_each == USUAL_CAPTIONS and columns_look_right:
            return columns if only_columns_look_right else None
        return None if only_columns_look_right and columns.texts > rows.texts else rows
    if only_columns_look_right and columns.texts >= _FEWEST_ITEMS:
        return columns
    if rows.texts > columns.texts:
        return rows
    return columns if not rows_look_right and columns.texts > 4 * rows.texts else None


def _is_usual_width(size: int) -> bool:
    """Networks and codebooks mostly give 128, 384, 512, 768, 4,096 and the like."""
    return 128 <= size <= 4096 and size % 64 == 0


def _is_miscount(reading: Reading) -> bool:
    """Whether what reads as columns looks more like rows of which some are missing."""
    if reading.way != "columns" or all(map(_is_usual_width, reading.widths)):
        return False
    if _is_usual_width(reading.images) and _is_usual_width(reading.texts):
        return not any(map(_is_usual_width, reading.widths))
    return reading.images < min(reading.widths)


def _unclear(cause: str, source: str) -> UnclearInput:
    return UnclearInput(
        f"{source}: {cause}. Say which with --map items=rows or items=columns.",
        Roles({"items": WAYS}),
    )
