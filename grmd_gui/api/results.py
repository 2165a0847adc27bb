"""Results as a notebook wants them: short to print, a table to look at, a frame and figures."""

import html
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from grmd_gui.common.arrays import DIRECTIONS, Direction
from grmd_gui.evaluation.task import relevance_for
from grmd_gui.methods.core.applying import checked_direction
from grmd_gui.models.evaluation import Evaluation
from grmd_gui.reports import catalogue, scorecard, table_files, tables
from grmd_gui.reports.layouts import Layout
from grmd_gui.reports.plots import Size
from grmd_gui.studies.analysis import Analysis
from grmd_gui.studies.results import WAYS, Comparison

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame


class _Plotting:
    def _analysis(self, **options: Any) -> Analysis:
        raise NotImplementedError

    def plot(
        self,
        kind: str | None = None,
        *,
        direction: Direction | None = None,
        width: str | float | None = None,
        font_size: float | None = None,
        queries: Sequence[str] = (),
        vary: str | Sequence[str] = (),
        projection: str = "plane",
    ) -> "Figure":
        """Draw one of the figures of `grmd figures`.

        Parameters
        ----------
        kind : str, optional
            Such as "pr", "per-class", "precision", "recall", "sensitivity", "map" or "query". By
            default "pr" or, by pair, "recall". The last three train again.
        direction : {"i2t", "t2i"}, optional
            By default both.
        width : "column", "page" or inches, optional
        font_size : float, optional
            In points; by default 8.
        queries : ids, for "query"
        vary : str, for "sensitivity"
            As "gamma", "alpha,beta1" or "bits=16,32,64".
        projection : {"plane", "tsne"}, for "map"

        Returns
        -------
        matplotlib.figure.Figure
        """
        from grmd_gui.reports.drawing import as_matplotlib

        analysis = self._analysis(
            directions=[checked_direction(direction)] if direction else DIRECTIONS,
            queries=_tuple(queries),
            vary=_tuple(vary),
            projection=projection,
        )
        relevance = relevance_for(analysis.dataset, analysis.protocol.relevance)
        kind = kind or catalogue.usual_overviews(analysis.dataset, relevance)[0]
        return as_matplotlib(catalogue.figure(analysis, kind), Size.of(width, font_size))


class Scores(dict[Direction, Evaluation], _Plotting):
    """One method's evaluations, under "i2t" and "t2i"."""

    def __init__(self, evaluations: Mapping[Direction, Evaluation], analysis: Analysis) -> None:
        super().__init__(evaluations)
        self._source = analysis

    def __repr__(self) -> str:
        first = self["i2t"]
        scores = ", ".join(f"{side} {found.score:.3f}" for side, found in self.items())
        return f"<{first.label} on {first.dataset.name}, {first.headline.name}: {scores}>"

    def _repr_html_(self) -> str:
        rows = [map(html.escape, row) for row in scorecard.rows(self["i2t"], self["t2i"])]
        return _html(scorecard.HEADINGS, rows, scorecard.title(self["i2t"], self["t2i"]))

    def to_frame(self) -> "DataFrame":
        """A row for each measure, and the columns "i2t", "t2i" and "average"."""
        import pandas

        frame = pandas.DataFrame({side: found.values() for side, found in self.items()})
        return frame.assign(average=frame.mean(axis=1)).rename_axis("measure")

    def _analysis(self, **options: Any) -> Analysis:
        return replace(self._source, **options)


@dataclass(frozen=True, eq=False, repr=False)
class Results(Comparison, _Plotting):
    """Several methods on the same splits. Each of its `entries` has `label`, `error`, and the
    `mean` and `sd` of "i2t", "t2i" or "average"."""

    def __repr__(self) -> str:
        best = self.best("average")
        lead = (
            f"; best {best.label}, {self.headline.name} {best.mean('average'):.3f}" if best else ""
        )
        return f"<{len(self.entries)} methods on {self.dataset.name}{lead}>"

    def _repr_html_(self) -> str:
        def shown(cell: tables.Cell) -> str:
            return f"<b>{html.escape(cell.text)}</b>" if cell.best else html.escape(cell.text)

        table = tables.table(self)
        return _html(table.headings, [map(shown, row) for row in table.rows], table.caption)

    def to_frame(self, *, tidy: bool = False) -> "DataFrame":
        """The figures, for pandas.

        Parameters
        ----------
        tidy : bool
            One row for each method, split, direction and measure, with its `value`.

        Returns
        -------
        pandas.DataFrame
            By default a row for each method, indexed by its name: `label`; the headline measure as
            `i2t`, `t2i` and `average`, each with its `_sd` over the splits and its `_p` against
            the best; `seconds` and `error`.
        """
        import pandas

        if tidy:
            return pandas.DataFrame(self._values())
        frame = pandas.DataFrame({"label": entry.label} for entry in self.entries).set_axis(
            pandas.Index([entry.name for entry in self.entries], name="method")
        )
        for way in WAYS:
            frame[way] = pandas.Series({e.name: e.mean(way) for e in self.scored}, dtype=float)
        for way in WAYS:
            frame[f"{way}_sd"] = pandas.Series(
                {e.name: e.sd(way) for e in self.scored if len(e.done) > 1}, dtype=float
            )
        for way in WAYS:
            frame[f"{way}_p"] = pandas.Series(self.p_values(way), dtype=float)
        frame["seconds"] = pandas.Series({e.name: e.seconds for e in self.scored}, dtype=float)
        return frame.assign(error=[entry.error for entry in self.entries])

    def to_latex(self, columns: Sequence[str] = (), caption: str = "", label: str = "") -> str:
        """The table, as `grmd compare -o table.tex` writes it.

        Parameters
        ----------
        columns : names such as "MAP", "t2i P@10" or "seconds", optional
            A cut-off other than 1, 5 or 10 must have been among `compare`'s `measures`.
        caption, label : str, optional
        """
        layout = Layout.over({"": self}, columns=_tuple(columns), caption=caption, label=label)
        tables.require_measured(layout)
        return table_files.as_latex(layout, "grmd_gui.compare")

    def _values(self) -> Iterable[dict[str, Any]]:
        for entry in self.scored:
            for split, result in enumerate(entry.done):
                for direction, summary in result.summaries.items():
                    place = {"method": entry.name, "split": split, "direction": direction}
                    for measure in summary.measured:
                        value = summary.measures.value(measure)
                        yield place | {"measure": measure.name, "value": value}

    def _analysis(self, **options: Any) -> Analysis:
        return Analysis(self.dataset, self.entries, self.protocol, compared=self, **options)


def _tuple(given: str | Sequence[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(map(str, given))


def _html(headings: Sequence[str], rows: Iterable[Iterable[str]], caption: str) -> str:
    """The rows' cells are HTML already."""
    head = "".join(f"<th>{html.escape(heading)}</th>" for heading in headings)
    body = "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in rows)
    table = f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
    return f'<div class="tex2jax_ignore mathjax_ignore">{table}<p>{html.escape(caption)}</p></div>'
