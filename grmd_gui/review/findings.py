"""What a review finds. Rows are the dataset's, which edits leave in place."""

from dataclasses import dataclass


@dataclass(frozen=True)
class LabelDoubt:
    rows: tuple[int, ...]  # a picture's captions that share the label
    suggested: str  # class names joined by "|"
    chance: float  # of the label that it has; 0 if it has none
    suggested_chance: float


@dataclass(frozen=True)
class CaptionDoubt:
    row: int
    outranked: float  # the share of other captions that suit its picture better
    suggested_row: int | None = None  # another suspect, whose caption seems to be this picture's
    suggested: str = ""  # that caption, where there are texts


@dataclass(frozen=True)
class Duplicates:
    pictures: tuple[tuple[int, ...], ...]  # each one's rows; the first is the one to keep
    is_exact: bool
    crosses_split: bool  # one is a query, and another is trained on

    @property
    def rows(self) -> tuple[int, ...]:
        return tuple(row for rows in self.pictures for row in rows)


@dataclass(frozen=True)
class Review:
    labels: tuple[LabelDoubt, ...] = ()  # most suspect first
    captions: tuple[CaptionDoubt, ...] = ()  # likewise
    duplicates: tuple[Duplicates, ...] = ()  # those across the split first
    unlabelled: tuple[LabelDoubt, ...] = ()  # surest first
    notices: tuple[str, ...] = ()
