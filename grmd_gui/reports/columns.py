"""A table's columns, from the names that users type."""

from collections.abc import Iterable
from dataclasses import dataclass

from grmd_gui.common.arrays import DIRECTIONS
from grmd_gui.evaluation.measures import MEDIAN_RANK, RSUM, Measure, maps, recalls
from grmd_gui.evaluation.naming import measure_named
from grmd_gui.studies.results import WAYS, Comparison, Way

WAY_TITLES: dict[Way, str] = {"i2t": "I2T", "t2i": "T2I", "average": "Average"}
FACTS = {"fidelity": "Fidelity", "ranking": "Ranking", "seconds": "Train (s)"}


@dataclass(frozen=True)
class Column:
    way: Way
    measure: Measure

    @property
    def scale(self) -> int:
        """The field's papers print recalls in percent."""
        return 100 if self.measure.kind == "Recall" else 1

    def number(self, value: float, digits: int | None = None) -> str:
        if self.measure == MEDIAN_RANK:
            return f"{value:.1f}".removesuffix(".0")
        usual = 1 if self.measure.is_of_partners else 3
        return f"{self.scale * value:.{usual if digits is None else digits}f}"


def columns_named(names: Iterable[str]) -> list[Column]:
    """From such as `t2i R@1`, for one direction, or `MAP`. Those of a direction come together."""
    columns = []
    for name in names:
        if name.strip().lower() not in FACTS:
            columns += _columns(name.strip())
    return sorted(dict.fromkeys(columns), key=lambda column: WAYS.index(column.way))


def _columns(name: str) -> list[Column]:
    first, _, rest = name.partition(" ")
    for way in WAYS:
        if first.lower() == way:
            return [Column(way, measure_named(rest))]
    measure = measure_named(name)
    if measure == RSUM:
        return [Column("average", RSUM)]
    return [Column(way, measure) for way in (DIRECTIONS if measure.is_of_partners else WAYS)]


def measures_in(names: Iterable[str]) -> tuple[str, ...]:
    """What must be measured to fill these columns."""
    return tuple(sorted({column.measure.name for column in columns_named(names)}))


def usual_columns(comparison: Comparison) -> list[str]:
    cutoffs = comparison.protocol.cutoffs
    measures = maps(cutoffs)
    if comparison.relevance == "pair":
        measures = [*recalls(cutoffs), MEDIAN_RANK, RSUM]
    return [measure.name for measure in measures]
