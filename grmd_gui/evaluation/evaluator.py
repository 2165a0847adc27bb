"""Measures any source of scores on a task, never holding a large score matrix."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeAlias

import numpy as np

from grmd_gui.common.arrays import Array, blocks
from grmd_gui.common.errors import InputError
from grmd_gui.common.progress import check
from grmd_gui.evaluation.blocks import over_blocks
from grmd_gui.evaluation.measures import RANKS, Measure, Measures, Plan
from grmd_gui.evaluation.precision import Precisions, average_precision_of, leading_hits
from grmd_gui.evaluation.ranks import first_partner_ranks
from grmd_gui.evaluation.task import Task

# From some of the queries to their scores for the whole gallery; a matrix's `__getitem__` will do.
Scores: TypeAlias = Callable[[slice], Array]
_CELLS = 1 << 22  # scores held at once


def score_blocks(
    task: Task, scores: Scores, count: int | None = None
) -> Iterator[tuple[slice, Array]]:
    """The scores of the first `count` queries, or of all, a block at a time."""
    width = min(len(task.gallery), _CELLS // 64)  # or each product would be too thin
    for part in blocks(len(task.queries.rows[:count]), width, _CELLS):
        check()
        block, shape = scores(part), (part.stop - part.start, len(task.gallery))
        if block.shape != shape:
            raise InputError(f"These scores have shape {block.shape}, but the task needs {shape}.")
        if block.dtype != np.float32:
            block = block.astype(np.float64, copy=False)
        yield part, np.ascontiguousarray(block)


def evaluate(task: Task, scores: Scores, plan: Plan, sample: int | None = None) -> Measures:
    """With `sample`, only that many queries are scored."""
    found: list[_Block] = []
    for part, block in score_blocks(task, scores, sample):
        found += over_blocks(partial(_Block, task, plan, block, part.start), *block.shape)
    count = sum(block.count for block in found)
    unscored = np.full(len(task.queries) - count, np.nan)
    arrays = {
        name: np.concatenate([*(block.arrays[name] for block in found), unscored])
        for name in found[0].arrays
    }
    curves = {
        name: np.sum([block.curves[name] for block in found], axis=0) / count
        for name in found[0].curves
    }
    return Measures(arrays, **curves)


class _Block:
    """The measures of some rows of `scores`, whose first row is the task's query `offset`."""

    def __init__(self, task: Task, plan: Plan, scores: Array, offset: int, rows: slice) -> None:
        self.count = rows.stop - rows.start
        self.arrays: dict[str, Array] = {}
        self.curves: dict[str, Array] = {}  # summed over the queries
        scores, part = scores[rows], slice(offset + rows.start, offset + rows.stop)
        if any(measure.is_of_partners for measure in plan.measures):
            self.arrays[RANKS] = first_partner_ranks(scores, *task.links(part))
        others = [measure for measure in plan.measures if not measure.is_of_partners]
        if not others:
            return
        relevant = task.relevant(part)
        if plan.pr_curve or Measure("MAP") in others:
            precisions = Precisions(scores, relevant)
            self.arrays["MAP"] = precisions.averages()
            if plan.pr_curve:
                self.curves["pr_curve"] = precisions.summed_curve()
        depth = max(plan.precision_depth, *(measure.cutoff or 0 for measure in others))
        if depth:
            hits = leading_hits(scores, relevant, depth)
            self._measure_leading(hits, others, plan)
            if plan.precision_depth:  # as with AP, a query with nothing relevant counts as 0
                shares = 1 / np.count_nonzero(relevant, axis=1).clip(min=1)
                self.curves["found_curve"] = (hits * shares[:, None]).sum(axis=0).cumsum()

    def _measure_leading(self, hits: Array, measures: list[Measure], plan: Plan) -> None:
        for measure in measures:
            if measure.kind == "Precision":
                assert measure.cutoff
                # As trec_eval has it, places past the gallery's end count as misses.
                self.arrays[measure.name] = hits[:, : measure.cutoff].sum(axis=1) / measure.cutoff
            elif measure.cutoff:
                self.arrays[measure.name] = average_precision_of(hits[:, : measure.cutoff])
        if plan.precision_depth:
            found = hits.sum(axis=0).cumsum()
            self.curves["precision_curve"] = found / np.arange(1, len(found) + 1)
