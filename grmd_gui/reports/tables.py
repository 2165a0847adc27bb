"""Comparisons as a table's headings and cells, for any renderer."""

from dataclasses import dataclass, replace

from grmd_gui.common.errors import InputError
from grmd_gui.evaluation.measures import RSUM
from grmd_gui.evaluation.naming import short_name
from grmd_gui.evaluation.significance import LEVEL
from grmd_gui.reports import captions
from grmd_gui.reports.columns import FACTS, WAY_TITLES, Column, columns_named
from grmd_gui.reports.layouts import Group, Layout
from grmd_gui.studies.results import Comparison, Entry

Heading = tuple[str, ...]  # from the widest group of columns down to the column's own name


@dataclass(frozen=True)
class Cell:
    value: str
    best: bool = False
    spread: str = ""
    is_worse: bool = False  # significantly, than the best
    citation: str = ""

    @property
    def text(self) -> str:
        return self.value + (f" ± {self.spread}" if self.spread else "") + "*" * self.is_worse


ABSENT = Cell("–")


@dataclass(frozen=True)
class Table:
    paths: list[Heading]
    rows: list[list[Cell]]
    texts: int  # how many of the first columns hold text rather than numbers
    caption: str = ""
    source: str = ""  # where the figures come from, if the user's caption has taken its place
    label: str = ""
    ours: int | None = None  # the first row of the method that stands out

    @property
    def headings(self) -> list[str]:
        return [" ".join(filter(None, path)) for path in self.paths]

    def under(self, heading: str) -> "Table":
        """The columns of text, and those of one group."""
        group = [c for c, path in enumerate(self.paths) if path[0] == heading and c >= self.texts]
        paths = [*self.paths[: self.texts], *(self.paths[column][1:] for column in group)]
        rows = [[*row[: self.texts], *(row[column] for column in group)] for row in self.rows]
        return replace(self, paths=paths, rows=rows)


def table(shown: Layout | Comparison) -> Table:
    layout = shown if isinstance(shown, Layout) else Layout.of(shown)
    entries = {e.name: e for comparison in layout.comparisons for e in comparison.entries}
    labels = {name: entry.label for name, entry in entries.items()}
    labels |= {row.name: f"{row.label} ‡" for row in layout.published}
    names = list(layout.order or labels)

    columns: dict[Heading, dict[str, Cell]] = {
        ("Method",): {n: Cell(labels[n], citation=layout.citations.get(n, "")) for n in names}
    }
    for fact in ("fidelity", "ranking"):
        if fact in layout.names_for(layout.groups[0]):
            columns[FACTS[fact],] = {n: Cell(_fact(entries.get(n), fact)) for n in names}
    texts = len(columns)
    for dataset in dict.fromkeys(group.dataset for group in layout.groups):
        columns |= _of_dataset(layout, [g for g in layout.groups if g.dataset == dataset])

    rows = [[cells.get(name, ABSENT) for cells in columns.values()] for name in names]
    ours = next((row for row, n in enumerate(names) if n in entries and entries[n].ours), None)
    source = captions.table_source(layout)
    key = captions.key_to_table(layout, any(cell.is_worse for row in rows for cell in row))
    caption = " ".join([layout.caption or source, *key])
    return Table(
        list(columns), rows, texts, caption, source * bool(layout.caption), layout.label, ours
    )


def require_measured(layout: Layout) -> None:
    """A dataset may lack a column, but not all of them."""
    scored = [entry for comparison in layout.comparisons for entry in comparison.scored]
    for column in columns_named(layout.columns):
        if scored and not any(entry.has(column.measure) for entry in scored):
            raise InputError(
                f"{column.measure.name} needs a gallery that holds the queries' partners."
                if column.measure.is_of_partners
                else f"{column.measure.name} was not measured; name it when comparing."
            )


def _fact(entry: Entry | None, fact: str) -> str:
    if not entry:
        return "published" if fact == "fidelity" else ""
    if fact == "fidelity":
        return entry.settings.method.fidelity
    return entry.done[0].rule if entry.done else ""


def _of_dataset(layout: Layout, groups: list[Group]) -> dict[Heading, dict[str, Cell]]:
    """Each direction's columns stand together; under each measure, a parameter's values."""
    names, found = layout.names_for(groups[0]), {}
    everywhere = columns_named(name for group in layout.groups for name in layout.names_for(group))
    is_one_measure = len({column.measure for column in everywhere}) == 1
    top = (groups[0].dataset,) if len(groups) < len(layout.groups) else ()
    for column in columns_named(names):
        path = [*top, "" if column.measure == RSUM else WAY_TITLES[column.way]]
        if not is_one_measure or column.measure == RSUM:
            path.append(short_name(column.measure))
        for group in groups:
            found[_heading(path, group)] = _figures(layout, group, column)
    for group in groups if "seconds" in names else ():
        seconds = {entry.name: entry.seconds for entry in group.comparison.entries}
        cells = {name: Cell(f"{s:.2f}") for name, s in seconds.items() if s is not None}
        found[_heading([*top, FACTS["seconds"]], group)] = cells
    return found


def _heading(path: list[str], group: Group) -> Heading:
    return (*path, group.setting) if group.setting else tuple(path)


def _figures(layout: Layout, group: Group, column: Column) -> dict[str, Cell]:
    """Published figures are from other runs, so they are neither the best nor tested."""
    cells = _measured(layout, group.comparison, column)
    for row in layout.published:
        value = row.figures.get((group.dataset, group.setting, column))
        if value is not None:
            cells[row.name] = Cell(column.number(value / column.scale, layout.digits))
    return cells


def _measured(layout: Layout, comparison: Comparison, column: Column) -> dict[str, Cell]:
    way, measure, splits = column.way, column.measure, comparison.protocol.splits or 1
    if not all(entry.has(measure) for entry in comparison.scored):
        return {}
    best, p_values = comparison.best(way, measure), comparison.p_values(way, measure)
    highest = best and column.number(best.mean(way, measure), layout.digits)
    cells = {}
    for entry in comparison.entries:
        if not entry.done:
            cells[entry.name] = Cell("no result" if entry.error else "")
            continue
        value = column.number(entry.mean(way, measure), layout.digits)
        if len(entry.done) < splits:
            value += f" ({len(entry.done)}/{splits})"
        has_spread = layout.spread and len(entry.done) > 1
        spread = column.number(entry.sd(way, measure), layout.digits) if has_spread else ""
        is_worse = p_values.get(entry.name, 1) < LEVEL
        cells[entry.name] = Cell(value, value == highest and not is_worse, spread, is_worse)
    return cells
