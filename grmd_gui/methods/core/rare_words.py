"""Words that only one or two training items use.

In a linear map, such a word's weights are its items' own, so they show which of them made up one
caption. Counting the rare words of a pool of similar items as one word hides that, and a search
for one of them still leads to the pool.
"""

from dataclasses import dataclass

import numpy as np

from grmd_gui.common.arrays import Array, dense, unit_rows
from grmd_gui.methods.core.pooling import POOL, pools
from grmd_gui.methods.core.problem import Problem, prepared
from grmd_gui.methods.core.steps import Linear, Merge, Steps

COMMON = 3  # the items that must use a word for it to keep weights of its own
_SKETCH = 128  # random directions, along which pictures are compared


@dataclass(frozen=True, eq=False)
class Usage:
    user: Array  # (words,) an item that uses each word, or −1
    count: Array  # (words,) how many items do, up to COMMON; near-copies count as one


@prepared
def usage(problem: Problem) -> Usage:
    texts, groups = problem.texts, problem.near_copies
    width = texts.width // problem.parts  # an item's patches have only its own words
    lowest = np.min([dense(block.min(axis=0)) for _, block in texts.in_blocks()], axis=0)
    user, count = np.full(width, -1), np.zeros(width, int)
    seen = np.empty((2, 0), int)  # pairs of a word that is still rare and a group that uses it
    for part, block in texts.in_blocks():
        present = block != lowest if isinstance(block, np.ndarray) else block
        rare = np.flatnonzero(count < COMMON)
        rows, columns = present[:, rare].nonzero()
        user[rare[columns]] = part.start + rows
        seen = np.unique(np.hstack([seen, [rare[columns], groups[part][rows]]]), axis=1)
        count = np.maximum(count, np.bincount(seen[0], minlength=width).clip(max=COMMON))
        seen = seen[:, count[seen[0]] < COMMON]
    return Usage(user, count)


@prepared
def merging(problem: Problem, by_class: bool) -> Steps:
    """The step that merges the texts' rare words and drops the unused, if any is needed.

    With `by_class`, pools keep to one class where they can.
    """
    if not problem.has_words:
        return ()
    words = usage(problem)
    # Classes of two or three items are told apart by words that only two of them use.
    items, classes = problem.labels.shape
    enough = 2 if problem.by_class and items < POOL * classes else COMMON
    common = np.flatnonzero(words.count >= enough)
    rare = np.flatnonzero((words.count > 0) & (words.count < enough))
    if not len(rare):
        return ()
    users, user_of = np.unique(words.user[rare], return_inverse=True)
    kinds = _kinds(problem.labels[users]) if by_class else np.zeros(len(users), int)
    pool_of = _pools(problem, users, kinds)[user_of]
    order = np.argsort(pool_of, kind="stable")
    _, firsts = np.unique(pool_of[order], return_index=True)
    starts = np.append(np.arange(len(common)), len(common) + firsts)
    return (Merge(np.append(common, rare[order]), starts),)


def _kinds(labels: Array) -> Array:
    """A number for each set of labels that enough items have to fill a pool. The other items
    share one number, or if they are too few even together, take the commonest."""
    _, kinds, sizes = np.unique(labels, axis=0, return_inverse=True, return_counts=True)
    few = sizes[kinds] < POOL
    return np.where(few, len(sizes) if few.sum() >= POOL else sizes.argmax(), kinds)


def _pools(problem: Problem, items: Array, kinds: Array) -> Array:
    """Each item's pool, among those of its kind with similar pictures."""
    directions = problem.rng().standard_normal((problem.images.width, _SKETCH), np.float32)
    pictures = unit_rows(problem.images.through((Linear(directions),))[items].astype(float))
    pool_of = np.full(len(items), -1)
    for kind in np.unique(kinds):
        pool_of[kinds == kind] = pool_of.max() + 1 + pools(pictures[kinds == kind], POOL)
    return pool_of
