"""Speed and memory, against the paper's algorithm and against peers, in one run."""

import grmd_gui  # noqa: F401  (before NumPy, so that every contestant has its BLAS setting)
