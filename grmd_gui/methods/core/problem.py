"""Everything that a method may see, and a memory for the work that its refits share."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np

from grmd_gui.common.arrays import Array, Matrix, Modality, blocks
from grmd_gui.common.borrowing import Borrower
from grmd_gui.common.copies import Copies, copies_in
from grmd_gui.common.memo import Memo
from grmd_gui.methods.core.steps import Linear, Steps, apply, fused

P = ParamSpec("P")
T = TypeVar("T")
_MANY = 20_000


class FeatureRows:
    """Some rows of a feature matrix, which remember their recent passes through steps.

    A slider changes only a space's last step, so the rest of the pass is not repeated. Many
    `lean` items remember only where each pass ends, which saves a copy of their features.
    """

    def __init__(self, features: Matrix, rows: Array | None = None, lean: bool = False) -> None:
        self._lean = lean
        self._features, self._rows = features, rows
        self.count: int = features.shape[0] if rows is None else len(rows)
        self.width: int = features.shape[1]
        self.is_sparse = not isinstance(features, np.ndarray)
        self._passes = Memo(10)
        self._copies: Copies | None = None

    @property
    def copies(self) -> Copies:
        if self._copies is None:
            self._copies = copies_in(self._features, self._rows)
        return self._copies

    def at(self, positions: Array | slice) -> Matrix:
        """The features of some of the items."""
        return self._features[positions if self._rows is None else self._rows[positions]]

    def in_blocks(self) -> Iterator[tuple[slice, Matrix]]:
        """Positions and their features, so that nothing is copied whole."""
        for part in blocks(self.count, self._features.size // max(1, self._features.shape[0])):
            yield part, self.at(part)

    def sample(self, count: int) -> Matrix:
        """At most `count` of the items, evenly spaced."""
        rows = np.arange(self.count) if self._rows is None else self._rows
        return self._features[rows[:: 1 + self.count // count]]

    def is_nonnegative(self) -> bool:
        return all(block.min() >= 0 for _, block in self.in_blocks())

    def are_counts(self) -> bool:
        """Whether they look like a bag of words, however weighted: sparse, or small natural
        numbers, or mostly at their column's lowest value, which stands for an absent word."""
        if self.is_sparse:
            return True
        sample = self.at(slice(None, None, 1 + self.count // 1000))
        repeats = (sample == sample.min(axis=0)).sum(axis=0) - 1
        natural = sample == sample.round().clip(0, 10_000)
        return bool(repeats.mean() > 0.6 * (len(sample) - 1) or natural.all())

    def through(self, steps: Steps) -> Matrix:
        kept = len(steps) - 1  # the steps whose result is remembered too
        if self.count > _MANY:  # too many to keep a copy between two linear steps
            while kept > 0 and all(isinstance(step, Linear) for step in steps[kept - 1 : kept + 1]):
                kept -= 1
            kept = 0 if self._lean else kept
        if kept > 0:
            before = self.through(steps[:kept])
            return self._passes.get(steps, lambda: apply(fused(steps[kept:]), before))
        return self._passes.get(steps, lambda: apply(fused(steps), self._features, self._rows))


@dataclass(frozen=True, eq=False)
class Problem:
    images: FeatureRows
    texts: FeatureRows
    labels: Array  # (n, c) bool
    # For transductive methods: further images and texts, with no labels and in unrelated orders.
    pool: tuple[FeatureRows, FeatureRows] | None = None
    groups: Array | None = None  # (n,) near-copies share a value, and are held out together
    by_class: bool = True  # whether the task is to find a class, rather than the partner
    parts: int = 1  # features are this many equal runs of columns: the item, then its patches
    seed: int = 0
    live: bool = False  # many refits will follow, so a slower set-up pays
    hurried: bool = False  # but someone waits for this fit, so it does without what is not ready
    shared: bool = False  # image and text features are known to lie in one space
    class_names: Array | None = None  # (c, d) unit rows in that space, for a method that asks
    borrower: Borrower = field(default_factory=Borrower)  # of what other methods have prepared
    memos: dict[Any, Memo] = field(default_factory=dict)

    def items(self, modality: Modality) -> FeatureRows:
        return self.images if modality == "image" else self.texts

    @cached_property
    def in_a_hurry(self) -> "Problem":
        """It shares what is prepared."""
        return replace(self, hurried=True)

    @cached_property
    def targets(self) -> Array:
        return self.labels.astype(np.float64)

    @cached_property
    def has_words(self) -> bool:
        """Whether the text features name words. A model must then keep no single item's."""
        return self.texts.are_counts()

    @cached_property
    def near_copies(self) -> Array:
        """(n,) small numbers in a random order, equal for items that count as one."""
        n = len(self.labels)
        groups = np.arange(n) if self.groups is None else self.groups
        _, groups, sizes = np.unique(groups, return_inverse=True, return_counts=True)
        # Leaving a group out costs its size cubed, and one this large is no set of near-copies.
        groups = np.where(sizes[groups] > 50, len(sizes) + np.arange(n), groups)
        return self.rng().permutation(groups.max() + 1)[groups]

    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)


def prepared(
    function: Callable[Concatenate[Problem, P], T],
) -> Callable[Concatenate[Problem, P], T]:
    """Keep the last few results for as long as the problem lives."""

    @wraps(function)
    def remembering(problem: Problem, /, *arguments: P.args, **named: P.kwargs) -> T:
        memo = problem.memos.get(function) or problem.memos.setdefault(function, Memo(6))
        key = (*arguments, *named.items())
        return memo.get(key, lambda: function(problem, *arguments, **named))

    return remembering


def if_prepared(problem: Problem, function: Callable[..., T], *arguments: Any) -> T | None:
    """What a `prepared` function has kept for these arguments, if anything. Never waits."""
    memo = problem.memos.get(inspect.unwrap(function))
    return memo.peek(arguments) if memo else None
