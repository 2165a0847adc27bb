"""Scores shared spaces on one split's queries and gallery."""

from dataclasses import dataclass, fields, replace
from functools import cached_property

from grmd_gui.common.arrays import DIRECTIONS, Array, Direction, sides
from grmd_gui.common.errors import NothingToScore
from grmd_gui.common.memo import Memo
from grmd_gui.data.dataset import Dataset
from grmd_gui.data.notices import on_split
from grmd_gui.data.splits import Partition
from grmd_gui.evaluation.estimates import shifted
from grmd_gui.evaluation.evaluator import evaluate
from grmd_gui.evaluation.measures import Detail, Measure, Plan, headline
from grmd_gui.evaluation.task import Relevance, Task
from grmd_gui.methods.core.method import Method
from grmd_gui.methods.core.space import Index, Space
from grmd_gui.models.evaluation import Evaluation
from grmd_gui.models.model import Model
from grmd_gui.models.search import Searcher

_ESTIMATE_CELLS = 50_000_000  # about as many scores as are ranked in a third of a second
_FRAME_CELLS = 800_000  # and in a quarter of a frame
_FRAME_GALLERY, _FEWEST_QUERIES = 4000, 16


@dataclass(frozen=True, eq=False)
class Scorer:
    dataset: Dataset
    partition: Partition
    relevance: Relevance
    cutoffs: tuple[int, ...] = ()
    also: tuple[Measure, ...] = ()  # for a report, beside the usual ones

    def __getstate__(self) -> dict[str, object]:
        """What it has worked out is quicker to make again than to send."""
        return {found.name: getattr(self, found.name) for found in fields(self)}

    @cached_property
    def tasks(self) -> dict[Direction, Task]:
        return {
            side: Task.of(self.dataset, self.partition, side, self.relevance) for side in DIRECTIONS
        }

    @cached_property
    def frame_tasks(self) -> dict[Direction, Task]:
        """The samples that are scored during a drag, for those tasks that are too large for a
        frame. MAP hardly depends on the gallery's size, unless it has a cut-off."""
        found = {}
        for direction, task in self.tasks.items():
            gallery = len(task.gallery) if self.cutoffs else min(len(task.gallery), _FRAME_GALLERY)
            is_large = len(task.queries) * len(task.gallery) > 3 * _FRAME_CELLS
            if self.relevance == "class" and is_large:
                found[direction] = task.sample(
                    max(_FEWEST_QUERIES, _FRAME_CELLS // gallery), gallery
                )
        return found

    @cached_property
    def _samples(self) -> Memo:
        return Memo(2)

    @property
    def headline(self) -> Measure:
        return headline(self.relevance, self.cutoffs)

    @cached_property
    def notices(self) -> tuple[str, ...]:
        """What a reader of any figures on this split should know of it."""
        rows, notices = self.partition, []
        if rows.left_out:
            notices.append(
                f"Left out because the model was trained on them: {rows.left_out:,} of the "
                f"{rows.left_out + len(rows.queries):,} {rows.split} items."
            )
        empty = dict.fromkeys(str(task.without_relevant) for task in self.tasks.values())
        if list(empty) != ["0"]:
            counts = " pictures and ".join(empty) + (" captions" if len(empty) > 1 else "")
            notices.append(
                f"Queries with nothing relevant in the gallery, which score 0: {counts}."
            )
        if len(rows.fit):
            notices += on_split(self.dataset, rows.fit, rows.queries, rows.split)
        return tuple(notices)

    def sample(self, direction: Direction) -> int | None:
        """How many queries an estimate scores; None if it is as quick to score them all."""
        task = self.tasks[direction]
        count = max(50, _ESTIMATE_CELLS // len(task.gallery))
        return count if count < len(task.queries) else None

    def embedded(
        self, searcher: Searcher, space: Space, direction: Direction
    ) -> tuple[Array, Index]:
        """The task's queries and gallery in the space."""
        task, items = self.tasks[direction], searcher.collection.items
        asking, answering = sides(direction)
        queries = items(asking, task.queries.rows).through(space.steps(asking))
        return queries, Index(space, answering, items(answering, task.gallery.rows))

    def score(
        self,
        searcher: Searcher,
        method: Method,
        space: Space,
        direction: Direction,
        detail: Detail = "report",
        estimate: bool = False,
    ) -> Evaluation:
        """With `estimate`, a large task scores only a fixed sample of its queries."""
        task = self.tasks[direction]
        queries, index = self.embedded(searcher, space, direction)
        plan = Plan.of(task, self.cutoffs, detail)
        if detail == "report":  # every measure of partners follows from their ranks
            more = [measure for measure in self.also if not measure.is_of_partners]
            plan = replace(plan, measures=tuple(dict.fromkeys([*plan.measures, *more])))
        sample = self.sample(direction) if estimate else None
        measures = evaluate(task, lambda part: index.scores(queries[part]), plan, sample)
        return Evaluation(
            searcher, self.partition, task, method, queries, index, plan, measures, self.notices
        )

    def follow(self, exact: Evaluation, method: Method, space: Space) -> Evaluation:
        """New rankings within a frame, with the measures estimated from an `exact` evaluation of
        the window's, under nearby parameters."""
        sample = self.frame_tasks.get(exact.direction)
        if not sample:
            found = self.score(exact.searcher, method, space, exact.direction, "window", True)
            return replace(found, measures=replace(found.measures, is_rough=True))
        queries, index = self.embedded(exact.searcher, space, exact.direction)
        found = replace(exact, method=method, queries=queries, index=index)
        before = self._samples.get(exact, lambda: exact.on(sample))
        return replace(
            found, measures=shifted(exact.task, exact.measures, before, found.on(sample))
        )

    def unseen_by(self, model: Model) -> "Scorer":
        """The same, less the items that this saved model was trained on."""
        rows = self.partition
        seen = model.seen(self.dataset, rows.queries)
        if seen.all():
            raise NothingToScore(
                f"The model was trained on all {len(seen):,} {rows.split} queries of "
                f"{self.dataset.name}, so none is left to score it on."
            )
        if seen.any():
            rows = rows.without(seen)
        if model.fingerprint != self.dataset.fingerprint:  # it was fitted on other rows than ours
            rows = replace(rows, fit=rows.fit[:0])
        return replace(self, partition=rows)
