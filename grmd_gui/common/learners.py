"""Calling scikit-learn safely from several threads.

Its fits and input checks swap the process's warning filters, and k-means its thread limits, and
then put back what they found. Two that overlap can each put back the other's, for good.
"""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from grmd_gui.common.progress import check

_turn = threading.RLock()


@contextmanager
def learning() -> Iterator[None]:
    """Run the block while no other thread is in one. The wait can be cancelled.

    Repeated rows and early stops draw a `ConvergenceWarning` that users can do nothing about, so
    it is silenced. Importing scikit-learn changes the filters too, so import it inside the block.
    """
    check()
    while not _turn.acquire(timeout=0.05):
        check()
    try:
        with warnings.catch_warnings():
            from sklearn.exceptions import ConvergenceWarning

            warnings.simplefilter("ignore", ConvergenceWarning)
            yield
    finally:
        _turn.release()
