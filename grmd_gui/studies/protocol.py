"""The evaluation protocol: which split is scored, against what, and by which measures."""

from dataclasses import dataclass

from grmd_gui.common.errors import InputError
from grmd_gui.data.dataset import Dataset
from grmd_gui.data.splits import Gallery, Partition, Split, partition, tuning_folds
from grmd_gui.evaluation.naming import measure_named
from grmd_gui.evaluation.task import Relevance, relevance_for
from grmd_gui.models.encodings import Encodings
from grmd_gui.models.experiment import Experiment
from grmd_gui.models.scorer import Scorer
from grmd_gui.models.trainer import Trainer


@dataclass(frozen=True)
class Protocol:
    split: Split = "test"
    gallery: Gallery | None = None
    splits: int | None = None  # seeded random splits; None for the dataset's own
    cutoffs: tuple[int, ...] = ()  # the first is the headline measure's
    seed: int = 0
    budget: int = 0  # of tuning on validation data, for each method and split
    relevance: Relevance | None = None  # None for the dataset's default
    also: tuple[str, ...] = ()  # further measures, by name

    def __post_init__(self) -> None:
        if self.split not in ("test", "validation"):
            raise InputError(f'The split is "validation" or "test", not {self.split!r}.')
        if self.gallery not in (None, "test", "train", "db"):
            raise InputError(f'The gallery is "test", "train" or "db", not {self.gallery!r}.')
        if min(self.splits or 0, self.budget, self.seed) < 0:
            raise InputError("The splits, the budget and the seed cannot be negative.")
        if any(cutoff < 1 for cutoff in self.cutoffs):
            raise InputError(f"A cut-off must be at least 1, not {min(self.cutoffs)}.")

    def trainer(self, dataset: Dataset, live: bool = False) -> Trainer:
        rows = partition(dataset, self.split, self._gallery(dataset), self.seed)
        return self._trainer(dataset, rows, live)

    def experiment(self, dataset: Dataset, live: bool = False) -> Experiment:
        return self.experiment_with(self.trainer(dataset, live))

    def experiment_with(self, trainer: Trainer) -> Experiment:
        """For a trainer that is prepared already."""
        also = tuple(map(measure_named, self.also))
        scorer = Scorer(trainer.dataset, trainer.partition, trainer.relevance, self.cutoffs, also)
        return Experiment(trainer, scorer)

    def tuning_folds(self, dataset: Dataset) -> list[Experiment]:
        """To choose parameters on. They hold none of the queries that this protocol scores."""
        folds = tuning_folds(dataset, self.split, self._gallery(dataset), self.seed)
        return [self.experiment_with(self._trainer(dataset, rows, live=True)) for rows in folds]

    def _gallery(self, dataset: Dataset) -> Gallery | None:
        """By pair, only the queries' own split holds anything relevant."""
        by_pair = relevance_for(dataset, self.relevance) == "pair"
        return self.gallery or ("test" if by_pair else None)

    def _trainer(self, dataset: Dataset, rows: Partition, live: bool) -> Trainer:
        relevance = relevance_for(dataset, self.relevance)
        return Trainer(Encodings(dataset, rows.fit), rows, relevance, self.seed, live)
