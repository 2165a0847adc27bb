"""GRMD Explorer: image–text retrieval. docs/python.md describes these names."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from grmd_gui.api.estimators import estimator
    from grmd_gui.api.grmd import GRMD
    from grmd_gui.api.pairs import Pairs
    from grmd_gui.api.scoring import compare, evaluate, features_of, splits_of, tune
    from grmd_gui.common.errors import InputError
    from grmd_gui.data.dataset import Dataset
    from grmd_gui.data.loading import load_dataset
    from grmd_gui.evaluation.precision import average_precision
    from grmd_gui.methods.settings import Settings
    from grmd_gui.models.file import load_model, save_model
    from grmd_gui.models.training import train
    from grmd_gui.studies.searching import search

# After each product OpenBLAS's threads spin for a tenth of a second by default, on the very cores
# that ranking needs next. This takes effect unless NumPy has been imported already.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")

__all__ = [
    "GRMD",
    "Dataset",
    "InputError",
    "Pairs",
    "Settings",
    "average_precision",
    "compare",
    "estimator",
    "evaluate",
    "features_of",
    "load_dataset",
    "load_model",
    "save_model",
    "search",
    "splits_of",
    "train",
    "tune",
]
# Imported on first use, so that `grmd --help` and the window start quickly.
_HOMES = {
    "GRMD": "api.grmd",
    "Dataset": "data.dataset",
    "InputError": "common.errors",
    "Pairs": "api.pairs",
    "Settings": "methods.settings",
    "average_precision": "evaluation.precision",
    "compare": "api.scoring",
    "estimator": "api.estimators",
    "evaluate": "api.scoring",
    "features_of": "api.scoring",
    "load_dataset": "data.loading",
    "load_model": "models.file",
    "save_model": "models.file",
    "search": "studies.searching",
    "splits_of": "api.scoring",
    "train": "models.training",
    "tune": "api.scoring",
}


def __dir__() -> list[str]:
    return list(__all__)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
