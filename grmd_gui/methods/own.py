"""Methods from outside the package: a class in a user's file, or an installed entry point."""

import dataclasses
import inspect
import re
import sys
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import xxhash

from grmd_gui.common.errors import InputError, reading, running
from grmd_gui.methods.core.method import Method

ENTRY_POINTS = "grmd_gui.methods"
_IN_FILE = re.compile(r"(?P<file>.+\.py)(:(?P<name>\w*))?", re.IGNORECASE)


def names_a_file(text: str) -> bool:
    return bool(_IN_FILE.fullmatch(text))


def from_file(text: str) -> type[Method]:
    """The method that `my.py:Class` names. A file with only one needs no `:Class`."""
    parts = _IN_FILE.fullmatch(text)
    assert parts
    path = Path(parts["file"]).expanduser().absolute()
    found = methods_in(path)
    if not parts["name"] and len(found) == 1:
        return next(iter(found.values()))
    if parts["name"] not in found:
        raise InputError(
            f"{text} names no method. Write {path.name}:CLASS, with one of {', '.join(found)}."
        )
    return found[parts["name"]]


def methods_in(path: Path) -> dict[str, type[Method]]:
    """Runs the file, and gives the methods that it defines by their classes' names."""
    with reading(path, "Python"):
        code = path.read_bytes()
    module, found = _module(path, code), {}
    for name, value in vars(module).items():
        if _is_method(value) and value.__module__ == module.__name__:
            found[name] = adopted(value)
            value.file = path
    if not found:
        raise InputError(
            f"{path} defines no method. One is a subclass of grmd_gui.plugins.Projection with a "
            "`project` function, or of Method with a `fit` function."
        )
    return found


def from_entry_point(point: Any) -> type[Method]:
    with running(f"Loading the method {point.name} from {point.value}"):
        found = point.load()
    if _is_method(found):
        found.name = point.name.lower()
    return adopted(found)


def adopted(method: Any) -> type[Method]:
    """A user's class, with whatever it leaves unsaid filled in."""
    if not _is_method(method):
        raise InputError(
            f"{getattr(method, '__name__', repr(method))[:80]} is not a method: give a name, "
            "Settings, or a subclass of grmd_gui.plugins.Method that defines `fit`."
        )
    if method.__module__.startswith("grmd_gui.") or vars(method).get("is_own"):
        return method
    title = method.__name__
    unsaid = {
        "name": re.sub(r"(?<=[a-z])(?=[A-Z])|_", "-", title),
        "title": title,
        "source": "",
        "fidelity": "own",
    }
    for key, value in unsaid.items():
        setattr(method, key, vars(method).get(key, value))
    method.name = method.name.lower()
    if "__dataclass_fields__" not in vars(method):
        method.__doc__ = method.__doc__ or "A method of your own."
        with running(f"Declaring {title}"):
            dataclasses.dataclass(frozen=True)(method)
    method.is_own = True
    return method


def _is_method(value: Any) -> bool:
    return inspect.isclass(value) and issubclass(value, Method) and not inspect.isabstract(value)


@cache
def _module(path: Path, code: bytes) -> ModuleType:
    """It may import the files beside it. Workers are sent its code, so they need no copy."""
    import cloudpickle

    module = ModuleType(f"grmd_own_{xxhash.xxh3_64_hexdigest(bytes(path) + code)}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    with running(f"Loading {path.name}"):
        exec(compile(code, path, "exec"), vars(module))
    cloudpickle.register_pickle_by_value(module)
    return module
