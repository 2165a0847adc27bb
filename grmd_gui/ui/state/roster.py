"""The methods on offer: those that are installed, and those that the user has added."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from grmd_gui.common.errors import InputError
from grmd_gui.methods import own
from grmd_gui.methods.core.method import Method
from grmd_gui.methods.registry import installed, method_named
from grmd_gui.models.added import Added, added
from grmd_gui.ui.state.events import Event


def own_methods(name: str, file: str) -> list[type[Method]]:
    """Those of a Python file, or else the one that stands for a file of results."""
    if file.lower().endswith(".py"):
        path = Path(file).expanduser().absolute()
        return [method_named(f"{path}:{found}") for found in own.methods_in(path)]
    if name.lower() in installed():
        raise InputError(f"{name} is the name of a method already. Choose another.")
    return [method_named(file) if own.names_a_file(file) else added(name, file)]


class Roster:
    def __init__(self) -> None:
        self.methods: dict[str, type[Method]] = dict(installed())
        self.changed = Event()

    def add(self, methods: Iterable[type[Method]]) -> None:
        """The user's own. One with the name of an earlier one takes its place."""
        self._set(self.methods | {method.name: method for method in methods if method.is_own})

    def drop_results(self) -> None:
        """Results from files belong to one dataset, while code serves any."""
        self._set({name: m for name, m in self.methods.items() if not issubclass(m, Added)})

    def options(self, unavailable: Mapping[str, str] | None = None) -> dict[str, str]:
        """How the window names each, with the reason where one cannot run."""
        options = {}
        for name, method in self.methods.items():
            lacking = (unavailable or {}).get(name)
            options[name] = (
                f"{method.label()}  ({f'needs {lacking}' if lacking else method.fidelity})"
            )
        return options

    def _set(self, methods: dict[str, type[Method]]) -> None:
        if methods != self.methods:
            self.methods = methods
            self.changed.emit()
