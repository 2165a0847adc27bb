"""A trainer and a scorer for the same split: fit a method on the one, measure it on the other."""

from dataclasses import dataclass, field
from typing import Any

from grmd_gui.common.arrays import Direction
from grmd_gui.common.memo import Memo
from grmd_gui.evaluation.measures import Detail
from grmd_gui.methods.core.method import Method
from grmd_gui.models.evaluation import Evaluation
from grmd_gui.models.model import Model
from grmd_gui.models.scorer import Scorer
from grmd_gui.models.trainer import Trainer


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
        once: bool = False,
    ) -> Evaluation:
        """`once` is the trainer's, and `estimate` the scorer's."""
        searcher = self.trainer.prepare(type(method))
        space = self.trainer.fit(method, direction, once)
        return self.scorer.score(searcher, method, space, direction, detail, estimate)

    def run_model(
        self, model: Model, direction: Direction, detail: Detail = "report"
    ) -> Evaluation:
        """Score a saved model, through its own encoders, on the items that it has not seen."""
        scorer = self._for_models.get(model, lambda: self.scorer.unseen_by(model))
        method, space = model.settings[direction], model.spaces[direction]
        return scorer.score(model.searcher(scorer.dataset), method, space, direction, detail)
