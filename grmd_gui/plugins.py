"""What a method of your own is written with. docs/your-method.md has examples."""

from grmd_gui.methods.core.from_torch import from_torch
from grmd_gui.methods.core.method import Method
from grmd_gui.methods.core.parameters import choice, number
from grmd_gui.methods.core.problem import Problem
from grmd_gui.methods.core.space import Space
from grmd_gui.methods.core.standard import Data, Projection
from grmd_gui.methods.core.steps import Function, Kernel, Linear

__all__ = [
    "Data",
    "Function",
    "Kernel",
    "Linear",
    "Method",
    "Problem",
    "Projection",
    "Space",
    "choice",
    "from_torch",
    "number",
]
