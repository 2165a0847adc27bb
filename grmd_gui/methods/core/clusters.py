"""k-means."""

import numpy as np

from grmd_gui.common.arrays import Array, blocks, squared_lengths
from grmd_gui.common.learners import learning
from grmd_gui.common.progress import check


def cluster(rows: Array, count: int, seed: int) -> Array:
    """The centres of a k-means: `count`, or fewer if there are not that many different rows."""
    with learning():
        from sklearn.cluster import KMeans

        model = KMeans(min(count, len(rows)), n_init=1, max_iter=50, random_state=seed).fit(rows)
    return model.cluster_centers_[np.unique(model.labels_)]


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
    """Lloyd's algorithm from `centres`. A centre that loses all its rows is dropped.

    This is for GRMD's neighbour search, which needs nothing else of scikit-learn. Importing that
    takes 1.2 s, where these rounds take 0.2 s for 20,000 rows and are no slower than its own.
    """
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
