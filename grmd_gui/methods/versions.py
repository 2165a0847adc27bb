"""A digest of the code that a method runs, which changes when that is edited."""

import ast
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

import xxhash

from grmd_gui.common.files import PACKAGE
from grmd_gui.methods.core.method import Method

_DECIDING = ("common", "data", "features", "evaluation", "methods", "models", "studies")


def code_version(method: type[Method]) -> str:
    """The package's; for a user's method, also that of its file and of those that it imports."""
    home = getattr(sys.modules.get(method.__module__), "__file__", None)
    if not method.is_own or not home:
        return _package_code()
    return _package_code() + _digest(_imported_beside(Path(home)))


@cache
def _package_code() -> str:
    return _digest([file for name in _DECIDING for file in (PACKAGE / name).rglob("*.py")])


def _imported_beside(start: Path) -> list[Path]:
    """A Python file, the modules in its folder that it imports, those that they do, and so on."""
    found, waiting = set[Path](), [start]
    while waiting:
        file = waiting.pop()
        if file not in found and file.is_file():
            found.add(file)
            for name in _imported_names(file):
                for folder in (start.parent, file.parent):
                    waiting += [folder / f"{name}.py", *(folder / name).glob("**/*.py")]
    return list(found)


def _imported_names(file: Path) -> set[str]:
    """Of top-level modules, wherever in the file they are imported."""
    names = set[str]()
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.module:
                names.add(node.module)
            elif isinstance(node, ast.Import | ast.ImportFrom):
                names.update(alias.name for alias in node.names)
    return {name.partition(".")[0] for name in names}


def _digest(files: list[Path]) -> str:
    return xxhash.xxh3_128_hexdigest(b"\0".join(file.read_bytes() for file in sorted(files)))
