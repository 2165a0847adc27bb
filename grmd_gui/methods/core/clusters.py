"""k-means.

scikit-learn's fits swap the process's warning filters and limit its threads, neither of which is
safe while another thread works.
"""

import numpy as np

from grmd_gui.common.arrays import Array, blocks, squared_lengths
from grmd_gui.common.progress import check


def cluster(rows: Array, count: int, seed: int) -> Array:
    """The centres of a k-means: `count`, or fewer if there are not that many different rows."""
    return refined(rows, _scattered(rows, count, seed), 50)


def closest(centres: Array, rows: Array) -> Array:
    """(len(rows),) the position of each row's nearest centre."""
    halves = squared_lengths(centres) / 2
    found = np.empty(len(rows), int)
    for part in blocks(len(rows), len(centres), 1 << 20):
        closeness = rows[part] @ centres.T
        closeness -= halves
        found[part] = closeness.argmax(axis=1)
    return found


def refined(rows: Array, centres: Array, rounds: int) -> Array:
    """Lloyd's algorithm from `centres`. A centre that loses all its rows is dropped."""
    owners = np.full(len(rows), -1)
    for _ in range(rounds):
        check()
        before, owners = owners, closest(centres, rows)
        if np.array_equal(before, owners):
            break
        centres = means(rows, owners)
    return centres


def means(rows: Array, owners: Array) -> Array:
    """The mean of the rows of each value in `owners`, in the order of those values."""
    from scipy.sparse import csr_array

    _, owners, sizes = np.unique(owners, return_inverse=True, return_counts=True)
    shares = (1 / sizes[owners]).astype(rows.dtype)
    return csr_array((shares, (owners, np.arange(len(rows))))) @ rows


def _scattered(rows: Array, count: int, seed: int) -> Array:
    """Greedy k-means++ (Arthur and Vassilvitskii, 2007): each centre is the best of a few rows,
    drawn in proportion to their squared distance from the centres so far."""
    rng, size, lengths = np.random.RandomState(seed), len(rows), squared_lengths(rows)

    def squared_from(chosen: Array) -> Array:
        return (lengths[chosen, None] + lengths - 2 * rows[chosen] @ rows.T).clip(min=0)

    centres = [int(size * rng.random())]
    gaps = squared_from(np.array(centres))[0]
    tries = 2 + int(np.log(min(count, size)))
    while len(centres) < count and gaps.max() > 1e-12 * lengths.max():
        check()
        drawn = rng.choice(size, tries, p=gaps / gaps.sum())
        narrowed = np.minimum(gaps, squared_from(drawn))
        best = narrowed.sum(axis=1).argmin()
        centres.append(drawn[best])
        gaps = narrowed[best]
    return rows[centres]
