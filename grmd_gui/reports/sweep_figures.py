"""The figures of one method as its parameters vary, and of GRMD as it iterates."""

from collections.abc import Sequence

import numpy as np

from grmd_gui.common.arrays import Array
from grmd_gui.methods.core.parameters import Value
from grmd_gui.reports.figures import TITLES
from grmd_gui.reports.looks import REFERENCE
from grmd_gui.reports.plots import Figure, Heatmap, Lines, Series
from grmd_gui.reports.ticks import ticks_for
from grmd_gui.studies.results import Entry
from grmd_gui.studies.sweeps import Convergence, Sensitivity
from grmd_gui.studies.varying import Varied


def sensitivity(sweeps: Sequence[Sensitivity], entry: Entry, measure: str, caption: str) -> Figure:
    """A panel of curves for each parameter, or a heatmap for each pair of them and direction."""
    about = f"Validation {measure} of {entry.label} as"
    count = len({sweep.names for sweep in sweeps})
    is_marked = any(None not in sweep.present for sweep in sweeps)
    if len(sweeps[0].varied) == 2:
        grids = tuple(_heatmap(sweep, measure) for sweep in sweeps)
        about += " two parameters vary, with the others held fixed."
        about += " A frame marks the values in use." if is_marked else ""
        return Figure("sensitivity", grids, caption, count if count > 1 else 2, about=about)
    curves = tuple(_curves(sweeps[at::count], entry, measure) for at in range(count))
    about += f" {'each parameter' if count > 1 else curves[0].x_label} varies"
    about += ", with the other parameters held fixed."
    about += " Rings mark the values in use." if is_marked else ""
    columns = count if count <= 4 else 3
    return Figure("sensitivity", curves, caption, columns, about=about, titled=False)


def convergence(runs: Sequence[Convergence], entry: Entry, measure: str, caption: str) -> Figure:
    def panel(run: Convergence, name: str, values: Array, limit: float) -> Lines:
        series = (
            Series("Algorithm 1", values, entry.settings.method.name, entry.ours),
            Series("Direct solution", np.full(len(values), limit), REFERENCE),
        )
        steps = np.arange(len(values)) + 1
        return Lines(TITLES[run.direction], "Iteration", name, steps, series, from_zero=False)

    objectives = [panel(run, "Objective", run.objectives, run.minimum) for run in runs]
    scores = [panel(run, measure, run.scores, run.final_score) for run in runs]
    about = (
        f"GRMD's objective and {measure} after each iteration of the alternating algorithm, "
        "against those of the direct solution."
    )
    return Figure("convergence", (*objectives, *scores), caption, 2, about=about)


def _heatmap(sweep: Sensitivity, measure: str) -> Heatmap:
    rows, columns = sweep.varied
    parameters = sweep.method.parameters()
    held = [f"{parameters[name].label} = {_text(sweep.method[name])}" for name in sweep.held]
    row, column = sweep.present
    return Heatmap(
        ", ".join([TITLES[sweep.direction], *held]),
        *_labels(columns, rows),
        measure,
        tuple(map(_text, columns.values)),
        tuple(map(_text, rows.values)),
        sweep.scores,
        None if row is None or column is None else (row, column),
        of_numbers=True,
    )


def _labels(first: Varied, second: Varied) -> tuple[str, str]:
    """They are also a CSV file's columns, so they must differ."""
    if first.parameter.label == second.parameter.label:
        return first.parameter.name, second.parameter.name
    return first.parameter.label, second.parameter.label


def _curves(sweeps: Sequence[Sensitivity], entry: Entry, measure: str) -> Lines:
    """One parameter's, for each direction."""
    (varied,), method = sweeps[0].varied, entry.settings.method.name
    series = tuple(
        Series(TITLES[sweep.direction], sweep.scores, method, entry.ours, present=sweep.present[0])
        for sweep in sweeps
    )
    log = varied.parameter.scale != "linear"
    numbers = [v for v in varied.values if not isinstance(v, str) and (v > 0 or not log)]
    names = tuple(map(_text, varied.values[: len(varied.values) - len(numbers)]))
    log = log and bool(numbers)
    places = _places_before(numbers, len(names), log)
    ticks = [*zip(places, names, strict=True), *ticks_for(numbers, log, varied.chosen)]
    labels = entry.label, varied.parameter.label, measure
    x = np.array([*places, *numbers])
    return Lines(*labels, x, series, from_zero=False, log=log, ticks=tuple(ticks), names=names)


def _places_before(numbers: Sequence[float], count: int, log: bool) -> list[float]:
    """Where values that are no numbers on the axis stand, to the left of those that are."""
    if not numbers:
        return list(range(count))
    low, high = np.log10([numbers[0], numbers[-1]]) if log else (numbers[0], numbers[-1])
    places = low - 0.25 * (high - low or 1) * np.arange(count, 0, -1)
    return (10**places if log else places).tolist()


def _text(value: Value) -> str:
    return value if isinstance(value, str) else f"{value:g}"
