"""The protocol that every method follows."""

import dataclasses
from abc import ABC, abstractmethod
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar, Literal, Self, TypeAlias

import numpy as np

from grmd_gui.common.arrays import MODALITIES, Direction
from grmd_gui.common.errors import InputError, running
from grmd_gui.methods.core.parameters import Parameter, Value
from grmd_gui.methods.core.problem import Problem, prepared
from grmd_gui.methods.core.space import RULES, Space
from grmd_gui.methods.core.steps import Linear

Need: TypeAlias = Literal["training pairs", "labels", "a shared space"]
NEEDS: tuple[Need, ...] = ("training pairs", "labels", "a shared space")
_COMMON_IMPORTS = ("numpy.ma", "numpy.random", "psutil")  # NumPy loads the first two lazily


@dataclasses.dataclass(frozen=True)
class Method(ABC):
    """A method at particular parameter values: a frozen dataclass whose fields declare them."""

    name: ClassVar[str]
    title: ClassVar[str]
    source: ClassVar[str]
    # checked: against the authors' code; textbook: the standard form; reconstructed: our own
    # objective, from a description; original: this project's.
    fidelity: ClassVar[str]
    needs: ClassVar[tuple[Need, ...]] = ("training pairs", "labels")
    transductive: ClassVar[bool] = False  # sees the features of the items it will be scored on
    # A method whose fit ignores the direction sets this to False, and is then fitted only once.
    directed: ClassVar[bool] = True
    quick: ClassVar[bool] = False  # refits take moments, so its sliders can show their traces
    budget: ClassVar[int] = 60  # the settings that tuning tries for each direction, by default
    uses_patches: ClassVar[bool] = False
    uses_class_names: ClassVar[bool] = False  # where there is a shared space to put them in
    max_pairs: ClassVar[int | None] = None
    order: ClassVar[tuple[str, ...]] = ()  # parameters to list first
    late_imports: ClassVar[tuple[str, ...]] = ()  # the modules that `fit` imports as it runs
    is_own: ClassVar[bool] = False  # the user's, and not the package's
    file: ClassVar[Path | None] = None  # that its code, or its results, were read from

    def __init_subclass__(cls) -> None:
        # A subclass may use the direction that its parent ignores, so each class says for itself.
        cls.directed = vars(cls).get("directed", True)

    def __post_init__(self) -> None:
        for parameter in self.parameters().values():
            object.__setattr__(self, parameter.field, parameter.checked(self[parameter.name]))

    @abstractmethod
    def fit(self, problem: Problem, direction: Direction) -> Space: ...

    def space(self, problem: Problem, direction: Direction) -> Space:
        """`fit`, remembered, and shared by both directions if the method is not `directed`."""
        return _fitted(problem, self, direction if self.directed else "i2t")

    def get_ready(self, problem: Problem, direction: Direction) -> None:  # noqa: B027  (optional)
        """Any slow set-up that makes refits quick, for a caller who has time to spare."""

    def rough_space(self, problem: Problem, direction: Direction) -> Space | None:
        """Close to `space` and far quicker, to show while a slider moves; None if there is none."""
        return None

    @classmethod
    def warm_up(cls) -> None:
        """Import now what a fit would, so that timing the fit does not count the imports."""
        for module in cls.imports():
            import_module(module)

    @classmethod
    def imports(cls) -> list[str]:
        """The late imports of this class and of those that it builds on."""
        modules = list(_COMMON_IMPORTS)
        for parent in cls.__mro__:
            modules += vars(parent).get("late_imports", ())
        return modules

    @classmethod
    def parameters(cls) -> dict[str, Parameter]:
        return _parameters(cls)

    @classmethod
    def label(cls, patches: bool = True) -> str:
        """The name for tables and legends, which never passes a reconstruction off as more."""
        style = "-style" if cls.fidelity == "reconstructed" else ""
        lacking = " (no patches)" if cls.uses_patches and not patches else ""
        return cls.title + style + lacking + (" †" if cls.transductive else "")

    @classmethod
    def summary(cls) -> str:
        return " ".join((cls.__doc__ or "").split("\n\n")[0].split())

    @classmethod
    def why_too_large(cls, pairs: int) -> str | None:
        if not cls.max_pairs or pairs <= cls.max_pairs:
            return None
        return (
            f"{cls.title} does not scale past {cls.max_pairs:,} pairs, and this data has "
            f"{pairs:,}. GRMD and calibrated matching have no such limit."
        )

    def __getitem__(self, name: str) -> Any:
        return getattr(self, self._parameter(name).field)

    def values(self) -> dict[str, Value]:
        return {name: self[name] for name in self.parameters()}

    def changed(self, values: dict[str, Any]) -> Self:
        return dataclasses.replace(self, **{self._parameter(n).field: v for n, v in values.items()})

    def _parameter(self, name: str) -> Parameter:
        if name not in self.parameters():
            known = ", ".join(self.parameters())
            raise InputError(f"{self.title} has no parameter {name!r}. It has: {known}.")
        return self.parameters()[name]


@cache
def _parameters(method: type[Method]) -> dict[str, Parameter]:
    fields = [field for field in dataclasses.fields(method) if "parameter" in field.metadata]
    names = ["lambda" if field.name == "lam" else field.name for field in fields]
    found = {}
    for name, field in zip(names, fields, strict=True):
        declared = field.metadata["parameter"]
        found[name] = dataclasses.replace(declared, name=name, label=declared.label or name)
    numbers_first = sorted(found, key=lambda name: bool(found[name].choices))
    return {name: found[name] for name in (*method.order, *numbers_first)}


@prepared
def _fitted(problem: Problem, method: Method, direction: Direction) -> Space:
    if not method.is_own:
        return method.fit(problem, direction)
    with running(method.title):
        space = method.fit(problem, direction)
        _try_out(space, problem, method.title)
    return space


def _try_out(space: Any, problem: Problem, title: str) -> None:
    """A user's space fails here, where the message can say why, and not in the midst of scoring."""
    if not isinstance(space, Space):
        raise InputError(f"{title}'s fit must return a Space, not {type(space).__name__}.")
    if space.rule not in RULES:
        raise InputError(
            f"{title}'s ranking must be one of {', '.join(RULES)}; not {space.rule!r}."
        )
    try:
        images, texts = (space.embed(side, problem.items(side).sample(8)) for side in MODALITIES)
    except ValueError as error:
        shapes = (
            [step.matrix.shape for step in space.steps(side) if isinstance(step, Linear)]
            for side in MODALITIES
        )
        raise InputError(
            f"{title}'s steps do not fit together. A Linear's matrix is (inputs, outputs); the "
            f"images' are {next(shapes)} and the texts' {next(shapes)}, for "
            f"{problem.images.width} and {problem.texts.width} features."
        ) from error
    if images.shape[1:] != texts.shape[1:] or images.ndim != 2:
        raise InputError(
            f"{title} maps some images to shape {images.shape} and their texts to {texts.shape}. "
            "They must lie in one space."
        )
    if not (np.isfinite(images).all() and np.isfinite(texts).all()):
        raise InputError(f"{title} gives NaN or infinity; its training may have diverged.")
