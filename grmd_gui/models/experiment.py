"""A trainer and a scorer for the same split: fit a method on the one, measure it on the other."""

from dataclasses import dataclass, field
from typing import Any

from grmd_gui.common.arrays import Direction
from grmd_gui.common.memo import Memo
from grmd_gui.evaluation.measures import Detail
from grmd_gui.methods.core.method import Method
from grmd_gui.models.added import Added
from grmd_gui.models.evaluation import Evaluation
from grmd_gui.models.model import Model
from grmd_gui.models.scorer import Scorer
from grmd_gui.models.trainer import Trainer

_FRAME_PRODUCTS = 3e8  # items × features × classes; the paper's Wikipedia set has 9e7


@dataclass(frozen=True, eq=False)
class Experiment:
    trainer: Trainer
    scorer: Scorer
    _for_models: Memo = field(default_factory=lambda: Memo(2), repr=False)

    def __reduce__(self) -> tuple[Any, ...]:
        return Experiment, (self.trainer, self.scorer)

    def run(
        self,
        method: Method,
        direction: Direction,
        detail: Detail = "report",
        estimate: bool = False,
        hurried: bool = False,
    ) -> Evaluation:
        """`hurried` is the trainer's, and `estimate` the scorer's."""
        searcher = self.trainer.prepare(type(method))
        space = self.trainer.fit(method, direction, hurried)
        return self.scorer.score(searcher, method, space, direction, detail, estimate)

    def rough_score(self, method: Method, direction: Direction) -> float:
        """The headline measure to about a thousandth, which is enough to choose parameters by."""
        searcher = self.trainer.prepare(type(method))
        space = self.trainer.fit_roughly(method, direction) or self.trainer.fit(method, direction)
        return self.scorer.score(searcher, method, space, direction, "headline", True).score

    def get_ready(self, method: Method, direction: Direction) -> None:
        """The method's set-up for quick refits, and the scored items' passes through it."""
        self.trainer.get_ready(method, direction)
        searcher = self.trainer.prepare(type(method))
        if space := self.trainer.fit_roughly(method, direction):
            self.scorer.embedded(searcher, space, direction)

    def is_slow(self, method: Method, direction: Direction) -> bool:
        """Whether an exact refit and score would take several frames."""
        if isinstance(method, Added):
            return False
        problem = self.trainer.problem(type(method))
        products = problem.labels.size * max(problem.images.width, problem.texts.width)
        return direction in self.scorer.frame_tasks or products > _FRAME_PRODUCTS

    def follow(self, exact: Evaluation, method: Method) -> Evaluation:
        """For a drag away from the `exact` evaluation: rough, but within a frame or two."""
        direction = exact.direction
        space = self.trainer.fit_roughly(method, direction, hurried=True)
        if not space and direction not in self.scorer.frame_tasks:
            return self.run(method, direction, "window", estimate=True, hurried=True)
        space = space or self.trainer.fit(method, direction, hurried=True)
        return self.scorer.follow(exact, method, space)

    def run_model(
        self, model: Model, direction: Direction, detail: Detail = "report"
    ) -> Evaluation:
        """Score a saved model, through its own encoders, on the items that it has not seen."""
        scorer = self._for_models.get(model, lambda: self.scorer.unseen_by(model))
        method, space = model.settings[direction], model.spaces[direction]
        return scorer.score(model.searcher(scorer.dataset), method, space, direction, detail)
