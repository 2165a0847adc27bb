"""Semantic entity projection."""

from dataclasses import dataclass

import numpy as np

from grmd_gui.common.arrays import Array
from grmd_gui.methods.baselines.semantic import Sm
from grmd_gui.methods.core.classes import logistic
from grmd_gui.methods.core.clusters import closest, cluster
from grmd_gui.methods.core.parameters import number
from grmd_gui.methods.core.problem import Problem, prepared
from grmd_gui.methods.core.standard import Data, view
from grmd_gui.methods.core.steps import Linear, Steps


@dataclass(frozen=True)
class Sep(Sm):
    """Predicts entities, which are clusters of each class's texts, and sums them by class.

    Each modality's logistic model minimises `Sm`'s objective, with the entities as its labels.
    """

    name, title, source, fidelity = "sep", "SEP", "Huang and Peng, 2016", "reconstructed"
    directed = False

    entities: int = number(
        3, 1, 10, "Entities", "For each class: more give finer concepts.", "linear"
    )

    def classifiers(self, data: Data) -> tuple[Steps, Steps]:
        X, Y, _ = data.matrices
        membership, owners = _entities(data.problem, self.entities)
        image, text = logistic(X, membership, self.penalty), logistic(Y, membership, self.penalty)
        return (*image, Linear(owners)), (*text, Linear(owners))


@prepared
def _entities(problem: Problem, each: int) -> tuple[Array, Array]:
    """(n, entities) which items belong to each, and (entities, c) which class each is of."""
    Y, labels = view(problem, "text", True).fitted, problem.labels
    columns, owners = [], []
    for label in np.flatnonzero(labels.any(axis=0)):
        members = np.flatnonzero(labels[:, label])
        count = max(1, min(each, len(members) // 5))  # five items an entity, on average
        centres = cluster(Y[members], count, problem.seed)
        found = closest(centres, Y[members])
        for entity in np.unique(found):
            columns.append(np.isin(np.arange(len(Y)), members[found == entity]))
            owners.append(label)
    return np.column_stack(columns), np.eye(labels.shape[1])[owners]
